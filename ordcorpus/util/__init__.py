"""Helpers that know nothing of corpora: arrays, threads, paths and progress."""
