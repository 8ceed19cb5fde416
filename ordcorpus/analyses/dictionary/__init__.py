"""Sequences, circumcollocates, and the entries of a collocation dictionary."""
