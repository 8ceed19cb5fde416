"""A method for each analysis, written from its definition by `make methods`."""
