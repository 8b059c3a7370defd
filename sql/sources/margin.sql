-- A service's users at or above each amount. Where the amounts are many, this keeps only those at which the
-- count passes one of $steps equal steps, and the first at or above each round number, such as 5 or 2.5.
WITH
    used AS MATERIALIZED (
        SELECT amount, users, (100000 * log10(greatest(amount, 1e-300)))::INTEGER AS slice
        FROM (SELECT coalesce(amount, 0) AS amount, users FROM $amounts AS usage(amount))
        WHERE users > 0
    ),
    -- Sorting millions of distinct amounts is slow, so nearly equal ones go together at first.
    slices AS MATERIALIZED (
        SELECT slice, min(amount) AS level, max(amount) AS largest, sum(users)::DOUBLE AS users
        FROM used
        GROUP BY slice
    ),
    totals AS (
        SELECT count(*) AS slices, max(largest) AS top, floor(coalesce(sum(users), 0) / $steps) + 1 AS step
        FROM slices
        WHERE largest > 0
    ),
    too_coarse AS MATERIALIZED (
        SELECT slice
        FROM slices, totals
        WHERE
            level < largest
            AND (totals.slices <= $exact_levels OR users > step OR largest = top OR has_round(level, largest))
    ),
    histogram AS MATERIALIZED (
        SELECT level, largest, users FROM slices ANTI JOIN too_coarse USING (slice)
        UNION ALL
        SELECT amount, amount, sum(users) FROM used SEMI JOIN too_coarse USING (slice) GROUP BY amount
    ),
    running AS (
        SELECT
            level,
            users,
            lead(largest, 1, 0) OVER falling AS more_than,
            lead(users, 1, 0) OVER falling AS users_before,
            sum(users) OVER falling AS people
        FROM histogram
        WINDOW falling AS (ORDER BY level DESC ROWS UNBOUNDED PRECEDING)
    )
SELECT level, more_than, people, more_than = 0 OR has_round(more_than, level) AS is_round
FROM running, totals
WHERE
    (SELECT count(*) FROM histogram WHERE level > 0) <= $exact_levels
    OR is_round
    OR people = users
    -- A step is passed here or just before. Keeping both sides keeps the ties at one amount exact.
    OR floor((people + users_before) / step) > floor((people - users) / step)
ORDER BY level;
