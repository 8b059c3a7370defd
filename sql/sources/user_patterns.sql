-- Each distinct set of genres, as words of one bit per genre, and how many users have it.
-- Sorted, so that the order of the rows has no bearing on the model.
SELECT $words, count(*) AS users
FROM $amounts
GROUP BY ALL
ORDER BY ALL;
