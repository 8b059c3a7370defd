-- Each distinct combination of amounts, and how many panellists have it.
SELECT coalesce(COLUMNS('^duckfuse_'), 0), sum(users)
FROM $amounts
GROUP BY ALL
HAVING sum(users) > 0
ORDER BY ALL;
