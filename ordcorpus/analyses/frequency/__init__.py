"""Frequency lists, n-grams, dispersion and keywords."""
