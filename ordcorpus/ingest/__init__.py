"""Files in, one transaction out."""
