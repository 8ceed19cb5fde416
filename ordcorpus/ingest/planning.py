"""What becomes of each source once its files are matched: new, unchanged, moved or revised."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from ordcorpus.errors import SourceError, counted
from ordcorpus.formats.decoding import TextFile
from ordcorpus.formats.packing import size_on_disk
from ordcorpus.ingest import tombstones
from ordcorpus.ingest.arrivals import PARTNERS, Arrival, in_pairs
from ordcorpus.ingest.likeness import Likeness
from ordcorpus.ingest.lineage import predecessors
from ordcorpus.ingest.matching import Answers
from ordcorpus.ingest.moves import counterpart
from ordcorpus.ingest.naming import local_name
from ordcorpus.ingest.options import OptionMemory, Settings
from ordcorpus.ingest.plans import Plan
from ordcorpus.ingest.reading import read_transcript
from ordcorpus.ingest.revising import Revision
from ordcorpus.merging import Clash
from ordcorpus.model.sources import LastImport, SourceFile, StoredSource, home_of
from ordcorpus.store import history, listings
from ordcorpus.store.database import Database

_SURELY_A_CORRECTION = 0.8
"""A transcript that keeps this share of the stored one needs no closer look."""
_FEWEST_GUARDED_WORDS = 100
"""A shorter text may be rewritten or cut down at will, as long as a word is left."""


class Planner:
    def __init__(
        self,
        database: Database | None,
        memory: OptionMemory,
        likeness: Likeness,
        answers: Answers,
        removed: set[str],
    ) -> None:
        self._database, self._memory, self._likeness = database, memory, likeness
        self._answers, self._removed = answers, removed
        self._given: set[Path] = set()
        self._stored_files: dict[StoredSource, list[SourceFile]] = {}
        self.clashes: list[tuple[Path, Clash]] = []

    def plan(self, arrivals: Sequence[Arrival]) -> list[Plan]:
        """In the order of the files."""
        self._given = {arrival.path for arrival in arrivals}
        plans = self._grouped([arrival for arrival in arrivals if arrival.status is None])
        revised = [plan for plan in plans if plan.old]
        self._prepare(revised)
        for plan in revised:
            if self._is_transcript(plan):
                self._revise_transcript(plan)
            else:
                self._revise_text(plan)
        self._complete([plan for plan in revised if plan.must_read])
        return plans

    def preview(self, plans: Sequence[Plan]) -> None:
        """A dry run shows the choice of tiers for unchanged files too."""
        unread = [
            p for p in plans if p.old and p.arrivals and not p.must_read and self._is_transcript(p)
        ]
        for plan in unread:
            plan.must_read = True
        self._complete(unread)

    def _grouped(self, arrivals: Sequence[Arrival]) -> list[Plan]:
        plans: dict[StoredSource | Arrival, Plan] = {}
        groups = in_pairs(arrivals)
        fused = {}
        for first, *others in groups:
            for other in others:
                if first.stored and other.stored and _complement(first.stored, other.stored):
                    fused[other.stored] = first.stored
        for group in groups:
            for arrival in group:
                stored = arrival.stored and fused.get(arrival.stored, arrival.stored)
                if arrival.original:
                    plan = plans[arrival.original]
                    arrival.settle("unchanged", f"a copy of {arrival.original.path}")
                    plan.imported[arrival.path] = _as_found(arrival)
                    continue
                if stored is None:
                    partner = plans.get(group[0]) if not group[0].stored else None
                    plan = plans[arrival] = partner or Plan(
                        [], arrival.settings, [], must_read=True
                    )
                    self._add_new(plan, arrival)
                elif stored not in plans:
                    settings = self._memory.for_stored(stored, arrival.path, arrival.folder_depth)
                    plans[stored] = Plan.leaving_as_it_is(stored, self._memory.as_stored(stored))
                    plans[stored].settings = settings
                plans[stored or arrival].arrivals.append(arrival)
        for absorbed, stored in fused.items():
            plans[stored].absorbed = absorbed
            plans[stored].files += absorbed.files
            plans[stored].imported |= absorbed.imported
        return list(dict.fromkeys(plans.values()))

    def _add_new(self, plan: Plan, arrival: Arrival) -> None:
        arrival.status = "imported"
        plan.settings = self._fit_for(arrival, plan.settings)
        if not arrival.is_upload:
            plan.files.append(arrival.file)
            plan.imported[arrival.path] = _as_found(arrival)
            return
        try:
            content = read_transcript(arrival.path, plan.settings.importer.encoding)
            plan.files.append(SourceFile.holding(Path(arrival.path.name), content))
        except SourceError as error:
            arrival.settle("refused", error.reason)

    def _fit_for(self, arrival: Arrival, settings: Settings) -> Settings:
        """A remembered encoding does not hold for a text that has since been saved as Unicode."""
        if arrival.is_transcript or not settings.options.encoding or self._memory.given.encoding:
            return settings
        with suppress(SourceError, OSError):
            file = TextFile(arrival.path)
            if file.encoding.startswith("utf") and not file.start.isascii():
                importer, options = settings
                return Settings(replace(importer, encoding=None), replace(options, encoding=None))
        return settings

    def _is_transcript(self, plan: Plan) -> bool:
        assert plan.old
        formats = (plan.settings.importer.format, self._memory.importer_of(plan.old).format)
        return formats == ("tiers", "tiers")

    def _prepare(self, plans: Sequence[Plan]) -> None:
        """Fetch and read in bulk what the changed files will be compared with."""
        changed: dict[Plan, list[Arrival]] = defaultdict(list)
        for plan in plans:
            hashes = {file.sha256 for file in plan.files}
            for arrival in plan.arrivals:
                arrival.settings = plan.settings
                if arrival.file.sha256 not in hashes and (
                    not arrival.is_as_last_imported or self._answers.replace
                ):
                    arrival.settings = self._fit_for(arrival, plan.settings)
                    changed[plan].append(arrival)
        transcripts = [plan for plan in changed if self._is_transcript(plan)]
        self._fetch(transcripts)
        self._likeness.read(a for arrivals in changed.values() for a in arrivals if not a.is_upload)
        self._likeness.load_texts(p.old for p in changed if p.old and not self._is_transcript(p))
        self._likeness.of_stored([(p.old, f) for p in transcripts if p.old for f in p.old.files])

    def _fetch(self, plans: Sequence[Plan]) -> None:
        sources = {source for plan in plans for source in (plan.old, plan.absorbed) if source}
        if self._database:
            unread = sources.difference(self._stored_files)
            self._stored_files |= listings.stored_files(self._database, unread)

    def _revise_transcript(self, plan: Plan) -> None:
        before = list(plan.files), dict(plan.imported)
        revisions: dict[str, Revision] = {}
        for arrival in plan.arrivals:
            try:
                self._take_transcript(plan, arrival, revisions)
            except SourceError as error:
                arrival.settle("refused", f"{error.reason}; the stored version is kept")
        for revision in revisions.values():
            plan.superseded += revision.superseded
            self.clashes += revision.clashes
        held = {a.path.with_suffix("") for a in plan.arrivals if a.status == "held back"}
        changing = [a for a in plan.arrivals if a.status in ("imported", "replaced", "merged")]
        if any(arrival.path.with_suffix("") in held for arrival in changing):
            (plan.files, plan.imported), plan.superseded = before, []
            for arrival in changing:
                arrival.notes = []
                arrival.settle("held back", "it waits for its partner")
        self._conclude(plan)

    def _take_transcript(
        self, plan: Plan, arrival: Arrival, revisions: dict[str, Revision]
    ) -> None:
        assert plan.old and self._database
        current = counterpart(replace(plan.old, files=plan.files), arrival.path)
        last = arrival.last_import
        is_home = current is not None and current.path == arrival.former
        if current and arrival.file.sha256 == current.sha256:
            arrival.settle("unchanged")
            return self._note_path(plan, arrival, current, _as_found(arrival))
        if (
            current
            and last
            and arrival.is_as_last_imported
            and not (is_home and self._answers.replace)
        ):
            is_behind = last.base != current.sha256
            arrival.settle("unchanged", "the corpus has a later version" if is_behind else "")
            return self._note_path(plan, arrival, current, last)
        encoding = plan.settings.importer.encoding
        incoming = SourceFile.holding(arrival.path, read_transcript(arrival.path, encoding))
        if current is None:
            if fault := self._likeness.profile(arrival).fault:
                return arrival.settle("refused", fault)
            beside = plan.files[0].path.with_suffix(arrival.path.suffix)
            current = replace(incoming, path=beside if arrival.is_upload else arrival.path)
            plan.files = sorted([*plan.files, current], key=lambda file: file.extension)
            arrival.settle("replaced")
        else:
            if current.extension not in revisions:
                revisions[current.extension] = self._revision(
                    plan, arrival.stored or plan.old, current
                )
            revision = revisions[current.extension]
            revision.take(
                arrival, incoming, is_correction=self._is_correction(plan, arrival, current)
            )
            if arrival.status in ("held back", "skipped"):
                return self._note_path(plan, arrival, current, last) if last else None
            revised = replace(revision.current, path=current.path)
            plan.files = [revised if file is current else file for file in plan.files]
            current = revised
        return self._note_path(
            plan, arrival, current, LastImport(arrival.file.sha256, incoming.sha256)
        )

    def _revision(self, plan: Plan, source: StoredSource, current: SourceFile) -> Revision:
        assert self._database
        self._fetch([plan])
        files = self._stored_files[source]
        with_bytes = next((file for file in files if file.sha256 == current.sha256), current)
        versions = cache(partial(history.files_by_version, self._database, source))

        def version_of(sha256: str) -> int | None:
            return max((n for n, hashes in versions().items() if sha256 in hashes), default=None)

        contents = history.Contents(self._database, source, files)
        encoding = plan.settings.importer.encoding
        return Revision(with_bytes, contents, version_of, encoding, self._answers)

    def _is_correction(self, plan: Plan, arrival: Arrival, current: SourceFile) -> bool:
        if arrival.is_upload or not plan.old or current not in plan.old.files:
            return False
        return self._likeness.overlap((plan.old, current), arrival).kept >= _SURELY_A_CORRECTION

    def _revise_text(self, plan: Plan) -> None:
        assert plan.old
        stored = plan.old.files[0]
        for arrival in plan.arrivals:
            current, last = plan.files[0], arrival.last_import
            is_known = any(arrival.file.sha256 == seen.sha256 for seen in plan.imported.values())
            if arrival.file.sha256 == current.sha256:
                arrival.settle("unchanged")
            elif is_known and (arrival.is_as_last_imported or not last):
                arrival.settle("unchanged", f"the corpus has a later version, {current.path}")
            elif fault := self._likeness.profile(arrival).fault:
                arrival.settle("refused", f"{fault}; the stored version is kept")
            elif cause := self._objection(plan, arrival):
                arrival.settle("held back", cause)
            else:
                arrival.settle("replaced")
                plan.files, plan.settings = [arrival.file], arrival.settings
                if arrival.former != arrival.path:
                    arrival.notes.append(f"it takes the place of {stored.path}")
            is_taken = arrival.status in ("unchanged", "replaced")
            if seen := _as_found(arrival) if is_taken else last:
                self._note_path(plan, arrival, plan.files[0], seen)
        self._conclude(plan)

    def _objection(self, plan: Plan, arrival: Arrival) -> str | None:
        """Why a changed text must not take the stored one's place. No earlier text is kept."""
        assert plan.old
        profile, last = self._likeness.profile(arrival), arrival.last_import
        before = sum(document.words for document in plan.old.documents.values())
        if before and not arrival.is_transcript and not any(d.words for d in profile.documents):
            if self._answers.replace and arrival.is_named:
                return None
            lost = f"it has no words, and the stored {counted(before, 'word')} would be lost"
            return f"{lost}; if that is right, name the file itself and give --replace"
        if self._answers.replace:
            return None
        if plan.has_new_content or (last and last.sha256 != plan.files[0].sha256):
            return (
                f"its copy {plan.files[0].path} was changed too, and texts are not merged; "
                "take this one with --replace, or keep both with --new"
            )
        is_comparable = (
            not arrival.is_transcript and self._memory.importer_of(plan.old).format != "tiers"
        )
        if is_comparable and before >= _FEWEST_GUARDED_WORDS:
            kept = self._likeness.overlap((plan.old, plan.old.files[0]), arrival).kept
            if kept < 1 / 2:
                return (
                    f"about {1 - kept:.0%} of the stored {counted(before, 'word')} would be lost; "
                    "if that is right, give --replace, and if it is another text, --new"
                )
        return None

    def _note_path(self, plan: Plan, arrival: Arrival, file: SourceFile, seen: LastImport) -> None:
        """Remember a path on disk, and make it the file's own if the file has moved there."""
        if arrival.is_upload:
            return
        is_new = arrival.path not in plan.imported or arrival.former != arrival.path
        if arrival.former and all(arrival.former != other.path for other in plan.arrivals):
            plan.imported.pop(arrival.former, None)
        plan.imported[arrival.path] = seen
        if file.path == arrival.path:
            return
        is_current = seen.base == file.sha256
        has_left = (
            file.path == arrival.former
            or file.path not in plan.imported
            or size_on_disk(file.path) is None
        )
        is_moved_copy = is_new and is_current and arrival.status == "unchanged"
        is_same_name = file.path.name == arrival.path.name
        if (has_left and (is_current or arrival.is_transcript)) or (
            is_moved_copy and is_same_name and file.path not in self._given
        ):
            plan.files = [replace(f, path=arrival.path) if f is file else f for f in plan.files]
            if arrival.status == "unchanged":
                arrival.status = "moved"
            arrival.notes.append(_origin(file.path, arrival.path))
        elif is_new and arrival.status in ("unchanged", "replaced", "merged"):
            arrival.notes.append(f"a copy of {file.path}")

    def _conclude(self, plan: Plan) -> None:
        """Decide whether the source is read anew, and what its history will say."""
        assert plan.old
        old, importer = plan.old, plan.settings.importer
        stored_importer = self._memory.importer_of(old)
        # A stale copy of a text cannot stand for the file that the corpus has.
        is_at_hand = self._is_transcript(plan) or any(
            a.file.sha256 == plan.files[0].sha256 and a.status in ("unchanged", "moved", "replaced")
            for a in plan.arrivals
        )
        if not is_at_hand or all(a.status in ("held back", "refused") for a in plan.arrivals):
            plan.settings = plan.stored_settings or plan.settings
            importer = stored_importer
        is_read_otherwise = importer.id != stored_importer.id
        is_wanted_whole = (
            not old.whole
            and is_at_hand
            and (
                self._is_transcript(plan)
                or importer.duplicates.drop is not None
                or self._brings_back(plan)
            )
        )
        plan.must_read = plan.has_new_content or is_read_otherwise or is_wanted_whole
        if self._is_transcript(plan):
            plan.must_read |= _tells_otherwise(plan, old)
        statuses = {arrival.status for arrival in plan.arrivals}
        if plan.has_new_content:
            plan.action = "merged" if "merged" in statuses else "replaced"
            changing = (a for a in plan.arrivals if a.status in ("replaced", "merged"))
            names = ", ".join(arrival.path.name for arrival in changing)
            is_upload = any(arrival.is_upload for arrival in plan.arrivals)
            plan.note = f"{'uploaded' if is_upload else 'imported'} as {names}" if names else None
        elif is_read_otherwise or is_wanted_whole:
            plan.action, plan.note = "reread", str(plan.settings.options) or None
        if is_read_otherwise or is_wanted_whole or plan.absorbed:
            for arrival in plan.arrivals:
                if arrival.status in ("unchanged", "moved"):
                    arrival.status = "replaced"
                if is_read_otherwise and arrival.status in ("replaced", "merged"):
                    how = str(plan.settings.options) or "no options"
                    arrival.notes.append(f"now read as {importer.name}, with {how}")

    def _brings_back(self, plan: Plan) -> bool:
        return self._answers.bring_back and any(arrival.is_named for arrival in plan.arrivals)

    def _complete(self, plans: Sequence[Plan]) -> None:
        """Give stored transcripts their bytes, and the documents of texts their predecessors."""
        was_transcript = [p for p in plans if p.old and self._memory.is_transcript(p.old)]
        self._fetch(was_transcript)
        for plan in was_transcript:
            stored = [f for s in (plan.old, plan.absorbed) if s for f in self._stored_files[s]]
            packed = {file.sha256: file.packed for file in stored}
            plan.superseded = [*stored, *plan.superseded]
            if self._is_transcript(plan):
                plan.files = [replace(f, packed=f.packed or packed[f.sha256]) for f in plan.files]
        texts = {
            plan: next(a for a in plan.arrivals if a.file.sha256 == plan.files[0].sha256)
            for plan in set(plans).difference(was_transcript)
            if plan.settings.importer.format != "tiers" and self._has_many_documents(plan)
        }
        self._likeness.read(texts.values())
        self._likeness.load_texts(plan.old for plan in texts if plan.old)
        for plan, arrival in texts.items():
            self._trace_documents(plan, arrival)

    def _has_many_documents(self, plan: Plan) -> bool:
        assert plan.old
        return plan.has_new_content or len(plan.old.documents) != 1 or not plan.old.whole

    def _trace_documents(self, plan: Plan, arrival: Arrival) -> None:
        assert plan.old
        old, new = plan.old, self._likeness.profile(arrival).documents
        matched = predecessors(self._likeness.documents_of(old), new)
        stored = {local_name(name, old.name): document for name, document in old.documents.items()}
        is_reread = plan.settings.importer.id != self._memory.importer_of(old).id
        plan.predecessors = {}
        for document in new:
            if before := matched.get(document.name):
                # A file that lost duplicates is stored with fewer tokens than it has.
                is_edited = plan.has_new_content and (
                    before.digest != document.digest or len(new) == 1
                )
                plan.predecessors[document.name] = stored[before.name], is_edited or is_reread
                continue
            traces = set(tombstones.of_document(old.id, document.name, document.digest))
            if not old.whole and not traces.isdisjoint(self._removed):
                if self._brings_back(plan):
                    self._removed -= traces
                    arrival.notes.append("what had been removed from it is back")
                else:
                    self._removed |= traces
                    plan.withheld.add(document.name)
        arrival.notes = list(dict.fromkeys(arrival.notes))
        if plan.withheld:
            arrival.notes.append(f"left out {counted(len(plan.withheld), 'removed document')}")


def _complement(first: StoredSource, second: StoredSource) -> bool:
    """Whether two sources are the halves of one pair."""
    kinds = [file.extension for file in (*first.files, *second.files)]
    return first is not second and sorted(kinds) == list(PARTNERS)


def _as_found(arrival: Arrival) -> LastImport:
    return LastImport(arrival.file.sha256, arrival.file.sha256)


def _origin(old: Path, new: Path) -> str:
    if home_of(old) is None:
        return "it was first uploaded"
    if old.name == new.name:
        return f"from {old.parent}"
    return f"renamed from {old.name if old.parent == new.parent else old}"


def _tells_otherwise(plan: Plan, old: StoredSource) -> bool:
    """Whether a transcript's new path may give it other fields or another speaker."""
    before, after = ({(f.extension, f.path) for f in files} for files in (old.files, plan.files))
    depth = 2 if plan.settings.importer.tiers.speaker_from_folder else 1
    return {path.parts[-depth:] for _, path in before} != {path.parts[-depth:] for _, path in after}
