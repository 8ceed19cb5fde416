"""ELAN and Praat files, and their recordings."""
