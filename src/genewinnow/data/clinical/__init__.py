"""The clinical table: outcomes, times and covariates."""
