"""Each statistic once, on plain arrays."""
