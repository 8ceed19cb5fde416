"""Changing labels and tiers in ELAN and Praat files, with every other byte left as it is."""
