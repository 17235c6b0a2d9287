"""Linear GP after Wilson and Banzhaf (2008). See docs/lgp.md."""
