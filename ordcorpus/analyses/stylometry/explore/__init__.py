"""Maps, trees and contrasts of a table of features. What needs SciPy is loaded on first use."""

from ordcorpus.analyses.stylometry.explore import commands

__all__ = ["commands"]
