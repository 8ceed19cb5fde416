"""What people write above their columns, as field names, the likeliest first."""

import re
from collections.abc import Iterable, Sequence

from ordcorpus.model.values import field_name

FREQUENCY_HEADINGS = (
    *("frequency", "freq", "count", "freqcount", "raw_frequency", "absolute_frequency", "hits"),
    *("occurrences", "частота", "частотность", "абсолютная_частота", "вхождения", "頻度", "度数"),
    "f",
)
NAMING = re.compile(
    r"(document|doc|file|filename|id|name|title|text|speaker|author|label|item|word|lemma|form"
    r"|ngram|sequence|collocate|motif|слово|текст|документ|файл|автор|語)s?",
    re.IGNORECASE,
)
"""Headings of columns that name things, even by numbers."""


def heading_key(heading: str) -> str:
    """What the spellings of one heading share.

    >>> heading_key("Freq."), heading_key("Word form")
    ('freq', 'word_form')
    """
    return field_name(heading).strip("._") or heading


def find_column(headings: Sequence[str], names: Iterable[str]) -> int | None:
    """The column that has the first of these names, spelled exactly so or else in any way."""
    keys = list(map(heading_key, headings))
    for name in names:
        if name in headings:
            return headings.index(name)
        if heading_key(name) in keys:
            return keys.index(heading_key(name))
    return None


def is_frequency_heading(heading: str | None) -> bool:
    return heading_key(heading or "") in FREQUENCY_HEADINGS
