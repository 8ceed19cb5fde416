"""Hits in their context."""
