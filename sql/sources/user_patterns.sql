-- Each distinct set of genres, as a text of 0 and 1, and how many users have it.
-- Sorted, so that the order of the rows has no bearing on the model.
SELECT concat(*COLUMNS(*)) AS pattern, count(*) AS users
FROM (SELECT CASE WHEN COLUMNS(*) > 0 THEN '1' ELSE '0' END FROM $amounts)
GROUP BY pattern
ORDER BY pattern;
