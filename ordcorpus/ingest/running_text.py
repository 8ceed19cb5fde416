"""Plain text and MeCab's output, as batches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.formats.decoding import TextFile
from ordcorpus.formats.lines import LINE_END
from ordcorpus.formats.mecab import read_mecab
from ordcorpus.ingest.importer import Importer
from ordcorpus.language.japanese import segment
from ordcorpus.language.mecab_features import feature_table
from ordcorpus.language.scripts import JAPANESE, language_by_script, script_note
from ordcorpus.language.sentences import is_hard_wrapped, line_breaks, sentence_breaks
from ordcorpus.language.tokeniser import Tokens, tokenise, with_spaces
from ordcorpus.language.words import SPACES, with_spelling_attributes
from ordcorpus.model.arrays import Ints, as_mask, edges_of, encode, run_of, sorted_unique, strings
from ordcorpus.model.batch import (
    DOCUMENTS,
    Batch,
    concatenate,
    sentences_of,
    table_of,
    with_columns,
)

# Where a long text is cut into blocks, best first. A sentence ends at each cut.
_NEXT = f"(?=[^{SPACES}])"
_BLOCK_ENDS = tuple(
    f"(?:{end})[{SPACES}]*{_NEXT}"
    for end in (r"\n\r?\n", r"[.!?]\r?\n", LINE_END, "[.!?] |[。！？]", " ")
)


@dataclass(frozen=True)
class TextBlock:
    """A short file's text, or a stretch of a long one's."""

    text: str
    language: str | None
    wrapped: bool
    presegmented: bool


def text_blocks(
    file: TextFile, importer: Importer, block_bytes: int, notes: list[str]
) -> Iterator[TextBlock]:
    """Cut a file into blocks. Its start decides on language and line breaks for all of them."""
    presegmented = importer.format == "wakati"
    language, wrapped = importer.language, None
    for text in file.blocks(block_bytes, _BLOCK_ENDS):
        if wrapped is None:
            auto = importer.line_breaks == "auto"
            wrapped = is_hard_wrapped(text) if auto else importer.line_breaks == "join"
            if language is None and text.strip():
                language = language_by_script(text)
                notes.append(script_note(language))
        yield TextBlock(text, language, wrapped, presegmented)


def text_batch(blocks: Sequence[TextBlock]) -> Batch:
    """A document for each block. All have the same language, and are segmented or not."""
    language, presegmented = blocks[0].language, blocks[0].presegmented
    texts = [block.text.lstrip(SPACES) for block in blocks]
    leading = [b.text[: len(b.text) - len(text)] for b, text in zip(blocks, texts, strict=True)]
    if language == JAPANESE and not presegmented:
        tokens = segment(texts)
    else:
        tokens = tokenise(texts, at_spaces_only=presegmented)
    breaks = line_breaks(tokens, np.array([block.wrapped for block in blocks]))
    if language == JAPANESE and presegmented:
        # The spaces were MeCab's, and were never in the text.
        spaces = pc.replace_substring(tokens.entries["space"], " ", "")
        tokens = tokens._replace(entries=with_columns(tokens.entries, space=spaces))
    return _batch(tokens, breaks, language, leading)


def mecab_batches(file: TextFile, language: str | None, block_bytes: int) -> Iterator[Batch]:
    """A document for each block of a file. EOS stands for a line break."""
    for surfaces, features, stream, breaks in read_mecab(file, block_bytes):
        lexicon = feature_table(surfaces.to_pylist(), features.to_pylist())
        # MeCab makes tokens of wide spaces; here they are white space, as in any other text.
        is_space = as_mask(pc.equal(pc.utf8_trim(surfaces, SPACES), ""))[stream]
        words_before = edges_of(~is_space)
        spaces: dict[int, str] = {0: ""}
        blanks = np.flatnonzero(is_space)
        found = [(position, 1, surfaces[stream[position]].as_py()) for position in blanks.tolist()]
        for position, _, space in sorted(found + [(p, 0, "\n") for p in breaks.tolist()]):
            before = int(words_before[position])
            spaces[before] = spaces.get(before, "") + space
        leading = spaces.pop(0)
        distinct, numbers = encode(strings(["", *spaces.values()]))
        space_rows = np.zeros(words_before[-1], np.int32)
        space_rows[np.array(list(spaces), np.int64) - 1] = numbers[1:]
        lexicon = with_spelling_attributes(lexicon)
        entries, stream = with_spaces(lexicon, stream[~is_space], distinct, space_rows)
        tokens = Tokens(entries, stream, np.array([0, len(stream)]))
        yield _batch(tokens, words_before[breaks], language, [leading])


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


def stitched(blocks: Iterable[Batch], most_tokens: int, notes: list[str]) -> Iterator[Batch]:
    """Join the one-document batches of a file's blocks into documents of up to `most_tokens`."""
    waiting: list[Batch] = []
    for block in blocks:
        if waiting and sum(len(batch.stream) for batch in (*waiting, block)) > most_tokens:
            yield _one_document(waiting)
            waiting = []
            note_cut(notes, most_tokens)
        waiting.append(block)
    yield _one_document(waiting)


def note_cut(notes: list[str], most_tokens: int) -> None:
    note = f"cut at sentence ends into numbered documents of about {most_tokens:,} tokens"
    if note not in notes:
        notes.append(note)


def _one_document(blocks: list[Batch]) -> Batch:
    whole = concatenate(blocks)
    sentences = whole.detail("sentences")
    sentences = with_columns(
        sentences, document_id=pa.repeat(pa.scalar(0, "int32"), len(sentences))
    )
    return Batch(whole.documents.slice(0, 1), whole.entries, {"sentences": sentences})
