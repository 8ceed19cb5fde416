"""A corpus's vocabulary against a dictionary's list of headwords, both ways."""

import re
from collections.abc import Callable, Sequence
from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.collocation.options import by_lemma
from ordcorpus.analyses.counting.items import NOT_COUNTED, Items
from ordcorpus.analyses.counting.listed_hits import are_among, tokens_of
from ordcorpus.analyses.counting.ranking import best_first
from ordcorpus.analyses.counting.tagsets import pos_test
from ordcorpus.analyses.dictionary.headwords import Headword
from ordcorpus.analyses.dictionary.sketch import LEXEME
from ordcorpus.analyses.framework.definition import Help, Limit, MinFrequency, Topic, analysis
from ordcorpus.analyses.framework.drilldown import Drilldown, RowKey
from ordcorpus.errors import UsageError, counted
from ordcorpus.index.segment import Segment
from ordcorpus.language.counting_forms import counting_form, counting_forms
from ordcorpus.language.words import JAPANESE_LETTER
from ordcorpus.results.chart import Chart
from ordcorpus.results.result import Result
from ordcorpus.search.cql.plain_words import is_plain
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.util.arrays import Mask, as_column, as_mask, as_table, from_rows, strings
from ordcorpus.util.tally import Tally, added, tally

MOST_LISTED = 1_000_000
_HOMONYM_NUMBER = re.compile(r"(?<=[^\W\d_]) ?(\d|[¹²³⁴-⁹]|\(\d\))$")


def _plain(word: str) -> str:
    return _HOMONYM_NUMBER.sub("", word.strip())


def _key(word: str) -> str:
    return counting_form(_plain(word)).replace("ё", "е")


def _compared(subcorpus: Subcorpus) -> list[Items]:
    """The attributes in which a headword is looked for, in turn."""
    index = subcorpus.index
    names = dict.fromkeys((by_lemma(index, None), LEXEME, "lc"))
    return [Items(subcorpus, name) for name in names if name in index.attributes]


def _lacking_types(every: list[Items], keys: list[str]) -> Callable[[Segment], Mask]:
    """Finds those of which the list has neither the lemma nor the lexeme."""
    deciding, listed = every[: max(len(every) - 1, 1)], as_column(keys, pa.string())
    masks = [(items, as_mask(pc.is_in(_spellings(items), listed))) for items in deciding]
    return lambda segment: ~np.logical_or.reduce([mask[of.codes(segment)] for of, mask in masks])


def _lemmas(subcorpus: Subcorpus, pos: str | None) -> Items:
    index = subcorpus.index
    return Items(subcorpus, by_lemma(index, None), only=pos_test(index, pos) if pos else None)


def _row_hits(
    subcorpus: Subcorpus, row: RowKey, *, words: Sequence[str], pos: str | None, **_: object
) -> Matches:
    if "item" in row:
        lacking = _lacking_types(_compared(subcorpus), list(map(_key, words)))
        return tokens_of(_lemmas(subcorpus, pos), row.text("item"), among=lacking)
    headword, found_as = row.text("headword"), row.text("found_as")
    if found_as == "phrase":
        return Headword.hits_of(subcorpus, _plain(headword))
    items = Items(subcorpus, "lc" if found_as == "form" else found_as)
    codes = np.flatnonzero(are_among(_spellings(items), [_key(headword)]))
    return tokens_of(items, *items.values(codes).to_pylist())


