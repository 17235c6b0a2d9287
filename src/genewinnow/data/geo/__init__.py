"""Downloads from GEO, or from a server or folder with the same tree."""
