-- A row per user of a log, with words of one bit per genre.
(
    SELECT id, $words
    FROM (SELECT $user AS id, $genre AS spelling, $amount AS amount FROM $source)
    LEFT JOIN (VALUES $genres) AS genres(spelling, word, mask) USING (spelling)
    GROUP BY id
)
