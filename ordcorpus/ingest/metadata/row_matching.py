"""Matching the rows of metadata sheets with documents and speakers."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from ordcorpus.errors import SourceError, counted, listing
from ordcorpus.formats.io.compression import unpacked
from ordcorpus.formats.speech.recordings import RECORDING_EXTENSIONS
from ordcorpus.formats.tables.sheet import Sheet, read_sheet
from ordcorpus.index.catalogue import Appearances
from ordcorpus.ingest.readers.transcripts import transcript_extensions
from ordcorpus.model.values import code_resolver, composed, equality_key, field_name

_DOCUMENT_HEADINGS = (
    *("document", "documents", "file", "files", "filename", "file_name", "episode", "episodes"),
    *("документ", "файл", "имя_файла", "эпизод", "ファイル", "ファイル名", "文書"),
)
_DOCUMENT_KEYS = (*_DOCUMENT_HEADINGS, "doc", "doc_id", "text_id", "id", "name")
_SPEAKER_KEYS = (
    *("speaker", "говорящий", "話者", "speaker_id", "話者id", "code", "код", "participant"),
    *("информант", "id", "name"),
)
_OTHER_EXTENSIONS = (".txt", ".vrt", ".vert", *RECORDING_EXTENSIONS)


@dataclass
class Matched:
    """What a sheet says, by owner and field, and what to tell the user."""

    values: dict[Any, str] = field(default_factory=dict)
    unmatched: list[tuple[int, str]] = field(default_factory=list)
    message: str = ""
    fields: list[str] = field(default_factory=list)
    keys: dict[str, str] = field(default_factory=dict)
    """For each document that has a row, what the row calls it."""

    @property
    def row_keys(self) -> set[str]:
        return {*self.keys.values(), *(key for _, key in self.unmatched)}


def field_names(path: Path) -> set[str]:
    return set(read_sheet(path, (*_DOCUMENT_KEYS, *_SPEAKER_KEYS), None).columns)


def match_documents(
    path: Path,
    encoding: str | None,
    files: Mapping[str, Sequence[Path]],
    named: Collection[Path],
    bound: Mapping[str, Sequence[str]] | None = None,
    *,
    is_stale: bool = False,
) -> Matched:
    """Values by (document name, field). `files` are each document's; `named`, this call's.

    A row names a document, or a file, with or without its extension and folders. `bound` has
    the documents that each name stood for before. They come first if the sheet `is_stale`, and
    otherwise only for a row that names nothing now.
    """
    sheet = read_sheet(path, _DOCUMENT_KEYS, encoding)
    known: dict[str, set[str]] = defaultdict(set)
    spellings = cache(_spellings)
    for name, paths in files.items():
        for spelling in (
            composed(name).casefold(),
            *(s for file in paths for s in spellings(file)),
        ):
            known[spelling].add(name)
    folder, resolve = path.resolve().parent, code_resolver(known)

    @cache
    def documents(key: str, loosely: bool) -> list[str]:
        spelling = key.replace("\\", "/").removeprefix("./").casefold()
        names = sorted(known.get(resolve(spelling) if loosely else spelling, ()))
        preferences: list[Callable[[str], bool]] = [
            lambda name: any(file in named for file in files[name]),
            lambda name: any(file.parent == folder for file in files[name]),
            lambda name: name == key,
        ]
        if len(names) < 2:
            return names
        for preferred in preferences:
            names = list(filter(preferred, names)) or names
        return names if len({tuple(files[name]) for name in names}) == 1 else []

    earlier = bound or {}
    key = _key_column(
        sheet,
        _DOCUMENT_KEYS,
        lambda cell, loosely: documents(cell, loosely) or earlier.get(cell),
        "documents",
    )
    cells = dict.fromkeys(sheet.columns[key])
    by_name = _most_specific({cell: documents(cell, True) for cell in cells})
    as_before = {cell: earlier.get(cell, ()) for cell in cells}
    first, second = (as_before, by_name) if is_stale else (by_name, as_before)
    taken = {name for names in first.values() for name in names}
    meant = {cell: first[cell] or [n for n in second[cell] if n not in taken] for cell in cells}
    owners = [[(name,) for name in meant[cell]] for cell in sheet.columns[key]]
    matched = _collect(sheet, [key], owners, [bool(of_row) for of_row in owners], "document")
    matched.keys = {name: cell for cell, names in meant.items() for name in names}
    if undescribed := sorted(set(files) - {name for of_row in owners for (name,) in of_row}):
        matched.message += f"; no row for {listing(undescribed, most=5)}"
    return matched


def match_speakers(
    path: Path,
    encoding: str | None,
    speakers: Sequence[tuple[str, str]],
    was_removed: Callable[[str, str], bool] = lambda *_: False,
) -> Matched:
    """Values by (speaker, pattern of documents, field), given every (document, speaker).

    Rows that match nobody yet are kept, for the recordings that are still to come, unless
    their speaker and pattern `was_removed`.
    """
    sheet = read_sheet(path, _SPEAKER_KEYS, encoding)
    appearances = Appearances(speakers)
    folded = {speaker.casefold() for _, speaker in speakers}
    rows_of = cache(appearances.rows)
    first_spellings: dict[str, str] = {}

    def is_known(cell: str, loosely: bool) -> bool:
        return (appearances.code(cell) if loosely else cell).casefold() in folded

    def pattern_in(text: str) -> str:
        # Patterns ignore case, so two that differ only in it are stored as one.
        pattern = _without_extension(text.strip()) or "*"
        return first_spellings.setdefault(pattern.casefold(), pattern)

    def patterns(code: str, cell: str) -> list[str]:
        """A cell holds one pattern, or a list. A document's own name may hold a comma."""
        whole = pattern_in(cell)
        parts = [pattern_in(part) for part in re.split(r"[,;|\n]", cell) if part.strip()]
        return [whole] if not parts or rows_of(code, whole) else parts

    key = _key_column(sheet, _SPEAKER_KEYS, is_known, "speakers")
    codes = list(map(appearances.code, sheet.columns[key]))

    def names_documents(heading: str) -> bool:
        # A column headed "episodes" may as well hold their number.
        pairs = zip(codes, sheet.columns[heading], strict=True)
        return heading in ("document", "документ") or any(
            "*" in pattern or rows_of(code, pattern)
            for code, cell in pairs
            if cell
            for pattern in patterns(code, cell)
        )

    scopes = [h for h in _DOCUMENT_HEADINGS if h in sheet.columns and names_documents(h)][:1]
    cells = sheet.columns[scopes[0]] if scopes else [""] * len(codes)
    owners = [
        [(code, pattern) for pattern in patterns(code, cell)] if code else []
        for code, cell in zip(codes, cells, strict=True)
    ]
    is_matched = [any(rows_of(*owner) for owner in of_row) for of_row in owners]
    erased = {owner for owner in chain(*owners) if not rows_of(*owner) and was_removed(*owner)}
    owners = [[owner for owner in row if owner not in erased] for row in owners]
    matched = _collect(sheet, [key, *scopes], owners, is_matched, "speaker")
    if erased:
        matched.message += f"; left out {counted(len(erased), 'row')} on speakers who were removed"
    described = {row for owner in set(chain(*owners)) for row in rows_of(*owner)}
    if undescribed := sorted({s for row, (_, s) in enumerate(speakers) if row not in described}):
        matched.message += f"; no row for {listing(undescribed, most=5)}"
    return matched


