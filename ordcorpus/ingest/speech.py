"""An ELAN file, a TextGrid or a pair of them, as a batch of one document."""

from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ordcorpus.errors import counted, listing
from ordcorpus.formats.decoding import encoding_note
from ordcorpus.formats.eaf import read_eaf
from ordcorpus.formats.textgrid import read_textgrid, textgrid_encoding
from ordcorpus.ingest.importer import Importer, load_importer, shipped_importers, stored_importer
from ordcorpus.ingest.speech_structures import structures_of
from ordcorpus.ingest.tier_choice import Choice
from ordcorpus.ingest.tier_names import TierNames, named
from ordcorpus.ingest.tier_roles import choose_roles
from ordcorpus.ingest.turns import Turn, sentences_of_turn, turns_of
from ordcorpus.ingest.utterances import Spoken, UtteranceReader
from ordcorpus.language.scripts import JAPANESE, language_by_script, script_note
from ordcorpus.language.transcripts import Transcriber
from ordcorpus.model.arrays import edges_of, strings
from ordcorpus.model.batch import DOCUMENTS, Batch, detail_rows, sentences_of, table_of
from ordcorpus.model.document import Annotation, Document


def read_tiers(data: bytes, path: Path, importer: Importer, notes: list[str]) -> Document:
    if path.suffix.lower() == ".eaf" or data.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<"):
        return read_eaf(data, path)
    encoding = importer.encoding or textgrid_encoding(data, path)
    notes += encoding_note(encoding)
    return read_textgrid(data, path, encoding)


@lru_cache(8)
def _tools(definition: str) -> tuple[Transcriber, TierNames]:
    importer = stored_importer(definition)
    return importer.transcriber(), TierNames(importer.tiers.hints)


def speech_batch(documents: dict[Path, Document], importer: Importer, notes: list[str]) -> Batch:
    """Choose the speech, and count it. `documents` has the ELAN file first."""
    transcriber, names = _tools(importer.definition)
    choices = choose_roles(list(documents.values()), importer.tiers, names)
    speech = [choice for choice in choices if choice.role == "speech"]
    notes.append(_choice_note(choices, importer))
    language = importer.language
    if speech and language is None:
        language = language_by_script(" ".join(s for c in speech for s in c.labels.sample))
        notes.append(script_note(language))
    reader = UtteranceReader(choices, transcriber, japanese=language == JAPANESE)
    turns = turns_of(reader.utterances(), importer.tiers.sentence_gap)
    for copy, extra in reader.extra.items():
        file = list(documents)[copy.file].name
        notes.append(
            f'also {counted(extra, "annotation")} that only "{copy.tier.name}" in {file} has'
        )
    if reader.unattributed:
        overlaps = counted(reader.unattributed, "overlap")
        notes.append(f"speaker unknown in {overlaps}, where codes and stretches do not agree")
    if not importer.tiers.speech:
        notes += _importer_advice(choices)

    fields = importer.file_name.values(next(iter(documents)))
    if importer.file_name.fields and not fields:
        notes.append(f"its name does not tell the {listing(importer.file_name.fields)}")

    entries, sentences, cut = _tokens(turns, importer)
    spoken = [item for sentence in cut for item in sentence]
    speakers = sorted({turn.speaker for turn in turns if turn.speaker})
    details = {
        "sentences": sentences,
        **structures_of(cut, importer.marks),
        "document_fields": _rows("document_fields", list(fields.items())),
        "speakers": _rows("speakers", [(speaker,) for speaker in speakers]),
        "tiers": _tiers(choices, list(documents)),
        "annotations": _annotations(choices, reader.speaker_labels, turns, spoken),
        "media": _rows("media", [link for d in documents.values() for link in d.media]),
        "vocabulary_entries": _rows(
            "vocabulary_entries", [entry for d in documents.values() for entry in d.vocabularies]
        ),
    }
    return Batch(table_of(DOCUMENTS, language=strings([language])), entries, details)


def _choice_note(choices: list[Choice], importer: Importer) -> str:
    def described(choice: Choice) -> str:
        labels = [other.tier.name for other in choices if other.role == "speaker"]
        who = choice.speaker or (f"speakers from {labels[0]}" if labels else "speaker unknown")
        return choice.tier.name if who == choice.tier.name else f"{choice.tier.name} ({who})"

    if speech := [described(choice) for choice in choices if choice.role == "speech"]:
        return f"speech: {listing(speech)}"
    if not any(choice.timeline.annotations for choice in choices):
        return "nothing is labelled yet"
    tiers = listing(choice.tier.name for choice in choices)
    if importer.tiers.speech:
        return (
            f"no speech: no labelled tier is named {listing(importer.tiers.speech)}; it has {tiers}"
        )
    return f"no tier looks like speech; name one with --speech-tier: {tiers}"


def _importer_advice(choices: list[Choice]) -> list[str]:
    """Point to a shipped importer that was made for exactly these tiers."""
    return [
        f"these are the tiers of --as {importer.name}, which also knows their marks"
        for importer in map(load_importer, shipped_importers())
        if all(
            any(named(choice.tier, patterns) for choice in choices)
            for patterns in (importer.tiers.speech, importer.tiers.speaker)
        )
    ]


