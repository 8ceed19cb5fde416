"""Giving new sources their names, and those of renamed files their new ones."""

from collections.abc import Collection, Sequence

from ordcorpus.formats.io.compression import unpacked
from ordcorpus.ingest.identity.naming import free_name, is_derived, source_names
from ordcorpus.ingest.planning.plans import ImportPlan
from ordcorpus.model.sources import StoredSource
from ordcorpus.model.values import composed


def name_sources(
    plans: Sequence[ImportPlan], stored: Collection[StoredSource], displaced: Collection[ImportPlan]
) -> None:
    """`displaced` sources have lost their paths to other files, which may need their names too."""
    renamed = [plan for plan in plans if plan.old and _is_misnamed(plan)]
    yielding = {plan.old for plan in (*renamed, *displaced)} | {plan.absorbed for plan in plans}
    taken = {
        name
        for source in stored
        for name in (source.name, *source.documents)
        if not (source in yielding and is_derived(name, source.name))
    }
    # In order of path, so that names do not depend on the order of the arguments.
    new = [plan for plan in plans if plan.old is None and plan.files]
    for plan in sorted([*renamed, *new], key=lambda plan: (not plan.old, plan.files[0].path)):
        plan.name = free_name(source_names(plan.files[0].path), taken)
        stem = composed(unpacked(plan.files[0].path).stem)
        if plan.name != stem and not plan.old:
            for arrival in plan.arrivals:
                arrival.notes.append(f'kept as "{plan.name}", beside another "{stem}"')
        # Only the file can tell whether a document has its name from the file or from an id.
        if plan.old and plan.name != plan.old.name and plan.settings.importer.has_many_documents:
            plan.must_read |= plan.old.name in plan.old.documents and _is_at_hand(plan)
    for plan in displaced:
        plan.name = free_name([plan.name], taken)


def new_document_names(plan: ImportPlan) -> dict[str, str]:
    """For a source that is renamed without being read, the documents that are named after it."""
    old = plan.old
    if old is None or old.name == plan.name:
        return {}
    derived = (name for name in old.documents if is_derived(name, old.name))
    return {name: plan.name + name.removeprefix(old.name) for name in derived}


def _is_misnamed(plan: ImportPlan) -> bool:
    assert plan.old
    path = plan.files[0].path
    if any(file.path == path for file in plan.old.files):
        return False
    return all(name != plan.old.name for name in source_names(path))


def _is_at_hand(plan: ImportPlan) -> bool:
    return any(arrival.path == plan.files[0].path for arrival in plan.arrivals)
