SELECT place, name, level, more_than, uu, exact, in_bands
FROM $uu_margins
ORDER BY place, level;
