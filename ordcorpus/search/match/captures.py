"""Following every path through a pattern, for what the matcher forgets: labels, and all spans.

Paths are not merged here, so their number can grow with the square of a text. They set out in
batches and, where only the nearest end is wanted, look no further than they must.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import zip_longest
from math import inf
from typing import Literal

import numpy as np

from ordcorpus.errors import QueryError
from ordcorpus.search.cql import ast
from ordcorpus.search.cql.ast import MATCH, Condition, Lookaround, Pattern, Subquery, TokenPattern
from ordcorpus.search.cql.patterns import (
    labels_set,
    labels_used,
    most_tokens,
    needs_labels,
    not_empty,
    repetition_depth,
)
from ordcorpus.search.match.nfa import Spans
from ordcorpus.search.match.probes import NO_MARKS
from ordcorpus.search.plan.binding import Probes
from ordcorpus.util.arrays import NO_INTS, Ints, Mask, changes, ranges

WantedEnds = Literal["nearest", "farthest", "every"]

MOST_PATHS = 1_000_000_000
"""In one segment."""
DEEPEST_REPETITION = 3
"""Each level multiplies the paths by about the length of a match."""
MOST_SPANS = 50_000_000
PATHS_AT_A_TIME = 4_000_000
_STARTS_AT_A_TIME = 250_000
_PATHS_A_ROUND = 2000
"""A round of a loop costs about as much as this many paths, however few are left."""
_SAMPLED_SHARE = 1 / 250
_FEWEST_SAMPLED = 32


@dataclass(frozen=True)
class _Paths:
    """Partial matches, in order of `rows`, which number the starts.

    Tags keep their marks under <name and >name.
    """

    rows: Ints
    places: Ints
    marks: dict[str, Ints]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Mask | Ints) -> "_Paths":
        if which.dtype == bool:
            return self if which.all() else self[np.flatnonzero(which)]
        marks = {label: at.take(which) for label, at in self.marks.items()}
        return _Paths(self.rows.take(which), self.places.take(which), marks)

    def marked(self, label: str, positions: Ints) -> "_Paths":
        return replace(self, marks={**self.marks, label: positions})

    def mark(self, label: str) -> Ints:
        return self.marks[label] if label in self.marks else np.full(len(self), -1)

    def distinct(self) -> "_Paths":
        """The distinct paths in order of row, place and marks, with a mark that is not set last."""
        if (np.diff(self.rows << 32 | self.places) > 0).all():
            return self
        return self[self.firsts()]

    def firsts(self) -> Ints:
        """Where each distinct path first stands."""
        keys = [self.rows << 32 | self.places, *(at.view(np.uint64) for at in self.marks.values())]
        order = np.lexsort(keys[::-1])
        return order[np.logical_or.reduce([changes(key[order]) for key in keys])]


def _joined(ways: list[_Paths]) -> _Paths:
    return _chained(ways).distinct()


def _not_among(known: _Paths, paths: _Paths) -> _Paths:
    both = _chained([known, paths])
    firsts = both.firsts()
    return both[firsts[firsts >= len(known)]]


def _chained(ways: list[_Paths]) -> _Paths:
    labels = dict.fromkeys(label for paths in ways for label in paths.marks)
    return _Paths(
        np.concatenate([NO_INTS, *(paths.rows for paths in ways)]),
        np.concatenate([NO_INTS, *(paths.places for paths in ways)]),
        {label: np.concatenate([paths.mark(label) for paths in ways]) for label in labels},
    )


class _CrowdedError(Exception):
    """Fewer starts must set out together."""


class CaptureMatcher:
    def __init__(
        self, probes: Probes, inner: Mapping[Subquery, Spans], pattern: Pattern, share: float = 1
    ) -> None:
        """The pattern cannot be empty. A tracer for a sample gets only a `share` of the limits."""
        if repetition_depth(pattern) > DEEPEST_REPETITION:
            query = probes.binder.query
            cause = f"repetitions are nested more than {DEEPEST_REPETITION} deep"
            advice = "Labels, paired tags and the strategy all allow no more: take one * or + out."
            raise QueryError(cause, query, 0, len(query), advice)
        self._probes, self._inner, self._pattern = probes, inner, pattern
        self._labels = labels_set(pattern)
        self._paths_left, self._spans_left = share * MOST_PATHS, share * MOST_SPANS
        self._paths_a_round = share * _PATHS_A_ROUND
        self._sample_at = MOST_PATHS * (1 - _SAMPLED_SHARE) if share == 1 else -inf
        self._batch = _STARTS_AT_A_TIME
        self._goals: dict[Pattern, Ints] = {}

    def matches(
        self, nearest: Spans, ceilings: Ints, wanted: WantedEnds
    ) -> tuple[Spans, dict[str, Ints]]:
        """From each start, the matches that end by its ceiling. None ends before `nearest` does."""
        self._task = nearest, ceilings, wanted
        starts = self._starts = nearest.starts
        ceilings = np.minimum(ceilings, starts + min(most_tokens(self._pattern), 2**40))
        self._horizons = np.minimum(nearest.ends, ceilings) if wanted == "nearest" else ceilings
        waiting, finished = np.arange(len(starts)), []
        while len(waiting):
            self._stopped = np.zeros(len(starts), bool)
            finished += (ended := self._in_batches(waiting, wanted))
            for paths in ended:
                self._stopped[paths.rows] = False
            waiting = np.flatnonzero(self._stopped & (self._horizons < ceilings))
            further = starts[waiting] + 4 * (self._horizons[waiting] - starts[waiting] + 1)
            self._horizons[waiting] = np.minimum(further, ceilings[waiting])
        paths = _joined(finished)
        return Spans(starts[paths.rows], paths.places), {n: paths.mark(n) for n in self._labels}

    def _in_batches(self, waiting: Ints, wanted: WantedEnds) -> list[_Paths]:
        batches = []
        while len(rows := waiting[: self._batch]):
            try:
                paths = self._through(self._pattern, _Paths(rows, self._starts[rows], {}))
            except _CrowdedError:
                if len(rows) == 1:
                    raise self._too_many() from None
                self._batch = max(len(rows) // 4, 1)
                continue
            # Where a match can be labelled in several ways, the earliest tokens are taken.
            paths = replace(paths, marks={n: paths.mark(n) for n in self._labels}).distinct()
            paths = paths[changes(paths.rows) | changes(paths.places)]
            if wanted != "every":
                step = 1 if wanted == "nearest" else -1
                paths = paths[changes(paths.rows[::step])[::step]]
            self._spans_left -= len(paths)
            if self._spans_left < 0:
                raise self._too_many()
            batches.append(paths)
            waiting = waiting[len(rows) :]
        return batches

    def _spend(self, paths: float) -> None:
        self._paths_left -= paths
        if self._paths_left < 0:
            raise self._too_many()
        if self._paths_left < self._sample_at:
            self._sample_at = -inf
            self._try_sample()

    def _try_sample(self) -> None:
        """Refuse now what would take minutes to reach a limit. The sample may cost double."""
        nearest, ceilings, wanted = self._task
        total = len(nearest.starts)
        size = max(int(total * _SAMPLED_SHARE), _FEWEST_SAMPLED)
        if 2 * size < total:
            rows = np.sort(np.random.default_rng(0).choice(total, size, replace=False))
            tracer = CaptureMatcher(self._probes, self._inner, self._pattern, 2 * size / total)
            tracer.matches(Spans(nearest.starts[rows], nearest.ends[rows]), ceilings[rows], wanted)

    def _too_many(self) -> QueryError:
        query = self._probes.binder.query
        advice = "Bound its repetitions, as in []{0,10}, or add within s."
        return QueryError("the query can match in too many ways", query, 0, len(query), advice)

    def _spread(self, paths: _Paths, firsts: Ints, counts: Ints, among: Ints | None) -> _Paths:
        """Each path goes on to several places: a range of them, or a range of those `among`."""
        total = int(counts.sum())
        if total > self._paths_left:
            raise self._too_many()
        if total > PATHS_AT_A_TIME * (10 if self._batch == 1 else 1):
            raise _CrowdedError
        self._spend(total)
        places = ranges(firsts, counts)
        paths = paths[np.repeat(np.arange(len(paths)), counts)]
        return replace(paths, places=places if among is None else among[places])

    def _to_each(self, paths: _Paths, lows: Ints, highs: Ints, places: Ints | None) -> _Paths:
        """Each path goes on to all places, or to the given ones, in a half-open range."""
        if places is not None:
            lows, highs = np.searchsorted(places, lows), np.searchsorted(places, highs)
        return self._spread(paths, lows, np.maximum(highs - lows, 0), places)

    def _limits(self, paths: _Paths, wishes: Ints) -> Ints:
        """How far these paths may go, of the way that they wish to."""
        for label, ends in paths.marks.items():
            if label[0] == ">":
                wishes = np.where(ends < 0, wishes, np.minimum(wishes, ends))
        horizons = self._horizons[paths.rows]
        self._stopped[paths.rows[wishes > horizons]] = True
        return np.minimum(wishes, horizons)

    def _passing(self, condition: Condition, paths: _Paths, positions: Ints) -> _Paths:
        marks = NO_MARKS
        if used := labels_used(condition):
            marks = {n: self._starts[paths.rows] if n == MATCH else paths.mark(n) for n in used}
        return paths[self._probes[condition].fits(positions, marks)]

    def _through(self, pattern: Pattern, paths: _Paths, then: Pattern | None = None) -> _Paths:
        """Where the paths are after a pattern. `then` is what they must pass next."""
        if not len(paths):
            return paths
        match pattern:
            case TokenPattern(condition):
                paths = paths[self._limits(paths, paths.places + 1) > paths.places]
                paths = self._passing(condition, paths, paths.places)
                return replace(paths, places=paths.places + 1)
            case Lookaround(condition, behind):
                paths = paths[paths.places != (0 if behind else len(self._probes.segment))]
                return self._passing(condition, paths, paths.places - behind)
            case ast.TokenLabel(label):
                return paths.marked(label, paths.places)
            case ast.Paired():
                return self._paired(pattern, paths)
            case ast.MeetOperand():
                return self._aside(pattern, paths)
            case Subquery():
                spans = self._inner[pattern]
                firsts, lasts = (np.searchsorted(spans.starts, paths.places + n) for n in (0, 1))
                paths = self._spread(paths, firsts, lasts - firsts, spans.ends)
                return paths[self._limits(paths, paths.places) == paths.places].distinct()
            case ast.Sequence(items):
                tests = [item for item in items if not isinstance(item, ast.TokenLabel)]
                following = dict(zip_longest(tests, tests[1:]))
                for item in items:
                    paths = self._through(item, paths, following.get(item))
                return paths
            case ast.Alternatives(items):
                return _joined([self._through(item, paths) for item in items])
            case ast.Repeat(TokenPattern() as token, least, most) if not needs_labels(token):
                return self._run(token, least, most, paths, then)
        return self._loop(pattern, paths)

    def _run(
        self, token: TokenPattern, least: int, most: int | None, paths: _Paths, then: Pattern | None
    ) -> _Paths:
        # One token beyond the horizon shows whether a run is cut short by it.
        ends = np.minimum(self._horizons[paths.rows] + 1, len(self._probes.segment))
        room = np.clip(ends - paths.places, 0, most)
        reach = self._probes[token.condition].reach(paths.places, room, 1)
        limits = self._limits(paths, paths.places + reach)
        goals = self._goals_of(then, int((limits - paths.places).sum()))
        return self._to_each(paths, paths.places + least, limits + 1, goals).distinct()

    def _goals_of(self, then: Pattern | None, ways: int) -> Ints | None:
        """The only places that a run need end at, if it pays to list them."""
        if not isinstance(then, TokenPattern | Lookaround) or needs_labels(then):
            return None
        probe = self._probes[then.condition]
        if then not in self._goals and probe.cost < min(ways, len(probe.segment) // 2):
            self._goals[then] = probe.positions() + (isinstance(then, Lookaround) and then.behind)
        return self._goals.get(then)

    def _loop(self, repeat: ast.Repeat, paths: _Paths) -> _Paths:
        for _ in range(repeat.least):
            paths = self._through(repeat.item, paths)
        item, ways, held = not_empty(repeat.item), [paths], 0
        is_nested = repetition_depth(repeat.item) > 0
        while len(paths) and repeat.least + len(ways) - 1 != repeat.most:
            paths = self._through(item, paths)
            if is_nested and len(paths):
                # An inner repetition leads to the same places round after round.
                paths = _not_among(ways[-1], paths)
            self._spend(len(paths) + self._paths_a_round)
            if (held := held + len(paths)) > PATHS_AT_A_TIME:
                raise _CrowdedError
            ways.append(paths)
        return _joined(ways)

    def _paired(self, tag: ast.Paired, paths: _Paths) -> _Paths:
        finder, segment = self._probes.binder.structure(tag.structure), self._probes.segment
        opened, limit = (sign + tag.structure.name.pattern for sign in "<>")
        if tag.side == "start":
            ends = finder.regions(segment).ends_at(paths.places)
            return paths.marked(opened, paths.places).marked(limit, ends)
        if tag not in self._goals:
            regions = finder.stretches(segment)
            self._goals[tag] = np.sort(np.append(regions.starts << 32 | regions.ends, 2**62))
        pairs, starts = self._goals[tag], paths.mark(opened)
        path_pairs = starts << 32 | paths.places
        paths = paths[(starts < 0) | (pairs[np.searchsorted(pairs, path_pairs)] == path_pairs)]
        return replace(
            paths, marks={n: a for n, a in paths.marks.items() if n not in (opened, limit)}
        )

    def _aside(self, aside: ast.MeetOperand, paths: _Paths) -> _Paths:
        """A partner may lie beyond the match, and so beyond the horizon and any paired tags."""
        if aside not in self._goals:
            self._goals[aside] = self._probes[aside.near.condition].positions()
        windows = self._probes.windows(aside.near, paths.places)
        back = f"={id(aside)}"
        paths = paths.marked(back, paths.places)
        paths = self._to_each(paths, windows.starts, windows.ends, self._goals[aside])
        hidden = {f"{back}{n}" if n[0] == ">" else n: at for n, at in paths.marks.items()}
        horizons, self._horizons = self._horizons, np.broadcast_to(2**40, len(self._horizons))
        try:
            paths = self._through(aside.pattern, replace(paths, marks=hidden))
        finally:
            self._horizons = horizons
        marks = {n.removeprefix(back): at for n, at in paths.marks.items() if n != back}
        return _Paths(paths.rows, paths.mark(back), marks).distinct()
