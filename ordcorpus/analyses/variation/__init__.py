"""Senses, change over time and sound symbolism."""

from ordcorpus.analyses.variation.phonosemantics import phonosemantics
from ordcorpus.analyses.variation.pseudowords import pseudowords
from ordcorpus.analyses.variation.senses import senses
from ordcorpus.analyses.variation.term_patterns import term_patterns
from ordcorpus.analyses.variation.terms import terms

__all__ = ["phonosemantics", "pseudowords", "senses", "term_patterns", "terms"]
