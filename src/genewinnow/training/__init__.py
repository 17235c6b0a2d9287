"""From training patients to signatures. `train` orders the steps."""
