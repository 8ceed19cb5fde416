"""The words and sentences behind a row of a table of lengths."""

from typing import Any

import numpy as np

from ordcorpus.analyses.counting.grouped_tokens import GroupedTokens
from ordcorpus.analyses.counting.listed_hits import (
    are_among,
    as_hits,
    describe_group,
    token_ranges,
)
from ordcorpus.analyses.framework.drilldown import Drilldown, Options, RowKey
from ordcorpus.analyses.laws.corpus_word_length import CorpusWordMeasurer
from ordcorpus.analyses.laws.units import MeasuredUnits, UnitSizes
from ordcorpus.analyses.laws.word_length import LanguageOptions
from ordcorpus.search.matches import Matches
from ordcorpus.search.spans.stretches import Stretches
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.util.arrays import NO_INTS, Ints, Mask


def _language(options: Options) -> LanguageOptions:
    return LanguageOptions(*(options[name] for name in ("lang", "variant", "rules", "spellings")))


def _in_group(texts: GroupedTokens, groups: Ints, row: RowKey) -> Mask:
    if texts.groups.per is None:
        return np.ones(len(groups), bool)
    return are_among(texts.groups.labels, [row.label("group")])[groups]


def _words(subject: Subcorpus | Matches, row: RowKey, **options: Any) -> Matches:
    """Where each distinct word counts once, one of its tokens stands for it."""
    texts, by = GroupedTokens(subject, options["per"]), options["by"]
    measurer = CorpusWordMeasurer(texts, options["unit"], _language(options), by)
    found, seen = {}, NO_INTS
    for scope in texts.subcorpus.scopes:
        piece = texts.in_scope(scope)
        piece = piece[_in_group(texts, piece.groups, row)]
        rows = np.flatnonzero(measurer.tokens(scope.segment, piece.regions) == row.number("length"))
        if options["types"]:
            ranks = texts.form_ranks(piece, "lc" if by == "word" else by)
            forms, firsts = np.unique(ranks[rows], return_index=True)
            rows, seen = rows[firsts[~np.isin(forms, seen)]], np.union1d(seen, forms)
        found[scope.segment] = piece.regions.positions()[rows]

    def find(scope: Scope) -> Stretches:
        return token_ranges(scope, found[scope.segment], found[scope.segment] + 1)

    return as_hits(texts.subcorpus, f"words of length {row.number('length')}", find)


def _units(subject: Subcorpus | Matches, row: RowKey, **options: Any) -> Matches:
    texts = GroupedTokens(subject, options["per"])
    size = UnitSizes(texts, _language(options), options["vowelless"]).of(options["unit"])
    units = MeasuredUnits(texts, options["of"])

    def find(scope: Scope) -> Stretches:
        stretches, groups, _ = units.in_scope(scope)
        fits = size(scope, stretches) == row.number("length")
        return stretches[fits & _in_group(texts, groups, row)]

    return units.every.changed(find, is_plain=units.every.is_plain)


def _describe(row: RowKey, options: Options) -> str:
    return f"the length {row.number('length')}{describe_group(row, options)}"


WORDS_OF_A_LENGTH = Drilldown(_words, _describe, ("length",), group_column=lambda _: 0)
UNITS_OF_A_LENGTH = Drilldown(_units, _describe, ("length",), group_column=lambda _: 0)
