"""Metadata sheets, and the documents and speakers that their rows describe."""
