"""A signature: all that scoring a new sample needs, and its file."""
