"""Records whose text is a sequence of speakers' turns."""

import random
from itertools import groupby

import pytest

from ordcorpus.formats.text.records import Record, Turn
from ordcorpus.ingest.readers.running_text import text_batch
from ordcorpus.ingest.readers.stitching import stitched
from ordcorpus.ingest.readers.text_blocks import TextBlock
from tests.support.text_helpers import random_text


def block(*turns, language=None):
    record = Record.of_turns(turns, {})
    return TextBlock(record.text, language, wrapped=True, turns=record.turns)


def sentences(batch):
    words = batch.token_types["word"].to_pylist()
    return [
        (row["document_id"], row["turn"], row["speaker"], [words[i] for i in row["entry_ids"]])
        for row in batch.detail("sentences").to_pylist()
    ]


def speakers(batch):
    return [tuple(row.values()) for row in batch.detail("speakers").to_pylist()]


def test_no_word_or_sentence_spans_two_turns():
    play = block(Turn("So. Any-", "Ann"), Turn(" ", "Eve"), Turn("way", "Bob"), Turn("He left"))
    batch = text_batch([TextBlock("Plain", None, wrapped=False), block(), play])
    assert sentences(batch) == [
        (0, 0, None, ["Plain"]),
        (2, 0, "Ann", ["So", "."]),
        (2, 0, "Ann", ["Any", "-"]),
        (2, 1, "Bob", ["way"]),
        (2, 2, None, ["He", "left"]),
    ]
    assert speakers(batch) == [(2, "Ann"), (2, "Bob")]


def test_each_part_of_a_cut_document_has_its_own_speakers_and_turns():
    whole = text_batch([block(Turn("a b", "Ann"), Turn("c", "Bob"), Turn("d e", "Eve"))])
    first, second = stitched([whole], 3, [])
    assert speakers(first) == [(0, "Ann"), (0, "Bob")]
    assert speakers(second) == [(0, "Eve")]
    assert sentences(second) == [(0, 0, "Eve", ["d", "e"])]


@pytest.mark.parametrize(("script", "language"), [("latin", None), ("japanese", "ja")])
def test_a_turn_has_the_tokens_that_its_text_has_alone(script, language):
    chance = random.Random(1)
    for _ in range(10):
        turns = [Turn(f"a {random_text(chance, script)}\n", f"S{n}") for n in range(4)]
        rows = sentences(text_batch([block(*turns, language=language)]))
        together = [
            (who, [word for row in own for word in row[3]])
            for who, own in groupby(rows, lambda row: row[2])
        ]
        alone = [text_batch([TextBlock(turn.text, language, wrapped=True)]) for turn in turns]
        assert together == [
            (turn.speaker, batch.token_values("word").to_pylist())
            for turn, batch in zip(turns, alone, strict=True)
        ]
