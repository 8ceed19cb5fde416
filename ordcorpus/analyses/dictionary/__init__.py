"""Sequences, circumcollocates, and the types of a collocation dictionary."""
