"""Spectra of a corpus, of hits or of a user's table, without regard to the order of the words."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.counting.groups import Groups
from ordcorpus.analyses.counting.items import Items
from ordcorpus.analyses.counting.word_counts import Wanted, count_words
from ordcorpus.analyses.framework.table_input import GivenTable
from ordcorpus.analyses.lexical.preparation import CodedTexts, Preparation, labels_of
from ordcorpus.errors import UsageError, listing, suggestion
from ordcorpus.messages import advise
from ordcorpus.results.lines import is_number
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Selection
from ordcorpus.stats.lexical.spectra import Spectra
from ordcorpus.util.arrays import Floats, as_numpy, encode, flat

_FREQUENCY_HEADINGS = ("frequency", "freq", "f", "count", "hits", "частота", "頻度")


class Counted(NamedTuple):
    spectra: Spectra
    labels: dict[str, pa.Array]
    notes: tuple[str, ...]
    texts: CodedTexts | None = None
    """If the order of the words is known."""


def counted_texts(
    subject: Selection | Matches | GivenTable, preparation: Preparation, *, in_order: bool
) -> Counted:
    if isinstance(subject, GivenTable):
        if preparation != Preparation(per=preparation.per):
            raise UsageError(
                "a table is already counted; options that change the text need a corpus"
            )
        return _from_table(subject, preparation.per)
    if in_order or preparation.changes_text or isinstance(subject, Matches):
        texts = preparation.texts(subject)
        return Counted(texts.spectra(), texts.labels, texts.notes, texts)
    items = Items(subject, preparation.by, all_tokens=preparation.all_tokens)
    groups = Groups(subject, preparation.per)
    counts, _, _ = count_words(items, groups, Wanted(1, None, None, False))
    spectra = Spectra.of_frequencies(len(groups), counts.groups, counts.frequencies)
    return Counted(spectra, labels_of(groups), items.notes())


def _from_table(given: GivenTable, per: str | None) -> Counted:
    table, origin = given.table, given.result.provenance
    source = origin.get("file", "the table")
    names = {name.strip().lower(): name for name in table.column_names}
    labels, texts = {}, np.zeros(len(table), np.int64)
    if per := per or (origin.get("per") if origin.get("per") in names else None):
        if per.lower() not in names:
            raise UsageError(f'{source} has no column "{per}". {suggestion(per, names.values())}')
        column = flat(table[names.pop(per.lower())]).dictionary_encode(null_encoding="encode")
        labels, texts = {per: column.dictionary}, as_numpy(column.indices).astype(np.int64)
    size = len(labels[per]) if per else 1
    given.refuse_cut(size)

    def numbers(name: str, whole: bool = True) -> Floats:
        cells = table[name].to_pylist()
        for row, cell in enumerate(cells, 1):
            if not _is_count(cell, whole):
                wanted = "a whole number" if whole else "a number"
                cause = (
                    f'{name} must be {wanted} of 0 or more, not "{"" if cell is None else cell}"'
                )
                raise UsageError(f"{source}, row {row} of the data: {cause}")
        return np.array(cells, float)

    if "m" in names and "vm" in names:
        m, sizes = numbers(names["m"]).astype(np.int64), numbers(names["vm"], whole=False)
        rows = np.lexsort((m, texts))
        rows = rows[(m[rows] > 0) & (sizes[rows] > 0)]
        if ((np.diff(m[rows]) == 0) & (np.diff(texts[rows]) == 0)).any():
            raise UsageError(
                f"{source} has one m twice; " + advise("name the column of its groups with {per}")
            )
        sizes = sizes if (sizes % 1).any() else sizes.astype(np.int64)
        spectra = Spectra(size, texts[rows], m[rows], sizes[rows])
    else:
        frequencies = numbers(_frequency_column(table, names, source)).astype(np.int64)
        if (
            "item" in names
            and not per
            and len(encode(table[names["item"]])[0]) < len(table) - table[names["item"]].null_count
        ):
            raise UsageError(
                f"{source} lists an item twice; "
                + advise("name the column of its groups with {per}")
            )
        spectra = Spectra.of_frequencies(size, texts[frequencies > 0], frequencies[frequencies > 0])
    return Counted(spectra, labels, _doubts(spectra))


def _doubts(spectra: Spectra) -> tuple[str, ...]:
    """Printed lists often lack their rarest words, and printed spectra their commonest."""
    if not spectra.hapaxes.any():
        return ("No word occurs once. If the table leaves out rare words, the measures are wrong.",)
    is_last = np.diff(spectra.texts, append=-1) != 0
    if (is_last & (spectra.m > 2) & (spectra.Vm >= 10)).any():
        return (
            "Many words share the highest frequency. If commoner words were left out, "
            "the measures are wrong.",
        )
    return ()


def _is_count(cell: object, whole: bool) -> bool:
    try:
        number = float(cell)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return False
    return 0 <= number < 1e13 and (number.is_integer() or not whole)


def _frequency_column(table: pa.Table, names: dict[str, str], source: str) -> str:
    headed = [names[heading] for heading in _FREQUENCY_HEADINGS if heading in names]
    numeric = [name for name in names.values() if is_number(table[name].type)]
    if headed or len(numeric) == 1:
        return (headed or numeric)[0]
    raise UsageError(
        f'{source} needs a column headed "frequency", or two headed "m" and "Vm"; '
        f"it has {listing(table.column_names)}"
    )
