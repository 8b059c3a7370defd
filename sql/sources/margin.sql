-- A service's users at or above each amount. Where the amounts are many, this keeps only those at which the
-- count passes one of $steps equal steps, and the first at or above each round number, such as 5 or 2.5.
WITH
    histogram AS (
        SELECT coalesce(amount, 0) AS level, sum(users)::DOUBLE AS users
        FROM $amounts AS usage(amount)
        WHERE users > 0
        GROUP BY ALL
    ),
    running AS (
        SELECT
            level,
            users,
            lag(level, 1, 0) OVER rising AS more_than,
            lag(users, 1, 0) OVER rising AS users_before,
            sum(users) OVER (ORDER BY level DESC) AS people
        FROM histogram
        WINDOW rising AS (ORDER BY level)
    ),
    totals AS (
        SELECT count(*) AS levels, floor(coalesce(sum(users), 0) / $steps) + 1 AS step
        FROM histogram
        WHERE level > 0
    )
SELECT
    level,
    more_than,
    people,
    more_than = 0 OR two_digits(more_than) < two_digits(level) OR two_digits(more_than) = more_than AS is_round
FROM running, totals
WHERE
    levels <= $exact_levels
    OR is_round
    OR people = users
    -- A step is passed here or just before. Keeping both sides keeps the ties at one amount exact.
    OR floor((people + users_before) / step) > floor((people - users) / step)
ORDER BY level;
