"""Senses, change over time and sound symbolism."""

from ordcorpus.variation.phonosemantics import phonosemantics
from ordcorpus.variation.pseudowords import pseudowords
from ordcorpus.variation.senses import senses
from ordcorpus.variation.term_patterns import term_patterns
from ordcorpus.variation.terms import terms

__all__ = ["phonosemantics", "pseudowords", "senses", "term_patterns", "terms"]
