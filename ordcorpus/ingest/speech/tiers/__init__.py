"""Choosing the tiers that are speech, and their speakers."""
