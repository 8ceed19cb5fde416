"""Checking a query's conditions against a corpus, and making their probes for each segment."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ordcorpus.errors import QueryError
from ordcorpus.index.index import Index
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.index.tags import TAGGED_ATTRIBUTE
from ordcorpus.search.cql.ast import (
    MATCH,
    MATCH_END,
    AllOf,
    AnyOf,
    At,
    Bound,
    Comparison,
    Condition,
    Dependencies,
    Heading,
    Inside,
    Near,
    Not,
    Structure,
    Tree,
)
from ordcorpus.search.cql.patterns import labels_used
from ordcorpus.search.cql.trees import labels_in
from ordcorpus.search.match import probes
from ordcorpus.search.match.comparisons import Terms
from ordcorpus.search.match.conditions import TypeTest, type_test
from ordcorpus.search.match.dependencies import TreeMatcher, split_condition
from ordcorpus.search.match.probes import FunctionProbe, InRegions, Marks, Probe
from ordcorpus.search.parsed import HOW_TO_PARSE, NO_PARSE
from ordcorpus.search.plan.names import required_field, tiers_called, token_field
from ordcorpus.search.spans.stretches import Annotations
from ordcorpus.search.spans.structures import StructureFinder, check_test, passing
from ordcorpus.search.spans.ties import labelled_tokens
from ordcorpus.util.arrays import Ints, Mask, gather, sorted_unique, strings

ProbeFactory = Callable[["Probes"], Probe]


class Binder:
    """Names are looked up and regular expressions run once, for all segments."""

    def __init__(self, index: Index, query: str) -> None:
        self.index, self.query = index, query
        self._recipes: dict[Condition, ProbeFactory] = {}
        self._type_tests: dict[Condition, TypeTest] = {}
        self._structures: dict[Structure, StructureFinder] = {}

    def bind(self, condition: Condition) -> ProbeFactory:
        if condition not in self._recipes:
            self._recipes[condition] = self._recipe(condition)
        return self._recipes[condition]

    @property
    def lacks_values(self) -> bool:
        """Whether a bound condition may ask for a value that the vocabulary does not have."""
        return any(test.lacks_values for test in self._type_tests.values())

    def type_test(self, condition: Condition) -> TypeTest | None:
        """The test of a bound condition that asks only about a token's own attributes."""
        return self._type_tests.get(condition)

    def structure(self, structure: Structure) -> StructureFinder:
        """The finder of a structure, which must be made of tokens."""
        if structure not in self._structures:
            finder = self._structures[structure] = StructureFinder(
                structure, self.index, self.query
            )
            if not finder.is_made_of_tokens:
                name = structure.name
                advice = f'Join it with a relation: "ну" starting with <{name.pattern}/>.'
                cause = "a tier or a pause cannot stand here"
                raise QueryError(cause, self.query, *name.pattern_place, advice)
        return self._structures[structure]

    def bind_trees(self, query: Dependencies) -> None:
        arrows = [arrow for tree in query.trees for arrow in tree.arrows]
        if not self.index.has_parse:
            raise QueryError(NO_PARSE, self.query, *arrows[0].place, HOW_TO_PARSE)

        def bind(tree: Tree, labels: set[str]) -> None:
            labels = labels | set(labels_in(tree))
            if unknown := labels_used(tree.condition) - labels:
                cause = f"the label {min(unknown)} is not set in the pattern that uses it"
                raise QueryError(cause, self.query, 0, len(self.query))
            for condition in split_condition(tree):
                self.bind(condition)
            for arrow in tree.arrows:
                bind(arrow.dependent, labels)

        for tree in query.trees:
            bind(tree, {MATCH, MATCH_END, *labels_in(*query.trees)})

    def _is_of_types(self, condition: Condition) -> bool:
        match condition:
            case Not(inner):
                return self._is_of_types(inner)
            case AllOf(parts) | AnyOf(parts):
                return bool(parts) and all(map(self._is_of_types, parts))
            case Comparison(attribute, attribute_place=place):
                return attribute in self.index.attributes or not any(place)
        return False

    def _recipe(self, condition: Condition) -> ProbeFactory:
        if self._is_of_types(condition):
            test = self._type_tests[condition] = type_test(condition, self.index, self.query)
            return lambda segment_probes: _of_types(segment_probes.segment, test)
        match condition:
            case AllOf(()):
                return lambda segment_probes: probes.Anything(segment_probes.segment)
            case AllOf(parts) | AnyOf(parts):
                plain = tuple(filter(self._is_of_types, parts))
                parts = (*([type(condition)(plain)] if plain else []), *_without(parts, plain))
                for part in parts:
                    self.bind(part)
                join = probes.AllProbe if isinstance(condition, AllOf) else probes.AnyProbe
                return lambda segment_probes: join(
                    segment_probes.segment, [segment_probes[part] for part in parts]
                )
            case Not(inner):
                self.bind(inner)
                return lambda segment_probes: FunctionProbe(
                    segment_probes.segment, lambda *where: ~segment_probes[inner].fits(*where)
                )
            case At(label, inner):
                self.bind(inner)
                return lambda segment_probes: FunctionProbe(
                    segment_probes.segment, partial(_at_label, segment_probes[inner], label)
                )
            case Comparison() | Bound():
                return self._of_field(condition)
            case Inside():
                return self._inside(condition)
            case Heading(dependencies):
                self.bind_trees(dependencies)
                return partial(_of_heads, dependencies)
            case Near(inner, window):
                self.bind(inner)
                if isinstance(window, Structure):
                    self.structure(window)
                return lambda segment_probes: InRegions(
                    segment_probes.segment, _near(segment_probes, condition)
                )
        computed = Terms(self.index, self.query).test(condition)
        return lambda segment_probes: FunctionProbe(
            segment_probes.segment, partial(computed, segment_probes.segment)
        )

    def _of_field(self, test: Comparison | Bound) -> ProbeFactory:
        if test.attribute in self.index.attributes:
            advice = (
                f'For first letters, write {test.attribute}="[a-f].*". '
                f"For a number, leave out the quotes: {test.attribute} >= 10."
            )
            raise QueryError("words have no order", self.query, *test.attribute_place, advice)
        if not token_field(self.index, test.attribute) and (
            tiers := tiers_called(self.index, test.attribute)
        ):
            return self._of_tiers(test, tiers)
        field = required_field(self.index, test.attribute, self.query, test.attribute_place)
        check_test(test, field, self.query)

        def recipe(segment_probes: Probes) -> Probe:
            regions, values = field.in_segment(self.index, segment_probes.segment)
            regions = regions[passing(test, values, self.query)]
            return InRegions(segment_probes.segment, Regions.covering(regions.starts, regions.ends))

        return recipe

    def _of_tiers(self, test: Comparison | Bound, tiers: list[str]) -> ProbeFactory:
        """A token passes if any of its labels does. One without any has the empty label."""
        if isinstance(test, Comparison) and test.negated:
            return self.bind(Not(replace(test, negated=False)))
        takes_empty = passing(test, strings([""]), self.query)[0]

        def recipe(segment_probes: Probes) -> Probe:
            segment = segment_probes.segment

            def at(rows: Ints) -> Probe:
                return InRegions(segment, labelled_tokens(Annotations(segment, annotations=rows)))

            chosen = (
                labels.rows[gather(passing(test, labels.values, self.query), labels.numbers)]
                for labels in map(segment.labels.__getitem__, tiers)
            )
            labelled = at(sorted_unique(*chosen))
            if not takes_empty:
                return labelled
            every = at(segment.annotations_on(tiers))
            return FunctionProbe(
                segment, lambda *where: labelled.fits(*where) | ~every.fits(*where)
            )

        return recipe

    def _inside(self, condition: Inside) -> ProbeFactory:
        name = condition.structure.name
        try:
            finder = self.structure(condition.structure)
        except QueryError as error:
            if condition.side or "unknown" not in error.cause:
                raise
            word = name.pattern
            example = f'[{word}="..."]' if word in self.index.attributes else f'[word="{word}"]'
            advice = f"Compare an attribute with a value, as in {example}. " + error.advice
            raise QueryError(error.cause, self.query, *name.pattern_place, advice) from None

        def recipe(segment_probes: Probes) -> Probe:
            if condition.side is None:
                return InRegions(segment_probes.segment, finder.regions(segment_probes.segment))
            if finder.is_flat and (regions := finder.regions(segment_probes.segment)).are_filled:
                return probes.AtEdges(segment_probes.segment, regions, condition.side)
            stretches = finder.stretches(segment_probes.segment)
            stretches = stretches[stretches.ends > stretches.starts]
            tokens = sorted_unique(
                stretches.starts if condition.side == "start" else stretches.ends - 1
            )
            return probes.AtEdges(segment_probes.segment, Regions(tokens, tokens + 1), "start")

        return recipe


