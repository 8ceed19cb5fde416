"""Maps, trees and contrasts of a table of features. What needs SciPy is loaded on first use."""
