"""ELAN and Praat files, and sound clips."""
