"""A database and query tool for annotated speech and text.

corpus = ordcorpus.open("speech.ordc", create=True)
corpus.add("recordings/", importer="ord")
corpus.where(gender="F").search("ну вот").concordance().save("lines.xlsx")

`help(ordcorpus.Corpus)` and `help(ordcorpus.Hits)` describe every method, with an example.
"""

from ordcorpus import studies
from ordcorpus.api.corpus import Corpus, open
from ordcorpus.api.generated.functions import agreement, check, convert, coverage, edit
from ordcorpus.api.hits import Hits
from ordcorpus.api.tables import table
from ordcorpus.errors import OrdcorpusError, QueryError, SourceError, StoreError, UsageError
from ordcorpus.export.speech.documents import (
    from_praatio,
    from_pympi,
    save_document,
    to_praatio,
    to_pympi,
)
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
    "agreement",
    "check",
    "convert",
    "coverage",
    "edit",
    "from_praatio",
    "from_pympi",
    "open",
    "save_document",
    "studies",
    "table",
    "to_praatio",
    "to_pympi",
]
