"""Structures, annotations and pauses, and the relations between them."""
