"""Hashes of what the corpus does not hold, so that no later import lets it in unasked."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from ordcorpus.formats.io.compression import unpacked
from ordcorpus.ingest.identity.arrivals import file_name
from ordcorpus.ingest.identity.minhash import TextDocument
from ordcorpus.ingest.readers.transcripts import pair_extensions, transcript_extensions
from ordcorpus.model.sources import StoredSource
from ordcorpus.model.values import composed
from ordcorpus.store import fields
from ordcorpus.store.database import Database

_OF_NO_BYTES = hashlib.sha256().hexdigest()
_FEWEST_TELLING_WORDS = 10


def _digest(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()


def of_path(path: Path) -> str:
    path = unpacked(path)
    return _digest("path", composed(str(path.with_suffix(""))), path.suffix.lower())


def of_absent_partner(path: Path) -> set[str]:
    """A transcript that is brought back may get a partner again. Its old one's bytes stay out."""
    kinds = set(pair_extensions(path.suffix)) - {path.suffix.lower()}
    return {of_path(path.with_suffix(kind)) for kind in kinds}


def of_bytes(sha256: str) -> str:
    return _digest("bytes", sha256)


def of_transcript_name(name: str) -> str:
    """For uploads, which have no path."""
    return _digest("transcript", name.casefold())


def of_speaker_row(speaker: str, documents: str) -> str:
    return _digest("speaker", speaker.casefold(), documents.casefold())


def of_undecided(tombstone: str) -> str:
    """A file that came together with another state of itself, and waits for the user's word."""
    return _digest("undecided", tombstone)


def of_rows(database: Database, gone: Mapping[int, StoredSource]) -> Iterator[str]:
    """The sheets' rows that describe some documents, which are given by their permanent ids.

    A row's values are hashed only all together, so that no single one can be guessed.
    """
    rows: dict[tuple[int, int, str], dict[str, str | None]] = defaultdict(dict)
    for cell in fields.cells_of_documents(database, gone):
        rows[cell.sheet_id, cell.permanent_id, cell.key][cell.field] = cell.value
    for (_, permanent_id, key), values in rows.items():
        filled = sorted(item for item in values.items() if item[1])
        yield from (_digest("row", key), _digest("row values", key, filled))
        yield _digest("row fields", key, [field for field, _ in filled])
        yield from (_digest("row field", key, field) for field, _ in filled)
        yield from (_digest("row file", key, sha256) for sha256 in gone[permanent_id].hashes())


def is_stale_row(
    key: str, values: Mapping[str, str], hashes: Iterable[str], tombstones: Collection[str]
) -> bool:
    """Whether a row may still be about a document that is gone. `hashes` are its new one's files'.

    Columns may have been added since. If some were dropped, the others cannot be compared.
    """
    if _digest("row", key) not in tombstones:
        return False
    if any(_digest("row file", key, sha256) in tombstones for sha256 in hashes):
        return False
    former = sorted(i for i in values.items() if _digest("row field", key, i[0]) in tombstones)
    is_comparable = _digest("row fields", key, [field for field, _ in former]) in tombstones
    return bool(former) and (not is_comparable or _digest("row values", key, former) in tombstones)


def of_tokens(document: TextDocument) -> str:
    """Somebody else may say the same few words, so those count only with their id and fields."""
    is_short = document.words < _FEWEST_TELLING_WORDS
    context = (document.id, document.field_digest) if is_short else ()
    return _digest("tokens", document.digest, *context)


def of_document(source_id: int, document: TextDocument) -> list[str]:
    """One of a file's many documents is known by its tokens and, in that file, by its id."""
    by_id = [_digest("id", source_id, document.id)] if document.id else []
    return [of_tokens(document), *by_id]


def of_files(source: StoredSource, extension: str | None = None) -> Iterator[str]:
    """Every path, name and version that a source's files, or those of one kind, have had."""
    for path in source.imported:
        if extension is None and (pair := pair_extensions(path.suffix)):
            # A partner that turns up later is the same recording's.
            yield from (of_path(path.with_suffix(kind)) for kind in pair)
        elif extension in (None, path.suffix.lower()):
            yield of_path(path)
    yield from map(of_bytes, source.hashes(extension) - {_OF_NO_BYTES})
    for file in source.files:
        if file.extension in transcript_extensions() and extension in (None, file.extension):
            yield of_transcript_name(file_name(file.path))
