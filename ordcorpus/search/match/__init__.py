"""Matching token patterns in one segment."""
