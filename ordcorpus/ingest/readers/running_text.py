"""Plain text and MeCab's output, as batches."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow.compute as pc

from ordcorpus.formats.io.decoding import TextFile
from ordcorpus.formats.tagged.mecab import Morphemes, read_mecab
from ordcorpus.ingest.readers.text_blocks import TextBlock
from ordcorpus.language.japanese import segment
from ordcorpus.language.mecab import analyser_field
from ordcorpus.language.mecab_features import feature_table
from ordcorpus.language.scripts import JAPANESE
from ordcorpus.language.sentences import line_breaks, sentence_breaks
from ordcorpus.language.tokeniser import Tokens, tokenise, with_spaces
from ordcorpus.language.words import SPACES, with_spelling_attributes
from ordcorpus.model.batch import (
    DOCUMENTS,
    Batch,
    detail_rows,
    sentences_of,
    table_of,
    with_columns,
)
from ordcorpus.util.arrays import Ints, Mask, edges_of, encode, run_of, sorted_unique, strings
from ordcorpus.util.parallel import Mapper


def text_batches(blocks: Sequence[TextBlock]) -> Iterator[tuple[Batch, list[int]]]:
    """A batch for each language, and the numbers of the blocks that it holds."""
    alike: dict[tuple[str | None, bool], list[int]] = defaultdict(list)
    for number, block in enumerate(blocks):
        alike[block.language, block.presegmented].append(number)
    for numbers in alike.values():
        yield text_batch([blocks[number] for number in numbers]), numbers


def text_batch(blocks: Sequence[TextBlock]) -> Batch:
    """A document for each block. All have the same language, and are segmented or not."""
    language, presegmented = blocks[0].language, blocks[0].presegmented
    texts = [block.text.lstrip(SPACES) for block in blocks]
    leading = [b.text[: len(b.text) - len(text)] for b, text in zip(blocks, texts, strict=True)]
    if language == JAPANESE and not presegmented:
        tokens, own_fields = segment(texts), analyser_field()
    else:
        own_fields = {}
        tokens = tokenise(texts, at_spaces_only=presegmented)
    breaks = line_breaks(tokens, np.array([block.wrapped for block in blocks]))
    if language == JAPANESE and presegmented:
        # The spaces were MeCab's, and were never in the text.
        spaces = pc.replace_substring(tokens.entries["space"], " ", "")
        tokens = tokens._replace(entries=with_columns(tokens.entries, space=spaces))
    batch = _batch(tokens, breaks, language, leading)
    documents = with_columns(batch.documents, name=strings([block.name for block in blocks]))
    fields = [
        (row, *item)
        for row, block in enumerate(blocks)
        for item in {**block.fields, **own_fields}.items()
    ]
    details = {**batch.details, "document_fields": detail_rows("document_fields", fields)}
    return Batch(documents, batch.entries, details)


def mecab_batches(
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
        entries, stream = with_spaces(lexicon, stream[~is_space], distinct, space_rows)
        tokens = Tokens(entries, stream, np.array([0, len(stream)]))
        yield _batch(tokens, words_before[breaks], language, [leading])


def _spaces_by_place(morphemes: Morphemes, is_space: Mask, words_before: Ints) -> dict[int, str]:
    """The white space that stands after so many words."""
    surfaces, _, stream, breaks = morphemes
    blanks = np.flatnonzero(is_space)
    texts = ["\n"] * len(breaks) + [surfaces[row] for row in stream[blanks]]
    positions = np.concatenate([breaks, blanks])
    order = np.argsort(positions, kind="stable")
    found: dict[int, list[str]] = defaultdict(list)
    for row, place in zip(order.tolist(), words_before[positions[order]].tolist(), strict=True):
        found[place].append(texts[row])
    return {place: "".join(spaces) for place, spaces in found.items()}


def _batch(tokens: Tokens, breaks: Ints, language: str | None, leading: list[str]) -> Batch:
    edges = sorted_unique(tokens.edges, breaks, sentence_breaks(tokens))
    sentences = sentences_of(
        tokens.stream,
        edges,
        document_id=run_of(tokens.edges, edges[:-1]),
        turn=np.zeros(len(edges) - 1, np.int32),
    )
    documents = table_of(DOCUMENTS, leading_space=leading, language=[language] * len(leading))
    return Batch(documents, tokens.entries, {"sentences": sentences})
