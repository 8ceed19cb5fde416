"""The pairs of runs that stand on both sides of a query's hits (Tanomura 2010)."""

from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.collocates import MeasureOption
from ordcorpus.analyses.concordance import lines
from ordcorpus.analyses.definition import By, Help, Limit, analysis
from ordcorpus.analyses.items import NOT_COUNTED, Items
from ordcorpus.analyses.lexicography import Raw, RuleMinimum, Rules, length_to, rules_for
from ordcorpus.analyses.ranking import contenders, ranked, scores
from ordcorpus.index.segment import Segment
from ordcorpus.model.arrays import Ints, Mask, edges_of, flat
from ordcorpus.results.result import Chart, Result
from ordcorpus.search.fields import document_rows, documents_at
from ordcorpus.search.matcher import Spans
from ordcorpus.search.matches import Matches, surroundings
from ordcorpus.search.selection import Scope
from ordcorpus.stats.association import Contingency, score
from ordcorpus.stats.tally import Packing, Tally, group_numbers, merged, tally

LONGEST_SIDE = 10


class _Shape(NamedTuple):
    """One contingency table's pairs: the attributes of their tokens before and after the hit."""

    pre: list[Items]
    post: list[Items]

    @property
    def packing(self) -> Packing:
        columns = self.pre + self.post
        return Packing(max(items.size for items in columns), len(columns))


@analysis
def circumcollocates(
    hits: Matches,
    *,
    length: Annotated[int, Help("The most tokens on each side.", least=1, most=LONGEST_SIDE)] = 3,
    raw: Raw = False,
    by: By = "lc",
    measure: MeasureOption = "log_likelihood",
    sort: Annotated[Literal["frequency", "score"], Help("What ranks the pairs.")] = "frequency",
    min_frequency: RuleMinimum = None,
    limit: Limit = None,
) -> Result:
    """Rank the pairs of runs that stand right before and right after the hits, in the sentence.

    In Japanese, unless raw, `pre` goes back to the nearest content word that is no proper name.
    After a verb `post` is one token, as a lemma; otherwise it goes to the next content word.
    """
    hits, rules, notes = rules_for(hits, raw=raw)
    index = hits.selection.index
    least = (2 if rules else 1) if min_frequency is None else min_frequency
    items = Items(hits.selection, by)
    lemmas = Items(hits.selection, "lemma") if rules and by in ("lc", "word") else items
    sizes = range(1, length + 1)
    shapes = [_Shape([items] * before, [items] * after) for before in sizes for after in sizes]
    if rules:
        # Runs of all lengths compete here, so shorter ones are padded.
        shapes = [_Shape([items] * length, [lemmas]), _Shape([items] * length, [items] * length)]

    def partial(scope: Scope, spans: Spans) -> list[Tally]:
        if not len(spans.starts):
            return [shape.packing.nothing() for shape in shapes]
        sides = _Sides(scope, spans, items, length)
        # The least example is the first in order of document name, whatever segment it lies in.
        examples = documents_at(index, scope.segment, spans.starts) << 32 | np.arange(
            len(spans.starts)
        )
        found = sides.by_rules(rules, lemmas) if rules else sides.of_every_length()
        return [
            tally(shape.packing.pack([codes[kept] for codes in columns]), examples=examples[kept])
            for shape, (columns, kept) in zip(shapes, found, strict=True)
        ]

    shares = list(hits.map(partial))
    tables, available = [], 0
    for number, shape in enumerate(shapes):
        pairs = merged(shape.packing, [share[number] for share in shares])
        columns = shape.packing.unpack(pairs.keys)
        pre, post = columns[: len(shape.pre)], columns[len(shape.pre) :]
        f_pre, f_post = (_margin(side, pairs.counts, shape.packing.base) for side in (pre, post))
        counts = Contingency.of(pairs.counts, f_pre, f_post, n=max(pairs.counts.sum(), 1))
        scored = score(measure, counts)
        rows = np.flatnonzero(pairs.counts >= least)
        available += len(rows)
        rows = rows[contenders((scored if sort == "score" else pairs.counts)[rows], limit)]
        words = [
            own.values(c[rows]) for own, c in zip(shape.pre + shape.post, columns, strict=True)
        ]
        table = {
            "pre": items.phrases(words[: len(pre)]),
            "post": items.phrases(words[len(pre) :]),
            "frequency": pairs.counts[rows],
            "score": scores(scored[rows]),
            "expected": counts.expected[rows],
            "example": pairs.examples[rows],
        }
        tables.append(pa.table(table))
    order = [sort, "score" if sort == "frequency" else "frequency"]
    best = ranked(pa.concat_tables(tables), order, ["pre", "post", "example"], limit)
    examples = _examples(hits, best["example"].to_numpy(), context=length + 3)
    return Result(
        best.drop_columns("example").append_column("example", examples),
        provenance=hits.provenance() | {"rules": rules and rules.name, "min_frequency": least},
        notes=(*notes, *items.notes()),
        available=available,
        chart=Chart(("pre", "post"), sort, measure if sort == "score" else sort),
    )


