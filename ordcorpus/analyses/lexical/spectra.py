"""Spectra of a corpus, of hits or of a user's table, without regard to the order of the words."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.counting.groups import Groups
from ordcorpus.analyses.counting.items import Items
from ordcorpus.analyses.counting.word_counts import Cutoffs, count_words
from ordcorpus.analyses.framework.columns import Columns
from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.analyses.lexical.preparation import CodedTexts, Preparation, labels_of
from ordcorpus.errors import UsageError, listing
from ordcorpus.messages import advise
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.stats.lexical.spectra import Spectra


class TextSpectra(NamedTuple):
    spectra: Spectra
    labels: dict[str, pa.Array]
    notes: tuple[str, ...]
    texts: CodedTexts | None = None
    """If the order of the words is known."""


def counted_texts(
    subject: Subcorpus | Matches | InputTable, preparation: Preparation, *, in_order: bool
) -> TextSpectra:
    if isinstance(subject, InputTable):
        if preparation != Preparation(per=preparation.per):
            raise UsageError(
                "a table is already counted; options that change the text need a corpus"
            )
        return _from_table(subject, preparation.per)
    if in_order or preparation.changes_text or isinstance(subject, Matches):
        texts = preparation.texts(subject)
        return TextSpectra(texts.spectra(), texts.labels, texts.notes, texts)
    items = Items(subject, preparation.by, all_tokens=preparation.all_tokens)
    groups = Groups(subject, preparation.per)
    counts, _, _ = count_words(items, groups, Cutoffs(1, None, None, False))
    spectra = Spectra.of_frequencies(len(groups), counts.groups, counts.frequencies)
    return TextSpectra(spectra, labels_of(groups), items.notes())


def _from_table(given: InputTable, per: str | None) -> TextSpectra:
    columns, source = Columns(given, may_be_empty=True), given.called
    texts, labels = columns.groups(per)
    size = max(map(len, labels.values()), default=1)
    given.refuse_cut(size)
    if (m_column := columns.find("m")) and (size_column := columns.find("Vm")):
        m, sizes = columns.counts(m_column), columns.amounts(size_column)
        rows = np.lexsort((m, texts))
        rows = rows[(m[rows] > 0) & (sizes[rows] > 0)]
        if ((np.diff(m[rows]) == 0) & (np.diff(texts[rows]) == 0)).any():
            raise UsageError(
                f"{source} has one m twice; " + advise("name the column of its groups with {per}")
            )
        sizes = sizes if (sizes % 1).any() else sizes.astype(np.int64)
        spectra = Spectra(size, texts[rows], m[rows], sizes[rows])
    elif frequency_column := columns.find_frequencies(*labels):
        frequencies, item_column = columns.counts(frequency_column), columns.find("item")
        items = given.table[item_column].drop_null() if item_column and not labels else None
        if items and len(items.unique()) < len(items):
            raise UsageError(
                f"{source} lists an item twice; "
                + advise("name the column of its groups with {per}")
            )
        spectra = Spectra.of_frequencies(size, texts[frequencies > 0], frequencies[frequencies > 0])
    else:
        raise UsageError(
            f'{source} needs a column headed "frequency", or two headed "m" and "Vm"; '
            f"it has {listing(given.table.column_names)}"
        )
    return TextSpectra(spectra, labels, _doubts(spectra))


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
