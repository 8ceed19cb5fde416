"""Corpus quality and vocabulary growth."""

from ordcorpus.quality import accuracy, growth, report, vocabulary

__all__ = ["accuracy", "growth", "report", "vocabulary"]
