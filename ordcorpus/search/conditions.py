"""A token condition, on any attributes, becomes one mask over a segment's entries."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce

import numpy as np

from ordcorpus.errors import QueryError
from ordcorpus.index.index import Index
from ordcorpus.index.segment import Segment
from ordcorpus.model.arrays import Mask, gather
from ordcorpus.search import regexes
from ordcorpus.search.syntax import AllOf, AnyOf, Comparison, Condition, Not

EntryTest = Callable[[Segment], Mask]


def one_of(attribute: str, values: tuple[str, ...]) -> Condition:
    return AnyOf(tuple(Comparison(attribute, value, "l") for value in values))


def entry_test(condition: Condition, index: Index, query: str = "") -> EntryTest:
    """Look values up and run regular expressions now, once for all segments."""
    match condition:
        case Not(inner):
            test = entry_test(inner, index, query)
            return lambda segment: ~test(segment)
        case Comparison(negated=True):
            return entry_test(Not(replace(condition, negated=False)), index, query)
        case AllOf(()):
            return lambda segment: np.ones(len(segment.frequencies), bool)
        case AllOf(conditions) | AnyOf(conditions):
            tests = [entry_test(inner, index, query) for inner in conditions]
            join = np.logical_and if isinstance(condition, AllOf) else np.logical_or
            return lambda segment: reduce(join, (test(segment) for test in tests))
    if not isinstance(condition, Comparison):
        mend = "Only a token's own attributes can be tested here."
        raise QueryError("not a plain condition", query, 0, len(query), mend)
    attribute = condition.attribute
    # `space` is not offered to users, whose conditions have a place in their query.
    if attribute not in (
        index.attributes if any(condition.attribute_place) else index.vocabularies
    ):
        cause, advice = f'unknown attribute "{attribute}"', index.attribute_advice(attribute)
        raise QueryError(cause, query, *condition.attribute_place, advice)
    vocabulary = index.vocabularies[attribute]
    if (value := regexes.literal(condition)) is not None:
        found = vocabulary.find(value)
        return lambda segment: segment.ids(attribute) == (-1 if found is None else found)
    fitting = regexes.matching(vocabulary.values, condition, query)
    return lambda segment: gather(fitting, segment.ids(attribute))
