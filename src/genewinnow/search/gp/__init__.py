"""Tree genetic programming, and its use to winnow features (Langdon and Harrison, 2008)."""
