"""Tables and spaCy documents from a user's program. Each call's are imported as one file."""

import hashlib
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa

from ordcorpus.errors import UsageError
from ordcorpus.formats.tables.records import cell_text
from ordcorpus.ingest.config import TABLE
from ordcorpus.ingest.identity.matching import Answers
from ordcorpus.ingest.pipeline import ImportRequest, import_files
from ordcorpus.model.values import composed, field_name
from ordcorpus.results.result import Result
from ordcorpus.store import listings
from ordcorpus.store.connect import transaction
from ordcorpus.store.location import Location
from ordcorpus.util.paths import is_unfit_for_windows

_NAME = re.compile(r"\w(?:[\w .()-]{0,80}[\w)])?")


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Data = ArrowStream | Iterable[Any]


def _is_path(given: object) -> bool:
    return isinstance(given, str | os.PathLike)


def _is_table(given: object) -> bool:
    """A single column is none: like a list, it may name files."""
    is_column = hasattr(type(given), "dtype") or isinstance(given, pa.ChunkedArray)
    return hasattr(given, "__arrow_c_stream__") and not is_column


def _is_spacy_document(given: object) -> bool:
    return "spacy" in sys.modules and isinstance(given, sys.modules["spacy"].tokens.Doc)


def paths_or_data(arguments: Iterable[Any]) -> tuple[list[Any], list[Any]]:
    """The paths among `Corpus.add`'s arguments; and its tables, records and spaCy documents."""
    items: list[Any] = []
    for given in arguments:
        is_single = _is_path(given) or _is_table(given) or _is_spacy_document(given)
        is_single = is_single or isinstance(given, Mapping) or not isinstance(given, Iterable)
        items.extend([given] if is_single else given)
    paths, data = [i for i in items if _is_path(i)], [i for i in items if not _is_path(i)]
    if paths and data:
        raise UsageError("add files in one call, and a table or spaCy documents in another")
    return paths, data


def import_data(
    location: Location, request: ImportRequest, data: list[Any], name: str | None
) -> Result:
    """Only their name makes data a version of others. A sample must not replace its whole."""
    with _as_file(data, name, location.index_folder / "data") as path:
        is_known = False
        if location.stamp() is not None:
            with transaction(location) as database:
                is_known = any(s.name == path.stem for s in listings.stored_sources(database))
        answers = replace(request.answers, into=path.stem) if is_known else Answers(new=True)
        importer = request.importer or (TABLE if path.suffix == ".parquet" else None)
        request = replace(request, paths=[path], importer=importer, answers=answers)
        return import_files(location, replace(request, is_from_memory=True))


@contextmanager
def _as_file(data: list[Any], name: str | None, folder: Path) -> Iterator[Path]:
    """Without a name, the content gives one, so that the same data are never added twice."""
    if all(map(_is_spacy_document, data)):
        content, extension = "".join(map(_conllu, data)).encode(), ".conllu"
    else:
        content, extension = _parquet(data), ".parquet"
    stem = composed(name or f"data-{hashlib.sha256(content).hexdigest()[:8]}")
    if not _NAME.fullmatch(stem) or is_unfit_for_windows(stem):
        raise UsageError(f'"{stem}" cannot be a name; use letters, digits, spaces and hyphens')
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{stem}{extension}"
    try:
        path.write_bytes(content)
        yield path
    finally:
        path.unlink(missing_ok=True)
        with suppress(OSError):
            folder.rmdir()


def language_of(data: list[Any]) -> str | None:
    """That of spaCy documents, if they have one in common."""
    languages = {item.lang_ if _is_spacy_document(item) else "" for item in data}
    return languages.pop() if len(languages) == 1 and not languages & {"", "xx"} else None


def _parquet(data: list[Any]) -> bytes:
    from pyarrow import parquet

    if all(isinstance(item, Mapping) for item in data):
        keys = dict.fromkeys(chain.from_iterable(data))
        table = _of_columns((key, [record.get(key) for record in data]) for key in keys)
    elif len(data) == 1 and _is_table(data[0]):
        table = _arrow(data[0])
    else:
        kinds = " and ".join(sorted({type(item).__name__ for item in data}))
        raise UsageError(
            f"cannot add {kinds}; give paths, one table, a list of dictionaries or spaCy documents"
        )
    parquet.write_table(table, sink := pa.BufferOutputStream())
    return sink.getvalue().to_pybytes()


def _arrow(table: Any) -> pa.Table:
    pandas = sys.modules.get("pandas")
    if not (pandas and isinstance(table, pandas.DataFrame)):
        return pa.table(table)
    # Arrow refuses a column of mixed values. An index without a name only numbers the rows.
    frame = table.reset_index(drop=not any(table.index.names)).astype(object)
    return _of_columns(frame.where(frame.notna(), None).items())


def _of_columns(columns: Iterable[tuple[object, Iterable[object]]]) -> pa.Table:
    names, arrays = [], []
    for name, cells in columns:
        names.append(str(name))
        try:
            arrays.append(pa.array(list(map(cell_text, cells)), pa.large_string()))
        except UnicodeError:
            raise UsageError(f'the column "{name}" holds half a character') from None
    return pa.table(arrays, names)


def _conllu(document: Any) -> str:
    """Its `user_data` are its fields, where they have plain names."""
    data = document.user_data.items()
    fields = {field_name(k): " ".join(cell_text(v).split()) for k, v in data if isinstance(k, str)}
    lines = [f"# newdoc id = {fields['id']}" if fields.get("id") else "# newdoc"]
    lines += [f"# meta::{name} = {value}" for name, value in fields.items() if value]
    has_sentences = document.has_annotation("SENT_START")
    for sentence in document.sents if has_sentences else [document[:]]:
        if rows := list(_token_lines(sentence)):
            lines += [*rows, ""]
    return "\n".join([*lines, "" if lines[-1] == "" else "\n"])


def _token_lines(sentence: Any) -> Iterator[str]:
    """spaCy makes tokens of white space, which here is only what follows a token."""
    tokens = [token for token in sentence if not token.is_space]
    numbers = {token.i: number for number, token in enumerate(tokens, 1)}
    for token in tokens:
        following = token.doc[token.i + 1 : token.i + 2]
        is_spaced = token.whitespace_ or not following or following[0].is_space
        head = next((numbers[t.i] for t in token.ancestors if t.i in numbers), 0)
        cells = (
            *(numbers[token.i], token.text, token.lemma_, token.pos_, token.tag_, token.morph),
            *((head, token.dep_ if head else "root") if token.dep_ else ("", "")),
            "",
            "" if is_spaced else "SpaceAfter=No",
        )
        yield "\t".join(" ".join(str(cell).split()) or "_" for cell in cells)
