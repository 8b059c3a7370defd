-- Each distinct combination of amounts, with its panellists and their weights.
SELECT coalesce(COLUMNS('^duckfuse_'), 0), sum(users), sum(users * weight), sum(users * weight * weight)
FROM $amounts
WHERE users > 0 AND weight > 0
GROUP BY ALL
ORDER BY ALL;
