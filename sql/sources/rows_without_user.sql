SELECT count(*), min([$cells]::VARCHAR)
FROM $source
WHERE $user IS NULL;
