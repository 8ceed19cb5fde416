"""What `check` reads from a corpus. The store's libraries load only when it does."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ordcorpus.checks.sources import CheckedSource, File, of_rows, tier_importer
from ordcorpus.errors import UsageError
from ordcorpus.ingest.config import Importer
from ordcorpus.ingest.importer_files import stored_importer
from ordcorpus.ingest.readers.timed_tables import TableTranscript
from ordcorpus.ingest.speech.indexed_rows import IndexedRows
from ordcorpus.messages import join_messages
from ordcorpus.model.sources import home_of
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.arguments import StrPath

if TYPE_CHECKING:
    from ordcorpus.store.database import Database


class Described(NamedTuple):
    """Whom and what a corpus's sheets have rows for, and whom its files describe."""

    speakers: set[tuple[str, str]]
    """Each code, with its pattern of documents."""
    documents: set[str]

    @classmethod
    def of(cls, database: "Database") -> "Described":
        from ordcorpus.store import fields

        speakers = {(cell.speaker, cell.documents) for cell in fields.speaker_cells(database)}
        # Without a sheet, nobody's row is missing.
        speakers |= fields.speakers_described_by_files(database) if speakers else set()
        return cls(speakers, fields.described_documents(database))


def places_of(document: str, paths: Iterable[Path]) -> list[Path]:
    """Where a transcript's files count as lying, the ELAN file first.

    An uploaded one lies beside its partner. Alone it has its document's name, which is unique.

    >>> [path.as_posix() for path in places_of("u", [Path("in/u.TextGrid"), Path("u.eaf")])]
    ['in/u.eaf', 'in/u.TextGrid']
    >>> places_of("u~2", [Path("u.eaf")])[0].name
    'u~2.eaf'
    """
    ordered = sorted(paths, key=lambda path: path.suffix.lower())
    model = next(filter(home_of, ordered), Path(f"{document.replace('/', '_')}.eaf"))
    return [path if home_of(path) else model.with_suffix(path.suffix) for path in ordered]


def stored_transcripts(
    subcorpus: Subcorpus,
    importer: StrPath | None = None,
    speech_tiers: Sequence[str] = (),
    *,
    verb: str = "check",
) -> tuple[list[CheckedSource], Described]:
    """The selected ones in order of name, each with its own importer unless one is given."""
    from ordcorpus.store import listings
    from ordcorpus.store.connect import transaction

    names = set(subcorpus.whole_document_names().to_pylist())
    chosen = tier_importer(importer) if importer else None
    with transaction(subcorpus.location) as database:
        definitions = listings.importer_definitions(database)

        @cache
        def rules_of(importer_id: str) -> Importer | None:
            stored = stored_importer(definitions[importer_id])
            if not stored.is_tiered:
                return None
            return (chosen or stored).with_options(None, stored.encoding, (), speech_tiers)

        stored_sources = listings.stored_sources(database)
        selected = {
            source: (name, rules)
            for source in stored_sources
            for name in names.intersection(source.documents)
            if (rules := rules_of(source.importer_id))
        }
        with_bytes = listings.stored_files(database, selected)
        described = Described.of(database)
        others = [source for source in stored_sources if not rules_of(source.importer_id)]
        places = listings.recording_places(database, others)
    of_tables = IndexedRows(subcorpus.index, names.intersection(places))
    speech, sources = (
        (chosen or tier_importer("speech")).with_options(speech_tiers=speech_tiers),
        [],
    )
    for source in others:
        for name in filter(of_tables.__contains__, source.documents):
            rows = replace(of_tables.document(name), media=places[name][1])
            table = places_of(name, [source.files[0].path])[0]
            sources.append(of_rows(TableTranscript.of(table, name, rows), name, speech))
    if not (selected or sources):
        cause = f"there is no transcript to {verb} in this corpus."
        raise UsageError(join_messages(" ", [cause, *subcorpus.notes]))
    for source, (name, rules) in selected.items():
        contents = {file.extension: file.content for file in with_bytes[source]}
        paths = places_of(name, (file.path for file in source.files))
        files = [File(path, contents[path.suffix.lower()]) for path in paths]
        sources.append(CheckedSource(name, files, rules, sum(file.size for file in source.files)))
    return sorted(sources, key=lambda source: source.name), described
