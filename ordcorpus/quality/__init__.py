"""Vocabulary growth and richness, and what is wrong with a corpus."""
