"""One task on every engine: who is fastest, and whether they agree."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial

from benchmarks.peers.jobs import Attempt, Engine, Job, Kind, Task
from benchmarks.peers.timing import KeptTimings, Timing, Worker, clocked, repeated

# A peer that has already lost is given this long, so that its count can still be checked.
_SECONDS_FOR_A_LOSER = 4.0


@dataclass(frozen=True)
class Pairing:
    """A peer's time, and ours for the same work."""

    peer: str
    theirs: Timing
    ours: Timing
    kind: Kind | None = None

    @property
    def ratio(self) -> float:
        return self.theirs.seconds / self.ours.seconds


@dataclass(frozen=True)
class Outcome:
    task: Task
    ours: Timing
    pairings: tuple[Pairing, ...]

    def fastest(self, peer: str | None = None) -> Pairing | None:
        """The fastest of one peer's attempts, or of all."""
        attempts = (pairing for pairing in self.pairings if peer in (None, pairing.peer))
        return min(attempts, key=lambda pairing: pairing.theirs.seconds, default=None)

    @property
    def checked(self) -> bool:
        return any(not pairing.theirs.stopped for pairing in self.pairings)

    def disagreements(self) -> Iterator[str]:
        for pairing in self.pairings:
            theirs, ours = pairing.theirs.answer, pairing.ours.answer
            if theirs not in (None, ours):
                yield f"{self.task.name}: {pairing.peer} has {theirs}, and ordcorpus {ours}"


def compare(
    task: Task, engine: Engine, peers: Mapping[str, Worker], kept: KeptTimings, limit: float
) -> Outcome:
    @cache
    def ours(job: Job) -> Timing:
        return repeated(partial(clocked, engine.prepared(job)), trust_first_from=math.inf)

    def theirs(attempt: Attempt, seconds: float) -> Timing:
        measure = partial(peers[attempt.peer].timed, attempt.job, seconds)
        return kept.get(f"{attempt.peer} {attempt.job}", measure)

    our_timing, pairings = ours(task.ours), []
    for attempt in task.attempts:
        if attempt.peer in peers:
            timing = theirs(attempt, limit)
            pairings.append(Pairing(attempt.peer, timing, ours(attempt.ours), task.ours.kind))
            limit = min(limit, max(timing.seconds, _SECONDS_FOR_A_LOSER))
    return Outcome(task, our_timing, tuple(pairings))
