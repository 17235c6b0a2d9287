"""Cohorts that meet by their genes: several studies, and external cohorts."""
