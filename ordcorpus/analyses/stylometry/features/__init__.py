"""The table of texts by features."""
