"""Affymetrix's CEL and CDF files."""
