"""Vertical files that every engine reads as the same tokens: word, tag and lemma."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.util.arrays import Ints

COLUMNS = ("word", "pos", "lemma")

END_MARK = "¶"
"""Closes each document, so that no phrase spans two in engines that would allow it."""

DOCUMENT_END = f"<s>\n{END_MARK}\t{END_MARK}\t{END_MARK}\n</s>\n</text>\n"

# Some engines decode entities and others do not, so no token may need one.
_FULL_WIDTH = str.maketrans("&<", "＆＜")
_SAMPLED_PLACES = 200

TaggedDocument = tuple[str, Iterable[Iterable[str]]]
"""A genre, and sentences of token lines."""


def token_line(word: str, tag: str, lemma: str) -> str:
    return normalize("NFC", f"{word}\t{tag}\t{lemma}\n".translate(_FULL_WIDTH))


def document_start(number: int, genre: str) -> str:
    """Names sort as the documents lie, so all engines list hits in one order."""
    return f'<text id="d{number:08}" genre="{genre}">\n'


@contextmanager
def finished(path: Path) -> Iterator[Path]:
    """A name to write under, so that an interrupted file or folder is never reused."""
    unfinished = path.with_name(f"unfinished-{path.name}")
    yield unfinished
    unfinished.replace(path)


def write_vertical(path: Path, documents: Iterable[TaggedDocument], first_number: int = 0) -> None:
    with finished(path) as target, target.open("w", encoding="utf-8", newline="") as file:
        for number, (genre, sentences) in enumerate(documents, first_number):
            file.write(document_start(number, genre))
            for sentence in sentences:
                if lines := "".join(sentence):
                    file.write(f"<s>\n{lines}</s>\n")
            file.write(DOCUMENT_END)


@dataclass(frozen=True)
class Text:
    """A vertical file's sentences, without the end marks."""

    token_types: pa.Table
    """Each distinct word, pos and lemma."""
    stream: Ints
    """Each token's row in `token_types`."""
    edges: Ints
    """Where each sentence starts, and where the last ends."""
    genres: list[str]
    document_starts: Ints
    """For each of `genres`, the first token of its document."""

    @cached_property
    def frequencies(self) -> Ints:
        return np.bincount(self.stream, minlength=len(self.token_types))

    def codes(self, attribute: str) -> Ints:
        """For each type, a number that stands for its value."""
        return self.token_types[attribute].combine_chunks().dictionary_encode().indices.to_numpy()


def read_vertical(path: Path, most_bytes: int | None = None) -> Text:
    """Read a file from `write_vertical` or, if it is too long, sentences from all over it."""
    content = pa.array([_content(path, most_bytes)], pa.large_string())
    coded = pc.split_pattern(content, "\n").flatten().dictionary_encode()
    lines, numbers = coded.dictionary.cast(pa.string()), coded.indices.to_numpy()

    def holds(pattern: str) -> np.ndarray:
        return pc.match_substring_regex(lines, pattern).to_numpy(zero_copy_only=False)

    is_token = holds("\t") & ~holds(f"\t{END_MARK}\t")
    kept = is_token[numbers]
    tokens_before = np.cumsum(kept)
    fields = pc.split_pattern(lines.filter(is_token), "\t")
    opens_document = holds("^<text ")[numbers]
    return Text(
        pa.table({name: pc.list_element(fields, n) for n, name in enumerate(COLUMNS)}),
        (np.cumsum(is_token) - 1)[numbers[kept]],
        np.unique(np.append(0, tokens_before[holds("^</s>")[numbers]])),
        [tag.split('"')[3] for tag in lines.take(numbers[opens_document]).to_pylist()],
        tokens_before[opens_document],
    )


def _content(path: Path, most_bytes: int | None) -> bytes:
    size = path.stat().st_size
    if most_bytes is None or size <= most_bytes:
        return path.read_bytes()
    pieces: list[bytes] = []
    with path.open("rb") as file:
        for place in range(_SAMPLED_PLACES):
            file.seek(place * size // _SAMPLED_PLACES)
            piece = file.read(most_bytes // _SAMPLED_PLACES)
            from_a_tag = piece[piece.find(b"<") :]
            pieces += from_a_tag.rpartition(b"</s>\n")[:2]
    return b"".join(pieces)
