"""A worker's first job, which loads what the search page needs."""

from importlib import import_module

from ordcorpus.api.corpus import Corpus
from ordcorpus.service.api.calls import AnalysisCall
from ordcorpus.service.pages.address import Address
from ordcorpus.service.pages.outline import outline
from ordcorpus.service.pages.results import outcome
from ordcorpus.service.pages.subjects import PageCall


def rehearse(corpus: Corpus) -> None:
    """A first concordance loads the grammar and maps the index, and its form counts the fields."""
    plain = AnalysisCall.of("kwic", [("query", query := '"a"'), ("limit", "1")])
    address = Address("", "search").set(query=query)
    outcome(corpus, PageCall(plain.steps, plain.shared, address=address), 1)
    outline(corpus)
    # Most other analyses make pyarrow load it.
    import_module("pandas")
