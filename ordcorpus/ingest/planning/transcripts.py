"""What the arriving files make of a stored transcript, which is one file or a pair."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from ordcorpus.errors import SourceError
from ordcorpus.formats.speech.time_origins import on_one_clock
from ordcorpus.ingest.identity.arrivals import Arrival
from ordcorpus.ingest.identity.matching import Answers
from ordcorpus.ingest.identity.moves import ALIKE, counterpart
from ordcorpus.ingest.identity.relocating import PathTracker
from ordcorpus.ingest.identity.similarity import Similarity
from ordcorpus.ingest.planning.plans import ImportPlan
from ordcorpus.ingest.planning.revising import Revision
from ordcorpus.ingest.readers.reading import read_transcript
from ordcorpus.ingest.readers.transcripts import read_annotations
from ordcorpus.ingest.speech.tiers.comparison import TierIndex
from ordcorpus.merging import Clash
from ordcorpus.messages import give
from ordcorpus.model.document import Annotation, Document
from ordcorpus.model.sources import LastImport, SourceFile, StoredSource
from ordcorpus.store import history, listings
from ordcorpus.store.database import Database

_SURELY_A_CORRECTION = 0.8
"""A transcript that keeps this share of the stored one needs no closer look."""
_MOST_COMPARED = 200


class TranscriptPlanner:
    def __init__(
        self,
        database: Database | None,
        similarity: Similarity,
        answers: Answers,
        paths: PathTracker,
    ) -> None:
        self._database, self._similarity = database, similarity
        self._answers, self._paths = answers, paths
        self.stored_files: dict[StoredSource, list[SourceFile]] = {}
        """With their bytes, once they are fetched."""
        self.clashes: list[tuple[Path, Clash]] = []

    def fetch(self, plans: Sequence[ImportPlan]) -> None:
        sources = {source for plan in plans for source in (plan.old, plan.absorbed) if source}
        if self._database:
            unread = sources.difference(self.stored_files)
            self.stored_files |= listings.stored_files(self._database, unread)

    def revise(self, plan: ImportPlan) -> None:
        before = list(plan.files), dict(plan.imported)
        revisions: dict[str, Revision] = {}
        for arrival in plan.arrivals:
            try:
                self._take(plan, arrival, revisions)
            except SourceError as error:
                arrival.settle("refused", error.reason + "; the stored version is kept")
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
            self._note_only_paths(plan)
        self._paths.keep_together(plan)

    def _note_only_paths(self, plan: ImportPlan) -> None:
        """A pair that is held back has moved all the same."""
        assert plan.old
        for arrival in plan.arrivals:
            file = counterpart(replace(plan.old, files=plan.files), arrival.path)
            if file and (last := arrival.last_import):
                self._paths.note(plan, arrival, file, last)
                arrival.notes = list(dict.fromkeys(arrival.notes))

    def _take(self, plan: ImportPlan, arrival: Arrival, revisions: dict[str, Revision]) -> None:
        assert plan.old and self._database
        current = counterpart(replace(plan.old, files=plan.files), arrival.path)
        last = arrival.last_import
        is_home = current is not None and current.path == arrival.former
        if current and arrival.file.sha256 == current.sha256:
            arrival.settle("unchanged")
            return self._paths.note(plan, arrival, current, arrival.as_on_disk)
        if (
            current
            and last
            and arrival.is_as_last_imported
            and not (is_home and self._answers.replace)
        ):
            is_behind = last.base != current.sha256
            arrival.settle("unchanged", "the corpus has a later version" if is_behind else "")
            return self._paths.note(plan, arrival, current, last)
        if current is None and arrival.is_as_last_imported and not self._answers.replace:
            return arrival.settle("unchanged", "the restored version is without it")
        encoding = plan.settings.importer.encoding
        incoming = SourceFile.holding(arrival.path, read_transcript(arrival.path, encoding))
        if current is None:
            if fault := self._similarity.profile(arrival).fault:
                return arrival.settle("refused", fault)
            if arrival.is_upload and (cause := self._objection_to_partner(plan, incoming)):
                return arrival.settle("held back", f"{cause}; if that is right, " + give("replace"))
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
                arrival,
                incoming,
                is_correction=self._is_correction(plan, arrival, current),
                doubt=partial(self._doubt, plan.old, arrival),
            )
            if arrival.status in ("held back", "skipped"):
                return self._paths.note(plan, arrival, current, last) if last else None
            revised = replace(revision.current, path=current.path)
            plan.files = [revised if file is current else file for file in plan.files]
            current = revised
        return self._paths.note(
            plan, arrival, current, LastImport(arrival.file.sha256, incoming.sha256)
        )

    def _revision(self, plan: ImportPlan, source: StoredSource, current: SourceFile) -> Revision:
        assert self._database
        self.fetch([plan])
        files = self.stored_files[source]
        with_bytes = next((file for file in files if file.sha256 == current.sha256), current)
        versions = cache(partial(history.files_by_version, self._database, source))

        def version_of(sha256: str) -> int | None:
            return max((n for n, hashes in versions().items() if sha256 in hashes), default=None)

        contents = history.Contents(self._database, source, files)
        encoding = plan.settings.importer.encoding
        return Revision(with_bytes, contents, version_of, encoding, self._answers)

    def _doubt(self, source: StoredSource, arrival: Arrival) -> str | None:
        """Why a file seems to be another recording's, though it has the stored one's times."""
        marks, file = (
            self._similarity.other_marks(source, arrival),
            counterpart(source, arrival.path),
        )
        if not (marks and file):
            return None
        kept = self._similarity.overlap((source, file), arrival).kept
        if kept >= (_SURELY_A_CORRECTION if len(marks) > 1 else ALIKE):
            return None
        other = " and ".join(f"another {m}" if m == "recording" else f"other {m}" for m in marks)
        return f"it names {other}, and about {1 - kept:.0%} of the stored words would be lost"

    def _objection_to_partner(self, plan: ImportPlan, partner: SourceFile) -> str | None:
        """Only its name says that an upload is the other half of a pair."""
        if self._answers.replace or not plan.old:
            return None
        self.fetch([plan])
        encoding, stored = plan.settings.importer.encoding, self.stored_files[plan.old][0]
        halves = [read_annotations(f.content, f.path, encoding) for f in (stored, partner)]
        ours, theirs = on_one_clock(halves)
        if not any(tier.labelled() for tier in theirs.tiers):
            return f"it has no annotations to add to {stored.path.name}"
        if tier := _contradicting_tier(ours, theirs):
            return f"its tier {tier} says other things than {stored.path.name} at the same times"
        return None

    def _is_correction(self, plan: ImportPlan, arrival: Arrival, current: SourceFile) -> bool:
        if arrival.is_upload or not plan.old or current not in plan.old.files:
            return False
        return self._similarity.overlap((plan.old, current), arrival).kept >= _SURELY_A_CORRECTION


def _contradicting_tier(stored: Document, partner: Document) -> str | None:
    """A tier that both files have, and most of whose words the stored file lacks at those times."""
    timelines = [TierIndex(tier) for tier in stored.tiers]
    names = {tier.name.casefold() for tier in stored.tiers if tier.labelled()}
    for tier in (tier for tier in partner.tiers if tier.name.casefold() in names):
        agreeing: list[bool] = []
        for annotation in tier.labelled()[:_MOST_COMPARED]:
            # Where the stored file is silent, its partner may add what it likes.
            if said := _words(other for line in timelines for other in line.during(annotation)):
                agreeing += [word in said for word in _words([annotation])]
        if 2 * sum(agreeing) < len(agreeing):
            return tier.name
    return None


def _words(annotations: Iterable[Annotation]) -> set[str]:
    return {word for item in annotations for word in re.findall(r"\w+", item.value.casefold())}
