SELECT place, name, level, more_than, uu
FROM $uu_margins
ORDER BY place, level;
