"""Running text with metadata: e-books, JSON Lines, web pages and web archives."""
