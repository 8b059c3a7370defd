-- For models without bands. DuckDB runs a call sooner, and only once, if nothing in it can raise an error.
CREATE MACRO undetermined(name, amount) AS NULL;
