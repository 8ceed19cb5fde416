"""Checks on annotation files, and agreement between two annotators."""
