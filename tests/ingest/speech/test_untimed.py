"""Transcripts whose utterances have an order, but few times or none."""

import random
from itertools import groupby
from pathlib import Path

import pytest

from ordcorpus.ingest.importer_files import load_importer
from ordcorpus.ingest.speech.transcript_batch import speech_batch
from ordcorpus.model.document import Annotation, Document, Tier


@pytest.mark.parametrize("seed", range(20))
def test_speakers_take_their_turns_in_the_order_of_the_file(seed):
    chance = random.Random(seed)
    speakers = chance.choices(["Ann", "Bob", "Eve"], k=25)
    timed = [n for n in range(25) if chance.random() < seed % 3 / 3]
    tiers = {who: Tier(f"speech@{who}", participant=who, role="speech") for who in speakers}
    for number, who in enumerate(speakers):
        said = Annotation(f"line w{number}", number, number + 1, id=f"u{number}")
        if number not in timed:
            said.start = max((n + 1 for n in timed if n < number), default=None)
            said.end = min((n for n in timed if n > number), default=None)
            said.timing, said.start_measured, said.end_measured = "unaligned", False, False
        tiers[who].annotations.append(said)
    document = Document(list(tiers.values()))
    batch = speech_batch({Path("talk.eaf"): document}, load_importer("speech"), [])
    words = batch.token_types["word"].to_pylist()
    sentences = batch.detail("sentences").to_pylist()
    assert [words[s["entry_ids"][1]] for s in sentences] == [f"w{n}" for n in range(25)]
    turns = [who for (_, who), _ in groupby((s["turn"], s["speaker"]) for s in sentences)]
    assert turns == [who for who, _ in groupby(speakers)]
