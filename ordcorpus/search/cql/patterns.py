"""Building, reading and rewriting patterns."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from math import inf

from ordcorpus.search.cql.ast import (
    ANYTHING,
    AllOf,
    Alternatives,
    AnyOf,
    At,
    Computed,
    Condition,
    FunctionCall,
    Inside,
    Leaf,
    Lookaround,
    MeetOperand,
    Near,
    Not,
    Pattern,
    Reference,
    Repeat,
    Sequence,
    Structure,
    Subquery,
    Term,
    TokenLabel,
    TokenPattern,
)

NOTHING, EMPTY = Alternatives(()), Sequence(())
_LARGEST_COUNT = 10**9


def sequence(*items: Pattern) -> Pattern:
    """Patterns one after another, with nested sequences made flat."""
    flat = tuple(
        p for item in items for p in (item.items if isinstance(item, Sequence) else [item])
    )
    return NOTHING if NOTHING in flat else flat[0] if len(flat) == 1 else Sequence(flat)


def alternatives(*items: Pattern) -> Pattern:
    """Any of some patterns. Single tokens become one, with a condition that has them all."""
    ways = tuple(item for item in items if item is not NOTHING)
    if len(ways) < 2:
        return ways[0] if ways else NOTHING
    conditions = tuple(way.condition for way in ways if isinstance(way, TokenPattern))
    return TokenPattern(AnyOf(conditions)) if len(conditions) == len(ways) else Alternatives(ways)


def repeated(item: Pattern, least: int, most: int | None) -> Pattern:
    """(x+)+ is x+, which matches the same in far fewer ways."""
    if isinstance(item, Repeat) and item.least <= 1 and 0 not in (item.most, most):
        together = item.most and most and item.most * most
        if (together or 0) < _LARGEST_COUNT:
            return Repeat(item.item, item.least * least, together)
    return Repeat(item, least, most)


def repetition_depth(pattern: Pattern) -> int:
    """How many repetitions lie one inside another. What is merely optional is not repeated."""

    @cache
    def depth(part: Pattern) -> int:
        match part:
            case Sequence(items) | Alternatives(items):
                return max(map(depth, items), default=0)
            case Repeat(item, _, most):
                return depth(item) + (most is None or most > 1)
        return 0

    return depth(pattern)


def conjuncts(condition: Condition) -> list[Condition]:
    if isinstance(condition, AllOf):
        return [part for inner in condition.conditions for part in conjuncts(inner)]
    return [condition]


def all_of(*conditions: Condition) -> Condition:
    parts = tuple(conjuncts(AllOf(conditions)))
    return parts[0] if len(parts) == 1 else AllOf(parts) if parts else ANYTHING


def labels_used(part: Condition | Term) -> set[str]:
    match part:
        case At(label) | Reference(str(label)):
            return {label}
        case Not(inner) | Near(inner):
            return labels_used(inner)
        case AllOf(parts) | AnyOf(parts) | FunctionCall(_, parts):
            return set().union(*map(labels_used, parts))
        case Computed(left, _, right):
            return labels_used(left) | labels_used(right)
    return set()


def leaves(pattern: Pattern, seen: set[Pattern] | None = None) -> Iterator[Leaf]:
    """Each once, though the ways to spell a phrase share their tails."""
    seen = set() if seen is None else seen
    if pattern in seen:
        return
    seen.add(pattern)
    match pattern:
        case Sequence(items) | Alternatives(items):
            for item in items:
                yield from leaves(item, seen)
        case Repeat(item):
            yield from leaves(item, seen)
        case _:
            yield pattern
            if isinstance(pattern, MeetOperand):
                yield from leaves(pattern.pattern, seen)


def labels_set(pattern: Pattern) -> list[str]:
    return list(
        dict.fromkeys(leaf.label for leaf in leaves(pattern) if isinstance(leaf, TokenLabel))
    )


def mapped(pattern: Pattern, change: Callable[[Leaf], Pattern]) -> Pattern:
    """The pattern with each leaf changed."""

    @cache
    def changed(part: Pattern) -> Pattern:
        match part:
            case Sequence(items):
                return sequence(*map(changed, items))
            case Alternatives(items):
                return alternatives(*map(changed, items))
            case Repeat(item):
                return replace(part, item=changed(item))
        return change(part)

    return changed(pattern)


def needs_labels(leaf: Leaf) -> bool:
    """Whether a path's history decides if it gets past."""
    if isinstance(leaf, TokenPattern | Lookaround):
        return bool(labels_used(leaf.condition))
    return not isinstance(leaf, TokenLabel | Subquery | MeetOperand)


