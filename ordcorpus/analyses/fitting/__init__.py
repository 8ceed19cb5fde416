"""Distributions and curves, fitted to results and to users' own tables."""