def _tokens(turns: list[Turn], importer: Importer) -> tuple[pa.Table, pa.Table, list[list[Spoken]]]:
    """The entries, the sentences, and each sentence's tokens."""
    by_marks = any(
        item.token.mark and item.token.mark.ends_sentence
        for turn in turns
        for utterance in turn.utterances
        for item in utterance.spoken
    )
    numbered = [
        (number, turn.speaker, sentence)
        for number, turn in enumerate(turns)
        for sentence in sentences_of_turn(turn, importer.tiers.sentence_gap, by_marks=by_marks)
    ]
    spoken = [item for _, _, sentence in numbered for item in sentence]
    lexicon: dict[tuple[Any, ...], int] = {}
    stream = [lexicon.setdefault((item.token[:5], item.tags), len(lexicon)) for item in spoken]
    columns: dict[str, list[str | None]] = defaultdict(lambda: [None] * len(lexicon))
    columns |= {name: [None] * len(lexicon) for name in ("word", "lc", "kind", "space")}
    for row, ((word, lc, kind, space, attributes), tags) in enumerate(lexicon):
        spelling = (("word", word), ("lc", lc), ("kind", kind), ("space", space))
        for name, value in (*attributes, *tags, *spelling):
            columns[name][row] = value

    ends = [item.ended_by or item.timed_by for item in spoken]
    edges = edges_of([len(sentence) for _, _, sentence in numbered])

    def by_sentence(values: list[Any], kind: pa.DataType) -> pa.Array:
        return pa.ListArray.from_arrays(edges.astype(np.int32), pa.array(values, kind))

    sentences = sentences_of(
        np.array(stream, np.int32),
        edges,
        document_id=np.zeros(len(numbered), np.int32),
        turn=[number for number, _, _ in numbered],
        speaker=[speaker for _, speaker, _ in numbered],
        start_times=by_sentence([item.timed_by.start for item in spoken], pa.float64()),
        end_times=by_sentence([end.end for end in ends], pa.float64()),
        starts_measured=by_sentence(
            [item.is_first and item.timed_by.start_measured for item in spoken], pa.bool_()
        ),
        ends_measured=by_sentence(
            [item.is_last and end.end_measured for item, end in zip(spoken, ends, strict=True)],
            pa.bool_(),
        ),
    )
    entries = pa.table({name: strings(values) for name, values in columns.items()})
    return entries, sentences, [sentence for _, _, sentence in numbered]


def _rows(detail: str, rows: list[Any]) -> pa.Table:
    return detail_rows(detail, [(0, *row) for row in rows])


def _tiers(choices: list[Choice], paths: list[Path]) -> pa.Table:
    numbers = {choice.tier: number for number, choice in enumerate(choices)}
    rows = [
        (
            number,
            tier.name,
            tier.kind,
            tier.parent and numbers[tier.parent],
            tier.participant,
            tier.annotator,
            tier.type,
            tier.language,
            tier.vocabulary,
            paths[choice.file].name,
            choice.role,
            choice.speaker,
            choice.reason,
        )
        for (tier, number), choice in zip(numbers.items(), choices, strict=True)
    ]
    return _rows("tiers", rows)


def _annotations(
    choices: list[Choice],
    speaker_labels: dict[Annotation, str],
    turns: list[Turn],
    spoken: list[Spoken],
) -> pa.Table:
    held: dict[Annotation, tuple[int, int]] = {}
    phrases = (u.annotation for turn in turns for u in turn.utterances for _ in u.spoken)
    for position, (item, phrase) in enumerate(zip(spoken, phrases, strict=True)):
        for annotation in (phrase, *item.held_by):
            first = held[annotation][0] if annotation in held else position
            held[annotation] = first, position + 1 - first

    def speaker_of(annotation: Annotation | None) -> str | None:
        if annotation is None:
            return None
        return speaker_labels.get(annotation) or speaker_of(annotation.parent)

    speakers = (u.speaker for turn in turns for u in turn.utterances for _ in u.spoken)
    word_speakers = {
        word: speaker
        for item, speaker in zip(spoken, speakers, strict=True)
        for word in item.held_by or (item.timed_by,)
        if word not in speaker_labels
    }
    listed = [(tier, c, a) for tier, c in enumerate(choices) for a in c.tier.annotations]
    numbers = {annotation: number for number, (_, _, annotation) in enumerate(listed)}
    rows = [
        (
            number,
            tier,
            a.parent and numbers[a.parent],
            choice.speaker or word_speakers.get(a) or speaker_of(a),
            a.value,
            a.start,
            a.end,
            a.timing,
            a.start_measured,
            a.end_measured,
            *held.get(a, (None, None)),
            a.id,
            a.vocabulary_entry,
        )
        for number, (tier, choice, a) in enumerate(listed)
    ]
    return _rows("annotations", rows)
