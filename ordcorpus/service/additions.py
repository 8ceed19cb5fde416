"""Files that a user drops in: they wait, are previewed, and are imported in the background.

Imported ones lie in the corpus's own folder of files, so that they are matched, merged and played
like the files of any folder.
"""

import asyncio
import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from ordcorpus.api.corpus import Corpus
from ordcorpus.errors import OrdcorpusError, UsageError
from ordcorpus.formats.io.archives import is_archive
from ordcorpus.formats.speech.recordings import is_recording_name
from ordcorpus.formats.tables.records import TABLE_EXTENSIONS
from ordcorpus.ingest.identity.matching import Answers
from ordcorpus.ingest.options import ImportOptions
from ordcorpus.ingest.pipeline import ImportRequest, import_files
from ordcorpus.ingest.readers.reading import Sizes
from ordcorpus.service.api.errors import without_places
from ordcorpus.service.auth.access import RequestContext
from ordcorpus.service.changes import logged
from ordcorpus.service.corrections import report_rows
from ordcorpus.service.settings import ServedCorpus
from ordcorpus.store.added_files import former_place, remember_place
from ordcorpus.store.location import Folder
from ordcorpus.util.progress import progress_to

SHEET_KINDS = {
    "metadata": "a row for each document",
    "speakers": "a row for each speaker",
    "texts": "a text in each row",
    "codes": "a coded concordance",
}
_FAILURES = ("refused", "held back")
# Further processes would outlast the job, and take the cores from other users.
_ONE_PROCESS = Sizes(parallel_from_bytes=1 << 62)


class Choices(NamedTuple):
    """How the files are to be read."""

    importer: str | None
    options: ImportOptions
    sheets: Mapping[str, str]
    """Each table's kind, by its name."""
    replace: bool


class AdditionReport(NamedTuple):
    rows: list[dict[str, str]]
    notes: list[str]
    tiers: pa.Table | None
    """A row for each tier name and role."""

    @property
    def failed(self) -> set[str]:
        return {row["file"] for row in self.rows if row["status"] in _FAILURES}


@dataclass
class Addition:
    """One user's files for one corpus."""

    folder: Path
    task: asyncio.Task[None] | None = None
    is_preview: bool = True
    report: AdditionReport | None = None
    error: OrdcorpusError | None = None
    form: list[tuple[str, str]] = field(default_factory=list)
    """The choices, as the page sent them."""

    @property
    def files(self) -> list[Path]:
        return sorted((self.folder / "upload").glob("*"))

    @property
    def is_running(self) -> bool:
        return bool(self.task and not self.task.done())

    def progress(self) -> tuple[str, float | None]:
        """The stage, and the share of it that is done."""
        with suppress(OSError, ValueError):
            stage, share = json.loads((self.folder / "progress").read_bytes())
            return stage, share
        return "Starting", None

    def discard(self, names: list[str]) -> None:
        for path in self.files:
            if path.name in names:
                path.unlink()
        self.report = self.error = None


class Additions:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._of: dict[tuple[str, str], Addition] = {}
        self._turns: dict[str, asyncio.Lock] = {}

    def of(self, request_context: RequestContext) -> Addition:
        key = request_context.name, request_context.user.name
        if key not in self._of:
            (folder := self._folder / str(len(self._of))).mkdir(parents=True)
            self._of[key] = Addition(folder)
        return self._of[key]

    def start(self, request_context: RequestContext, choices: Choices, *, is_preview: bool) -> None:
        addition = self.of(request_context)
        if not addition.files:
            raise UsageError("choose the files to import first")
        addition.is_preview, addition.report, addition.error = is_preview, None, None
        (addition.folder / "progress").unlink(missing_ok=True)
        addition.task = asyncio.create_task(self._run(request_context, addition, choices))

    async def _run(
        self, request_context: RequestContext, addition: Addition, choices: Choices
    ) -> None:
        served, user = request_context.served, request_context.user.name
        names = [path.name for path in addition.files]
        async with self._turns.setdefault(served.name, asyncio.Lock()):
            try:
                with _in_place(addition, served.location.files_folder) as staying:
                    job = served, names, choices, user, addition.is_preview, addition.folder
                    if addition.is_preview:
                        addition.report = await request_context.change_at_length(_imported, *job)
                        return
                    with logged(request_context, "add", files=names) as entry:
                        report = await request_context.change_at_length(_imported, *job)
                        entry["outcome"] = ", ".join(sorted({r["status"] for r in report.rows}))
                    addition.report = report
                    staying.update(set(names) - report.failed)
                    for name in staying - _worth_keeping(names, report, choices):
                        (served.location.files_folder / name).unlink()
            except OrdcorpusError as error:
                addition.error = error
            except OSError as error:
                addition.error = UsageError(f"the files cannot be kept: {error.strerror}")


