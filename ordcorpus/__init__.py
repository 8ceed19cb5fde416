"""A database and query tool for annotated speech and text.

corpus = ordcorpus.open("speech.ordc", create=True)
corpus.add("recordings/", importer="ord")
corpus.where(gender="F").search("ну вот").concordance().save("lines.xlsx")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ordcorpus.analyses.framework.table_input import table
from ordcorpus.api.corpus import Corpus, open
from ordcorpus.api.hits import Hits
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

if TYPE_CHECKING:
    from ordcorpus.checks.agreement import agreement
    from ordcorpus.checks.checking import check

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
    "from_praatio",
    "from_pympi",
    "open",
    "save_document",
    "table",
    "to_praatio",
    "to_pympi",
]


def __getattr__(name: str) -> Any:
    """The checks load every reader, which a query has no use for."""
    if module := {"check": "checking", "agreement": "agreement"}.get(name):
        return getattr(import_module(f"ordcorpus.checks.{module}"), name)
    raise AttributeError(f"module 'ordcorpus' has no attribute {name!r}")
