"""Datasets for modelling: tables, treebanks, matrices and audio."""
