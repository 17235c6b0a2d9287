"""Typed settings. Each key and its default stand here once; the schema and the guide are made from them."""
