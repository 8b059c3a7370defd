SELECT place, name, level, more_than, uu, exact
FROM $uu_margins
ORDER BY place, level;
