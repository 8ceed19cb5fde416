"""How often each word has each sense, in a tagged corpus or in a user's table."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.items import NOT_COUNTED, Items
from ordcorpus.analyses.framework.columns import Columns
from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.errors import UsageError, suggestion
from ordcorpus.formats.tables.headings import FREQUENCY_HEADINGS
from ordcorpus.language.counting_forms import counting_forms
from ordcorpus.messages import advise
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.util.arrays import Ints, as_mask, encode, gather
from ordcorpus.util.tally import PAIRS, Tally, merged, tally

_SENSE_NAMES = ("sense", "synset", "синсет", "значение")
_WORD_NAMES = ("lemma", "word", "literal", "item", "слово", "лемма")
_TOTAL_NAMES = ("total", "word_total", "всего")
# Tagged files put _ or - where there is no sense.
_IS_A_TAG = r"[\p{L}\p{N}]"


class SenseCounts(NamedTuple):
    """`words`, `senses` and `counts` have a row for each pair, and `totals` for each word."""

    word_names: pa.Array
    sense_names: pa.Array
    words: Ints
    senses: Ints
    counts: Ints
    totals: Ints
    notes: tuple[str, ...]


def sense_attribute(subcorpus: Subcorpus, sense: str | None) -> str:
    attributes = subcorpus.index.attributes
    sense = sense or next((name for name in _SENSE_NAMES if name in attributes), None)
    if sense is None:
        raise UsageError(
            "this corpus has no attribute called sense. "
            + advise(
                "Import tagged files with {columns:import}, or name the attribute with {sense}. ",
                columns="word,lemma,sense",
            )
            + suggestion("sense", attributes, "This corpus has")
        )
    return sense


def senses_in_corpus(subcorpus: Subcorpus, by: str, sense: str | None) -> SenseCounts:
    sense = sense_attribute(subcorpus, sense)
    words, tags = Items(subcorpus, by), subcorpus.index.vocabulary(sense)
    is_tag = as_mask(pc.match_substring_regex(tags.values, _IS_A_TAG))

    def partial(scope: Scope) -> Tally:
        segment = scope.segment
        counts, codes = segment.type_counts(scope.regions), words.codes(segment)
        ids = segment.ids(sense)
        tagged = (counts > 0) & (codes != NOT_COUNTED) & gather(is_tag, ids)
        return tally(PAIRS.pack([codes[tagged], ids[tagged]]), counts[tagged].astype(np.int64))

    pairs = subcorpus.fold(partial, lambda shares: merged(PAIRS, shares))
    if not len(pairs):
        raise UsageError(f"no selected word has both {by} and {sense}")
    codes, ids = PAIRS.unpack(pairs.keys)
    codes, numbers = np.unique(codes, return_inverse=True)
    totals = words.frequencies()[codes]
    return SenseCounts(
        words.values(codes), tags.values, numbers, ids, pairs.counts, totals, words.notes()
    )


def senses_in_table(given: InputTable, by: str, sense: str | None) -> SenseCounts:
    """A row without a sense adds to its word's total. Without counts, each row is one use."""
    columns = Columns(given)
    word_column = columns.needed(*_WORD_NAMES) if by == "lemma" else columns.needed(by)
    sense_column = columns.needed(sense) if sense else columns.needed(*_SENSE_NAMES)
    spellings, tags = columns.strings(word_column), columns.strings(sense_column)
    words = encode(counting_forms(spellings))[1]
    word_names = spellings.take(np.unique(words, return_index=True)[1])
    sense_names, senses = encode(pc.if_else(pc.match_substring_regex(tags, _IS_A_TAG), tags, None))
    if (words < 0).any():
        row = int(words.argmin())
        raise UsageError(f"{given.called}: row {row + 1} of the data has no {word_column}")
    count_column, total_column = columns.find(*FREQUENCY_HEADINGS), columns.find(*_TOTAL_NAMES)
    notes = []
    if count_column:
        counts = _whole_numbers(given, count_column, gaps=False)
    else:
        if len(tally([words, senses + 1])) == len(words):
            _refuse_other_counts(given, (word_column, sense_column, total_column))
        counts = np.ones(len(words), np.int64)
        notes.append("There is no column called frequency, so each row counts as one use.")
    totals: Ints = np.bincount(words, counts).astype(np.int64)
    if total_column:
        totals = _stated_totals(given, total_column, word_names, words, totals)
    elif (senses >= 0).all():
        notes.append("There is no column called total and no row without a sense, so CI is 1.")
    tagged = senses >= 0
    if not tagged.any():
        raise UsageError(f"{given.called}: no row has a sense")
    pairs = tally(PAIRS.pack([words[tagged], senses[tagged]]), counts[tagged])
    words, senses = PAIRS.unpack(pairs.keys)
    return SenseCounts(word_names, sense_names, words, senses, pairs.counts, totals, tuple(notes))


def _refuse_other_counts(given: InputTable, known: tuple[str | None, ...]) -> None:
    for column in given.table.schema:
        if column.name not in known and pa.types.is_integer(column.type):
            raise UsageError(
                f'{given.called}: if "{column.name}" holds the counts, call it frequency. '
                "If each row is one use, remove it."
            )


def _whole_numbers(given: InputTable, column: str, *, gaps: bool) -> Ints:
    """A gap becomes -1."""
    values = Columns(given).numbers(column, gaps=gaps)
    if len(wrong := np.flatnonzero((values < 0) | (values % 1 > 0))):
        row = wrong[0]
        raise UsageError(
            f"{given.called}: {column} must be a count, but row {row + 1} of the data "
            f"has {values[row]:g}"
        )
    return np.nan_to_num(values, nan=-1).astype(np.int64)


def _stated_totals(
    given: InputTable, column: str, names: pa.Array, words: Ints, sums: Ints
) -> Ints:
    """A word's total may stand in all of its rows or in one."""
    stated, totals = _whole_numbers(given, column, gaps=True), np.full(len(sums), -1)
    np.maximum.at(totals, words, stated)
    if len(conflicting := words[(stated >= 0) & (stated != totals[words])]):
        word = conflicting[0]
        raise UsageError(f'{given.called}: "{names[word]}" has two different values of {column}')
    if len(too_low := np.flatnonzero(totals < sums)):
        word = too_low[0]
        stated_total = f"a {column} of {totals[word]}" if totals[word] >= 0 else f"no {column}"
        raise UsageError(
            f'{given.called}: "{names[word]}" has {sums[word]} uses in its rows, but {stated_total}'
        )
    return totals
