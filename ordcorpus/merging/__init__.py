"""Comparing and merging versions of one transcript."""

from ordcorpus.merging.clashes import Clash
from ordcorpus.merging.comparing import Change, changes, distance, is_equivalent
from ordcorpus.merging.losses import loss
from ordcorpus.merging.merged import Merged, merge
from ordcorpus.merging.snapshot import Merger, Snapshot

__all__ = [
    "Change",
    "Clash",
    "Merged",
    "Merger",
    "Snapshot",
    "changes",
    "distance",
    "is_equivalent",
    "loss",
    "merge",
]
