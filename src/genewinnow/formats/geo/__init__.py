"""GEO's SOFT files and series matrices."""
