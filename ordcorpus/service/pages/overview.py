"""A corpus at a glance, with queries that are known to find something in it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import pyarrow as pa

from ordcorpus.api.corpus import Corpus
from ordcorpus.errors import UsageError
from ordcorpus.language.scripts import LANGUAGE_NAMES
from ordcorpus.language.words import JAPANESE_LETTERS
from ordcorpus.service.pages.outline import outline
from ordcorpus.service.pages.tables import PageTable, shown

_ROWS = 20
_CANDIDATES = 200
_LETTERS = _LANGUAGES = 4


@dataclass(frozen=True)
class Overview:
    facts: dict[str, str]
    tables: dict[str, tuple[PageTable, int]]
    """The first rows of speakers, tiers and fields, and how many there are."""
    examples: list[tuple[str, list[tuple[str, str]]]]
    """For each language: each query, and what it finds."""


def overview(corpus: Corpus) -> Overview:
    return corpus._subject().kept("overview", lambda: _overview(corpus))


def _overview(corpus: Corpus) -> Overview:
    info = corpus.info()
    tables = {
        "speakers": info.tables["speakers"].sort_by([("words", "descending")]),
        "tiers": (tiers := _tiers(info.tables["tiers"])),
        "fields": info.tables["fields"],
    }
    others = [row["tier"] for row in tiers.to_pylist() if row["role"] == "other"]
    return Overview(
        {row["property"]: row["value"] for row in info},
        {name: (shown(table[:_ROWS]), len(table)) for name, table in tables.items() if len(table)},
        [
            (language, [item for item in _examples(part, others) if _first_hit(part, item[0])])
            for language, part in _by_language(corpus)
        ],
    )


def _by_language(corpus: Corpus) -> list[tuple[str, Corpus]]:
    """The largest languages, if there are several."""
    facets = (facet for facet in outline(corpus).facets if facet.name == "document.language")
    sizes = next((facet.words for facet in facets), {})
    codes = sorted(filter(sizes.get, sizes), key=sizes.__getitem__, reverse=True)[:_LANGUAGES]
    parts = [(LANGUAGE_NAMES.get(c, c), corpus.where(f"document.language={c}")) for c in codes]
    return parts if len(parts) > 1 else [("", corpus)]


def _tiers(listed: pa.Table) -> pa.Table:
    if not len(listed):
        return listed
    sums = [("document", "count_distinct"), ("annotations", "sum")]
    table = listed.group_by(["tier", "role"], use_threads=False).aggregate(sums)
    table = table.rename_columns(["tier", "role", "documents", "annotations"])
    return table.sort_by([("annotations", "descending")])


def _first_hit(corpus: Corpus, query: str) -> str | None:
    with suppress(UsageError):
        if lines := list(corpus.search(query).kwic(limit=1, context=0)):
            return lines[0]["match"] or " "
    return None


def _common(corpus: Corpus, by: str) -> str | None:
    """The commonest item of some length, since the shortest make dull examples."""
    if by not in corpus._subject().index.attributes:
        return None
    items = [row["item"] for row in corpus.freq(by=by, limit=_CANDIDATES) if row["item"].isalpha()]
    shapely = rf"\w{{{_LETTERS},}}|[{JAPANESE_LETTERS}]{{2,}}"
    return next(
        (item for item in items if re.fullmatch(shapely, item)), items[0] if items else None
    )


def _examples(corpus: Corpus, tiers: list[str]) -> Iterator[tuple[str, str]]:
    if word := _common(corpus, "lc"):
        yield word, "a word, in any letter case"
        if phrase := _first_hit(corpus, f'"{word}"%c [word="\\w+"]'):
            yield phrase, "a phrase"
        yield f'"{word[: len(word) // 2 + 1]}.+"', "the words that begin so"
        if lemma := _common(corpus, "lemma"):
            yield f'[lemma="{lemma}"]', "every form of a word"
        if pos := _common(corpus, "pos"):
            yield f'"{word}" []{{0,2}} [pos="{pos}"]', "a part of speech, up to two tokens later"
        yield f'<s> [lc="{word}"]', "the word at the start of a sentence"
        if corpus._subject().index.has_recordings:
            yield (
                '[kind="word"] after <pause duration>300ms/>',
                "a word after a pause of over 300 ms",
            )
            yield "<s/> overlapping other <turn/>", "sentences that overlap another speaker"
    if tier := next((name for name in tiers if re.fullmatch(r"[^\W\d][\w-]*", name)), None):
        yield f"<{tier}/>", "the annotations of a tier"
