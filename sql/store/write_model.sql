INSERT INTO $uu_model (
    format_version, population, users, effective_users, method, classes, log_likelihood, fitted_at, unit, options
)
VALUES (
    $format_version, $population, $users, $effective_users, $method, $classes, $log_likelihood, $fitted_at, $unit,
    $options
);
