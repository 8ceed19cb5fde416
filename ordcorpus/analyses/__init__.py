"""Each analysis once: count in every segment, merge, score, and return a `Result`."""

from ordcorpus.analyses.annotation_list import annotations
from ordcorpus.analyses.circumcollocates import circumcollocates
from ordcorpus.analyses.collocates import collocates
from ordcorpus.analyses.concordance import kwic
from ordcorpus.analyses.contents import documents, info
from ordcorpus.analyses.definition import ANALYSES
from ordcorpus.analyses.dispersion import dispersion
from ordcorpus.analyses.durations import durations
from ordcorpus.analyses.entry import entry
from ordcorpus.analyses.frequency import freq
from ordcorpus.analyses.history import diff, history
from ordcorpus.analyses.hit_counts import count
from ordcorpus.analyses.keywords import keywords
from ordcorpus.analyses.ngrams import ngrams
from ordcorpus.analyses.recordings import recordings
from ordcorpus.analyses.sequences import sequences
from ordcorpus.analyses.statements import sql
from ordcorpus.analyses.timing import timing

__all__ = [
    "ANALYSES",
    "annotations",
    "circumcollocates",
    "collocates",
    "count",
    "diff",
    "dispersion",
    "documents",
    "durations",
    "entry",
    "freq",
    "history",
    "info",
    "keywords",
    "kwic",
    "ngrams",
    "recordings",
    "sequences",
    "sql",
    "timing",
]
