"""The manual as a site: the pages in `docs`, and references that are generated from the code."""
