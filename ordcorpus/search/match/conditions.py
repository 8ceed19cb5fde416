"""A token condition, on any attributes, as a test on a segment's types."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, reduce

import numpy as np

from ordcorpus.errors import QueryError
from ordcorpus.index.index import Index
from ordcorpus.index.token_types import TokenTypes
from ordcorpus.search.cql.ast import AllOf, AnyOf, Comparison, Condition, Not
from ordcorpus.search.match.spellings import as_spelled
from ordcorpus.search.plan.regex_prefilter import matching_ids
from ordcorpus.util.arrays import Ints, Mask, gather, sorted_unique

_FEW_OF_THE_VALUES = 0.02


class TypeTest:
    attributes: frozenset[str] = frozenset()
    """Those that it reads."""
    is_narrow = False
    """Whether its types are likely few, and can be listed without a pass over all."""
    lacks_values = True
    """False only if the vocabulary is known to have a value for each part of it."""

    def __call__(self, segment: TokenTypes, among: Ints | None = None) -> Mask:
        """Which of the segment's types pass, or which of some."""
        raise NotImplementedError

    def token_types(self, segment: TokenTypes) -> Ints:
        """The types that pass the test, in any order."""
        return np.flatnonzero(self(segment))


class _Values(TypeTest):
    def __init__(self, attribute: str, ids: Ints, size: int) -> None:
        self._attribute, self._ids, self._size = attribute, ids.astype(np.int32), size
        self.attributes, self.lacks_values = frozenset([attribute]), not len(ids)
        self.is_narrow = len(ids) < _FEW_OF_THE_VALUES * size

    @cached_property
    def _matching(self) -> Mask:
        matching = np.zeros(self._size, bool)
        matching[self._ids] = True
        return matching

    def __call__(self, segment: TokenTypes, among: Ints | None = None) -> Mask:
        ids = segment.ids(self._attribute)
        ids = ids if among is None else ids.take(among)
        if 0 < len(self._ids) <= 2:
            return reduce(np.logical_or, (ids == type_id for type_id in self._ids))
        return gather(self._matching, ids)

    def token_types(self, segment: TokenTypes) -> Ints:
        token_types = segment.types_with(self._attribute, self._ids)
        return super().token_types(segment) if token_types is None else token_types


class _Not(TypeTest):
    def __init__(self, test: TypeTest) -> None:
        self._test, self.attributes = test, test.attributes

    def __call__(self, segment: TokenTypes, among: Ints | None = None) -> Mask:
        return ~self._test(segment, among)


class _All(TypeTest):
    def __init__(self, tests: Sequence[TypeTest]) -> None:
        self._tests = sorted(tests, key=lambda test: not test.is_narrow)
        self.attributes = frozenset().union(*(test.attributes for test in tests))
        self.is_narrow = any(test.is_narrow for test in tests)

    def __call__(self, segment: TokenTypes, among: Ints | None = None) -> Mask:
        every = np.ones(len(segment.frequencies if among is None else among), bool)
        return reduce(np.logical_and, (test(segment, among) for test in self._tests), every)

    def token_types(self, segment: TokenTypes) -> Ints:
        if not self.is_narrow:
            return super().token_types(segment)
        token_types = self._tests[0].token_types(segment)
        for test in self._tests[1:]:
            token_types = token_types[test(segment, token_types)]
        return token_types


class _Any(TypeTest):
    def __init__(self, tests: Sequence[TypeTest]) -> None:
        self._tests = tests
        self.attributes = frozenset().union(*(test.attributes for test in tests))
        self.is_narrow = all(test.is_narrow for test in tests)

    def __call__(self, segment: TokenTypes, among: Ints | None = None) -> Mask:
        return reduce(np.logical_or, (test(segment, among) for test in self._tests))

    def token_types(self, segment: TokenTypes) -> Ints:
        if not self.is_narrow:
            return super().token_types(segment)
        return sorted_unique(*(test.token_types(segment) for test in self._tests))


def one_of(attribute: str, values: tuple[str, ...]) -> Condition:
    return AnyOf(tuple(Comparison(attribute, value, "l") for value in values))


def type_test(condition: Condition, index: Index, query: str = "") -> TypeTest:
    """Look values up and run regular expressions now, once for all segments."""
    match condition:
        case Not(inner):
            return _Not(type_test(inner, index, query))
        case Comparison(negated=True):
            return type_test(Not(replace(condition, negated=False)), index, query)
        case AllOf(conditions):
            return _All([type_test(inner, index, query) for inner in conditions])
        case AnyOf(conditions):
            return _either([type_test(inner, index, query) for inner in conditions])
    if not isinstance(condition, Comparison):
        advice = "Only a token's own attributes can be tested here."
        raise QueryError("not a plain condition", query, 0, len(query), advice)
    attribute = condition.attribute
    # `space` is not offered to users, whose conditions have a place in their query.
    if attribute not in (
        index.attributes if any(condition.attribute_place) else index.vocabularies
    ):
        cause, advice = f'unknown attribute "{attribute}"', index.attribute_advice(attribute)
        raise QueryError(cause, query, *condition.attribute_place, advice)
    tests: list[TypeTest] = []
    for spelled in as_spelled(condition, index):
        vocabulary = index.vocabularies[spelled.attribute]
        ids = matching_ids(vocabulary, spelled, query)
        tests.append(_Values(spelled.attribute, ids, len(vocabulary)))
    return _either(tests) if tests[1:] else tests[0]


def _either(tests: list[TypeTest]) -> TypeTest:
    """Values of one attribute make one test, however many there are."""
    values = [test for test in tests if isinstance(test, _Values)]
    if len(values) < len(tests) or len({test.attributes for test in tests}) > 1:
        return _Any(tests)
    ids = sorted_unique(*(test._ids for test in values))
    return _Values(values[0]._attribute, ids, values[0]._size)
