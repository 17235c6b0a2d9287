"""Users' tables of text: encodings, separators, headers, numbers and dates."""
