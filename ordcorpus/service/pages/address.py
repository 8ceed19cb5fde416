"""A view's URL, which holds all that the view shows, so that it can be shared."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote, urlencode

from ordcorpus.errors import UsageError

TICKED = "in."
"""Starts the name of a field whose values were ticked: in.speaker.gender=F."""
ON_HITS = "hits."
"""Starts the options that filter and sample hits, which analyses may have namesakes of."""

_MOST_STEPS = 20
_NAMING_A_WORD = ("item", "keyword", "collocate", "ngram", "headword")


@dataclass(frozen=True)
class Address:
    corpus: str
    view: str
    pairs: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, corpus: str, view: str, pairs: Iterable[tuple[str, str]]) -> "Address":
        """A form also sends the fields that were left empty."""
        return cls(corpus, view, tuple((name, value) for name, value in pairs if value.strip()))

    def __str__(self) -> str:
        path = f"/corpus/{quote(self.corpus, safe='')}/{quote(self.view)}"
        return f"{path}?{urlencode(self.pairs)}" if self.pairs else path

    def all(self, name: str) -> list[str]:
        return [value for key, value in self.pairs if key == name]

    def get(self, name: str, default: str = "") -> str:
        return next(reversed(self.all(name)), default)

    def number(self, name: str, default: int, least: int = 0) -> int:
        text = self.get(name, str(default)).strip()
        if not (text.isascii() and text.isdecimal() and len(text) < 13 and int(text) >= least):
            wanted = f"a whole number of {least} or more"
            raise UsageError(f'{name.removeprefix(ON_HITS)} must be {wanted}, not "{text}"')
        return int(text)

    def under(self, prefix: str) -> "Address":
        kept = ((n.removeprefix(prefix), value) for n, value in self.pairs if n.startswith(prefix))
        return replace(self, pairs=tuple(kept))

    def set(self, changes: Mapping[str, object] | None = None, /, **more: object) -> "Address":
        """Replace some parameters. None takes one away, and a list repeats it."""
        new = {**(changes or {}), **more}
        pairs = [pair for pair in self.pairs if pair[0] not in new]
        for name, value in new.items():
            values = value if isinstance(value, list) else [value]
            pairs += [(name, str(item)) for item in values if item is not None]
        return replace(self, pairs=tuple(pairs))

    def at(self, view: str) -> "Address":
        return replace(self, view=view)

    def bare(self, view: str) -> "Address":
        return Address(self.corpus, view)

    def with_subcorpus(self, view: str) -> "Address":
        kept = (pair for pair in self.pairs if pair[0] == "where" or pair[0].startswith(TICKED))
        return Address(self.corpus, view, tuple(kept))

    def with_hits(self, view: str) -> "Address":
        """Another view of the same hits."""
        kept = [pair for pair in self.pairs if _is_of_hits(pair[0])]
        return Address(self.corpus, view, (*kept, *self.with_subcorpus(view).pairs))

    def without_hits(self) -> "Address":
        return replace(self, pairs=tuple(pair for pair in self.pairs if not _is_of_hits(pair[0])))

    def only(self, *names: str) -> "Address":
        return replace(self, pairs=tuple(pair for pair in self.pairs if pair[0] in names))

    def without_fit(self) -> "Address":
        """The view of the table that a model was fitted to."""
        options = [name for name, _ in self.pairs if name.startswith("fit.")]
        table = self.get("fit.input") or None
        return self.set(dict.fromkeys(options), then=None, page=None, order=None, table=table)

    def without(self, name: str, value: str) -> "Address":
        pairs = tuple(pair for pair in self.set(page=None).pairs if pair != (name, value))
        return replace(self, pairs=pairs)

    @property
    def has_hits(self) -> bool:
        return bool(self.get("query") or self.get("row"))

    def headwords(self) -> list[str]:
        """What this view would look up in the dictionary: its row's word, or else its query."""
        with suppress(UsageError):
            for step in self.steps()[-1:]:
                words = [step.row.get(name) for name in _NAMING_A_WORD]
                if word := next(filter(None, words), None):
                    return [word]
        return self.all("expressions") or self.all("query")

    def behind(self, analysis: str, options: Iterable[str], row: Mapping[str, Any]) -> "Address":
        """The concordance of one row of this view, which the analysis made with these options."""
        on_hits = [name for name, _ in self.pairs if name.startswith(ON_HITS)]
        named = {name: self.all(name) for name in (*options, *on_hits)}
        given = {name: all_ if all_[1:] else all_[0] for name, all_ in named.items() if all_}
        step = json.dumps([analysis, row, given], ensure_ascii=False, separators=(",", ":"))
        return self.with_hits("search").set(dict.fromkeys(on_hits), row=[*self.all("row"), step])

    def steps(self) -> list["DrilldownStep"]:
        """The rows that were followed to get here, in order."""
        if len(self.all("row")) > _MOST_STEPS:
            raise UsageError(f"an address can follow up to {_MOST_STEPS} rows; start a new search")
        try:
            parts = list(map(json.loads, self.all("row")))
            # JSON can spell half a character, which no text holds.
            json.dumps(parts, ensure_ascii=False).encode()
            return [
                DrilldownStep(
                    str(analysis),
                    {name: None if value is None else str(value) for name, value in row.items()},
                    replace(self, pairs=()).set(given),
                )
                for analysis, row, given in parts
            ]
        except (ValueError, TypeError, AttributeError, RecursionError):
            raise UsageError("this address is damaged; was all of it copied?") from None


def _is_of_hits(name: str) -> bool:
    return name in ("query", "row") or name.startswith(ON_HITS)


@dataclass(frozen=True)
class DrilldownStep:
    analysis: str
    row: dict[str, str | None]
    """The cells that tell the row from the others."""
    options: Address
