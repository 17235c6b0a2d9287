"""Expression matrices and counts, in each format that users bring."""