def _worth_keeping(names: list[str], report: AdditionReport, choices: Choices) -> set[str]:
    """Not what was passed over, nor sheets: the store has their rows, and erases one on removal."""
    read = {row["file"] for row in report.rows} | {n for n in names if is_archive(Path(n))}
    return {name for name in read if choices.sheets.get(name, "texts") == "texts"}


@contextmanager
def _in_place(addition: Addition, home: Path) -> Iterator[set[str]]:
    """Put the files where they will lie. All but those that the block names go back to waiting."""
    staying, moved, displaced = set[str](), [], addition.folder / "displaced"
    for folder in (home, displaced):
        folder.mkdir(parents=True, exist_ok=True)
    try:
        for path in addition.files:
            if (home / path.name).exists():
                shutil.move(home / path.name, displaced / path.name)
            moved.append(path)
            shutil.move(path, home / path.name)
        yield staying
    finally:
        for path in moved:
            if path.name not in staying:
                with suppress(FileNotFoundError):
                    shutil.move(home / path.name, path)
                with suppress(FileNotFoundError):
                    shutil.move(displaced / path.name, home / path.name)
        shutil.rmtree(displaced)


def is_table(name: str) -> bool:
    return Path(name).suffix.lower() in TABLE_EXTENSIONS


def _imported(
    corpus: Corpus,
    served: ServedCorpus,
    names: list[str],
    choices: Choices,
    user: str,
    is_preview: bool,
    folder: Path,
) -> AdditionReport:
    home = served.location.files_folder.resolve()
    recordings = list(filter(is_recording_name, names))
    kinds = {name: choices.sheets.get(name, "texts") for name in names if name not in recordings}
    paths = {kind: [home / n for n in kinds if kinds[n] == kind] for kind in SHEET_KINDS}
    kept = [{"file": name, "status": "kept", "message": "a recording"} for name in recordings]
    if not kinds:
        return AdditionReport(kept, [], None)
    request = ImportRequest(
        paths["texts"],
        choices.importer,
        choices.options,
        metadata=paths["metadata"],
        speakers=paths["speakers"],
        answers=Answers(replace=choices.replace, bring_back=len(paths["texts"]) == 1),
        dry_run=is_preview,
        sizes=_ONE_PROCESS,
        codes=paths["codes"],
        author=user,
    )

    def tell(stage: str, share: float | None) -> None:
        (folder / "progress").write_text(json.dumps([stage, share]))

    if isinstance(served.location, Folder) and not former_place(served.location):
        remember_place(served.location)
    with progress_to(tell):
        report = import_files(served.location, request)
    notes = [without_places(note, served) for note in report._note_messages]
    tiers = report.tables.get("tiers")
    return AdditionReport([*report_rows(report, served), *kept], notes, tiers and _by_name(tiers))


def _by_name(tiers: pa.Table) -> pa.Table:
    sums: list[Any] = [("reason", "first"), ("file", "count_distinct")]
    table = tiers.group_by(["tier", "role"], use_threads=False).aggregate(sums)
    return table.rename_columns(["tier", "role", "reason", "files"])
