"""The report's figures, each drawn from a `Result`."""
