"""A query as a tree: conditions on one token, and patterns of tokens."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal


@dataclass(frozen=True)
class Comparison:
    """An attribute against a regular expression, with where both stand in the query."""

    attribute: str
    pattern: str
    flags: str = ""
    """c: ignore case. d: ignore diacritics. l: the pattern is plain text."""
    attribute_place: tuple[int, int] = (0, 0)
    pattern_place: tuple[int, int] = (0, 0)
    negated: bool = False


@dataclass(frozen=True)
class Not:
    condition: "Condition"


@dataclass(frozen=True)
class AllOf:
    conditions: tuple["Condition", ...]


@dataclass(frozen=True)
class AnyOf:
    conditions: tuple["Condition", ...]


Condition = Comparison | Not | AllOf | AnyOf


@dataclass(frozen=True, eq=False)
class Token:
    """One token that meets a condition; with none, any token."""

    condition: Condition | None = None
    may_be_empty = False


@dataclass(frozen=True, eq=False)
class Sequence:
    items: tuple["Pattern", ...]

    @cached_property
    def may_be_empty(self) -> bool:
        return all(item.may_be_empty for item in self.items)


@dataclass(frozen=True, eq=False)
class Alternatives:
    """Any one of several patterns. With none, nothing matches."""

    items: tuple["Pattern", ...]

    @cached_property
    def may_be_empty(self) -> bool:
        return any(item.may_be_empty for item in self.items)


@dataclass(frozen=True, eq=False)
class Repeat:
    item: "Pattern"
    least: int
    most: int | None

    @cached_property
    def may_be_empty(self) -> bool:
        return self.least == 0 or self.item.may_be_empty


Pattern = Token | Sequence | Alternatives | Repeat


@dataclass(frozen=True)
class Bound:
    """An attribute against a number. Times are in seconds."""

    attribute: str
    sign: str
    number: float
    attribute_place: tuple[int, int]


StructureTest = Comparison | Bound


@dataclass(frozen=True)
class Structure:
    """<name test.../>. The name's `attribute` is empty if it is a regular expression."""

    name: Comparison
    tests: tuple[StructureTest, ...] = ()


@dataclass(frozen=True)
class Relation:
    kind: str
    negated: bool = False
    count: tuple[int, int | None] = (1, None)
    """With how few and how many others it must hold."""
    seconds: float | None = None
    """For before and after, the longest gap; for the others, the tolerance."""
    speaker: Literal["same", "other"] | None = None


@dataclass(frozen=True)
class Related:
    """The hits on the left that stand in a relation to those on the right."""

    left: "Query"
    relation: Relation
    right: "Query"


@dataclass(frozen=True)
class Short:
    """The hits of at most so many tokens."""

    left: "Query"
    tokens: int


Query = Pattern | Structure | Related | Short


def sequence(*items: Pattern) -> Pattern:
    """Patterns one after another, with nested sequences made flat."""
    flat = tuple(
        p for item in items for p in (item.items if isinstance(item, Sequence) else [item])
    )
    return flat[0] if len(flat) == 1 else Sequence(flat)


def alternatives(*items: Pattern) -> Pattern:
    return items[0] if len(items) == 1 else Alternatives(items)


def not_empty(pattern: Pattern) -> Pattern:
    """The same matches without the empty one, in a form whose every branch needs some token."""
    match pattern:
        case Repeat(_, _, 0):
            return Alternatives(())
        case Repeat(item, least, most):
            fewer = 0 if item.may_be_empty else max(least - 1, 0)
            rest = [] if most == 1 else [Repeat(item, fewer, most and most - 1)]
            return sequence(not_empty(item), *rest)
        case Sequence(items) if pattern.may_be_empty:
            return alternatives(
                *(sequence(not_empty(item), *items[i + 1 :]) for i, item in enumerate(items))
            )
        case Alternatives(items) if pattern.may_be_empty:
            return alternatives(*map(not_empty, items))
    return pattern
