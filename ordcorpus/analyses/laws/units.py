"""Sentences, other structures and annotations, and their sizes."""

from collections.abc import Callable

import numpy as np

from ordcorpus.analyses.counting.forms import matching_tiers, tier_query
from ordcorpus.analyses.counting.grouped_tokens import GroupedStretches, GroupedTokens
from ordcorpus.analyses.counting.token_hits import are_of_row
from ordcorpus.analyses.framework.drilldown import RowKey
from ordcorpus.analyses.laws.corpus_word_length import CorpusWordMeasurer
from ordcorpus.analyses.laws.word_length import WORD_UNITS, LanguageOptions, shortest
from ordcorpus.errors import UsageError, suggestion
from ordcorpus.index.regions import Regions
from ordcorpus.language.syllables import UNMEASURED
from ordcorpus.search.cql.ast import Relation
from ordcorpus.search.fields import document_rows
from ordcorpus.search.matches import Matches
from ordcorpus.search.membership import any_in, touched
from ordcorpus.search.plan.names import ALIASES, structure_names
from ordcorpus.search.searching import search
from ordcorpus.search.spans.relations import of_two_persons, related_pairs
from ordcorpus.search.spans.stretches import Annotations, Stretches
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.util.arrays import Floats, Ints, Mask, edges_of, encode

Size = Callable[[Scope, Stretches], Floats]
"""Gives the size of each stretch, or NaN if it is not known."""


def plain_unit(name: str) -> str | None:
    """The unit that a name means, unless it is a structure's or a tier's. A tier may be <words>."""
    known = ("words", "seconds", *WORD_UNITS)
    return next((unit for unit in known if name in (unit, unit[:-1])), None)


def stretches_named(subcorpus: Subcorpus, name: str) -> Matches:
    name = name.strip().strip("<>/")
    structures, index = structure_names(subcorpus.index), subcorpus.index
    if not matching_tiers(index, name):
        for candidate in (name, name.removesuffix("s")):
            if ALIASES.get(candidate, candidate) in structures:
                return search(subcorpus, f"<{ALIASES.get(candidate, candidate)}/>")
        known = ["sentence", *structures[1:], *index.tier_names]
        raise UsageError(f'unknown unit "{name}". {suggestion(name, known, "This corpus has")}')
    return search(subcorpus, tier_query(index, name))


class MeasuredUnits:
    """The selected stretches of one name. With hits, those that hold a part of one."""

    def __init__(self, texts: GroupedTokens, name: str) -> None:
        self._texts, self.every = texts, stretches_named(texts.subcorpus, name)
        self._grouped = GroupedStretches(self.every, texts.groups.per)
        texts.groups = self._grouped.groups

    def in_scope(self, scope: Scope) -> tuple[Stretches, Ints, Ints]:
        """Each unit once for each of its groups, with that group and its document."""
        stretches, index = self.every.stretches(scope), self._texts.index
        if (hits := self._texts.in_hits(scope)) is not None:
            stretches = stretches[any_in(touched(stretches).overlaps(hits)[1], len(stretches))]
        rows, groups = self._grouped.memberships(stretches)
        stretches = stretches[rows] if len(rows) > len(stretches) else stretches
        return stretches, groups, document_rows(index, scope.segment)[stretches.documents]

    def of_row(self, row: RowKey, fits: Callable[[Scope, Stretches], Mask]) -> Matches:
        """Those in a row's group that pass a test."""

        def find(scope: Scope) -> Stretches:
            stretches, groups, documents = self.in_scope(scope)
            is_in_row = are_of_row(self._texts, row, groups, documents)
            return stretches[fits(scope, stretches) & is_in_row]

        return self.every.changed(find)


class UnitSizes:
    """Makes the measures of stretches, and keeps the language that they found."""

    def __init__(self, texts: GroupedTokens, language: LanguageOptions, vowelless: str) -> None:
        self._texts, self._language, self._vowelless = texts, language, vowelless
        self.provenance: dict[str, object] = {}

    def of(self, name: str) -> Size:
        unit = plain_unit(name)
        if unit == "seconds":
            return lambda _, stretches: seconds(stretches)
        if unit is None:
            parts = stretches_named(self._texts.subcorpus, name)
            return lambda scope, stretches: inside(stretches, parts.stretches(scope))[0]
        joins = unit == "words" and shortest(self._vowelless)
        measurer = CorpusWordMeasurer(self._texts, "syllables" if joins else unit, self._language)
        self.provenance |= measurer.provenance() if measurer.language else {}
        return lambda _, stretches: _in_words(measurer, stretches, counting=unit == "words")


def seconds(stretches: Stretches) -> Floats:
    lengths = stretches.end_times - stretches.start_times
    return np.where(
        stretches.starts_measured & stretches.ends_measured & (lengths > 0), lengths, np.nan
    )


def inside(wholes: Stretches, parts: Stretches, sizes: Floats | None = None) -> Floats:
    """Two rows: how many parts each whole contains, and the sum of their sizes."""
    sums = np.zeros((2, len(wholes)))
    for rows, others in related_pairs(wholes, parts, Relation("containing")):
        # Times alone would give a phrase the gestures of someone who talks over it.
        kept = ~of_two_persons(wholes[rows], parts[others])
        sums[0] += np.bincount(rows[kept], minlength=len(wholes))
        if sizes is not None:
            sums[1] += np.bincount(rows[kept], sizes[others[kept]], len(wholes))
    return sums


def _in_words(measurer: CorpusWordMeasurer, stretches: Stretches, *, counting: bool) -> Floats:
    """The sum of the words' lengths. An annotation without tokens of its own has its label's."""
    order = np.argsort(stretches.starts, kind="stable")
    regions = Regions.covering(stretches.starts[order], stretches.ends[order])
    lengths = measurer.tokens(stretches.segment, regions)
    if counting:
        lengths = np.where(lengths == UNMEASURED, 1, np.minimum(lengths, 1))
    holders = regions.last_started(stretches.starts)
    starts = edges_of(regions.lengths)[holders] + stretches.starts - regions.starts[holders]
    ends = starts + stretches.ends - stretches.starts
    sums, odd = edges_of(np.maximum(lengths, 0)), np.flatnonzero(lengths == UNMEASURED)
    sizes = np.where(
        odd.searchsorted(ends) > odd.searchsorted(starts), np.nan, sums[ends] - sums[starts]
    )
    if isinstance(stretches, Annotations) and not counting:
        labelled = np.flatnonzero(~stretches.have_own_tokens())
        labels, numbers = encode(stretches[labelled].labels())
        label_lengths = measurer.lengths(labels)[numbers]
        sizes[labelled] = np.where(label_lengths == UNMEASURED, np.nan, label_lengths)
    return sizes
