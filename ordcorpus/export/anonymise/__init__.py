"""Replacing names and speaker codes in a dataset."""
