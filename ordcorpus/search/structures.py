"""What <name .../> finds: sentences, turns, documents, pauses, tagged regions and tiers."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from ordcorpus.errors import QueryError, suggestion
from ordcorpus.index.index import Index
from ordcorpus.index.labels import Labelled
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.model.arrays import Floats, Ints, Mask, encode, gather, strings
from ordcorpus.model.values import field_name
from ordcorpus.search.fields import Field, all_fields, short_name
from ordcorpus.search.filters import Filter
from ordcorpus.search.membership import any_in, speakers_of, values_of
from ordcorpus.search.regexes import matching
from ordcorpus.search.stretches import Annotations, Documents, Pauses, Stretches, TokenRanges
from ordcorpus.search.syntax import Bound, Comparison, Structure, StructureTest

_EDGES = {"s": "sentences", "turn": "turns", "doc": "documents"}
_PAUSE = "pause"
_ALIASES = {"sentence": "s", "u": "turn", "document": "doc", "text": "doc", "silence": _PAUSE}
_TIMES = ("start", "end", "duration")
_SIGNS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}


def structure_names(index: Index) -> list[str]:
    """Those that are not tiers."""
    tagged = {name for segment in index.segments for name in segment.structure_names}
    built_in = [*_EDGES, *([_PAUSE] if index.tier_names else [])]
    return [*built_in, *sorted(tagged - set(built_in))]


class StructureFinder:
    """Checks a structure's name and attributes at once, and then finds it in any segment."""

    def __init__(self, structure: Structure, index: Index, query: str) -> None:
        self._index, self._query, self._tests = index, query, structure.tests
        self._name, self._tiers = self._resolved(structure.name)
        self._fields = [self._field(test) for test in structure.tests]

    @property
    def is_made_of_tokens(self) -> bool:
        return not self._tiers and self._name != _PAUSE

    def _resolved(self, name: Comparison) -> tuple[str, list[str]]:
        """A name in quotes is a regular expression, and means tiers alone."""
        own, tiers = structure_names(self._index), self._index.tier_names
        plain = name.pattern if name.attribute else None
        if plain == _PAUSE and _PAUSE in map(str.casefold, tiers):
            mend = 'Write <silence/> for the gaps in speech, or <"pause"%c/> for the tier.'
            raise QueryError("a tier is named pause too", self._query, *name.pattern_place, mend)
        if plain in own:
            return name.pattern, []
        if plain in _ALIASES and plain not in tiers:
            return _ALIASES[plain], []
        if plain is None:
            found = [
                t
                for t, fits in zip(tiers, matching(strings(tiers), name, self._query), strict=True)
                if fits
            ]
            found = found or [tier for tier in tiers if tier == name.pattern]
        else:
            # The import, too, takes tiers whose names differ only in case for one.
            found = [tier for tier in tiers if tier.casefold() == plain.casefold()]
        if not found:
            advice = suggestion(name.pattern, [*own, *tiers], "This corpus has")
            cause = f'unknown structure "{name.pattern}"'
            raise QueryError(cause, self._query, *name.pattern_place, advice)
        return name.pattern, found

    def _field(self, test: Comparison | Bound) -> Field | str:
        """Its own attribute, one that all structures have, or its speaker's or document's."""
        fields = all_fields(self._index).values()
        known: dict[str, Field | str] = {
            short_name(field): field
            for level in ("document", *(["speaker"] if self._name != "doc" else []))
            for field in fields
            if field.level == level
        }
        known |= {name: name for name in (*_TIMES, "speaker", *(["value"] if self._tiers else []))}
        if self.is_made_of_tokens:
            own = (
                f for f in fields if f.level == "structure" and f.name.startswith(f"{self._name}.")
            )
            known |= {short_name(field): field for field in own}
        found = known.get(test.attribute) or known.get(field_name(test.attribute))
        if found is None:
            advice = suggestion(test.attribute, known, f"<{self._name}> has")
            cause = f'unknown attribute "{test.attribute}"'
            raise QueryError(cause, self._query, *test.attribute_place, advice)
        if found in _TIMES and isinstance(test, Comparison):
            cause, mend = f"{found} is a number", f"Write {found}>0.3 or {found}<=300ms."
            raise QueryError(cause, self._query, *test.pattern_place, mend)
        return found

    def regions(self, segment: Segment) -> Regions:
        """Of a structure that is made of tokens, the outermost ones."""
        if self._name in _EDGES and not self._tests:
            return getattr(segment, _EDGES[self._name])
        found = self.stretches(segment)
        outer = found.ends > np.maximum(
            found.starts, np.append(0, np.maximum.accumulate(found.ends))[:-1]
        )
        return Regions(found.starts[outer], found.ends[outer])

    def stretches(self, segment: Segment) -> Stretches:
        tests = list(zip(self._tests, self._fields, strict=True))
        own = [
            (t, f) for t, f in tests if f == "value" or (isinstance(f, Field) and f.column is None)
        ]
        found = self._candidates(segment, own)
        for test, field in tests:
            if (test, field) in own:
                continue
            if isinstance(test, Bound) and field in _TIMES:
                found = found[_compared(_seconds(found, str(field)), test)]
            else:
                rows, values = (
                    values_of(self._index, found, field)
                    if isinstance(field, Field)
                    else speakers_of(found)
                )
                found = found[any_in(rows[self._passing(test, values)], len(found))]
        return found

    def _candidates(self, segment: Segment, tests: list[tuple[StructureTest, Any]]) -> Stretches:
        """Those that pass the tests on their own values, before anything else is fetched."""
        if self._tiers:
            rows = segment.annotations_on(self._tiers)
            for test, _ in tests:
                rows = self._kept(rows, [segment.labels[name] for name in self._tiers], test)
            return Annotations(segment, annotations=rows)
        if self._name == _PAUSE:
            return Pauses(segment, rows=np.arange(len(segment.table("pauses"))))
        if self._name == "doc" and not tests:
            return Documents(segment, documents=np.arange(len(segment.documents)))
        if self._name in _EDGES and not tests:
            regions: Regions = getattr(segment, _EDGES[self._name])
        else:
            rows = segment.structures(self._name)
            for test, field in tests:
                rows = self._kept(rows, [segment.structure_attributes[field.name]], test)
            regions = segment.structure_regions(rows)
        regions = regions if regions.lengths.all() else regions[regions.lengths > 0]
        return TokenRanges(segment, starts=regions.starts, ends=regions.ends)

    def _kept(self, rows: Ints, texts: list[Labelled], test: StructureTest) -> Ints:
        """The rows whose text passes. One without any has the empty text."""
        size = max(found.max(initial=0) for found in (rows, *(own.rows for own in texts))) + 1
        passing = np.full(size, self._passing(test, strings([""]))[0])
        for own in texts:
            passing[own.rows] = gather(self._passing(test, own.values), own.numbers)
        return np.compress(gather(passing, rows), rows)

    def _passing(self, test: StructureTest, values: pa.Array) -> Mask:
        if isinstance(test, Bound):
            return Filter(test.attribute, test.sign, (f"{test.number:.15g}",)).passes(values)
        distinct, numbers = encode(values.fill_null(""))
        fitting = matching(distinct, test, self._query)
        return gather(fitting != test.negated, numbers)


def _seconds(found: Stretches, name: str) -> Floats:
    """A time or a duration, NaN unless it was measured."""
    if name == "duration":
        return np.round(_seconds(found, "end") - _seconds(found, "start"), 6)
    return np.where(getattr(found, f"{name}s_measured"), getattr(found, f"{name}_times"), np.nan)


def _compared(numbers: Floats, bound: Bound) -> Mask:
    return _SIGNS[bound.sign](numbers, bound.number) & ~np.isnan(numbers)
