"""What a corpus holds, and what it held before."""
