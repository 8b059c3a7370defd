-- Each name as the functions look it up.
SELECT fold(name)
FROM $uu_margins
GROUP BY place, name
ORDER BY place;
