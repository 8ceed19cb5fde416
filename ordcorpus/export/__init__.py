"""Documents, hits and clips on their way out of a corpus."""
