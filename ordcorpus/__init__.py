"""A database and query tool for annotated speech and text.

corpus = ordcorpus.open("speech.ordc", create=True)
corpus.add("recordings/", importer="ord")
corpus.where(gender="F").search("ну вот").concordance().save("lines.xlsx")
"""

from ordcorpus.corpus import Corpus, Hits, open
from ordcorpus.errors import OrdcorpusError, QueryError, SourceError, StoreError, UsageError
from ordcorpus.results.result import Result
from ordcorpus.version import VERSION as __version__

__all__ = [
    "Corpus",
    "Hits",
    "OrdcorpusError",
    "QueryError",
    "Result",
    "SourceError",
    "StoreError",
    "UsageError",
    "__version__",
    "open",
]
