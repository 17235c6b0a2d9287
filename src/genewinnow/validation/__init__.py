"""Folds, running a fold, permutations, the verdict and the `Result`."""
