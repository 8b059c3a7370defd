-- Each distinct set of genres, as words of one bit per genre, and how many users have it.
-- Sorted, so that the order of the rows has no bearing on the model.
SELECT *, count(*) AS users
FROM (
    SELECT $words
    FROM (SELECT $user AS id, $genre AS spelling, $amount AS amount FROM $source)
    LEFT JOIN (VALUES $genres) AS genres(spelling, word, mask) USING (spelling)
    GROUP BY id
)
GROUP BY ALL
ORDER BY ALL;
