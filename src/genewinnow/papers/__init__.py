"""The targets of the other papers. None imports another."""
