"""What an analysis works on: a subcorpus, a query's hits or a table."""

from enum import StrEnum
from typing import Any, Protocol, TypeVar

from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.results.result import Result
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Subcorpus

Subject = Subcorpus | Matches | InputTable
_Subject_co = TypeVar("_Subject_co", covariant=True)


class Holder(Protocol[_Subject_co]):
    """A `Corpus` or `Hits`, as the layers beneath those classes know them."""

    def _subject(self) -> _Subject_co: ...


def subject_of(holder: Holder[Any] | Result) -> Subject:
    return InputTable(holder) if isinstance(holder, Result) else holder._subject()


class TableKind(StrEnum):
    """What a result's rows are. In Python, this decides which analyses are its methods."""

    NUMBERS = "numbers that a model may be fitted to"
    FREQUENCIES = "a frequency list"
    SCORES = "items with their scores or times"
    WORDS = "a list of words"
    SENSES = "words with their senses"
    TEXT_LENGTHS = "mean lengths of sentences and words"
    SPECTRUM = "a frequency spectrum"
    FEATURE_MATRIX = "texts by their features"
    DISTANCES = "distances between texts"
    TABLE = "a table that may hold anything"
