"""Saved studies, which `ordcorpus run` runs by name."""
