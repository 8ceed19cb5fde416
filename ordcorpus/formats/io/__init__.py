"""From a path to text: archives, compression, encodings and format detection."""
