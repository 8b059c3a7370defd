-- Whether a text column begins with numbers alone.
SELECT bool_and(regexp_full_match(cell, '[-+]?[\d.,]*\d([eE][-+]?\d+)?'))
FROM (SELECT tidy($cell) AS cell FROM $source LIMIT 1000);
