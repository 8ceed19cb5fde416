"""Immutable memory-mapped files derived from the store. Queries read nothing else."""
