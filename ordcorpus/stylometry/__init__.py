"""Tables of features, and the maps, classes and authors that they show."""

from ordcorpus.stylometry import authorship, classify, exploring, features, overlap

__all__ = ["authorship", "classify", "exploring", "features", "overlap"]
