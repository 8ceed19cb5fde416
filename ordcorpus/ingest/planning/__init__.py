"""What an import will do to each source, decided before anything is written."""
