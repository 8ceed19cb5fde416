"""Durations, speech rate, pauses and recordings."""
