"""The matrix that the search sees, from chips or an expression matrix, and its features' names."""
