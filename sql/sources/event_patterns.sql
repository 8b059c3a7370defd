-- Each distinct set of genres, as a text of 0 and 1, and how many users have it.
-- Sorted, so that the order of the rows has no bearing on the model.
WITH
    duckfuse_genres AS (SELECT unnest($spellings::VARCHAR[]) AS spelling, unnest($places::INTEGER[]) AS place),
    duckfuse_users AS (
        SELECT bitstring_agg(CASE WHEN amount > 0 THEN place END, 0, $last_place) AS watched
        FROM (SELECT $user AS id, $genre AS spelling, $amount AS amount FROM $source)
        LEFT JOIN duckfuse_genres USING (spelling)
        GROUP BY id
    )
SELECT coalesce(watched::VARCHAR, repeat('0', $last_place + 1)) AS pattern, count(*) AS users
FROM duckfuse_users
GROUP BY watched
ORDER BY pattern;
