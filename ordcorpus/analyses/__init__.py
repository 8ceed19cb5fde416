"""Each analysis once: count in every segment, merge, score, and return a `Result`."""

from ordcorpus.analyses.collocation.collocates import collocates
from ordcorpus.analyses.concordance.kwic import kwic
from ordcorpus.analyses.contents.annotation_list import annotations
from ordcorpus.analyses.contents.history import diff, history
from ordcorpus.analyses.contents.overview import documents, info
from ordcorpus.analyses.contents.sql import sql
from ordcorpus.analyses.dictionary.circumcollocates import circumcollocates
from ordcorpus.analyses.dictionary.entry import entry
from ordcorpus.analyses.dictionary.sequences import sequences
from ordcorpus.analyses.framework.definition import ANALYSES
from ordcorpus.analyses.frequency.dispersion import dispersion
from ordcorpus.analyses.frequency.freq import freq
from ordcorpus.analyses.frequency.hit_counts import count
from ordcorpus.analyses.frequency.keywords import keywords
from ordcorpus.analyses.frequency.ngrams import ngrams
from ordcorpus.analyses.speech.durations import durations
from ordcorpus.analyses.speech.recordings import recordings
from ordcorpus.analyses.speech.timing import timing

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
