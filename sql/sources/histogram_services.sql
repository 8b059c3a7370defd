-- Each service in a file of histograms: a spelling, its key, whether an amount repeats, and whether it has bands.
SELECT min(name), fold(name), count(*) > count(DISTINCT amount), count(below) > 0, sum(users)
FROM (SELECT $name::VARCHAR AS name, $amount AS amount, $users AS users, $below AS below FROM $source)
GROUP BY fold(name);
