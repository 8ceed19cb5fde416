"""Plain text, as batches."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.formats.text.records import Turn
from ordcorpus.ingest.readers.given_tokens import given_tokens
from ordcorpus.ingest.readers.text_blocks import TextBlock
from ordcorpus.language.japanese import segment
from ordcorpus.language.mecab import analyser_field
from ordcorpus.language.scripts import BURMESE, CHINESE, JAPANESE, KHMER
from ordcorpus.language.sentences import line_breaks, sentence_breaks
from ordcorpus.language.tokeniser import Tokens, tokenise
from ordcorpus.language.unspaced import segmenter_field, with_clauses_divided
from ordcorpus.language.unspaced_sentences import unspaced_sentence_breaks
from ordcorpus.language.words import BLANKS
from ordcorpus.model.batch import (
    DOCUMENTS,
    Batch,
    detail_rows,
    sentences_of,
    table_of,
    with_columns,
)
from ordcorpus.model.values import composed
from ordcorpus.util.arrays import Ints, Mask, edges_of, run_of, sorted_unique, strings

_UNSPACED_STOPS = (JAPANESE, CHINESE, KHMER, BURMESE)


def text_batches(blocks: Sequence[TextBlock]) -> Iterator[tuple[Batch, list[int]]]:
    """A batch for each language, and the numbers of the blocks that it holds."""
    alike: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for number, block in enumerate(blocks):
        # Tokens that are given have attributes of their own, which must not spread to others.
        own = number if block.is_tokenised else None
        alike[block.language, block.presegmented, block.marks_paragraphs, own].append(number)
    for numbers in alike.values():
        yield text_batch([blocks[number] for number in numbers]), numbers


def text_batch(blocks: Sequence[TextBlock]) -> Batch:
    """A document for each block. All have the same language, and are marked up alike."""
    language, presegmented = blocks[0].language, blocks[0].presegmented
    leading = [b.text[: len(b.text) - len(b.text.lstrip(BLANKS))] for b in blocks]
    # Each turn is tokenised as a text of its own, so that no word or sentence spans two.
    turns = [_turns(block) for block in blocks]
    first_turns = edges_of(list(map(len, turns)))
    owners = np.repeat(np.arange(len(blocks)), np.diff(first_turns))
    texts = [turn.text.lstrip(BLANKS) for of_block in turns for turn in of_block]
    wrapped = np.array([block.wrapped for block in blocks])[owners]
    analysers: list[dict[str, str]] = [{}] * len(texts)
    if blocks[0].is_tokenised:
        tokens = given_tokens([turn for of_block in turns for turn in of_block])
    else:
        tokens, analysers = _tokens(texts, [blocks[row] for row in owners.tolist()], wrapped)
    breaks = line_breaks(tokens, wrapped, may_be_double_spaced=not blocks[0].marks_paragraphs)
    if not blocks[0].marks_sentences:
        breaks = sorted_unique(breaks, stop_breaks(tokens, language))
    if language == JAPANESE and presegmented:
        # The spaces were MeCab's, and were never in the text.
        spaces = pc.replace_substring(tokens.token_types["space"], " ", "")
        tokens = tokens._replace(token_types=with_columns(tokens.token_types, space=spaces))
    speakers = [turn.speaker and composed(turn.speaker) for of_block in turns for turn in of_block]
    batch = token_batch(tokens, breaks, language, leading, first_turns, strings(speakers))
    documents = with_columns(batch.documents, name=strings([block.name for block in blocks]))
    fields = [dict(block.fields) for block in blocks]
    for row, analyser in zip(owners.tolist(), analysers, strict=True):
        fields[row] |= analyser
    rows = [(row, *item) for row, of_block in enumerate(fields) for item in of_block.items()]
    details = {**batch.details, "document_fields": detail_rows("document_fields", rows)}
    if speaking := {pair for pair in zip(owners.tolist(), speakers, strict=True) if pair[1]}:
        details["speakers"] = detail_rows("speakers", sorted(speaking))
        described = [
            (row, composed(speaker), field, composed(value))
            for row, block in enumerate(blocks)
            for speaker, of_speaker in sorted(block.speaker_fields.items())
            if (row, composed(speaker)) in speaking
            for field, value in of_speaker.items()
        ]
        details["file_speaker_fields"] = detail_rows("file_speaker_fields", described)
    return Batch(documents, batch.token_types, details)


def _turns(block: TextBlock) -> list[Turn]:
    """At least one, so that an empty text is a document too."""
    return [turn for turn in block.turns if turn.text.lstrip(BLANKS)] or [Turn(block.text)]


def _tokens(
    texts: list[str], blocks: Sequence[TextBlock], wrapped: Mask
) -> tuple[Tokens, list[dict[str, str]]]:
    """With them comes each text's field that names its segmenter, if it needed one."""
    language = blocks[0].language
    if blocks[0].presegmented:
        return tokenise(texts, at_spaces_only=True), [{}] * len(texts)
    if language == JAPANESE:
        return segment(texts, wrapped.tolist()), [analyser_field()] * len(texts)
    samples = [block.sample or block.text for block in blocks]
    tokens = tokenise(texts, language=language, wrapped=wrapped, samples=samples)
    tokens, divided = with_clauses_divided(tokens)
    return tokens, [segmenter_field() if is_divided else {} for is_divided in divided.tolist()]


def stop_breaks(tokens: Tokens, language: str | None) -> Ints:
    """The tokens that start a sentence after punctuation."""
    at_stops = unspaced_sentence_breaks if language in _UNSPACED_STOPS else sentence_breaks
    return at_stops(tokens)


def token_batch(
    tokens: Tokens,
    breaks: Ints,
    language: str | None,
    leading: list[str],
    first_turns: Ints | None = None,
    speakers: pa.Array | None = None,
) -> Batch:
    """Sentences end at `breaks`. `leading` is each document's first space.

    The texts of `tokens` are turns, with these `speakers`. Without `first_turns`, which says where
    the documents start among them, each is a document.
    """
    if first_turns is None:
        first_turns = np.arange(len(tokens.edges))
    edges = sorted_unique(tokens.edges, breaks)
    turns = run_of(tokens.edges, edges[:-1])
    owners = run_of(first_turns, turns)
    sentences = sentences_of(
        tokens.stream,
        edges,
        document_id=owners,
        turn=turns - first_turns[owners],
        speaker=None if speakers is None else speakers.take(turns),
    )
    documents = table_of(DOCUMENTS, leading_space=leading, language=[language] * len(leading))
    return Batch(documents, tokens.token_types, {"sentences": sentences})
