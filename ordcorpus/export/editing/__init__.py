"""The same change to many ELAN and Praat files, on disk or in a corpus."""
