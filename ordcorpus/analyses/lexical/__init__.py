"""Frequency spectra, lexical richness and vocabulary growth."""
