"""Finding misspelled words without a dictionary."""
