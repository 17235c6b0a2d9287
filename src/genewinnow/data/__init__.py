"""A cohort: its samples, their outcomes, and the split into training and verification."""
