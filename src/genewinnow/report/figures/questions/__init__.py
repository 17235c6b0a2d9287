"""Each module has `FIGURES`: by name, a function that draws one from a result."""
