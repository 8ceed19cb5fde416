"""Taking documents and files out of a corpus."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ordcorpus.errors import UsageError, listing, suggestion
from ordcorpus.index.catalogue import fits
from ordcorpus.index.publishing import writing
from ordcorpus.ingest.importer import stored_importer
from ordcorpus.ingest.loading import Loader, Roster
from ordcorpus.ingest.outcomes import Outcomes
from ordcorpus.ingest.planning import Source
from ordcorpus.ingest.reading import Sizes
from ordcorpus.ingest.workers import Workers
from ordcorpus.model.sources import SourceFile, StoredSource
from ordcorpus.model.values import composed
from ordcorpus.results.result import Result
from ordcorpus.store import listings
from ordcorpus.store.location import Location, no_corpus

_Target = tuple[StoredSource, str | SourceFile]
"""A document, by its name, or a file."""


def remove(location: Location, names: Sequence[str]) -> Result:
    """Remove all that is named, or nothing if one name is wrong."""
    if location.stamp() is None:
        raise no_corpus(location)
    sizes, outcomes = Sizes(), Outcomes(location)
    with writing(location, sizes.part_tokens) as writer:
        database = writer.database
        stored = listings.stored_sources(database)
        chosen: dict[StoredSource, set[str | SourceFile]] = defaultdict(set)
        for source, target in _targets(names, stored):
            chosen[source].add(target)
        widowed = []
        for source, targets in chosen.items():
            documents = [name for name in source.documents if name in targets]
            files = [file for file in source.files if file in targets]
            if len(source.files) > len(files) and not documents:
                # Half of a pair goes, so the document is read again from the other's bytes.
                [partner] = set(source.files) - targets
                importer = stored_importer(
                    listings.importer_definitions(database)[source.importer_id]
                )
                kept = [listings.stored_file(database, source, partner)]
                widowed.append(
                    Source([], importer, source.name, replaces=[source], stored_files=kept)
                )
                outcomes.add(files[0].path, "removed", f"{source.name} keeps {partner.path.name}")
                continue
            documents = list(source.documents) if files else documents
            writer.remove(source, documents)
            for file in source.files:
                outcomes.add(file.path, "removed", f"took out {listing(documents)}")
        Loader(writer, Roster(), sizes).load(widowed, Workers(parallel=False), lambda _: None)
        writer.finish_documents()
    return outcomes.result()


def _targets(names: Sequence[str], stored: list[StoredSource]) -> list[_Target]:
    """What each name means: a document, else a file by its path, else by its name or stem.

    Failing those, it may be a folder of files, or a pattern of documents.
    """
    documents: dict[str, _Target] = {n: (source, n) for source in stored for n in source.documents}
    paths: dict[Path, _Target] = {f.path: (source, f) for source in stored for f in source.files}
    file_names: dict[str, list[_Target]] = defaultdict(list)
    for path, target in paths.items():
        for spelling in {composed(path.name), target[0].name}:
            file_names[spelling].append(target)
    targets = []
    for name in names:
        path = Path(name).parent.resolve() / Path(name).name
        found = documents.get(composed(name)) or paths.get(path)
        candidates = [found] if found else file_names.get(composed(name), [])
        if not candidates:
            several = [target for file, target in paths.items() if path.resolve() in file.parents]
            if several := several or [
                documents[n] for n in documents if "*" in name and fits(n, name)
            ]:
                targets += several
                continue
            advice = suggestion(name, documents, "The documents are")
            raise UsageError(f'the corpus has no document or file "{name}". {advice}')
        if len(candidates) > 1:
            choices = listing(source.name for source, _ in candidates)
            raise UsageError(f'"{name}" could be any of {choices}; name the document')
        targets += candidates
    return targets
