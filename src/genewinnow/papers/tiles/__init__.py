"""Tile self-assembly: classifies every genome of a space by the shape that it builds."""