@analysis(
    topic=Topic.WORDS,
    title="Compare with a dictionary",
    drilldown=Drilldown(
        _row_hits,
        lambda row, _: f"the word “{row.text('item') or row.text('headword')}”",
        ("item", "headword", "found_as"),
        sides=("attested",),
    ),
)
def headwords(
    subcorpus: Subcorpus,
    words: Annotated[
        Sequence[str],
        Help("The dictionary's headwords.", metavar="WORD", listed_in_file="headword"),
    ],
    *,
    pos: Annotated[
        str | None, Help("List only the corpus's words with this tag: NOUN|VERB")
    ] = None,
    min_frequency: MinFrequency = 1,
    limit: Limit = None,
) -> Result:
    """List the corpus's lemmas that a dictionary lacks, and its headwords that never occur.

    The side table `unattested` has the latter, and `attested` the other headwords.

    Example:
        >>> compared = corpus.where(language="en").headwords(["the", "soup", "zebra"])
        >>> [row["headword"] for row in compared.side("unattested")]
        ['zebra']
    """
    if len(words) > MOST_LISTED:
        raise UsageError(f"{len(words):,} headwords; give at most {MOST_LISTED:,}")
    listed = list(dict.fromkeys(filter(None, map(str.strip, words))))
    keys, every = list(map(_key, listed)), _compared(subcorpus)
    frequencies = list(map(_by_spelling, every))

    def attestation(word: str, key: str) -> tuple[int, str]:
        as_token = (
            (by_spelling[key], "form" if items.by == "lc" else items.by)
            for items, by_spelling in zip(every, frequencies, strict=True)
            if key in by_spelling
        )
        frequency, found_as = next(as_token, (0, ""))
        # What is one token in one place may be several in another.
        parts = re.findall(r"\w+", key)
        may_occur = len(parts) > 1 and any(p in f for f in frequencies for p in parts)
        if (may_occur or JAPANESE_LETTER.search(key)) and is_plain(word):
            total = Headword.hits_of(subcorpus, word).total
            return (total, "phrase") if total > frequency else (frequency, found_as)
        return frequency, found_as

    found = [
        (word, *attestation(_plain(word), key)) for word, key in zip(listed, keys, strict=True)
    ]
    attested = sorted((row for row in found if row[1]), key=lambda row: -row[1])
    unattested = [word for word, frequency, _ in found if not frequency]

    lemmas = _lemmas(subcorpus, pos)
    lacking = _counted(lemmas, _lacking_types(every, keys))
    [codes], counts = lacking.keys, lacking.counts
    kept = np.flatnonzero((counts >= min_frequency) & (codes != lemmas.others))
    rows = kept[best_first(counts[kept], limit)]
    total = every[0].marginals().total
    note = (
        f"{len(attested):,} of {counted(len(listed), 'headword')} occur. "
        f"The list has the lemmas of {total - int(counts.sum()):,} of {counted(total, 'word')}."
    )
    columns = zip(("headword", "frequency", "found_as"), ("string", "int64", "string"), strict=True)
    return Result(
        as_table({"item": lemmas.values(codes[rows]), "frequency": counts[rows]}),
        {
            "unattested": pa.table({"headword": strings(unattested)}),
            "attested": from_rows(attested, pa.schema(list(columns))),
        },
        {"words": total, "headwords": len(listed)},
        (note, *every[0].notes()),
        available=len(kept),
        chart=Chart(("item",), "frequency", "frequency"),
    )


def _spellings(items: Items) -> pa.Array:
    """Each code's value, as lists and texts may differ in it: without case, stress marks or ё."""
    return pc.replace_substring(counting_forms(items.values(np.arange(items.size))), "ё", "е")


def _by_spelling(items: Items) -> dict[str, int]:
    totals: dict[str, int] = {}
    for spelling, frequency in zip(
        _spellings(items).to_pylist(), items.frequencies().tolist(), strict=True
    ):
        if frequency:
            totals[spelling] = totals.get(spelling, 0) + frequency
    return totals


def _counted(lemmas: Items, lacking_types: Callable[[Segment], Mask]) -> Tally:

    def partial(scope: Scope) -> Tally:
        segment = scope.segment
        codes, counts = lemmas.codes(segment), segment.type_counts(scope.regions).astype(np.int64)
        is_lacking = (codes != NOT_COUNTED) & (counts > 0) & lacking_types(segment)
        return tally([codes[is_lacking].astype(np.int64)], counts[is_lacking])

    lacking: Tally = lemmas.subcorpus.fold(partial, lambda shares: added(shares, 1))
    return lacking
