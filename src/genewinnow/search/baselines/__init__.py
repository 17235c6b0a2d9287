"""The rivals of an evolved signature, all fitted to the training patients alone."""
