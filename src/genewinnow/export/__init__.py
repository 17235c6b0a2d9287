"""A signature for use without genewinnow: as a formula, a script or a workbook."""
