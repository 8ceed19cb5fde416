"""A module for each annotator, which offers its `ANNOTATOR`. See `docs/new-annotator.md`."""
