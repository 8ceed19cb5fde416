"""A WAV file for each unit whose times were measured, as Hugging Face's audio folders have them."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
import pyarrow as pa

from ordcorpus.errors import SourceError, counted
from ordcorpus.export.anonymise.naming import NamePolicy
from ordcorpus.export.datasets.folder import DatasetFolder
from ordcorpus.export.datasets.rows import spelled_tokens
from ordcorpus.export.file_names import file_stems
from ordcorpus.export.options import ExportOptions
from ordcorpus.export.speech.stored import Archive, Recordings
from ordcorpus.formats.speech.recordings import Recording, length_of
from ordcorpus.formats.speech.sound import DAMAGE, open_sound
from ordcorpus.formats.speech.wav_writing import lies_outside, wav_of
from ordcorpus.messages import advise
from ordcorpus.model.kinds import SPEECH_KINDS
from ordcorpus.search.fields import document_rows
from ordcorpus.search.spans.stretches import Stretches
from ordcorpus.util.arrays import Floats, Ints, Mask, strings


class Audio:
    """`left_out` counts the units that got no clip, by cause."""

    def __init__(
        self, naming: NamePolicy, archive: Archive, folder: DatasetFolder, options: ExportOptions
    ) -> None:
        self._naming, self._folder, self._options = naming, folder, options
        self._finder = Recordings(archive, options.media_folder)
        self._stems = file_stems(archive.recording_places)
        self._recordings: dict[str, Recording] = {}
        self.left_out: Counter[str] = Counter()
        self.refusals: list[tuple[Path, str, str]] = []
        """A file, what is wrong with it, and its document."""

    def cuttable(self, units: Stretches) -> Stretches:
        """The units that get a clip. Splits are made of these, so that none turns out empty."""
        options = self._options
        units = self._without(
            units, "have no recording", ~units.segment.is_recording[units.documents]
        )
        if options.unit != "hits":
            silent = spelled_tokens(self._naming, units).count(*SPEECH_KINDS) == 0
            units = self._without(units, "have no speech", silent)
        measured = units.starts_measured & units.ends_measured
        units = self._without(units, "have a start or end that nobody measured", ~measured)
        lengths = units.end_times - units.start_times
        empty = (lengths < 0) | (lengths + options.padding < 0.001)
        units = self._without(units, "have no length", empty)
        origins, limits = self._find_recordings(units)
        starts, ends = units.start_times + origins, units.end_times + origins
        seconds = np.minimum(ends + options.padding, limits) - np.maximum(
            starts - options.padding, 0
        )
        seconds = np.round(seconds, 6)
        outside = lies_outside(starts, ends, limits) | (seconds < 0.001)
        for name, number in Counter(self._names(units[outside & ~np.isnan(limits)])).items():
            cause = f"{counted(number, 'clip')} not cut: outside the recording"
            self.refusals.append((self._recordings[name].path, cause, name))
        kept = np.ones(len(units), bool)
        for cause, wrong in {
            "have no recording": np.isnan(limits),
            "lie outside their recording": outside,
            "are too short": seconds < (options.min_duration or 0),
            "are too long": seconds
            > (np.inf if options.max_duration is None else options.max_duration),
        }.items():
            self.left_out[cause] += int((wrong & kept).sum())
            kept &= ~wrong
        return units[kept]

    def with_clips(self, table: pa.Table, directory: str) -> pa.Table:
        """Cut a clip for each row, and give the rows their files' names and lengths."""
        names, seconds = [], []
        rows = zip(
            *(table[name].to_pylist() for name in ("document", "id", "start", "end")), strict=True
        )
        for document, of_document in groupby(rows, lambda row: row[0]):
            for name, length in self._cut(document, [row[1:] for row in of_document], directory):
                names.append(name)
                seconds.append(length)
        table = table.add_column(0, "file_name", strings(names))
        place = table.column_names.index("end") + 1
        return table.add_column(place, "duration", pa.array(seconds, pa.float64()))

    def _cut(
        self, document: str, rows: list[tuple[str, float, float]], directory: str
    ) -> Iterator[tuple[str, float]]:
        recording, options = self._recordings[document], self._options
        with open_sound(recording.path) as sound:
            for identifier, start, end in rows:
                start, end = (time + recording.time_origin for time in (start, end))
                first = max(round((start - options.padding) * sound.rate), 0)
                last = min(round((end + options.padding) * sound.rate), sound.length)
                try:
                    data = wav_of(sound, first, last, options.rate, options.mono)
                except DAMAGE:
                    cause = f"it is damaged at {start:.1f} s; "
                    cause += advise("mend it, or leave it out with {where}")
                    raise SourceError(recording.path, cause) from None
                name = f"{self._stems[document]}_{identifier.rpartition(':')[2]}.wav"
                with self._folder.writing(f"{directory}/{name}", listed=False) as clip:
                    clip.write(data)
                yield name, round((last - first) / sound.rate, 6)

    def _without(self, units: Stretches, cause: str, wrong: Mask) -> Stretches:
        self.left_out[cause] += int(wrong.sum())
        return units[~wrong]

    def _names(self, units: Stretches) -> list[str]:
        return self._names_of(units, units.documents)

    def _names_of(self, units: Stretches, documents: Ints) -> list[str]:
        rows = document_rows(self._naming.index, units.segment)[documents]
        return self._naming.documents.take(rows).to_pylist()

    def _find_recordings(self, units: Stretches) -> tuple[Floats, Floats]:
        """For each unit, its recording's time origin and length, which is NaN if there is none."""
        documents, owners, counts = np.unique(
            units.documents, return_inverse=True, return_counts=True
        )
        origins, lengths = np.zeros(len(documents)), np.full(len(documents), np.nan)
        for number, name in enumerate(self._names_of(units, documents)):
            try:
                recording = self._recordings[name] = self._finder.of(name)
            except SourceError as error:
                cause = error.cause + f"; {counted(int(counts[number]), 'clip')} not cut"
                self.refusals.append((Path(error.path), cause, name))
            else:
                origins[number], lengths[number] = recording.time_origin, length_of(recording.path)
        return origins[owners], lengths[owners]
