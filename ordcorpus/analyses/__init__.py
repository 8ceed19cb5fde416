"""Each analysis once: count in every segment, merge, score, and return a `Result`."""
