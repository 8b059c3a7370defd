SELECT count(*), min($cell::VARCHAR)
FROM $source
WHERE $amount < 0 OR NOT $amount <= $largest;
