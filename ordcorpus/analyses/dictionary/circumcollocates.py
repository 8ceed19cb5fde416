"""The pairs of runs that stand on both sides of a query's hits (Tanomura 2010)."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.collocation.collocates import MeasureOption
from ordcorpus.analyses.counting.items import NOT_COUNTED
from ordcorpus.analyses.counting.ranking import contenders, ranked, scores
from ordcorpus.analyses.counting.repeats import DistinctSentences
from ordcorpus.analyses.counting.spill import Scratch, Share, side_by_side
from ordcorpus.analyses.counting.tagsets import Role, Tagset, plays, pos_test
from ordcorpus.analyses.dictionary.circumcollocate_counts import Pairs
from ordcorpus.analyses.dictionary.examples import bracketed, example_keys, example_pieces
from ordcorpus.analyses.dictionary.headwords import BY_RULES, Distinct, Headword, Raw, RuleMinimum
from ordcorpus.analyses.dictionary.lexicography import Beside, chosen_runs
from ordcorpus.analyses.dictionary.sequence_units import Text, Words
from ordcorpus.analyses.framework.definition import By, Help, Limit, Topic, analysis
from ordcorpus.index.segment import Segment
from ordcorpus.results.chart import Chart
from ordcorpus.results.result import Result
from ordcorpus.search.match.conditions import EntryTest
from ordcorpus.search.match.nfa import Spans
from ordcorpus.search.matches import Matches, surroundings
from ordcorpus.search.subcorpus import Scope
from ordcorpus.stats.association import Measure, score
from ordcorpus.util.arrays import Ints, Mask, as_numpy
from ordcorpus.util.tally import Packing

LONGEST_SIDE = 10
USUAL_SIDE = 3

Sort = Literal["frequency", "score"]


@analysis(
    topic=Topic.WORDS,
    own_page="circumcollocates",
    first_options=("length", "sort", "min_frequency"),
    runs_unasked=True,
)
def circumcollocates(
    hits: Matches,
    *,
    length: Annotated[
        int, Help("The most tokens on each side.", least=1, most=LONGEST_SIDE)
    ] = USUAL_SIDE,
    raw: Raw = False,
    pre_pos: Annotated[
        str | None, Help("The tag of the content word before the hit, or of the outermost.")
    ] = None,
    post_pos: Annotated[str | None, Help("The tag of the last word after the hit.")] = None,
    distinct: Distinct = False,
    by: By = "lc",
    measure: MeasureOption = "log_likelihood",
    sort: Annotated[Sort, Help("What ranks the pairs.")] = "frequency",
    min_frequency: RuleMinimum = None,
    limit: Limit = None,
) -> Result:
    """Rank the pairs of runs that stand right before and right after the hits, in the sentence.

    Unless raw, in text with known parts of speech `pre` goes back to the nearest content word
    that is no proper name. After a verb `post` is one token, as a lemma; otherwise it goes to
    the next content word.

    Example:
        >>> pairs = corpus.where(language="en").search("to").circumcollocates(length=1)
        >>> [(row["pre"], row["post"], row["frequency"]) for row in pairs.head(2)]
        [('time', 'time', 8), ('door', 'door', 2)]
    """
    headword = Headword.of(hits, raw=raw)
    if distinct:
        headword = headword.within(DistinctSentences(hits.selection))
    hits, rules, least = headword.hits, headword.rules, headword.least(min_frequency)
    words = Words(hits.selection, by, with_lemmas=bool(rules))
    tests = [pos_test(hits.selection.index, pos) if pos else None for pos in (pre_pos, post_pos)]
    frames = Frames(length, rules, *tests)
    result = ranked_pairs(hits, words, frames, measure, sort, least, limit)
    keys = as_numpy(result.table["example"])
    examples = bracketed(example_pieces(hits, keys, 0 * keys, 0 * keys, context=length + 3))
    table = result.table.drop_columns(["example", "before", "after"])
    return replace(
        result,
        table=table.append_column("example", examples),
        provenance=headword.provenance() | {"min_frequency": least},
        notes=(*headword.notes, *([BY_RULES] if rules else []), *words.notes()),
        chart=Chart(("pre", "post"), sort, measure if sort == "score" else sort),
    )


class _Side(NamedTuple):
    """One side's run for each hit: its codes in the order of the text, and which hits have one."""

    columns: list[Ints]
    kept: Mask


