-- The number of rows, then four figures for each column of amounts. NaN sorts above every number.
SELECT count(*), count(COLUMNS(*)), min(COLUMNS(*)), min(nullif(COLUMNS(*), 0)), max(COLUMNS(*))
FROM (SELECT $amounts FROM $source);
