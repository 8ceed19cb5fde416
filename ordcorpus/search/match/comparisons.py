"""Comparing values with each other: a.lemma = b.lemma, distabs(a, b) < 5, f(word) > 100."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.errors import QueryError, suggestion
from ordcorpus.index.index import Index
from ordcorpus.index.segment import Segment
from ordcorpus.index.vocabulary import MISSING
from ordcorpus.language.counting_forms import counting_form
from ordcorpus.language.words import fold_diacritics
from ordcorpus.model.values import as_number
from ordcorpus.search.cql.ast import Computed, FunctionCall, QuerySpan, Reference, Term
from ordcorpus.search.cql.quoting import quoting_advice
from ordcorpus.search.fields import Field
from ordcorpus.search.match.probes import Marks
from ordcorpus.search.plan.names import required_field, tiers_called, token_field
from ordcorpus.search.spans.structures import SIGNS, outermost
from ordcorpus.search.spans.token_labels import TokenLabels, token_labels
from ordcorpus.util.arrays import (
    Floats,
    Ints,
    Mask,
    as_arrow,
    as_numpy,
    encode,
    gather,
    picked,
    scalar,
    strings,
    take,
)

Numbers = Callable[[Segment, Ints, Marks], Floats]
"""A term's value at some tokens, NaN where it has none."""

_ARITHMETIC: dict[str, Callable[[Floats, Floats], Floats]] = {
    "dist": lambda a, b: b - a,
    "distance": lambda a, b: b - a,
    "distabs": lambda a, b: np.abs(a - b),
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
}
_OF_TEXT = ("f", "int", "strlen")
_ONLY_IN_CQP = (
    *("prefix", "is_prefix", "minus", "ignore", "ambiguity", "unify", "lbound_of", "rbound_of"),
)


class _Text(NamedTuple):
    values: pa.Array
    rows: Callable[[Segment, Ints, Marks], Ints]
    """Which of the values some tokens have, or -1."""


