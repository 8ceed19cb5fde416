"""The pairs of runs that stand on both sides of a query's hits (Tanomura 2010)."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Literal, NamedTuple

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.collocates import MeasureOption
from ordcorpus.analyses.definition import By, Help, Limit, analysis
from ordcorpus.analyses.examples import bracketed, example_keys, example_pieces
from ordcorpus.analyses.headwords import BY_RULES, Distinct, Headword, Raw, RuleMinimum
from ordcorpus.analyses.items import NOT_COUNTED
from ordcorpus.analyses.lexicography import Beside, chosen_runs
from ordcorpus.analyses.ranking import contenders, ranked, scores
from ordcorpus.analyses.repeats import DistinctSentences
from ordcorpus.analyses.run_counts import over_wordings
from ordcorpus.analyses.runs import Text, Words
from ordcorpus.analyses.tagsets import Role, Tagset, plays, pos_test
from ordcorpus.index.segment import Segment
from ordcorpus.model.arrays import Ints, Mask, as_numpy
from ordcorpus.results.result import Chart, Result
from ordcorpus.search.conditions import EntryTest
from ordcorpus.search.matcher import Spans
from ordcorpus.search.matches import Matches, surroundings
from ordcorpus.search.selection import Scope
from ordcorpus.stats.association import Contingency, Measure, score
from ordcorpus.stats.tally import Packing, Tally, group_numbers, merged, tally

LONGEST_SIDE = 10
USUAL_SIDE = 3

Sort = Literal["frequency", "score"]


@analysis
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
        notes=(*headword.notes, *[BY_RULES] * bool(rules), *words.notes()),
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
        is_word = text.codes != NOT_COUNTED
        pre, post = (test(segment) if test else is_word for test in (self.pre_test, self.post_test))
        if not self.rules:
            posts = list(self._of_every_length(text, right, post))
            for before in self._of_every_length(text, left, pre):
                yield from ((before, after) for after in posts)
            return
        roles = self.rules.roles(segment)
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

    def _of_every_length(self, text: Text, beside: Beside, wanted: Mask) -> Iterator[_Side]:
        columns: list[Ints] = []
        unbroken = np.ones(len(beside.room), bool)
        for distance in range(self.length):
            entries = beside.entries(distance)
            codes = text.coded(entries)
            columns = [*columns, codes] if beside.side == "right" else [codes, *columns]
            unbroken &= (beside.room > distance) & (codes != NOT_COUNTED)
            yield _Side(columns, unbroken & wanted[entries])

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

    def partial(scope: Scope, spans: Spans) -> list[Tally]:
        if not len(spans.starts):
            return []
        text = words.text(scope)
        floors, ceilings = surroundings(scope, spans, "sentence")
        left = Beside(text.stream, spans.starts - 1, spans.starts - floors, "left")
        right = Beside(text.stream, spans.ends, ceilings - spans.ends, "right")
        examples = example_keys(hits.selection, scope, spans, ceilings - floors)
        forms = [text.coded(left.entries(-1))] * wording
        tallies = []
        for pre, post in frames.pairs(scope.segment, text, left, right):
            rows = np.flatnonzero(pre.kept & post.kept)
            columns = [codes.take(rows) for codes in pre.columns + post.columns + forms]
            keys = Packing(words.size, len(columns)).pack(columns)
            tallies.append(tally(keys, examples=examples.take(rows)))
        return tallies

    shares = [share for share in hits.map(partial) if share]
    tables, available = [], 0
    for number, (before, after) in enumerate(frames.shapes):
        packing, worded = (Packing(words.size, before + after + more) for more in (0, wording))
        pairs = merged(worded, [share[number] for share in shares])
        if wording:
            pairs = over_wordings(pairs, worded, packing)
        rows = np.flatnonzero(pairs.counts >= least)
        available += len(rows)
        if sort == "frequency":
            rows = rows[contenders(pairs.counts[rows], limit)]
        columns = packing.unpack(pairs.keys)
        sides = (columns[:before], columns[before:])
        f_pre, f_post = (_margin(side, pairs.counts, rows, words.size) for side in sides)
        counts = Contingency.of(pairs.counts[rows], f_pre, f_post, n=max(pairs.counts.sum(), 1))
        scored = score(measure, counts)
        best = contenders(scored, limit if sort == "score" else None)
        pre, post = ([codes[rows[best]] for codes in side] for side in sides)
        table = {
            "pre": words.spelled(pre),
            "post": words.spelled(post),
            "frequency": pairs.counts[rows[best]],
            "score": scores(scored[best]),
            "expected": counts.expected[best],
            "example": pairs.examples[rows[best]],
            "before": np.count_nonzero(pre, axis=0),
            "after": np.count_nonzero(post, axis=0),
        }
        tables.append(pa.table(table))
    order = [sort, "score" if sort == "frequency" else "frequency"]
    rising = ["pre", "post", "before", "after"]
    return Result(ranked(pa.concat_tables(tables), order, rising, limit), available=available)


def _margin(side: list[Ints], counts: Ints, rows: Ints, base: int) -> np.ndarray:
    """For some of the pairs, how often their run on one side occurs with any partner."""
    alike = np.ones(len(counts), bool)
    for codes in side:
        wanted = np.zeros(base, bool)
        wanted[codes[rows]] = True
        alike &= wanted.take(codes)
    among = np.flatnonzero(alike)
    runs = group_numbers(Packing(base, len(side)).pack([codes[among] for codes in side]))
    return np.bincount(runs, counts[among])[runs[np.searchsorted(among, rows)]]
