"""What every form needs to know of a corpus: its names, and its fields' values with sizes."""

from dataclasses import dataclass
from typing import NamedTuple

from ordcorpus.analyses.counting.groups import Groups
from ordcorpus.api.corpus import Corpus
from ordcorpus.errors import UsageError
from ordcorpus.search.fields import Field, all_fields, find_field, short_name
from ordcorpus.search.subcorpus import Subcorpus

MOST_VALUES = 60
"""A field with more is filtered by a typed condition."""


class Facet(NamedTuple):
    name: str
    label: str
    level: str
    words: dict[str, int]
    """The size of each value, in the whole corpus."""


@dataclass(frozen=True)
class CorpusSummary:
    attributes: list[str]
    tiers: list[str]
    fields: list[str]
    facets: list[Facet]
    words: int


def outline(corpus: Corpus) -> CorpusSummary:
    whole = corpus._subject()
    return whole.kept("outline", lambda: _outline(whole))


def _outline(whole: Subcorpus) -> CorpusSummary:
    index, facets = whole.index, []
    fields = {_name(whole, field): field for field in all_fields(index).values()}
    for name, field in fields.items():
        if field.column is not None and len(field.column.unique()) > MOST_VALUES + 1:
            continue
        groups = Groups(whole, field.name)
        if 1 < len(groups.labels.drop_null()) <= MOST_VALUES:
            sizes = zip(groups.labels.to_pylist(), groups.words().tolist(), strict=True)
            words = {str(label): size for label, size in sizes if label is not None}
            facets.append(Facet(field.name, name.replace("_", " "), field.level, words))
    return CorpusSummary(index.attributes, index.tier_names, list(fields), facets, whole.size[1])


def _name(whole: Subcorpus, field: Field) -> str:
    """A field's short name where that is clear, else its full one."""
    try:
        is_clear = find_field(whole.index, short_name(field)).name == field.name
    except UsageError:
        is_clear = False
    return short_name(field) if is_clear and field.level != "structure" else field.name
