"""The regions that `within` names."""

from collections.abc import Callable

import numpy as np

from ordcorpus.errors import QueryError, suggestion
from ordcorpus.index.index import Index
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.model.values import field_name
from ordcorpus.search.fields import Field, all_fields, short_name
from ordcorpus.search.regexes import matching
from ordcorpus.search.syntax import Comparison, Within

_BUILT_IN = {"s": "sentences", "turn": "turns", "doc": "documents"}
_ALIASES = {"sentence": "s", "u": "turn", "document": "doc", "text": "doc"}


def structure_names(index: Index) -> list[str]:
    tagged = {name for segment in index.segments for name in segment.structure_names}
    return [*_BUILT_IN, *sorted(tagged - set(_BUILT_IN))]


def regions_of(within: Within, index: Index, query: str) -> Callable[[Segment], Regions]:
    """Check the names now, and return what finds the regions in a segment."""
    names = structure_names(index)
    name = within.structure
    name = name if name in names else _ALIASES.get(name, name)
    if name not in names:
        advice = suggestion(name, names, "This corpus has")
        raise QueryError(f'unknown structure "{name}"', query, *within.place, advice)
    tests = [(_field(name, test, index, query), test, wanted) for test, wanted in within.tests]
    own = [test for test in tests if test[0].level == "structure"]

    def regions(segment: Segment) -> Regions:
        if name in _BUILT_IN and not own:
            found: Regions = getattr(segment, _BUILT_IN[name])
        else:
            rows = segment.structures(name)
            for field, test, wanted in own:
                values = segment.structure_values(field.name, rows).fill_null("")
                rows = rows[matching(values, test, query) == wanted]
            found = segment.outermost(rows)[0]
        for field, test, wanted in tests:
            if field.level != "structure":
                holders, values = field.in_segment(index, segment)
                found &= holders[np.equal(matching(values.fill_null(""), test, query), wanted)]
        return found

    return regions


def _field(structure: str, test: Comparison, index: Index, query: str) -> Field:
    """A structure's own attribute, or else a field of the document or speaker around it."""
    fields = all_fields(index)
    own = {short_name(f): f for f in fields.values() if f.name.startswith(f"{structure}.")}
    levels = ("speaker", "document") if structure in ("s", "turn") else ("document",)
    around = {
        short_name(f): f for level in levels[::-1] for f in fields.values() if f.level == level
    }
    found = own.get(test.attribute) or around.get(field_name(test.attribute))
    if found is None:
        advice = suggestion(test.attribute, own | around, f"<{structure}> has")
        cause = f'unknown attribute "{test.attribute}"'
        raise QueryError(cause, query, *test.attribute_place, advice)
    return found