class _Sides:
    """The codes of the tokens before and after each hit, nearest first."""

    def __init__(self, scope: Scope, spans: Spans, items: Items, length: int) -> None:
        self.segment: Segment = scope.segment
        self.spans, self.length = spans, length
        floors, ceilings = surroundings(scope, spans, "sentence")
        self.room_before, self.room_after = spans.starts - floors, ceilings - spans.ends
        self.codes = items.codes(self.segment)
        self.before = self._outwards(self.codes, spans.starts - 1, -1, self.room_before)
        self.after = self._outwards(self.codes, spans.ends, 1, self.room_after)

    def _outwards(self, codes: Ints, first: Ints, step: int, room: Ints) -> list[Ints]:
        """From the first token that is no word onwards, codes are `NOT_COUNTED`."""
        columns, unbroken = [], np.ones(len(first), bool)
        for distance in range(self.length):
            column = codes[self.segment.stream.take(first + step * distance, mode="clip")]
            unbroken &= (room > distance) & (column != NOT_COUNTED)
            columns.append(column * unbroken)
        return columns

    def of_every_length(self) -> Iterator[tuple[list[Ints], Mask]]:
        for before in range(1, self.length + 1):
            for after in range(1, self.length + 1):
                pre, post = self.before[:before][::-1], self.after[:after]
                yield pre + post, (pre[0] != NOT_COUNTED) & (post[-1] != NOT_COUNTED)

    def by_rules(self, rules: Rules, lemmas: Items) -> Iterator[tuple[list[Ints], Mask]]:
        """The pairs around verbs, and then those around other words."""
        segment, (starts, ends) = self.segment, self.spans
        goal, is_word = (
            rules.content(segment) & ~rules.proper_name(segment),
            self.codes != NOT_COUNTED,
        )
        before = length_to(segment, goal, is_word, starts - 1, -1, self.room_before, self.length)
        after = length_to(segment, goal, is_word, ends, 1, self.room_after, self.length)
        pre = [codes * (before > distance) for distance, codes in enumerate(self.before)][::-1]
        post = [codes * (after > distance) for distance, codes in enumerate(self.after)]
        lemma = self._outwards(lemmas.codes(segment), ends, 1, self.room_after)[0]
        is_verb = rules.verb(segment)[segment.stream[ends - 1]]
        yield [*pre, lemma], is_verb & (before > 0) & (lemma != NOT_COUNTED)
        yield pre + post, ~is_verb & (before > 0) & (after > 0)


def _margin(side: list[Ints], counts: Ints, base: int) -> np.ndarray:
    """For each pair, how often its run on one side occurs with any partner."""
    runs = group_numbers(Packing(base, len(side)).pack(side))
    return np.bincount(runs, counts)[runs]


def _examples(hits: Matches, examples: Ints, context: int) -> pa.Array:
    index = hits.selection.index
    first_hit = np.zeros(len(index.catalogue.documents), np.int64)
    edges = edges_of([len(spans.starts) for spans in hits.spans.values()])
    for scope, first in zip(hits.spans, edges, strict=False):
        first_hit[document_rows(index, scope.segment)] = first
    found = lines(hits, first_hit[examples >> 32] + (examples & 0xFFFFFFFF), context, "sentence")
    marked = pc.binary_join_element_wise("[", found["match"], "]", "")
    return flat(pc.binary_join_element_wise(found["left"], marked, found["right"], " "))
