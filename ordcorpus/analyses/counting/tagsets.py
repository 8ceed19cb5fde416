"""Which tokens are content words, particles and endings, by `tagsets.toml`."""

import tomllib
from collections.abc import Callable, Hashable, Mapping
from enum import IntFlag, auto
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ordcorpus.analyses.counting.items import NOT_COUNTED, Items
from ordcorpus.errors import UsageError, suggestion
from ordcorpus.index.index import Index
from ordcorpus.index.segment import Segment
from ordcorpus.index.vocabulary import MISSING, Vocabulary
from ordcorpus.search.cql.ast import Comparison
from ordcorpus.search.match import regexes
from ordcorpus.search.match.conditions import TypeTest, type_test
from ordcorpus.search.match.nfa import Spans
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Scope
from ordcorpus.util.arrays import Ints, Mask, gather

# German's STTS has Penn's NN, so a few shared tags must not be enough.
_SHARE_OF_TAGS = 0.9


class WordRole(IntFlag):
    NOUN = auto()
    VERB = auto()
    ADJECTIVE = auto()
    ADVERB = auto()
    NAME = auto()
    PREDICATE = auto()
    PARTICLE = auto()
    LINK = auto()
    SUFFIX = auto()
    ENDING = auto()
    BARRIER = auto()
    CONTENT = NOUN | VERB | ADJECTIVE | ADVERB


def plays(roles: Ints, role: WordRole) -> Mask:
    return roles & role.value != 0


class _Class:
    """Some tokens, as alternatives that each have a mask over the values of some attributes."""

    def __init__(self, index: Index, alternatives: list[dict[str, Any]]) -> None:
        self._alternatives = []
        for given in alternatives:
            wanted = {name: values for name, values in given.items() if name != "but"}
            if not set(wanted) <= set(index.attributes):
                continue
            masks = [(name, _matching(index, name, values)) for name, values in wanted.items()]
            if all(mask.any() for _, mask in masks):
                unwanted = given.get("but", {}).items()
                masks += [
                    (n, ~_matching(index, n, v)) for n, v in unwanted if n in index.attributes
                ]
                self._alternatives.append(masks)

    def token_types(self, segment: Segment, among: Ints | slice = slice(None)) -> Mask:
        """Which of the segment's types are of the class, or which of some."""
        passing = np.zeros(len(segment.frequencies[among]), bool)
        for masks in self._alternatives:
            fitting = [gather(mask, segment.ids(name)[among]) for name, mask in masks]
            passing |= np.logical_and.reduce(fitting)
        return passing


def _matching(index: Index, attribute: str, values: str | list[str]) -> Mask:
    key = "values", attribute, values if isinstance(values, str) else tuple(values)
    return index.tables.get(key, lambda: _mask_of(index.vocabulary(attribute), attribute, values))


def _mask_of(vocabulary: Vocabulary, attribute: str, values: str | list[str]) -> Mask:
    if isinstance(values, str):
        return regexes.matching(vocabulary.values, Comparison(attribute, values, ""), values)
    mask = np.zeros(len(vocabulary), bool)
    mask[[type_id for type_id in map(vocabulary.find, values) if type_id]] = True
    return mask


class Tagset:
    def __init__(self, index: Index, definition: Mapping[str, Any]) -> None:
        self.title: str = definition["title"]
        self.prepositions: bool = definition["prepositions"]
        self._index, self._definition = index, definition
        self._classes: dict[str, _Class] = {}

    def token_types(self, name: str, segment: Segment) -> Mask:
        """Which types are of a class. One that this set does not define is empty."""
        return self.kept(name, segment, lambda: self._class(name).token_types(segment))

    def _class(self, name: str) -> _Class:
        if name not in self._classes:
            self._classes[name] = _Class(self._index, self._definition.get(name, []))
        return self._classes[name]

    def kept(
        self, name: Hashable, segment: Segment, make: Callable[[], NDArray[Any]]
    ) -> NDArray[Any]:
        """A table of the segment's types that depends only on this tag set and its name."""
        return self._index.tables.get((self.title, name, segment), make)

    def roles(self, segment: Segment) -> Ints:
        """Each type's roles, as bits."""

        def make() -> Ints:
            roles = np.zeros(len(segment.frequencies), np.int16)
            for role in WordRole:
                roles |= self._class(str(role.name).lower()).token_types(segment) * np.int16(role)
            return roles

        return self.kept(WordRole, segment, make)


@cache
def _definitions() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("tagsets.toml").read_text(encoding="utf-8"))


def tagset_of(hits: Matches) -> Tagset | None:
    """The tag set of the words in and beside the hits. A corpus may hold several languages."""
    index = hits.subcorpus.index
    if "pos" not in index.attributes or not hits.total:
        return None
    words, definitions = Items(hits.subcorpus, "lc"), list(_definitions().values())
    candidates = [_Class(index, definition["tagged"]) for definition in definitions]

    def partial(scope: Scope, spans: Spans) -> Ints:
        segment = scope.segment
        if not len(spans.starts):
            return np.zeros(2 + len(candidates), np.int64)
        beside = np.concatenate([spans.starts - 1, spans.starts, spans.ends])
        beside = beside[np.tile(_are_inside_documents(segment, spans), 3)]
        token_types = segment.stream.take(np.concatenate([spans.starts, beside]))
        if len(token_types) > len(segment.frequencies):
            counts = np.bincount(token_types)
            token_types = np.arange(len(counts))
        else:
            counts = np.ones(len(token_types), np.int64)
        counts *= words.codes(segment, token_types) != NOT_COUNTED
        masks = [segment.ids("pos")[token_types] != MISSING]
        masks += [candidate.token_types(segment, token_types) for candidate in candidates]
        return np.array([counts.sum(), *(np.array(masks) @ counts)])

    every, with_tags, *covered = hits.fold(partial, lambda shares: np.sum(shares, axis=0))
    for definition, count in zip(definitions, covered, strict=True):
        if 2 * count > every and count >= _SHARE_OF_TAGS * with_tags:
            return Tagset(index, definition)
    return None


def _are_inside_documents(segment: Segment, spans: Spans) -> Mask:
    """What lies past a document's edge depends on the order of imports."""
    documents = segment.documents[segment.documents.last_started(spans.starts)]
    return (spans.starts > documents.starts) & (spans.ends < documents.ends)


def pos_test(index: Index, pattern: str) -> TypeTest:
    """Finds the types whose part of speech fits a regular expression, in any letter case."""
    tags = index.vocabulary("pos").values
    comparison = Comparison("pos", pattern, "c", pattern_place=(0, len(pattern)))
    matching = regexes.matching(tags, comparison, pattern)
    if not matching[1:].any():
        advice = suggestion(pattern, sorted(tags.to_pylist()[1:]), "This corpus has")
        raise UsageError(f'no part of speech fits "{pattern}". {advice}')
    return type_test(comparison, index, pattern)
