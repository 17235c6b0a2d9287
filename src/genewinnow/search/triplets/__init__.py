"""The Liquid Association engine: the highest and lowest sums of products of three rows."""
