"""A function for each rule, between its files and the package. Rules share a module if they share imports."""
