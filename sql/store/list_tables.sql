-- The tables and views of the current database. A comment marks the ones that duckfuse made.
SELECT database_name, schema_name, lower(table_name), coalesce(comment, '') LIKE 'duckfuse:%'
FROM duckdb_tables()
WHERE database_name = current_database()
UNION ALL
SELECT database_name, schema_name, lower(view_name), coalesce(comment, '') LIKE 'duckfuse:%'
FROM duckdb_views()
WHERE database_name = current_database() AND NOT internal;
