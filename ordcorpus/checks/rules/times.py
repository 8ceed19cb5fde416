"""Rules on times: within a tier, between tiers, and against the recording."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import itemgetter

from ordcorpus.checks.findings import Problem, duration, quoted
from ordcorpus.checks.transcript import NOISE, CheckedTranscript, Timed, with_own_times
from ordcorpus.ingest.speech.tiers.choice import TierChoice
from ordcorpus.model.document import Annotation, Document, Tier
from ordcorpus.model.kinds import COUNTED_KINDS


def _called(annotation: Annotation) -> str:
    return quoted(annotation.value) if annotation.value.strip() else "an unlabelled interval"


def within_tier(tier: Tier, annotations: list[Annotation]) -> Iterator[Problem]:
    """Reversed, empty and overlapping annotations, which for a TextGrid include its gaps."""
    timed = sorted(with_own_times(annotations), key=itemgetter(0))
    if tier.kind == "point":
        for (time, _, first), (later, _, second) in pairwise(timed):
            if later == time:
                message = f"{quoted(second.value)} is at the same time as {quoted(first.value)}"
                yield Problem("overlap", tier, message, second)
        return
    reach, reaching = float("-inf"), None
    for start, end, annotation in timed:
        if end < start:
            message = f"{_called(annotation)} ends {duration(start - end)} before it starts"
            yield Problem("reversed-interval", tier, message, annotation)
        elif end == start:
            yield Problem(
                "empty-interval", tier, f"{_called(annotation)} has no length", annotation
            )
        else:
            if reaching and reach - start > NOISE:
                shared = duration(min(reach, end) - start)
                message = f"{_called(annotation)} overlaps {_called(reaching)} by {shared}"
                yield Problem("overlap", tier, message, annotation)
            if end > reach:
                reach, reaching = end, annotation


def has_times(document: Document) -> bool:
    """A transcript that was never aligned lacks no particular time."""
    return any(
        annotation.start is not None or annotation.end is not None
        for tier in document.tiers
        for annotation in tier.annotations
    )


def unaligned(tier: Tier) -> Iterator[Problem]:
    """One problem for each run of annotations between two known times."""
    if tier.kind.startswith("symbolic") or tier.role not in (None, "speech"):
        return
    loose = [annotation for annotation in tier.annotations if annotation.timing == "unaligned"]
    # A subdivision has no time if its parent has none, and that is the parent's problem.
    loose = [a for a in loose if not (a.parent and a.parent.timing == "unaligned")]
    for _, group in groupby(loose, lambda annotation: (annotation.start, annotation.end)):
        run = list(group)
        labels = quoted(" | ".join(annotation.value for annotation in run))
        message = f"{'the edges between' if len(run) > 1 else 'an edge of'} {labels}"
        yield Problem("unaligned", tier, f"no time is set for {message}", run[0])


def past_end(
    tier: Tier, span: tuple[float, float], limit_name: str, tolerance: float, lead: float
) -> Iterator[Problem]:
    """`lead` turns these times into those of the tier's own file."""
    first, last = span
    for start, end, annotation in with_own_times(tier.annotations):
        if end - last > tolerance:
            limit = f"{limit_name} ({last + lead:.3f} s)"
            message = f"ends {duration(end - last)} after the end of {limit}"
        elif first - start > tolerance:
            message = f"starts {duration(first - start)} before the start of {limit_name}"
        else:
            continue
        yield Problem("past-end", tier, f"{_called(annotation)} {message}", annotation)


def between_tiers(transcript: CheckedTranscript) -> Iterator[Problem]:
    """Annotations outside those that should hold them, and edges that should meet."""
    settings = transcript.settings
    holders = dict(transcript.word_tiers())
    filling = dict(transcript.related(settings.divides))
    holders |= {part: [whole] for part, whole in filling.items()}
    holders |= {part: [whole] for part, whole in transcript.related(_stand_ins(transcript))}
    for choice in transcript.choices:
        if choice.parent and choice.tier.kind in ("time_subdivision", "included_in"):
            holders[choice] = [choice.parent]
            if choice.tier.kind == "time_subdivision":
                filling[choice] = choice.parent
    for choice, owners in holders.items():
        yield from _held(transcript, choice, owners, must_fill=choice in filling)
    for choice, other in transcript.related(settings.same_edges):
        yield from _same_edges(transcript, choice, other)


