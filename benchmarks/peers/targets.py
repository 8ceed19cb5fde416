"""The project's targets, and the verdict on each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from benchmarks.peers.comparing import Pairing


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


def searches(pairings: Sequence[Pairing]) -> Iterator[Verdict]:
    long = [pairing for pairing in pairings if pairing.theirs.seconds >= 0.010]
    short = [pairing for pairing in pairings if pairing.theirs.seconds < 0.010]
    yield from faster("searches that take the peer 10 ms or more", long, 5)
    if long:
        slower = sum(pairing.ratio < 1 for pairing in long)
        measured = f"{slower} slower; the worst is {min(p.ratio for p in long):.2f}×"
        yield Verdict("each of those", measured, "none slower", not slower)
    if short:
        lags = [1000 * (pairing.ours.seconds - pairing.theirs.seconds) for pairing in short]
        late = sum(lag > 2 for lag in lags)
        measured = f"{late} of {len(short)} lag more; the worst by {max(lags):.1f} ms"
        yield Verdict("the other searches", measured, "at most 2 ms slower", not late)


def pages(pairings: Sequence[Pairing]) -> Iterator[Verdict]:
    if pairings:
        late = [p.ours.seconds for p in pairings if p.ratio < 1 and p.ours.seconds >= 0.005]
        longest = f"; the longest takes {1000 * max(late):,.1f} ms" if late else ""
        measured = f"{len(late)} of {len(pairings)} fail{longest}"
        yield Verdict("first page", measured, "no slower, unless under 5 ms", not late)


def counts(pairings: Sequence[Pairing]) -> Iterator[Verdict]:
    return faster("collocates, circumcollocates, n-grams, frequency lists", pairings, 20)


def under(work: str, value: float, most: float, unit: str) -> Verdict:
    return Verdict(work, f"{value:,.2f} {unit}", f"at most {most:g} {unit}", value <= most)


def import_memory(peak_bytes: int, size: str = "") -> Verdict:
    return under(f"memory of the import{size}", peak_bytes / 1e9, 2, "GB")


def disk(total_bytes: int, tokens: int, size: str = "") -> Verdict:
    return under(f"store and index{size}", total_bytes / tokens, 16, "bytes a token")
