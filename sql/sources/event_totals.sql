-- Each user's amount. Rounding makes ten times 0.1 a whole 1, in whatever order they were added.
(SELECT round(sum($amount), 9) AS amount, 1 AS users FROM $source GROUP BY $user)
