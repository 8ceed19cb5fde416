"""Distances, ordination and classification of many texts."""
