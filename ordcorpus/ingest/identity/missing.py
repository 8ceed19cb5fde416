"""Stored files that an import no longer finds."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ordcorpus.formats.io.compression import size_on_disk
from ordcorpus.ingest.identity.arrivals import Arrival
from ordcorpus.ingest.identity.matching import SourceMatcher
from ordcorpus.ingest.options import OptionMemory
from ordcorpus.ingest.planning.plans import ImportPlan
from ordcorpus.model.sources import SourceFile, StoredSource, home_of


def follow_absent(
    stored: Iterable[StoredSource],
    arrivals: Sequence[Arrival],
    plans: list[ImportPlan],
    matcher: SourceMatcher,
    memory: OptionMemory,
) -> list[ImportPlan]:
    """Add plans for the sources whose paths changed without them, and give those that lost one.

    Another file may have taken a path, or the folder may have been renamed.
    """
    by_source = {source: plan for plan in plans for source in (plan.old, plan.absorbed) if source}

    def plan_of(source: StoredSource) -> ImportPlan:
        if source not in by_source:
            by_source[source] = ImportPlan.leaving_as_it_is(source, memory.as_stored(source))
            plans.append(by_source[source])
        return by_source[source]

    displaced = []
    for arrival in arrivals:
        former_owner = matcher.known.get(arrival.path)
        if former_owner is None or (arrival.status == "held back" and not arrival.former):
            continue
        plan = plan_of(former_owner)
        if not plan.is_for(arrival):
            _give_up(plan, arrival.path)
            if not plan.arrivals and plan.files[0].path == arrival.path:
                displaced.append(plan)
    moves, given = matcher.moves, {arrival.path: arrival.stored for arrival in arrivals}
    for source in stored if moves.renamed_folders else ():
        state = by_source.get(source, source)
        absent = {*state.imported, *(file.path for file in state.files)}.difference(given)
        moved = {path: new for path in absent if (new := moves.present_path(path)) != path}
        if moved and all(given.get(path, source) is source for path in moved.values()):
            plan = plan_of(source)
            plan.files = [replace(f, path=moved.get(f.path, f.path)) for f in plan.files]
            plan.imported = {moved.get(p, p): last for p, last in plan.imported.items()}
    return displaced


def _give_up(plan: ImportPlan, path: Path) -> None:
    """What a deleted file last gave still tells its corrections, so that gets a path of its own."""
    assert plan.old
    last = plan.imported.pop(path, None)
    if last and any(file.path == path for file in plan.files):
        plan.imported[path.with_stem(f"{path.stem}~{plan.old.id}")] = last


def missing_files(
    source: StoredSource, folders: Collection[Path], present: Collection[Path]
) -> list[SourceFile]:
    """A source's files that lay in one of these folders, and of which no copy is left."""
    missing = []
    for file in source.files:
        if file.path in present and file.path in source.imported:
            continue
        if not home_of(file.path) or not any(folder in file.path.parents for folder in folders):
            continue
        paths = [
            path
            for path in source.imported
            if len(source.files) == 1 or path.suffix.lower() == file.extension
        ]
        # A partner that was only ever uploaded has no file to miss.
        if paths and all(size_on_disk(path) is None for path in paths):
            missing.append(file)
    return missing
