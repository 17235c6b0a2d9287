"""Which samples stand for which patients."""
