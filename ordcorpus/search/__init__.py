"""Subcorpora and CQL: grammar, token conditions and evaluation."""
