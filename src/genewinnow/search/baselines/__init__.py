"""The simpler models that a signature is compared with, all fitted to the training patients alone."""
