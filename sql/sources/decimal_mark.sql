-- What text cells show of the decimal mark. 1,234 and 1.234 show nothing: each could be either.
SELECT
    bool_or(regexp_full_match(cell, '[-+]?[\d,]*\.\d+([eE].*)?|\d+(,\d{3}){2,}') AND NOT unclear) AS point,
    bool_or(regexp_full_match(cell, '[-+]?[\d.]*,\d+([eE].*)?|\d+(\.\d{3}){2,}') AND NOT unclear) AS comma,
    min(cell) FILTER (unclear AND ($semicolons OR contains(cell, ','))) AS unclear_example
FROM (
    SELECT trim(written) AS cell, regexp_full_match(cell, '[1-9]\d{0,2}[.,]\d{3}') AS unclear
    FROM (SELECT unnest([$cells]) AS written FROM $source)
    WHERE contains(written, ',') OR contains(written, '.')
);
