"""Matching the rows of metadata sheets with documents and speakers."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from ordcorpus.errors import SourceError, counted, listing
from ordcorpus.formats.sheet import Sheet, read_sheet
from ordcorpus.index.catalogue import fits
from ordcorpus.model.values import composed

_DOCUMENT_HEADINGS = ("document", "documents", "file", "filename", "file_name", "episode", "файл")
_DOCUMENT_KEYS = (*_DOCUMENT_HEADINGS, "doc", "doc_id", "text_id", "id", "name", "документ")
_SPEAKER_KEYS = ("speaker", "speaker_id", "code", "participant", "id", "name", "говорящий", "код")


@dataclass
class Matched:
    """What a sheet says, by owner and field, and what to tell the user."""

    values: dict[Any, str] = field(default_factory=dict)
    unmatched: list[tuple[int, str]] = field(default_factory=list)
    message: str = ""


def match_documents(
    path: Path, encoding: str | None, files: Mapping[str, Sequence[Path]], named: Collection[Path]
) -> Matched:
    """Values by (document name, field). `files` are each document's; `named`, this call's.

    A row names a document, or a file, with or without its extension and folders.
    """
    sheet = read_sheet(path, _DOCUMENT_KEYS, encoding)
    known: dict[str, set[str]] = defaultdict(set)
    for name, paths in files.items():
        for spelling in (name, *(s for file in paths for s in _spellings(file))):
            known[composed(spelling).casefold()].add(name)
    folder = path.resolve().parent

    def documents(key: str) -> list[str]:
        found = sorted(known.get(key.replace("\\", "/").removeprefix("./").casefold(), ()))
        preferences: list[Callable[[str], bool]] = [
            lambda name: any(file in named for file in files[name]),
            lambda name: any(file.parent == folder for file in files[name]),
            lambda name: name == key,
        ]
        for preferred in preferences:
            found = list(filter(preferred, found)) or found
        return found if len({tuple(files[name]) for name in found}) == 1 else []

    key = _key_column(sheet, _DOCUMENT_KEYS, lambda cell: bool(documents(cell)), "documents")
    owners = [[(name,) for name in documents(cell)] for cell in sheet.columns[key]]
    matched = _collect(sheet, key, (), owners, [bool(found) for found in owners], "document")
    if undescribed := sorted(set(files) - {name for found in owners for (name,) in found}):
        matched.message += f"; no row for {listing(undescribed, most=5)}"
    return matched


def match_speakers(
    path: Path, encoding: str | None, speakers: Collection[tuple[str, str]]
) -> Matched:
    """Values by (speaker, pattern of documents, field), given every (document, speaker).

    Rows that match nobody yet are kept, for the recordings that are still to come.
    """
    sheet = read_sheet(path, _SPEAKER_KEYS, encoding)
    documents: dict[str, list[str]] = defaultdict(list)
    for document, speaker in speakers:
        documents[speaker].append(document)
    by_folded = {speaker.casefold(): speaker for speaker in sorted(documents)}

    def code(cell: str) -> str:
        return cell if cell in documents else by_folded.get(cell.casefold(), cell)

    key = _key_column(sheet, _SPEAKER_KEYS, lambda cell: code(cell) in documents, "speakers")
    # A column of that name may as well hold a number of episodes, or a list of files.
    scopes = [
        heading
        for heading in _DOCUMENT_HEADINGS
        if any(
            fits(document, _pattern(cell))
            for speaker, cell in zip(
                sheet.columns[key], sheet.columns.get(heading, ()), strict=False
            )
            for document in documents.get(code(speaker), ())
            if cell
        )
        or (heading == "document" and heading in sheet.columns)
    ][:1]
    patterns = sheet.columns[scopes[0]] if scopes else [""] * len(sheet.lines)
    rows = [(code(c), _pattern(p)) for c, p in zip(sheet.columns[key], patterns, strict=True)]
    heard = [[d for d in documents.get(who, ()) if fits(d, pattern)] for who, pattern in rows]
    owners = [[row] if row[0] else [] for row in rows]
    matched = _collect(sheet, key, scopes, owners, [bool(found) for found in heard], "speaker")
    described = {(d, who) for (who, _), found in zip(rows, heard, strict=True) for d in found}
    if undescribed := sorted({who for _, who in set(speakers) - described}):
        matched.message += f"; no row for {listing(undescribed, most=5)}"
    return matched


def _spellings(file: Path) -> list[str]:
    tails = ["/".join(file.parts[-depth:]) for depth in (1, 2, 3)] + [file.as_posix()]
    return [*tails, *(tail.removesuffix(file.suffix) for tail in tails)]


def _pattern(cell: str) -> str:
    suffix = PurePosixPath(cell).suffix
    return (cell.removesuffix(suffix) if suffix.lower() in (".eaf", ".textgrid") else cell) or "*"


def _key_column(
    sheet: Sheet, headings: Sequence[str], is_known: Callable[[str], bool], subject: str
) -> str:
    hits = {name: sum(map(is_known, cells)) for name, cells in sheet.columns.items()}
    headed = [heading for heading in headings if heading in hits]
    for candidates in (headed, hits):
        best = max(candidates, key=hits.__getitem__, default=None)
        if best and hits[best]:
            return best
    if not headed:
        cause = f'no column names {subject} of this corpus; head that column "{headings[0]}"'
        raise SourceError(sheet.path, f"{cause} (it has {listing(sheet.columns)})")
    return headed[0]


def _collect(
    sheet: Sheet,
    key: str,
    other_keys: Sequence[str],
    owners: Sequence[Sequence[tuple[str, ...]]],
    found: list[bool],
    subject: str,
) -> Matched:
    fields = [name for name in sheet.columns if name != key and name not in other_keys]
    matched = Matched()
    for name in fields:
        for line, row_owners, value in zip(sheet.lines, owners, sheet.values(name), strict=True):
            for owner in row_owners:
                earlier = matched.values.get((*owner, name))
                if earlier and value and earlier != value:
                    cause = f"{owner[0]} has two rows, and {name} is {earlier} or {value}"
                    raise SourceError(sheet.path, cause, line)
                matched.values[*owner, name] = earlier or value
    rows = zip(sheet.lines, sheet.columns[key], found, strict=True)
    matched.unmatched = [(line, cell) for line, cell, is_found in rows if not is_found]
    notes = [f"{listing(fields)} from {counted(sum(found), 'row')}", *sheet.notes]
    if matched.unmatched:
        keys = listing(f"{cell or 'no name'} (line {line})" for line, cell in matched.unmatched)
        notes.append(f"no single {subject} matches {keys}")
    matched.message = "; ".join(notes)
    return matched