class Frames(NamedTuple):
    """Which runs are paired. Each shape has a contingency table of its own."""

    length: int
    rules: Tagset | None
    pre_test: EntryTest | None = None
    post_test: EntryTest | None = None

    @property
    def shapes(self) -> list[tuple[int, int]]:
        """The widths of `pre` and `post`. Under rules, shorter runs are padded, and compete."""
        if self.rules:
            return [(self.length, 1), (self.length, self.length)]
        sizes = range(1, self.length + 1)
        return [(before, after) for before in sizes for after in sizes]

    def pairs(
        self, segment: Segment, text: Text, left: Beside, right: Beside
    ) -> Iterator[tuple[_Side, _Side]]:
        pre, post = (test(segment) if test else None for test in (self.pre_test, self.post_test))
        if not self.rules:
            posts = list(self._of_every_length(text, right, post))
            for before in self._of_every_length(text, left, pre):
                yield from ((before, after) for after in posts)
            return
        roles, is_word = self.rules.roles(segment), text.codes != NOT_COUNTED
        pre, post = (is_word if wanted is None else wanted for wanted in (pre, post))
        is_predicate = plays(roles[right.entries(-1)], Role.PREDICATE)
        before, after = (
            self._chosen(text, beside, roles, wanted, self.rules)
            for beside, wanted in ((left, pre), (right, post))
        )
        entries = right.entries(0)
        lemmas = text.coded(entries, as_lemma=True)
        fits = (right.room > 0) & post[entries] & (lemmas != NOT_COUNTED)
        yield before, _Side([lemmas], is_predicate & fits)
        yield before, _Side(after.columns, after.kept & ~is_predicate)

    def _of_every_length(self, text: Text, beside: Beside, wanted: Mask | None) -> Iterator[_Side]:
        columns: list[Ints] = []
        unbroken: Any = True
        for distance in range(self.length):
            entries = beside.entries(distance)
            codes = text.coded(entries)
            columns = [*columns, codes] if beside.side == "right" else [codes, *columns]
            unbroken = unbroken & (beside.room > distance) & (codes != NOT_COUNTED)
            yield _Side(columns, unbroken if wanted is None else unbroken & wanted[entries])

    def _chosen(
        self, text: Text, beside: Beside, roles: Ints, wanted: Mask, rules: Tagset
    ) -> _Side:
        is_word = text.codes != NOT_COUNTED
        chosen = chosen_runs(
            beside, roles, is_word, self.length, prepositions=rules.prepositions, frame=True
        )
        columns = [
            text.coded(beside.entries(distance), chosen.lemma == distance)
            * (chosen.lengths > distance)
            for distance in range(self.length)
        ]
        kept = (chosen.lengths > 0) & (np.count_nonzero(columns, axis=0) == chosen.lengths)
        kept &= wanted[beside.entries(chosen.content)]
        return _Side(columns if beside.side == "right" else columns[::-1], kept)


def ranked_pairs(
    hits: Matches,
    words: Words,
    frames: Frames,
    measure: Measure,
    sort: Sort,
    least: int,
    limit: int | None,
) -> Result:
    """The best pairs, with how many tokens they take `before` and `after`. Examples are numbers."""
    # Under rules, a pair's example has the hit in its commonest form.
    wording = int(bool(frames.rules))

    scratch = Scratch(hits.selection, len(frames.shapes))
    packings = [Packing(words.size, sum(shape) + wording) for shape in frames.shapes]

    def partial(scope: Scope, spans: Spans) -> list[list[Share]]:
        if not len(spans.starts):
            return []
        text = words.text(scope)
        floors, ceilings = surroundings(scope, spans, "sentence")
        left = Beside(text.stream, spans.starts - 1, spans.starts - floors, "left")
        right = Beside(text.stream, spans.ends, ceilings - spans.ends, "right")
        examples = example_keys(hits.selection, scope, spans, ceilings - floors)
        forms = [text.coded(left.entries(-1))] if wording else []
        shares, pairs = [], frames.pairs(scope.segment, text, left, right)
        for packing, (pre, post) in zip(packings, pairs, strict=True):
            kept = pre.kept & post.kept
            keys = [key[kept] for key in packing.pack(pre.columns + post.columns + forms)]
            shares.append([scratch.counted(keys, examples[kept])])
        return shares

    def finish(sides: list[list[Share]]) -> Result:
        tables, available = [], 0
        for shape, packing, shares in zip(
            frames.shapes, packings, scratch.piles(sides), strict=True
        ):
            pairs = Pairs(scratch.pile(shares, packing, sum(shape)), *shape)
            for rivals, frequent in pairs.contending(least, limit if sort == "frequency" else None):
                available += frequent
                counts = pairs.contingency(rivals)
                scored = score(measure, counts)
                best = contenders(scored, limit if sort == "score" else None)
                pre, post = pairs.sides(rivals[best])
                table = {
                    "pre": words.spelled(pre),
                    "post": words.spelled(post),
                    "frequency": rivals.counts[best],
                    "score": scores(scored[best]),
                    "expected": counts.expected[best],
                    "example": rivals.examples[best],
                    "before": np.count_nonzero(pre, axis=0),
                    "after": np.count_nonzero(post, axis=0),
                }
                tables.append(pa.table(table))
        order = [sort, "score" if sort == "frequency" else "frequency"]
        rising = ["pre", "post", "before", "after"]
        return Result(ranked(pa.concat_tables(tables), order, rising, limit), available=available)

    with scratch:
        return hits.fold(partial, side_by_side, finish)