def _stand_ins(transcript: CheckedTranscript) -> dict[str, str]:
    """Tiers that take their edges from an absent one, each with the tier that would hold it."""
    divides = transcript.settings.divides
    return {
        name: divides[model]
        for name, model in transcript.settings.same_edges.items()
        if model in divides and not any(c.timeline.annotations for c in transcript.named(model))
    }


def _sound(choice: TierChoice) -> list[Timed]:
    return [timed for timed in with_own_times(choice.tier.annotations) if timed[0] < timed[1]]


def _held(
    transcript: CheckedTranscript, choice: TierChoice, owners: list[TierChoice], *, must_fill: bool
) -> Iterator[Problem]:
    tolerance, is_linked = transcript.tolerance, owners == [choice.parent]
    where = " or ".join(transcript.name_from(owner, choice) for owner in owners)
    parts: dict[Annotation, list[Annotation]] = defaultdict(list)
    for start, end, part in _sound(choice):
        wholes = [part.parent] if is_linked and part.parent else []
        wholes = wholes or [whole for owner in owners for whole in owner.timeline.during(part)]
        excess, whole = float("inf"), None
        for candidate in wholes:
            beyond = max((candidate.start or 0) - start, end - (candidate.end or end))
            if beyond < excess:
                excess, whole = beyond, candidate
        if whole and must_fill:
            parts[whole].append(part)
        if excess <= tolerance:
            continue
        # An aligner labels the silences between phrases, too.
        tokens = transcript.transcriber.tokens(part.value)
        if is_linked or any(token.kind in COUNTED_KINDS for token in tokens):
            message = (
                f"reaches {duration(excess)} outside {_called(whole)} on {where}"
                if whole
                else f"lies outside every annotation on {where}"
            )
            yield Problem("outside-parent", choice.tier, f"{_called(part)} {message}", part)
    loose = {a.parent for a in choice.tier.annotations if a.timing == "unaligned"}
    for whole, children in parts.items():
        if whole.timing == "aligned" and whole not in loose:
            yield from _unfilled(choice.tier, whole, children, where, tolerance)


def _unfilled(
    tier: Tier, whole: Annotation, parts: list[Annotation], where: str, tolerance: float
) -> Iterator[Problem]:
    previous, reach = None, whole.start or 0
    for part in parts:
        if (gap := (part.start or 0) - reach) > tolerance:
            before = f"{_called(previous)} ends" if previous else f"{_called(whole)} on {where}"
            message = f"{_called(part)} starts {duration(gap)} after {before}"
            yield Problem("edge-mismatch", tier, message, part)
        previous, reach = part, max(reach, part.end or 0)
    if (gap := (whole.end or 0) - reach) > tolerance:
        message = f"{_called(parts[-1])} ends {duration(gap)} before {_called(whole)} on {where}"
        yield Problem("edge-mismatch", tier, message, parts[-1])


def _offset(time: float, times: list[float]) -> float:
    """How far a time lies after the nearest of some sorted ones."""
    place = bisect_left(times, time)
    return min((time - near for near in times[max(place - 1, 0) : place + 1]), key=abs)


def _same_edges(
    transcript: CheckedTranscript, choice: TierChoice, other: TierChoice
) -> Iterator[Problem]:
    if not (intervals := _sound(choice)):
        return
    starts = {a.start for a in other.tier.annotations if a.start is not None}
    ends = {a.end for a in other.tier.annotations if a.end is not None}
    edges = {"starts": sorted(starts), "ends": sorted(ends)}
    where = transcript.name_from(other, choice)
    for start, end, annotation in intervals:
        if (start in starts and end in ends) or not (starts and ends):
            continue
        misses = [
            f"{verb} {duration(abs(offset))} {'after' if offset > 0 else 'before'}"
            for verb, time in (("starts", start), ("ends", end))
            if abs(offset := _offset(time, edges[verb])) > transcript.tolerance
        ]
        if misses:
            message = f"{' and '.join(misses)} the nearest annotation on {where}"
            if not other.timeline.during(annotation):
                message = f"has no annotation beside it on {where}"
            message = f"{_called(annotation)} {message}"
            yield Problem("edge-mismatch", choice.tier, message, annotation)
