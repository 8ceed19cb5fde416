"""Distributions and curves, fitted to results and to users' own tables."""

from ordcorpus.analyses.fitting.command import fit

__all__ = ["fit"]
