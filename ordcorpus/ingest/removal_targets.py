"""What the names mean that a user gives to `remove`."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from ordcorpus.errors import SourceError, UsageError, listing, suggestion
from ordcorpus.index.catalogue import fits
from ordcorpus.ingest.metadata.row_matching import field_names
from ordcorpus.model.sources import SourceFile, StoredSource
from ordcorpus.model.values import composed
from ordcorpus.store import fields
from ordcorpus.store.database import Database
from ordcorpus.store.fields import StoredSheet
from ordcorpus.util.paths import user_path

RemovalTarget = str | SourceFile
"""A document, by its name, or a file."""
_Found = tuple[StoredSource, RemovalTarget]


def sheet_name(sheet: StoredSheet) -> str:
    return sheet.path.name if sheet.path else f"earlier {sheet.kind} sheets"


def targets(
    names: Sequence[str], stored: Sequence[StoredSource], database: Database
) -> tuple[dict[StoredSource, set[RemovalTarget]], list[StoredSheet]]:
    """Each name is a document, else a file by its path, else by its name or stem.

    Failing those, it may be a sheet, a folder of files, or a pattern of documents.
    """
    documents: dict[str, _Found] = {n: (source, n) for source in stored for n in source.documents}
    homes: dict[Path, _Found] = {f.path: (source, f) for source in stored for f in source.files}
    paths = dict(homes)
    file_names: dict[str, list[_Found]] = defaultdict(list)
    for source in stored:
        for file in source.files:
            for spelling in {composed(file.path.name), source.name}:
                file_names[spelling].append((source, file))
        for path in source.imported:
            same_kind = [file for file in source.files if file.extension == path.suffix.lower()]
            paths[path] = source, (same_kind or source.files)[0]
    in_folders: dict[Path, list[_Found]] = defaultdict(list)
    all_sheets, resolved = fields.sheets(database), cache(Path.resolve)
    chosen: dict[StoredSource, set[RemovalTarget]] = defaultdict(set)
    sheets: list[StoredSheet] = []
    for name in names:
        exact = documents.get(composed(name))
        path = user_path(name)
        path = path if exact else resolved(path.parent) / path.name
        exact = exact or paths.get(path)
        candidates = [exact] if exact else file_names.get(composed(name), [])
        if len(candidates) > 1:
            choices = listing(source.name for source, _ in candidates)
            raise UsageError(f'"{name}" could be any of {choices}; name the document')
        if not candidates and (named := _sheets(name, path, all_sheets, database)):
            sheets += named
            continue
        if not candidates:
            for file_path in paths if not in_folders else ():
                for folder in file_path.parents:
                    in_folders[folder].append(paths[file_path])
            candidates = in_folders.get(path.resolve()) or [
                documents[other] for other in documents if "*" in name and fits(other, name)
            ]
        if not candidates:
            known = [*documents, *map(sheet_name, all_sheets)]
            advice = suggestion(name, known, "The documents and sheets are")
            raise UsageError(f'the corpus has no document, file or sheet "{name}". {advice}')
        for source, target in candidates:
            chosen[source].add(target)
    return chosen, sheets


def _sheets(
    name: str, path: Path, sheets: Sequence[StoredSheet], database: Database
) -> list[StoredSheet]:
    named = [sheet for sheet in sheets if sheet.path == path.resolve()] or [
        sheet for sheet in sheets if composed(sheet_name(sheet)) == composed(name)
    ]
    if len(places := {str(sheet.path) for sheet in named}) > 1:
        raise UsageError(f'"{name}" could be any of {listing(sorted(places))}; give its path')
    kindless = [sheet for sheet in sheets if sheet.kind is None]
    nameless = [sheet for sheet in sheets if sheet.path is None]
    if not nameless or not set(named) & set(kindless):
        return named
    # With one sheet for each kind of value, its columns tell which kind is this one's.
    owners = nameless if len(kindless) == len(nameless) else []
    if len(owners) > 1:
        columns: set[str] = set()
        with suppress(SourceError, OSError):
            columns = field_names(named[0].path or path)
        owners = [sheet for sheet in owners if fields.field_names(database, sheet) <= columns]
    if len(owners) != 1:
        choices = listing(f'"{sheet_name(sheet)}"' for sheet in nameless)
        raise UsageError(
            f"an earlier release imported {name}, and did not record which values are its own; "
            f"remove {choices}, and import the sheets that are to stay"
        )
    return named + owners