def _most_specific(meant: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """Rows for `u1` and `ann/u1` are about namesakes, even if only one of those is left.

    That one has the row with its very name, or else the one with the most folders.
    """
    depths = {cell: cell.replace("\\", "/").removeprefix("./").count("/") for cell in meant}
    wanted = {
        name: depths[cell] for cell in sorted(meant, key=depths.__getitem__) for name in meant[cell]
    }
    wanted |= {cell: depths[cell] for cell, names in meant.items() if cell in names}
    return {cell: [n for n in names if wanted[n] == depths[cell]] for cell, names in meant.items()}


def _spellings(file: Path) -> list[str]:
    tails = ["/".join(file.parts[-depth:]) for depth in (1, 2, 3)] + [file.as_posix()]
    extensions = file.name.removeprefix(unpacked(file).stem)
    tails += [tail.removesuffix(extensions) for tail in tails]
    return [composed(tail).casefold() for tail in tails]


def _key_column(
    sheet: Sheet, headings: Sequence[str], is_known: Callable[[str, bool], object], subject: str
) -> str:
    """The column that names the most documents or speakers, going by headings first."""
    headed = [heading for heading in headings if heading in sheet.columns]
    # Any column of ages or row numbers would loosely match the codes 01, 02, ...
    searches = [(headed, False), (headed, True)]
    if headings[0] not in headed:
        searches += [(list(sheet.columns), False), (list(sheet.columns)[:1], True)]
    for candidates, loosely in searches:
        hits = {
            name: sum(bool(is_known(cell, loosely)) for cell in set(sheet.columns[name]))
            for name in candidates
        }
        if any(hits.values()):
            return max(hits, key=hits.__getitem__)
    if not headed:
        cause = f'no column names {subject} of this corpus; head that column "{headings[0]}"'
        raise SourceError(sheet.path, f"{cause} (it has {listing(sheet.columns)})")
    return headed[0]


def _collect(
    sheet: Sheet,
    keys: Sequence[str],
    owners: Sequence[Sequence[tuple[str, ...]]],
    is_matched: list[bool],
    subject: str,
) -> Matched:
    sheet = sheet.keyed_by(keys[0])
    fields = [name for name in sheet.columns if name not in keys]
    matched, notes = Matched(fields=fields), list(sheet.notes)
    for name in fields:
        values = sheet.values(name)
        notes += sheet.remarks(name, values)
        for line, row_owners, value in zip(sheet.lines, owners, values, strict=True):
            for owner in row_owners:
                earlier = matched.values.get((*owner, name))
                if earlier and value and equality_key(earlier) != equality_key(value):
                    cause = f"{owner[0]} has two rows, and {name} is {earlier} or {value}"
                    if subject == "speaker" and len(keys) == 1:
                        cause += '; if they are two people, add a column "document"'
                    raise SourceError(sheet.path, cause, line)
                matched.values[*owner, name] = earlier or value
    rows = zip(sheet.lines, sheet.columns[keys[0]], is_matched, strict=True)
    matched.unmatched = [(line, cell) for line, cell, has_match in rows if not has_match]
    if matched.unmatched:
        cells = listing(f"{cell or 'no name'} (line {line})" for line, cell in matched.unmatched)
        notes.append(f"no single {subject} matches {cells}")
    read = f"{listing(fields) or 'no fields'} from {counted(sum(is_matched), 'row')}"
    matched.message = "; ".join([f"{read}, matched by {' and '.join(keys)}", *notes])
    return matched


def _without_extension(name: str) -> str:
    is_file_name = name.lower().endswith((*transcript_extensions(), *_OTHER_EXTENSIONS))
    return name.rpartition(".")[0] if is_file_name else name


def is_about_speakers(headings: Sequence[str]) -> bool:
    """Whether a sheet with these headings seems to have a row for each speaker."""
    keys = (name for name in map(field_name, headings) if name in (*_SPEAKER_KEYS, *_DOCUMENT_KEYS))
    return next(keys, "id") not in _DOCUMENT_KEYS
