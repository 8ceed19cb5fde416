"""What Python users hold: a corpus, and the hits of a search."""
