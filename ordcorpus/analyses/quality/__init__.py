"""What is wrong with a corpus's texts: misspellings, duplicates, foreign passages and debris."""
