"""Non-linear terms: what no weighted sum of features can follow."""
