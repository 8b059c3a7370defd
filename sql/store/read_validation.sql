FROM $uu_validation
ORDER BY kind DESC, min_conditions, min_share;
