"""A WAV file for each hit, and the manifest that lists them."""

import io
import json
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import soundfile

from ordcorpus.errors import SourceError, UsageError, counted
from ordcorpus.export.destination import Destination, Status
from ordcorpus.export.stored import Archive, is_eaf
from ordcorpus.export.timed_hits import Line, is_measured
from ordcorpus.formats.recordings import Recording, find_recording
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
# An annotation that was dragged to the end of a recording may pass it by rounding.
_OVERHANG_SECONDS = 0.01
_INTEGER_SUBTYPES = {
    **{name: name for name in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32")},
    **dict.fromkeys(("PCM_S8", "ULAW", "ALAW"), "PCM_16"),
}


class Clips:
    def __init__(
        self,
        archive: Archive,
        destination: Destination,
        provenance: Mapping[str, Any],
        padding: float,
        media: Path | None,
    ) -> None:
        self._archive, self._destination = archive, destination
        self._padding, self._media = padding, media
        self._tables = [_COLUMNS.empty_table()]
        self._namesakes = Counter(
            archive.source_of[name].files[0].path.stem.casefold() for name in archive.transcripts
        )
        self._provenance = json.dumps(provenance, ensure_ascii=False, indent=2).encode() + b"\n"
        if destination.outcome(PROVENANCE, self._provenance)[0] == "refused":
            raise UsageError(
                f"{destination.folder} holds another export; name a new folder, "
                "or write a new manifest there with --replace"
            )

    def cut(self, document: str, stem: str, lines: list[Line], messages: list[str]) -> None:
        """Cut one document's hits, and give its recording a row in the report."""
        transcript = self._archive.transcript(document)
        source = transcript.files[0].path
        links = transcript.read([file for file in transcript.files if is_eaf(file)]).media
        try:
            recording = find_recording(source, links, self._folders(source))
        except SourceError as error:
            lost = f"{error.cause}; {counted(len(lines), 'hit')} not cut"
            self._destination.report(source, "refused", "; ".join([lost, *messages]), document)
            return
        rows: list[Line] = []
        outcomes: Counter[tuple[Status, str]] = Counter()
        repeats: Counter[str] = Counter()
        with recording.path.open("rb") as file, soundfile.SoundFile(file) as sound:
            for line in lines:
                outcome, row = self._cut_one(sound, recording, stem, line, repeats)
                outcomes[outcome] += 1
                rows += [row] if row else []
        self._tables.append(pa.Table.from_pylist(rows, _COLUMNS))
        said = [
            f"{counted(number, 'hit')} not cut: {cause}"
            if cause
            else f"{counted(number, 'clip')} {status}"
            for (status, cause), number in outcomes.items()
        ]
        statuses = {status for status, _ in outcomes}
        gravest: tuple[Status, ...] = ("refused", "written", "unchanged", "skipped")
        status = next(status for status in gravest if status in statuses)
        shown: Status = "cut" if status == "written" else status
        self._destination.report(recording.path, shown, "; ".join([*said, *messages]), document)

    def _folders(self, source: Path) -> list[Path]:
        if self._media is None:
            return []
        # With two transcripts of one name, a recording of that name may be the other's.
        is_unique = self._namesakes[source.stem.casefold()] == 1
        return [self._media / source.parent.name, *[self._media] * is_unique]

    def _cut_one(
        self, sound: Any, recording: Recording, stem: str, line: Line, repeats: Counter[str]
    ) -> tuple[tuple[Status, str], Line | None]:
        rate = sound.samplerate
        start, end = (line[edge] + recording.time_origin for edge in ("start", "end"))
        if start < -_OVERHANG_SECONDS or end > sound.frames / rate + _OVERHANG_SECONDS:
            return ("refused", f"outside the recording's {sound.frames / rate:.3f} s"), None
        first = max(round((start - self._padding) * rate), 0)
        last = min(round((end + self._padding) * rate), sound.frames)
        if end < start:
            return ("refused", "the interval is reversed"), None
        if last <= first:
            return ("skipped", "a point has no length without --padding"), None
        try:
            data = _wav(sound, first, last)
        except (soundfile.SoundFileError, EOFError):
            return ("refused", "the recording is damaged there"), None
        name = f"{stem}_{round(first * 1000 / rate):08}-{round(last * 1000 / rate):08}"
        name += "" if is_measured(line) else "_enclosing"
        repeats[name] += 1
        name += f"_{repeats[name]}.wav" if repeats[name] > 1 else ".wav"
        status, cause = self._destination.write(name, data)
        if cause:
            return (status, f"{name}: {cause}"), None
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


def _wav(sound: Any, first: int, last: int) -> bytes:
    """These frames with every channel, in a sample format that holds them exactly."""
    subtype = _INTEGER_SUBTYPES.get(sound.subtype)
    sound.seek(first)
    samples = sound.read(last - first, "int32" if subtype else "float64")
    if len(samples) < last - first:
        raise EOFError
    subtype = subtype or ("DOUBLE" if sound.subtype == "DOUBLE" else "FLOAT")
    soundfile.write(file := io.BytesIO(), samples, sound.samplerate, subtype, format="WAV")
    data = file.getvalue()
    # Floating-point files get a time stamp, which would make each export differ from the last.
    peak = data.find(b"PEAK", 0, data.index(b"data"))
    return data if peak < 0 else data[: peak + 12] + bytes(4) + data[peak + 16 :]