class Probes(dict[Condition, Probe]):
    """Those of one segment, each made when it is first asked for."""

    def __init__(self, binder: Binder, segment: Segment) -> None:
        self.binder, self.segment = binder, segment

    def __missing__(self, condition: Condition) -> Probe:
        self[condition] = self.binder.bind(condition)(self)
        return self[condition]

    def windows(self, near: Near, positions: Ints, *, turned: bool = False) -> Regions:
        """Where the partner of each token may be or, turned round, whose partner it may be."""
        holders = self.segment.turns
        if isinstance(near.window, Structure):
            holders &= self.binder.structure(near.window).regions(self.segment)
        ends = np.maximum(holders.ends_at(positions), positions)
        firsts = np.append(holders.starts, 0)[holders.last_started(positions)]
        starts = np.where(positions < ends, firsts, positions)
        if isinstance(near.window, Structure):
            return Regions(starts, ends)
        low, high = (-near.window[1], -near.window[0]) if turned else near.window
        return Regions(*(np.clip(positions + offset, starts, ends) for offset in (low, high + 1)))


def _of_types(segment: Segment, test: TypeTest) -> Probe:
    if segment.tags and test.attributes == {TAGGED_ATTRIBUTE}:
        return probes.OfTags(segment, segment.tags, test)
    return probes.OfTypes(segment, test.token_types(segment))


def _of_heads(query: Dependencies, segment_probes: Probes) -> Probe:
    segment = segment_probes.segment
    heads, _ = TreeMatcher(segment, segment_probes).matches(query, 0, len(segment))
    return InRegions(segment, Regions.covering(heads, heads + 1))


def _without(parts: tuple[Condition, ...], some: tuple[Condition, ...]) -> list[Condition]:
    return [part for part in parts if part not in some]


def _near(segment_probes: Probes, near: Near) -> Regions:
    windows = segment_probes.windows(near, segment_probes[near.condition].positions(), turned=True)
    windows = windows[windows.lengths > 0]
    return Regions.covering(windows.starts, windows.ends)


def _at_label(probe: Probe, label: str, _: Ints, marks: Marks) -> Mask:
    return probe.fits(np.maximum(marks[label], 0)) & (marks[label] >= 0)
