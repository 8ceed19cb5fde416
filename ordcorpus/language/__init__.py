"""Tokens, sentences, transcription marks, lemmas and parts of speech."""
