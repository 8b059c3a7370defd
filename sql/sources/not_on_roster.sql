SELECT count(DISTINCT id), min(id::VARCHAR)
FROM (SELECT $user AS id FROM $source) ANTI JOIN $roster USING (id);
