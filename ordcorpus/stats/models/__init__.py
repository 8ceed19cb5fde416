"""Distributions and curves, and the estimation of their parameters."""
