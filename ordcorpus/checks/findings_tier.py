"""A transcript with one more tier, which holds its findings."""

import re
from collections.abc import Sequence
from functools import partial

from ordcorpus.checks.findings import Finding
from ordcorpus.formats.speech.recordings import MediaAccess
from ordcorpus.ingest.readers.transcripts import Stop, TranscriptFile
from ordcorpus.messages import COMMAND_LINE
from ordcorpus.results.display import printable

_SHORTEST = 0.05
_UNTIMED_LENGTH = 1.0


def stops(findings: Sequence[Finding], first: float, last: float) -> list[Stop]:
    """Places to step through on one tier, in order, between `first` and `last`.

    Findings that start together share one, which ends where the next starts at the latest.
    Those without a time come at the very start.
    """
    timed = []
    for finding in findings:
        times = [time for time in (finding.start, finding.end) if time is not None]
        start, end = (min(times), max(times)) if times else (first, first + _UNTIMED_LENGTH)
        start = max(first, min(start, last - _SHORTEST))
        where = f" on {finding.tier}" if finding.tier else ""
        # The copy is passed on to others, so it speaks of the command line, whatever made it.
        said = COMMAND_LINE(finding.message + ". " + finding.mend)
        text = f"{finding.severity.upper()} {finding.rule}{where}: {said}"
        timed.append((start, min(last, max(end, start + _SHORTEST)), _writable(text)))
    groups: list[list[Stop]] = []
    for stop in sorted(timed, key=lambda stop: stop[0]):
        if groups and stop[0] - groups[-1][0][0] < _SHORTEST:
            groups[-1].append(stop)
        else:
            groups.append([stop])
    next_starts = [group[0][0] for group in groups[1:]] + [last]
    return [
        (group[0][0], min(limit, max(s[1] for s in group)), " | ".join(s[2] for s in group))
        for group, limit in zip(groups, next_starts, strict=False)
    ]


def _writable(text: str) -> str:
    return re.sub("[\ud800-\udfff\ufffe\uffff]", "\ufffd", printable(text))


def with_findings(
    findings: Sequence[Finding], file: TranscriptFile, access: MediaAccess
) -> bytes | None:
    """None if the file's format cannot hold the tier."""
    return file.reader.with_findings(file, partial(stops, findings), access)
