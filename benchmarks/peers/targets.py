"""The project's targets, and the verdict on each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from benchmarks.peers.comparing import Pairing

_COUNTS = {"collocates": 30, "circumcollocates": 20, "ngrams": 2, "frequencies": 2}


@dataclass(frozen=True)
class Verdict:
    work: str
    measured: str
    target: str = ""
    met: bool | None = None
    """None where there is no target, or the figures do not settle it."""

    def __str__(self) -> str:
        word = {True: "met", False: "**missed**", None: "open" if self.target else ""}[self.met]
        return f"{self.work} | {self.measured} | {self.target} | {word}"


def times_faster(pairings: Sequence[Pairing]) -> str:
    bound = "at least " if any(pairing.theirs.stopped for pairing in pairings) else ""
    mean = geometric_mean(pairing.ratio for pairing in pairings)
    return f"{bound}{mean:,.{3 if mean < 0.1 else 2}f}×"


def faster(work: str, pairings: Sequence[Pairing], times: float | None) -> Iterator[Verdict]:
    """A peer that was stopped can show that a target is met, but not that it is missed."""
    if not pairings:
        return
    of_several = f" (geometric mean of {len(pairings)})" if len(pairings) > 1 else ""
    measured = times_faster(pairings) + of_several
    if times is None:
        yield Verdict(work, measured)
        return
    met = geometric_mean(pairing.ratio for pairing in pairings) >= times
    settled = met or not any(pairing.theirs.stopped for pairing in pairings)
    yield Verdict(work, measured, f"{times:g}× faster", met if settled else None)


def _waited_for(pairings: Sequence[Pairing]) -> list[Pairing]:
    return [pairing for pairing in pairings if pairing.theirs.seconds >= 0.010]


def _lags(work: str, pairings: Sequence[Pairing]) -> Iterator[Verdict]:
    """Cheap work is judged by how far it is behind, since nobody waits for it."""
    cheap = [pairing for pairing in pairings if pairing not in _waited_for(pairings)]
    if lags := [1000 * (pairing.ours.seconds - pairing.theirs.seconds) for pairing in cheap]:
        late = sum(lag > 1 for lag in lags)
        measured = f"{late} of {len(lags)} lag more; the worst by {max(lags):.1f} ms"
        yield Verdict(work, measured, "at most 1 ms slower", not late)


def searches(pairings: Sequence[Pairing]) -> Iterator[Verdict]:
    long = _waited_for(pairings)
    yield from faster("searches that take the peer 10 ms or more", long, 15)
    if long:
        close = sum(pairing.ratio < 2 for pairing in long)
        measured = f"{close} under 2×; the worst is {min(p.ratio for p in long):.2f}×"
        yield Verdict("each of those", measured, "2× faster", not close)
    yield from _lags("the other searches", pairings)


def pages(pairings: Sequence[Pairing]) -> Iterator[Verdict]:
    return _lags("first pages", pairings)


def counts(pairings: Sequence[Pairing]) -> Iterator[Verdict]:
    for kind, times in _COUNTS.items():
        own = [pairing for pairing in pairings if pairing.kind == kind]
        yield from faster(f"{kind} that take the peer 10 ms or more", _waited_for(own), times)
    yield from _lags("the other counts", pairings)


def under(work: str, value: float, most: float, unit: str) -> Verdict:
    return Verdict(work, f"{value:,.2f} {unit}", f"at most {most:g} {unit}", value <= most)


def import_memory(peak_bytes: int, size: str = "") -> Verdict:
    return under(f"memory of the import{size}", peak_bytes / 1e9, 2, "GB")


def disk(total_bytes: int, tokens: int, size: str = "") -> Verdict:
    return under(f"store and index{size}", total_bytes / tokens, 18, "bytes a token")
