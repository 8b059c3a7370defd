SELECT place, level, probability
FROM $uu_parameters JOIN $uu_margins USING (name, level)
ORDER BY place, level, class;
