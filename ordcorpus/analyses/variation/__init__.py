"""Senses, change over time and sound symbolism."""
