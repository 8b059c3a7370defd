INSERT INTO $uu_model (format_version, population, users, method, classes, log_likelihood, fitted_at, unit, options)
VALUES ($format_version, $population, $users, $method, $classes, $log_likelihood, $fitted_at, $unit, $options);
