"""What every form needs to know of a corpus: its names, and its fields' values with sizes."""

from dataclasses import dataclass
from typing import NamedTuple

from ordcorpus.analyses.counting.groups import Groups
from ordcorpus.api.corpus import Corpus
from ordcorpus.errors import UsageError
from ordcorpus.search.fields import Field, all_fields, find_field, short_name
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.arrays import strings

_MOST_TAGS = 150
MOST_VALUES = 60
"""A field with more is filtered by a typed condition."""


class Facet(NamedTuple):
    name: str
    short_name: str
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
    tags: list[str]
    """The parts of speech, unless they are too many for a menu."""
    has_recordings: bool
    has_parse: bool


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
            facets.append(Facet(field.name, name, field.level, words))
    tags = index.vocabularies["pos"].values if "pos" in index.attributes else strings([])
    menu = sorted(filter(None, tags.to_pylist())) if 0 < len(tags) <= _MOST_TAGS else []
    names = index.attributes, index.tier_names, list(fields)
    return CorpusSummary(*names, facets, whole.size[1], menu, index.has_recordings, index.has_parse)


def _name(whole: Subcorpus, field: Field) -> str:
    """A field's short name where that is clear, else its full one."""
    try:
        is_clear = find_field(whole.index, short_name(field)).name == field.name
    except UsageError:
        is_clear = False
    return short_name(field) if is_clear and field.level != "structure" else field.name
