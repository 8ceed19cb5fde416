"""Each analysis once: count in every segment, merge, score, and return a `Result`."""

from ordcorpus.analyses.circumcollocates import circumcollocates
from ordcorpus.analyses.collocates import collocates
from ordcorpus.analyses.concordance import kwic
from ordcorpus.analyses.contents import annotations, documents, info, sql
from ordcorpus.analyses.definition import ANALYSES
from ordcorpus.analyses.frequency import freq
from ordcorpus.analyses.hit_counts import count
from ordcorpus.analyses.ngrams import ngrams
from ordcorpus.analyses.sequences import sequences

__all__ = [
    "ANALYSES",
    "annotations",
    "circumcollocates",
    "collocates",
    "count",
    "documents",
    "freq",
    "info",
    "kwic",
    "ngrams",
    "sequences",
    "sql",
]
