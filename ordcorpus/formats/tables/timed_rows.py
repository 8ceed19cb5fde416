"""Rows with a start and an end, as the tiers of a transcript."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import Literal, NamedTuple

from ordcorpus.errors import SourceError
from ordcorpus.formats.speech.tier_writing import tier_name
from ordcorpus.model.document import Annotation, Document, Fault, Tier

_TIME = re.compile(
    r"(?:(?:(\d{1,4}):)?(\d{1,4}):)?(\d{1,12}(?:[.,]\d+)?(?:[eE][-+]?0?\d)?)(?: ?s)?", re.ASCII
)
# R writes 100000 as 1e+05.
_WHOLE = re.compile(r"\d{1,12}|\d(?:\.\d+)?e\+0[5-9]", re.ASCII)
_MILLISECONDS = re.compile(r"(?:^|[_.-])(?:ms|msec|millis\w*|мс)$")
# Nobody takes so many seconds for a word, or so few milliseconds.
_UNITS_FOR_A_WORD = 30

Level = Literal["document", "speaker", "row"]


class TimedRow(NamedTuple):
    line: int
    text: str
    speaker: str
    start: str
    end: str
    others: dict[str, str]


def are_times(rows: Sequence[TimedRow]) -> bool:
    """Whether their starts and ends are places in a recording, and no dates or years."""
    cells = [cell for row in rows for cell in (row.start, row.end) if cell]
    are_years = all(re.fullmatch(r"1[0-9]\d\d|20\d\d", cell) for cell in cells)
    return not are_years and 2 * sum(bool(_TIME.fullmatch(cell)) for cell in cells) > len(cells)


def seconds_in_a_unit(rows: Sequence[TimedRow], start_heading: str, path: Path) -> float:
    """Recognisers write whole milliseconds under a plain "start"."""
    if _MILLISECONDS.search(start_heading):
        return 0.001
    timed = [row for row in rows if row.start and row.end]
    if not timed or not all(_WHOLE.fullmatch(c) for row in timed for c in (row.start, row.end)):
        return 1
    paces = (
        (_time(row.end, row, path) - _time(row.start, row, path))
        / max(len(row.text.split()), len(row.text) / 6)
        for row in timed
    )
    return 0.001 if median(paces) > _UNITS_FOR_A_WORD else 1


def column_levels(recordings: Iterable[Sequence[TimedRow]]) -> dict[str, Level]:
    """What each other column describes, as far as its values tell in the whole table."""
    levels: dict[str, Level] = {}
    for rows in recordings:
        speakers = len({row.speaker for row in rows})
        for name in rows[0].others:
            if len({(row.speaker, row.others[name]) for row in rows}) > speakers:
                levels[name] = "row"
            elif len({row.others[name] for row in rows}) > 1 and levels.get(name) != "row":
                levels[name] = "speaker"
            levels.setdefault(name, "document")
    return levels


def transcript_of(
    rows: Sequence[TimedRow], text_name: str, levels: dict[str, Level], unit: float, path: Path
) -> Document:
    """A tier for each speaker, and under it one for each column that describes rows.

    A row without usable times is a fault.
    """
    faults = []
    by_speaker: dict[str, list[tuple[Annotation, TimedRow]]] = defaultdict(list)
    for row in rows:
        try:
            start, end = (round(time * unit, 6) for time in span_of(row, path))
        except SourceError as error:
            where = tier_name(text_name, row.speaker), Annotation(row.text, None, None)
            faults.append(Fault("malformed", error.cause, row.line, *where, refuses_import=True))
            continue
        by_speaker[row.speaker].append((Annotation(row.text, start, end), row))

    def values(row: TimedRow, level: Level) -> dict[str, str]:
        return {name: value for name, value in row.others.items() if levels[name] == level}

    document = Document([], faults=faults, fields=values(rows[0], "document"))
    for who, said in by_speaker.items():
        said.sort(key=lambda pair: pair[0].start or 0)
        document.speaker_fields[who] = values(said[0][1], "speaker")
        labels = [annotation for annotation, _ in said]
        speech = Tier(
            tier_name(text_name, who), annotations=labels, participant=who or None, role="speech"
        )
        document.tiers.append(speech)
        for name in values(rows[0], "row"):
            labels = [
                Annotation(row.others[name], above.start, above.end, "inherited", parent=above)
                for above, row in said
                if row.others[name]
            ]
            document.tiers.append(
                Tier(
                    tier_name(name, who),
                    "symbolic_association",
                    labels,
                    speech,
                    who or None,
                    role="other",
                )
            )
    return document


def span_of(row: TimedRow, path: Path) -> tuple[float, float]:
    start, end = _time(row.start, row, path), _time(row.end, row, path)
    if end < start:
        raise SourceError(path, f"it ends at {row.end}, before it starts at {row.start}", row.line)
    return start, end


def _time(cell: str, row: TimedRow, path: Path) -> float:
    if not (match := _TIME.fullmatch(cell)):
        cause = f'"{cell}" is not a time' if cell else "a start or an end is missing"
        raise SourceError(path, f"{cause}; write seconds, or 00:01:02.5", row.line)
    hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in match.groups())
    return 3600 * hours + 60 * minutes + seconds
