"""A module for each format, which offers its `READER`. `docs/new-format.md` has the recipe."""
