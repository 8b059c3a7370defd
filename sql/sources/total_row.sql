-- The footer of a report, which would count as one more user.
SELECT $user AS duckfuse_id
FROM $source
WHERE lower($user) IN ('total', 'totals', 'total:', 'grand total', 'sum')
GROUP BY ALL
HAVING count(*) = 1;
