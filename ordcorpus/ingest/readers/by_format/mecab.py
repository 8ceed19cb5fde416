"""The output of MeCab and ChaSen."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ordcorpus.formats.io.decoding import TextFile
from ordcorpus.formats.io.sniffing import first_rows, mostly
from ordcorpus.formats.tagged.mecab import Morphemes, parse_line, read_mecab
from ordcorpus.ingest.readers.running_text import stop_breaks, token_batch
from ordcorpus.ingest.readers.stitching import stitched
from ordcorpus.ingest.readers.texts import BatchReader, TextSource
from ordcorpus.language.mecab_features import feature_table
from ordcorpus.language.scripts import JAPANESE
from ordcorpus.language.tokeniser import Tokens, with_spaces
from ordcorpus.language.words import SPACES, with_spelling_attributes
from ordcorpus.model.batch import (
    Batch,
)
from ordcorpus.util.arrays import Ints, Mask, edges_of, encode, strings
from ordcorpus.util.parallel import Mapper

_JAPANESE_TAG = re.compile(r"[^\x00-\x7f]{2,5},[^,]*,[^,]*,[^,]*,")


class MecabReader(BatchReader):
    title = "output of MeCab or ChaSen"
    recognition_order = 10
    has_token_lines = True
    gives_tags = True

    def recognises(self, start: str) -> bool:
        rows = map(parse_line, first_rows(start))
        return mostly([row and _JAPANESE_TAG.match(row[1]) for row in rows])

    def take_over(self, source: TextSource) -> None:
        source.notes.append(f"read as the {self.title}")
        source.importer = replace(source.importer, language=source.importer.language or JAPANESE)

    def batches(self, source: TextSource) -> Iterator[Batch]:
        source.note_requoting()
        language = source.importer.language
        blocks = _blocks(source.text, language, source.block_bytes, source.mappers.lines)
        return stitched(blocks, source.document_tokens, source.notes)


READER = MecabReader()


def _blocks(
    file: TextFile, language: str | None, block_bytes: int, mapper: Mapper
) -> Iterator[Batch]:
    """A document for each block of a file. EOS stands for a line break."""
    for morphemes in read_mecab(file, block_bytes, mapper):
        surfaces, features, stream, breaks = morphemes
        # MeCab makes tokens of wide spaces; here they are white space, as in any other text.
        is_space = np.array([not surface.strip(SPACES) for surface in surfaces], bool)[stream]
        words_before = edges_of(~is_space)
        spaces = _spaces_by_place(morphemes, is_space, words_before)
        leading = spaces.pop(0, "")
        distinct, numbers = encode(strings(["", *spaces.values()]))
        space_rows = np.zeros(words_before[-1], np.int32)
        space_rows[np.array(list(spaces), np.int64) - 1] = numbers[1:]
        lexicon = with_spelling_attributes(feature_table(surfaces, features))
        token_types, stream = with_spaces(lexicon, stream[~is_space], distinct, space_rows)
        tokens = Tokens(token_types, stream, np.array([0, len(stream)]))
        edges = np.append(words_before[breaks], stop_breaks(tokens, language))
        yield token_batch(tokens, edges, language, [leading])


def _spaces_by_place(morphemes: Morphemes, is_space: Mask, words_before: Ints) -> dict[int, str]:
    """The white space that stands after so many words."""
    surfaces, _, stream, breaks = morphemes
    blanks = np.flatnonzero(is_space)
    texts = ["\n"] * len(breaks) + [surfaces[row] for row in stream[blanks]]
    positions = np.concatenate([breaks, blanks])
    order = np.argsort(positions, kind="stable")
    by_place: dict[int, list[str]] = defaultdict(list)
    for row, place in zip(order.tolist(), words_before[positions[order]].tolist(), strict=True):
        by_place[place].append(texts[row])
    return {place: "".join(spaces) for place, spaces in by_place.items()}
