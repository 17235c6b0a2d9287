"""A frozen model in another cohort: for `evaluate.external` and for `genewinnow validate` alike."""
