SELECT count(*), min($amount)
FROM $source
WHERE $amount % 1 > 0 OR $amount > 1e12;
