"""Classification and authorship verification."""
