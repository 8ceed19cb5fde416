"""How far a text is from a corrected one."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.definition import Help, Source, analysis
from ordcorpus.errors import UsageError, counted, listing
from ordcorpus.formats.decoding import TextFile
from ordcorpus.index.publishing import current_index
from ordcorpus.model.values import composed
from ordcorpus.quality.line import Line
from ordcorpus.quality.passage import Passage
from ordcorpus.results.result import Chart, Result
from ordcorpus.search.selection import Selection
from ordcorpus.store.location import locate

MOST_CHARACTERS = 5_000_000

_COLUMNS = pa.schema(
    {
        "document": pa.string(),
        "word_accuracy": pa.float64(),
        "character_accuracy": pa.float64(),
        "gold_words": pa.int64(),
        "word_errors": pa.int64(),
        "gold_characters": pa.int64(),
        "character_errors": pa.int64(),
    }
)


@analysis
def accuracy(
    selection: Selection,
    gold: Annotated[Source, Help("The corrected text: a corpus, or one plain text file.")],
    *,
    encoding: Annotated[str | None, Help("The gold file's encoding, if not detected.")] = None,
) -> Result:
    """Compare each document with its corrected version, by words and by characters.

    Documents are paired by name, or else if there is just one on each side.
    """
    ours, theirs = _documents(selection), _gold(gold, selection, encoding)
    if len(ours) == len(theirs) == 1:
        theirs = dict(zip(ours, theirs.values(), strict=True))
    if not (names := [name for name in ours if name in theirs]):
        raise UsageError(
            f"no document has the name of a gold text ({listing(theirs, 5) or 'there is none'}); "
            "give them the same names, or choose one with --where document=NAME"
        )
    rows = [_compared(name, ours[name], theirs[name]) for name in names]
    unpaired = len(ours) - len(names)
    return Result(
        pa.Table.from_pylist(rows, _COLUMNS),
        provenance={
            "gold": str(gold)
            if isinstance(gold, str | os.PathLike)
            else gold._subject().location.name
            if gold
            else None
        },
        notes=(f"Left out: {counted(unpaired, 'document')} without a gold text.",) * bool(unpaired),
        chart=Chart(("document",), "word_accuracy", "word accuracy, %"),
    )


def _documents(selection: Selection) -> dict[str, Passage]:
    line = Line(selection, "document")
    stretches = zip(line.groups.labels.to_pylist(), line.edges, line.edges[1:], strict=False)
    return {name: line.passage(slice(start, end)) for name, start, end in stretches}


def _gold(gold: Source, selection: Selection, encoding: str | None) -> dict[str, Passage]:
    if gold is None:
        raise UsageError("name the gold corpus or file")
    if not isinstance(gold, str | os.PathLike):
        return _documents(gold._subject())
    if (path := Path(gold).expanduser()).is_file():
        return {path.stem: Passage.of(TextFile(path, encoding).read())}
    if (location := locate(gold, None)).stamp() is None:
        raise UsageError(
            f"there is no corpus or text file at {location.name}; import a folder first"
        )
    return _documents(Selection(location, current_index(location, None), (), selection.resources))


def _compared(name: str, ours: Passage, gold: Passage) -> dict[str, Any]:
    texts = [composed(passage.text()) for passage in (ours, gold)]
    if max(map(len, texts)) > MOST_CHARACTERS:
        raise UsageError(f"{name} has over {MOST_CHARACTERS:,} characters; compare it in parts")
    # Both sides are cut into words alike, however each was imported.
    numbers: dict[str, int] = {}
    words = [_numbered_words(Passage.of(text), numbers) for text in texts]
    row: dict[str, Any] = {"document": name}
    for unit, (own, right) in ("word", words), ("character", texts):
        errors = _edits(own, right)
        row |= {f"gold_{unit}s": len(right), f"{unit}_errors": errors}
        row[f"{unit}_accuracy"] = 100 * (1 - errors / len(right)) if right else None
    return row


def _numbered_words(passage: Passage, numbers: dict[str, int]) -> list[int]:
    own = [numbers.setdefault(word, len(numbers)) for word in passage.entries["word"].to_pylist()]
    return np.array(own, np.int64)[passage.stream[passage.is_word]].tolist()


def _edits(ours: Sequence[Any], gold: Sequence[Any]) -> int:
    from rapidfuzz.distance import Levenshtein

    # With a hint, only a band around the diagonal is searched, and widened if need be.
    return Levenshtein.distance(ours, gold, score_hint=len(gold) // 200)
