"""Before a run: proposes a config for a cohort, checks it, and estimates the work."""
