SELECT users, effective_users, method, log_likelihood, options, unit, fitted_at
FROM $uu_model;
