"""CQL from a description in parts, as a form gives it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ordcorpus.errors import UsageError
from ordcorpus.language.counting_forms import counting_form
from ordcorpus.search.cql.quoting import escaped, quoted

Test = Literal["is", "is not", "starts with", "ends with", "contains"]
Unit = Literal["words", "sentences", "turns", "annotations"]

_PATTERNS: dict[Test, str] = {
    "is": "{}",
    "is not": "{}",
    "starts with": "{}.*",
    "ends with": ".*{}",
    "contains": ".*{}.*",
}
_STRUCTURES = {"sentences": "<s/>", "turns": "<turn/>"}


@dataclass(frozen=True)
class WordPart:
    """One token. Without a value or a tag, it is any token."""

    attribute: str = "lc"
    test: Test = "is"
    value: str = ""
    pos: str = ""
    gap: int = 0
    """How many other tokens may stand before it."""

    def cql(self) -> str:
        conditions = []
        if value := self.value.strip():
            if self.attribute in ("lc", "word") and len(value.split()) > 1:
                raise UsageError(f'"{value}" is several words; give each a row of its own')
            value = counting_form(value) if self.attribute == "lc" else value
            sign = "!=" if self.test == "is not" else "="
            pattern = _PATTERNS[self.test].format(escaped(value))
            conditions.append(f'{self.attribute}{sign}"{pattern}"')
        if self.pos:
            conditions.append(f"pos={quoted(self.pos)}")
        return f"[{' & '.join(conditions)}]"


@dataclass(frozen=True)
class QueryParts:
    r"""
    >>> print(QueryParts("sentences", [WordPart(value="?")], overlaps=True).cql())
    <s/> containing [lc="\?"] overlapping other <turn/>
    """

    unit: Unit = "words"
    """What the hits are. Larger units hold the words."""
    words: Sequence[WordPart] = ()
    tier: str = ""
    """The tier whose annotations are the hits or, for other units, lie at them."""
    label: str = ""
    """What their labels contain."""
    pause_before: int | None = None
    pause_after: int | None = None
    """The least length of each, in milliseconds."""
    overlaps: bool = False

    def cql(self) -> str:
        pattern, clauses = self._pattern(), []
        if self.unit == "annotations" and not self.tier:
            raise UsageError("choose the tier whose annotations you look for")
        if self.label and not self.tier:
            raise UsageError("choose the tier that has this label")
        if self.unit == "words":
            clauses.append(pattern or '[kind="word"]')
        else:
            clauses.append(_STRUCTURES.get(self.unit) or self._annotations())
            clauses += [f"containing {pattern}"] if pattern else []
        if self.tier and self.unit != "annotations":
            clauses.append(f"overlapping {self._annotations()}")
        for relation, length in (("after", self.pause_before), ("before", self.pause_after)):
            if length is not None:
                clauses.append(f"{relation} <pause duration>={length}ms/>")
        if self.overlaps:
            clauses.append("overlapping other <turn/>")
        return " ".join(clauses)

    def _pattern(self) -> str:
        filled = [at for at, word in enumerate(self.words) if word.value.strip() or word.pos]
        words = self.words[filled[0] : filled[-1] + 1] if filled else ()
        return " ".join(
            f"[]{{0,{word.gap}}} {word.cql()}" if word.gap and at else word.cql()
            for at, word in enumerate(words)
        )

    def _annotations(self) -> str:
        name = self.tier if re.fullmatch(r"[^\W\d][\w-]*", self.tier) else quoted(self.tier)
        label = f' value=".*{escaped(self.label.strip())}.*"' if self.label.strip() else ""
        return f"<{name}{label}/>"
