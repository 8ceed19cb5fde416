"""Tombstones that recognise removed content after it was edited.

A MinHash sketch would give away the words behind its hashes to anybody who tries a dictionary on
it. So a removal keeps only a SimHash of the sketch (Charikar 2002): 256 bits, of which two texts
with a share s of their features in common differ in arccos(s) / π. They are stored, so how they
are made must not change.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain

import numpy as np

from ordcorpus.formats.io.compression import is_packed
from ordcorpus.ingest.identity.minhash import Hashes, Sketch, TextDocument, scrambled
from ordcorpus.model.sources import SourceFile
from ordcorpus.util.arrays import edges_of

_WORDS = 4
"""Of 64 bits each."""
_AT_A_TIME = 256
_FEWEST_FEATURES = 12
"""Texts with fewer, which is under six words, are alike by chance."""
# The most bits that may differ. Unrelated texts differ in 128, give or take 8; the more of them
# are compared, the further from that a match must lie.
_IN_ITS_FILE, _AMONG_FILES, _AMONG_DOCUMENTS = 80, 76, 64
_SIZE_CLASSES = 2
"""Texts whose sizes lie further apart, in powers of two, are not read to be compared."""


def of_file(file: SourceFile, sketch: Sketch, *, is_transcript: bool) -> Iterator[str]:
    kind = "transcript" if is_transcript else "text"
    return _tombstones(kind, 0 if is_packed(file.path) else file.size.bit_length(), [sketch])


def of_documents(source_id: int, documents: Sequence[TextDocument]) -> Iterator[str]:
    return _tombstones("document", source_id, [document.sketch for document in documents])


class RemovedContent:
    def __init__(self, tombstones: Collection[str]) -> None:
        self._hashes: dict[tuple[str, int], list[str]] = {}
        for kind, number, bits in (t.split(":") for t in tombstones if ":" in t):
            self._hashes.setdefault((kind, int(number)), []).append(bits)
        self._text_sizes = {number for kind, number in self._hashes if kind == "text"}
        self._has_transcripts = any(kind == "transcript" for kind, _ in self._hashes)

    def may_have_file(self, file: SourceFile, *, is_transcript: bool) -> bool:
        if is_transcript or not self._text_sizes:
            return is_transcript and self._has_transcripts
        size = file.size.bit_length()
        is_near = any(abs(size - other) <= _SIZE_CLASSES for other in self._text_sizes)
        return is_near or 0 in self._text_sizes or is_packed(file.path)

    def files_alike(self, sketches: Sequence[Sketch]) -> list[int]:
        """The numbers of those that are like a removed file's."""
        keys = [key for key in self._hashes if key[0] != "document"]
        return self._alike(sketches, keys, _AMONG_FILES)

    def documents_alike(
        self, documents: Sequence[TextDocument], source_id: int | None = None
    ) -> set[str]:
        """The names of those that are like one removed from this source, or else from any."""
        sketches = [document.sketch for document in documents]
        keys = [key for key in self._hashes if key[0] == "document"]
        numbers = self._alike(sketches, keys, _AMONG_DOCUMENTS)
        numbers += self._alike(sketches, [key for key in keys if key[1] == source_id], _IN_ITS_FILE)
        return {documents[number].name for number in numbers}

    def _alike(
        self, sketches: Sequence[Sketch], keys: Sequence[tuple[str, int]], most_bits: int
    ) -> list[int]:
        packed = bytes.fromhex("".join(bits for key in keys for bits in self._hashes[key]))
        removed = np.frombuffer(packed, "<u8").reshape(-1, _WORDS)
        alike = []
        for numbers, hashes in _simhashes(sketches) if keys else ():
            distances = np.zeros((len(hashes), len(removed)), np.uint16)
            for word in range(_WORDS):
                distances += np.bitwise_count(hashes[:, word, None] ^ removed[:, word])
            alike += [numbers[row] for row in np.flatnonzero(distances.min(axis=1) <= most_bits)]
        return alike


def _tombstones(kind: str, number: int, sketches: Sequence[Sketch]) -> Iterator[str]:
    for _, hashes in _simhashes(sketches):
        yield from (f"{kind}:{number}:{row.tobytes().hex()}" for row in hashes)


def _simhashes(sketches: Sequence[Sketch]) -> Iterator[tuple[list[int], Hashes]]:
    """In blocks, the numbers of the sketches that are long enough to tell, and their SimHashes."""
    telling = [number for number, sketch in enumerate(sketches) if len(sketch) >= _FEWEST_FEATURES]
    for first in range(0, len(telling), _AT_A_TIME):
        numbers = telling[first : first + _AT_A_TIME]
        # An odd number of votes leaves no ties, which would make unrelated texts agree.
        block = [sketches[n][: len(sketches[n]) - 1 | 1] for n in numbers]
        lengths = np.array(list(map(len, block)))
        features = np.fromiter(chain(*block), np.uint64)[:, None] * np.uint64(_WORDS)
        words = scrambled(features + np.arange(_WORDS, dtype=np.uint64)).astype("<u8")
        bits = np.unpackbits(words.view(np.uint8), axis=1)
        votes = np.add.reduceat(bits, edges_of(lengths)[:-1], dtype=np.uint8)
        yield numbers, np.packbits(votes > lengths[:, None] // 2, axis=1).view("<u8")