def relaxed(pattern: Pattern) -> Pattern:
    """The pattern without labels and all that depends on them.

    It matches the same, and perhaps more.
    """

    def without_labels(leaf: Leaf) -> Pattern:
        if not isinstance(leaf, TokenPattern | Lookaround):
            return leaf if isinstance(leaf, Subquery) else EMPTY
        kept = all_of(*(part for part in conjuncts(leaf.condition) if not labels_used(part)))
        if kept is ANYTHING and needs_labels(leaf) and isinstance(leaf, Lookaround):
            return EMPTY
        return replace(leaf, condition=kept)

    return mapped(pattern, without_labels)


def most_tokens(pattern: Pattern) -> float:
    @cache
    def most(part: Pattern) -> float:
        match part:
            case Sequence(items):
                return sum(map(most, items))
            case Alternatives(items):
                return max(map(most, items), default=0)
            case Repeat(item, _, times):
                return most(item) and times != 0 and most(item) * (times or inf)
        return 1 if isinstance(part, TokenPattern) else inf if isinstance(part, Subquery) else 0

    return most(pattern)


def not_empty(pattern: Pattern) -> Pattern:
    """The same matches without the empty one, in a form whose every branch needs some token."""
    match pattern:
        case Repeat(_, _, 0):
            return NOTHING
        case Repeat(item, least, most):

            def rest(done: int, fewest: int) -> Pattern:
                return EMPTY if most == done else Repeat(item, fewest, most and most - done)

            first = not_empty(item)
            if item.optional:
                return sequence(first, rest(1, 0))
            # A tag may stand for all the rounds before the first token.
            late = sequence(_empty(item), first, rest(2, 0)) if least > 1 else NOTHING
            return alternatives(sequence(first, rest(1, max(least - 1, 0))), late)
        case _ if not pattern.may_be_empty:
            return pattern
        case Sequence(items):
            skipped = list(map(_empty, items))
            return alternatives(
                *(
                    sequence(*skipped[:i], not_empty(p), *items[i + 1 :])
                    for i, p in enumerate(items)
                )
            )
        case Alternatives(items):
            return alternatives(*map(not_empty, items))
    return NOTHING


def _empty(pattern: Pattern) -> Pattern:
    """The ways to match without a token."""
    match pattern:
        case _ if pattern.optional or not pattern.may_be_empty:
            return EMPTY if pattern.optional else NOTHING
        case Sequence(items):
            return sequence(*map(_empty, items))
        case Alternatives(items):
            return alternatives(*map(_empty, items))
        case Repeat(item):
            return _empty(item)
    return pattern


def fenced(pattern: Pattern, before: bool = False, after: bool = False) -> Pattern:
    """Keep tags and look-aheads from seeing beyond a turn, given a pattern that is not empty.

    At a turn's edge, a match is ending if it has a token `before`, and starting if it has one
    `after`.
    """
    match pattern:
        case Lookaround(condition, behind) if after if behind else before:
            edge = Inside(Structure.named("turn"), "end" if behind else "start")
            return Lookaround(all_of(condition, Not(edge)), behind)
        case Sequence(items):
            filled = [number for number, item in enumerate(items) if not item.may_be_empty]
            first, last = min(filled, default=len(items)), max(filled, default=-1)
            return sequence(
                *(fenced(p, before or first < i, after or last > i) for i, p in enumerate(items))
            )
        case Alternatives(items):
            return alternatives(*(fenced(item, before, after) for item in items))
        case Repeat(item):
            return replace(pattern, item=fenced(item, before, after))
    return pattern
