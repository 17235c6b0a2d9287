"""Each way in for measurements: matrices, counts, chips, portals and data frames."""
