"""Telling that two names are the same gene."""
