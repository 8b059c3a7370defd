-- Each distinct set of genres, as words of one bit per genre, with its users and their weights.
-- Sorted, so that the order of the rows has no bearing on the model.
SELECT
    * EXCLUDE (users, weight),
    sum(users)::BIGINT,
    sum(users * weight)::DOUBLE,
    sum(users * weight * weight)::DOUBLE
FROM $viewers
WHERE users > 0 AND weight > 0
GROUP BY ALL
ORDER BY ALL;
