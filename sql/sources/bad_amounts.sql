SELECT count(*), min($cell::VARCHAR)
FROM $source
WHERE $amount < 0 OR NOT isfinite($amount);
