"""What other patients say of each gene: a table of z-scores, read, matched, checked or built."""
