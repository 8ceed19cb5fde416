"""Tables of features, and the maps, classes and authors that they show."""

from ordcorpus.analyses.stylometry import explore, overlap
from ordcorpus.analyses.stylometry.classify import authorship
from ordcorpus.analyses.stylometry.classify import command as classify_command
from ordcorpus.analyses.stylometry.features import command as features_command

__all__ = ["authorship", "classify_command", "explore", "features_command", "overlap"]
