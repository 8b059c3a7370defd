SELECT count(*), min(id::VARCHAR)
FROM (SELECT $user AS id FROM $source GROUP BY ALL HAVING count(*) > 1);
