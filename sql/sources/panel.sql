-- Each distinct combination of amounts, and how many panellists have it.
SELECT coalesce(COLUMNS(*), 0), count(*)
FROM $amounts
GROUP BY ALL
ORDER BY ALL;
