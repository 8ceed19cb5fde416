"""Transcript files from one format to another, without a corpus."""
