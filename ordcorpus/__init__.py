"""A database and query tool for annotated speech and text.

corpus = ordcorpus.open("speech.ordc", create=True)
corpus.add("recordings/", importer="ord")
corpus.where(gender="F").search("ну вот").concordance().save("lines.xlsx")
"""

from ordcorpus.corpus import Corpus, Hits, open
from ordcorpus.errors import OrdcorpusError, QueryError, SourceError, StoreError, UsageError
from ordcorpus.export.documents import from_praatio, from_pympi, save_document, to_praatio, to_pympi
from ordcorpus.model.document import Annotation, Document, Tier
from ordcorpus.results.result import Result
from ordcorpus.version import VERSION as __version__

__all__ = [
    "Annotation",
    "Corpus",
    "Document",
    "Hits",
    "OrdcorpusError",
    "QueryError",
    "Result",
    "SourceError",
    "StoreError",
    "Tier",
    "UsageError",
    "__version__",
    "from_praatio",
    "from_pympi",
    "open",
    "save_document",
    "to_praatio",
    "to_pympi",
]
