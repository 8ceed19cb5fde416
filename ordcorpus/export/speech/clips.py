"""A WAV file for each hit, and the manifest that lists them."""

import io
import json
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from ordcorpus.errors import SourceError, UsageError, counted
from ordcorpus.export.destination import Destination, ExportStatus
from ordcorpus.export.speech.stored import Archive, Recordings
from ordcorpus.export.speech.timed_hits import HitRow, is_measured
from ordcorpus.formats.speech.recordings import Recording
from ordcorpus.formats.speech.sound import DAMAGE, Sound, open_sound
from ordcorpus.formats.speech.wav_writing import lies_outside, wav_of
from ordcorpus.messages import advise, join_messages
from ordcorpus.results.result import Result

MANIFEST, PROVENANCE = "manifest.csv", "provenance.json"

_COLUMNS = pa.schema(
    {
        "clip": pa.string(),
        "document": pa.string(),
        "speaker": pa.string(),
        "start": pa.float64(),
        "end": pa.float64(),
        "timing": pa.string(),
        "left": pa.string(),
        "match": pa.string(),
        "right": pa.string(),
        "recording": pa.string(),
        "clip_start": pa.float64(),
        "clip_end": pa.float64(),
    }
)


class Clips:
    def __init__(
        self,
        archive: Archive,
        destination: Destination,
        provenance: Mapping[str, Any],
        padding: float,
        media: Path | None,
    ) -> None:
        self._recordings, self._destination = Recordings(archive, media), destination
        self._padding = padding
        self._tables = [_COLUMNS.empty_table()]
        self._provenance = json.dumps(provenance, ensure_ascii=False, indent=2).encode() + b"\n"
        if destination.outcome(PROVENANCE, self._provenance)[0] == "refused":
            raise UsageError(
                f"{destination.folder} holds another export; "
                + advise(
                    "name a new folder, or write a new manifest there with {replace}", replace=True
                )
            )

    def cut(self, document: str, stem: str, lines: list[HitRow], messages: list[str]) -> None:
        """Cut one document's hits, and give its recording a row in the report."""
        try:
            recording = self._recordings.of(document)
            sound = open_sound(recording.path)
        except SourceError as error:
            lost = error.cause + f"; {counted(len(lines), 'hit')} not cut"
            said = join_messages("; ", [lost, *messages])
            self._destination.report(Path(error.path), "refused", said, document)
            return
        rows: list[HitRow] = []
        outcomes: Counter[tuple[ExportStatus, str]] = Counter()
        repeats: Counter[str] = Counter()
        with sound:
            for line in lines:
                outcome, row = self._cut_one(sound, recording, stem, line, repeats)
                outcomes[outcome] += 1
                rows += [row] if row else []
        self._tables.append(pa.Table.from_pylist(rows, _COLUMNS))
        summary = [
            f"{counted(number, 'hit')} not cut: " + cause
            if cause
            else f"{counted(number, 'clip')} {status}"
            for (status, cause), number in outcomes.items()
        ]
        statuses = {status for status, _ in outcomes}
        gravest: tuple[ExportStatus, ...] = ("refused", "written", "unchanged", "skipped")
        status = next(status for status in gravest if status in statuses)
        shown: ExportStatus = "cut" if status == "written" else status
        self._destination.report(
            recording.path, shown, join_messages("; ", [*summary, *messages]), document
        )

    def _cut_one(
        self, sound: Sound, recording: Recording, stem: str, line: HitRow, repeats: Counter[str]
    ) -> tuple[tuple[ExportStatus, str], HitRow | None]:
        rate = sound.rate
        start, end = (line[edge] + recording.time_origin for edge in ("start", "end"))
        if lies_outside(start, end, sound.seconds):
            return ("refused", f"outside the recording's {sound.seconds:.3f} s"), None
        first = max(round((start - self._padding) * rate), 0)
        last = min(round((end + self._padding) * rate), sound.length)
        if end < start:
            return ("refused", "the interval is reversed"), None
        if last <= first:
            return ("skipped", advise("a point has no length without {padding}")), None
        try:
            data = wav_of(sound, first, last)
        except DAMAGE:
            return ("refused", "the recording is damaged there"), None
        name = f"{stem}_{round(first * 1000 / rate):08}-{round(last * 1000 / rate):08}"
        name += "" if is_measured(line) else "_enclosing"
        repeats[name] += 1
        name += f"_{repeats[name]}.wav" if repeats[name] > 1 else ".wav"
        status, cause = self._destination.write(name, data)
        if cause:
            return (status, f"{name}: " + cause), None
        return (status, ""), line | {
            "clip": name,
            "timing": "measured" if is_measured(line) else "enclosing",
            "recording": recording.path.name,
            "clip_start": first / rate,
            "clip_end": last / rate,
        }

    def finish(self) -> pa.Table:
        """Write the manifest, if there are clips, and give its table."""
        table = pa.concat_tables(self._tables)
        if len(table):
            Result(table).write(text := io.BytesIO(), "csv", for_excel=True)
            listed = [f"lists {counted(len(table), 'clip')}"]
            self._destination.deliver(MANIFEST, text.getvalue(), messages=listed)
            self._destination.deliver(PROVENANCE, self._provenance)
        return table
