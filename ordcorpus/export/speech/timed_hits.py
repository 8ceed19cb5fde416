"""Hits as stretches of time, document by document."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.concordance.kwic import kwic
from ordcorpus.errors import counted
from ordcorpus.messages import advise
from ordcorpus.model.document import Annotation, Tier
from ordcorpus.search.matches import Matches

HitRow = dict[str, Any]
"""A row of the concordance."""


class TimedHits:
    """The hits whose edges were measured and, with `enclosing`, those that only have bounds."""

    def __init__(self, matches: Matches, *, enclosing: bool) -> None:
        self._enclosing = enclosing
        self._lines: pa.Table = kwic(matches, sort="document").table
        self._places: dict[str, tuple[int, int]] = {}
        first = 0
        for tally in pc.value_counts(self._lines["document"]).to_pylist():
            self._places[tally["values"]] = first, tally["counts"]
            first += tally["counts"]
        self._unmeasured = self._timeless = 0

    @property
    def documents(self) -> list[str]:
        return list(self._places)

    def take(self, document: str) -> tuple[list[HitRow], list[str]]:
        """A document's usable hits, and a message if some were left out."""
        lines = self._lines.slice(*self._places[document]).to_pylist()
        timed = [line for line in lines if None not in (line["start"], line["end"])]
        usable = [line for line in timed if self._enclosing or is_measured(line)]
        self._timeless += len(lines) - len(timed)
        self._unmeasured += len(timed) - len(usable)
        left_out = counted(len(lines) - len(usable), "hit")
        return usable, [f"left out {left_out} without measured times"] if len(usable) < len(
            lines
        ) else []

    def notes(self) -> list[str]:
        notes = []
        if self._unmeasured:
            notes.append(
                f"Left out {counted(self._unmeasured, 'hit')} of {len(self._lines):,} whose own "
                "start or end nobody measured; "
                + advise("{enclosing} takes the stretch around each.", enclosing=True)
            )
        if self._timeless:
            notes.append(f"Left out {counted(self._timeless, 'hit')} with no known time.")
        return notes


def is_measured(line: HitRow) -> bool:
    return line["timing"] == "aligned"


def hit_tiers(lines: list[HitRow], name: str) -> list[Tier]:
    """A tier of the measured hits, and one of the stretches that enclose the others."""
    exact, enclosing = Tier(name), Tier(f"{name} (enclosing)")
    for line in lines:
        tier = exact if is_measured(line) else enclosing
        tier.annotations.append(Annotation(line["match"] or "hit", line["start"], line["end"]))
    return [tier for tier in (exact, enclosing) if tier.annotations]