class Terms:
    def __init__(self, index: Index, query: str) -> None:
        self._index, self._query = index, query
        self._labels: dict[tuple[str, ...], TokenLabels] = {}

    def test(self, computed: Computed) -> Callable[[Segment, Ints, Marks], Mask]:
        """It fails where a side has no value, as an unset label has none."""
        left, right, compare = computed.left, computed.right, SIGNS[computed.sign]
        if _is_text(left) and _is_text(right) and computed.sign in ("=", "!="):
            return self._texts_compared(self._text(left), self._text(right, unquoted=True), compare)
        numbers = self._numbers(left), self._numbers(right)

        def test(segment: Segment, positions: Ints, marks: Marks) -> Mask:
            a, b = (side(segment, positions, marks) for side in numbers)
            return compare(a, b) & ~np.isnan(a + b)

        return test

    def _texts_compared(
        self, left: _Text, right: _Text, compare: Callable[[Any, Any], Mask]
    ) -> Callable[[Segment, Ints, Marks], Mask]:
        same = left.values is right.values
        on_the_right = (
            None
            if same
            else as_numpy(pc.index_in(left.values, right.values).fill_null(scalar(np.int32(-1))))
        )

        def test(segment: Segment, positions: Ints, marks: Marks) -> Mask:
            a, b = (side.rows(segment, positions, marks) for side in (left, right))
            return compare(a if on_the_right is None else on_the_right[a], b) & ((a | b) >= 0)

        return test

    def _text(self, term: Any, unquoted: bool = False) -> _Text:
        label, name = term.label, term.attribute
        place: QuerySpan = term.place
        if name in self._index.attributes:
            values = self._index.vocabularies[name].values

            def lookup(segment: Segment, positions: Ints) -> Ints:
                return gather(segment.ids(name), picked(segment.stream, positions))
        elif not token_field(self._index, name) and (tiers := tiers_called(self._index, name)):
            values, lookup = self._of_tiers(tuple(tiers))
        else:
            if unquoted and label is None and not token_field(self._index, name):
                raise QueryError("a value needs quotes", self._query, *place, quoting_advice(name))
            field = required_field(self._index, name, self._query, place)
            values, lookup = self._of_field(field)

        def rows(segment: Segment, positions: Ints, marks: Marks) -> Ints:
            at = positions if label is None else marks[label]
            value_rows = lookup(segment, at)
            return np.where(at < 0, -1, value_rows) if at.min(initial=0) < 0 else value_rows

        text = _Text(values, rows)
        return _normalised(text, term.flags) if term.flags else text

    def _of_tiers(self, tiers: tuple[str, ...]) -> tuple[pa.Array, Any]:
        """A token without a label has no value, and so equals no other."""
        if tiers not in self._labels:
            self._labels[tiers] = token_labels(self._index, list(tiers))
        values, ids = self._labels[tiers]
        by_segment = dict(zip(self._index.segments, ids, strict=True))

        def lookup(segment: Segment, positions: Ints) -> Ints:
            if (token_ids := by_segment[segment]) is None:
                return np.full(len(positions), -1)
            rows = token_ids.take(positions)
            return np.where(rows == MISSING, -1, rows)

        return values, lookup

    def _of_field(self, field: Field) -> tuple[pa.Array, Any]:
        in_segment = partial(field.in_segment, self._index)
        everywhere = [in_segment(segment)[1].unique() for segment in self._index.segments]
        values = pa.chunked_array([*everywhere, strings([""])], pa.string()).drop_null().unique()

        def lookup(segment: Segment, positions: Ints) -> Ints:
            regions, region_values = in_segment(segment)
            outer = outermost(regions)
            rows = np.append(
                as_numpy(
                    pc.index_in(region_values.filter(as_arrow(outer)), values).fill_null(
                        scalar(np.int32(-1))
                    )
                ),
                np.int64(-1),
            )
            regions = regions[outer]
            inside = positions < regions.ends_at(positions)
            return rows[np.where(inside, regions.last_started(positions), -1)]

        return values, lookup

    def _numbers(self, term: Term) -> Numbers:
        match term:
            case FunctionCall(name, [left, right]) if name in _ARITHMETIC:
                a, b = self._numbers(left), self._numbers(right)
                return lambda *where: _ARITHMETIC[name](a(*where), b(*where))
            case FunctionCall(name, [argument]) if name in _OF_TEXT and _is_text(argument):
                return self._of_text(name, argument)
            case FunctionCall(name, _, place):
                if name in _ARITHMETIC or name in _OF_TEXT:
                    takes = "two labels or numbers" if name in _ARITHMETIC else "one attribute"
                    raise QueryError(f"{name} takes {takes}", self._query, *place)
                known = [*_ARITHMETIC, *_OF_TEXT, "normalize", "lbound", "rbound"]
                cause, advice = f'unknown function "{name}"', suggestion(name, known)
                if name in _ONLY_IN_CQP:
                    cause = f'CQP\'s function "{name}" is not supported'
                    advice = f"The functions are {', '.join(known)}."
                raise QueryError(cause, self._query, *place, advice)
            case Reference(label, None):

                def position(segment: Segment, positions: Ints, marks: Marks) -> Floats:
                    at = positions if label is None else marks[label]
                    first = segment.documents.starts[segment.documents.last_started(at)]
                    return np.where(at < 0, np.nan, at - first)

                return position
            case Reference():
                return self._of_text("int", term)
        return lambda segment, positions, marks: np.full(len(positions), term)

    def _of_text(self, function: str, term: Any) -> Numbers:
        text = self._text(term)
        if function == "strlen":
            table = as_numpy(pc.utf8_length(text.values))
        elif function == "int":
            table = np.full(len(text.values), np.nan)
            rows = np.flatnonzero(as_numpy(pc.match_substring_regex(text.values, "[0-9]")))
            table[rows] = np.array(list(map(as_number, take(text.values, rows).to_pylist())), float)
        elif term.attribute in self._index.attributes and not term.flags:
            table = np.zeros(len(text.values))
            for types in self._index.all_types:
                table += np.bincount(types.ids(term.attribute), types.frequencies, len(table))
        else:
            raise QueryError("f takes an attribute of tokens", self._query, *term.place)
        numbers = np.append(table, np.nan)
        return lambda *where: numbers[text.rows(*where)]


def _normalised(text: _Text, flags: str) -> _Text:
    folded = text.values.to_pylist()
    for flag, fold in (("c", counting_form), ("d", fold_diacritics)):
        folded = list(map(fold, folded)) if flag in flags else folded
    values, numbers = encode(strings(folded))
    numbers = np.append(numbers, np.int64(-1))
    return _Text(values, lambda *where: numbers[text.rows(*where)])


def _is_text(term: Term) -> bool:
    return isinstance(term, Reference) and term.attribute is not None
