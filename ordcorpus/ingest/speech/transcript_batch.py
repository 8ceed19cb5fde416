"""A transcript, or a pair of them, as a batch of one document."""

from collections import Counter, defaultdict
from operator import attrgetter
from pathlib import Path
from textwrap import shorten
from typing import Any

import numpy as np
import pyarrow as pa

from ordcorpus.errors import counted, listing
from ordcorpus.formats.speech.estimated_tiers import link_estimated_tiers
from ordcorpus.ingest.config import Importer
from ordcorpus.ingest.importer_files import load_importer, shipped_importers
from ordcorpus.ingest.readers.transcripts import joined
from ordcorpus.ingest.speech.neighbours import (
    language_in_folder,
    notation_in_folder,
    plain_labels,
)
from ordcorpus.ingest.speech.notations import as_recognised
from ordcorpus.ingest.speech.segmenters import segmenter_for
from ordcorpus.ingest.speech.structures import structures_of
from ordcorpus.ingest.speech.tiers.choice import TierChoice
from ordcorpus.ingest.speech.tiers.names import named
from ordcorpus.ingest.speech.tiers.roles import choose_roles
from ordcorpus.ingest.speech.tiers.speakers import annotation_speakers
from ordcorpus.ingest.speech.tools import tools_of
from ordcorpus.ingest.speech.transcriber import Transcriber
from ordcorpus.ingest.speech.turns import Turn, sentences_of_turn, turns_of
from ordcorpus.ingest.speech.utterances import Spoken, UtteranceReader
from ordcorpus.language.scripts import JAPANESE, language_note
from ordcorpus.language.unspaced import japanese_unless_mistaken
from ordcorpus.messages import advise, option, passage
from ordcorpus.model.batch import (
    DETAILS,
    DOCUMENTS,
    Batch,
    detail_rows,
    distinct_types,
    sentences_of,
    table_of,
)
from ordcorpus.model.document import Annotation, Document
from ordcorpus.model.kinds import COMMENT
from ordcorpus.model.values import composed, field_name
from ordcorpus.util.arrays import edges_of, strings

_LONGEST_EXAMPLE = 40


def speech_batch(documents: dict[Path, Document], importer: Importer, notes: list[str]) -> Batch:
    """Choose the speech, and count it. `documents` has the leading half of a pair first."""
    _, names = tools_of(importer.definition)
    choices = choose_roles(
        list(map(link_estimated_tiers, documents.values())), importer.tiers, names
    )
    speech = [choice for choice in choices if choice.role == "speech"]
    if importer.tiers.speaker_from_folder and not any(
        choice.speaker or choice.role == "speaker" for choice in choices
    ):
        for choice in choices:
            choice.speaker = composed(next(iter(documents)).parent.name) or None
    notes += [_choice_note(choices, importer), *_twin_notes(speech)]
    path, as_named = next(iter(documents)), importer
    notation, reason = notation_in_folder(choices, importer, path)
    if notation:
        notes.append(_notation_note(notation, reason))
    importer = as_recognised(importer, notation)
    transcriber, _ = tools_of(importer.definition)
    language = importer.language
    labels = plain_labels(choices, importer)
    if speech and language is None:
        language = language_in_folder(" ".join(labels), as_named, path)
        notes.append(language_note(language))
    elif language == JAPANESE:
        language = japanese_unless_mistaken(" ".join(labels), notes)
    # Signs break up a clause, so that it may look as short as a word.
    are_short = not transcriber.has_signs and all(choice.holds_single_words for choice in speech)
    segmenter, analyser = segmenter_for(language, labels, are_short=are_short)
    reader = UtteranceReader(choices, transcriber, segmenter)
    turns = turns_of(reader.utterances(), importer.tiers.sentence_gap)
    for copy, extra in reader.extra.items():
        file = list(documents)[copy.file].name
        notes.append(
            f'also {counted(extra, "annotation")} that only "{copy.tier.name}" in {file} has'
        )
    if reader.unattributed:
        overlaps = counted(reader.unattributed, "overlap")
        notes.append(f"speaker unknown in {overlaps}, where codes and stretches do not agree")
    notes += _uncounted_note(turns, transcriber, importer)
    if not importer.tiers.fix_speech:
        notes += _importer_advice(choices)

    fields = importer.file_name.values(path)
    if importer.file_name.fields and not fields:
        notes.append(f"its name does not tell the {listing(importer.file_name.fields)}")

    whole = joined(list(documents.values()))
    fields = _named_values(whole.fields) | fields
    if turns:
        fields |= analyser

    token_types, text = _tokens(turns, importer)
    speakers = sorted({turn.speaker for turn in turns if turn.speaker})
    details = {
        **text,
        "document_fields": _rows("document_fields", list(fields.items())),
        "speakers": _rows("speakers", [(speaker,) for speaker in speakers]),
        "file_speaker_fields": _rows("file_speaker_fields", _speaker_values(whole, speakers)),
        "tiers": _tiers(choices, list(documents)),
        "annotations": _annotations(choices, reader.speaker_labels, turns),
        "media": _rows("media", whole.media),
        "vocabulary_entries": _rows("vocabulary_entries", whole.vocabularies),
    }
    return Batch(table_of(DOCUMENTS, language=strings([language])), token_types, details)


def _named_values(header: dict[str, str]) -> dict[str, str]:
    values = {field_name(name): composed(value).strip() for name, value in header.items()}
    return {name: value for name, value in values.items() if name and value}


def _speaker_values(document: Document, speakers: list[str]) -> list[tuple[str, str, str]]:
    """A header may also list people who say nothing."""
    described = {composed(code).strip(): row for code, row in document.speaker_fields.items()}
    return [
        (speaker, *item)
        for speaker in speakers
        for item in _named_values(described.get(speaker, {})).items()
    ]


def _choice_note(choices: list[TierChoice], importer: Importer) -> str:
    def described(choice: TierChoice) -> str:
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
    advice = passage("import options", advise("name one with {speech_tier:import}"), "it has")
    return "no tier looks like speech; " + advice + f": {tiers}"


def _twin_notes(speech: list[TierChoice]) -> list[str]:
    """A few like labels may be a copied tier or people speaking in chorus, so both count."""
    by_labels = defaultdict(list)
    for choice in speech:
        if labels := tuple((a.start, a.end, a.value) for a in choice.timeline.annotations):
            by_labels[labels].append(f'"{choice.tier.name}"')
    advice = advise("; if one is a copy, name the other with {speech_tier:import}")
    return [
        f"{listing(names)} have the same labels at the same times, and each counts"
        + passage("import options", advice)
        for names in by_labels.values()
        if len(names) > 1
    ]


def _importer_named(name: str) -> str:
    return passage("import options", option("importer", name, of="import"), f"the importer {name}")


def _notation_note(notation: Importer, reason: str) -> str:
    otherwise = passage("import options", " (if not, use " + _importer_named("orthographic") + ")")
    return f"{notation.title}, {reason}" + otherwise


def _uncounted_note(turns: list[Turn], transcriber: Transcriber, importer: Importer) -> list[str]:
    """How much of what may be speech was taken for comments."""
    comments = [
        item.token.word
        for turn in turns
        for utterance in turn.utterances
        for item in utterance.spoken
        if item.token.kind == COMMENT and transcriber.may_be_speech(item.token)
    ]
    if not comments:
        return []
    words = counted(sum(len(comment.split()) for comment in comments), "word")
    example = shorten(Counter(comments).most_common(1)[0][0], _LONGEST_EXAMPLE, placeholder="…")
    remedy = "if that is speech, take it out of the brackets"
    if importer.notations and example[0] in "[(":
        remedy += passage("import options", " or use " + _importer_named("jefferson"))
    return [f"{words} in brackets not counted, such as {example} (" + remedy + ")"]


def _importer_advice(choices: list[TierChoice]) -> list[str]:
    """Point to a shipped importer that was made for exactly these tiers."""
    return [
        "these are the tiers of "
        + _importer_named(importer.name)
        + ", which also knows their marks"
        for importer in map(load_importer, shipped_importers())
        if all(
            any(named(choice.tier, patterns) for choice in choices)
            for patterns in (importer.tiers.speech, importer.tiers.speaker)
        )
    ]


def _tokens(turns: list[Turn], importer: Importer) -> tuple[pa.Table, dict[str, pa.Table]]:
    """The types, and the details that hold the sentences and structures."""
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
    # The transcriber hands out the same object for most equal tokens, and ids hash fastest.
    keys = [(id(item.token), item.tags) if item.tags else id(item.token) for item in spoken]
    lexicon = dict(zip(keys, spoken, strict=True))
    rows = {key: row for row, key in enumerate(lexicon)}
    stream = np.array([rows[key] for key in keys], np.int32)
    token_types, numbers = distinct_types(_token_types(list(lexicon.values())))
    edges = edges_of([len(sentence) for _, _, sentence in numbered])

    def by_sentence(values: list[Any], kind: pa.DataType) -> pa.Array:
        return pa.ListArray.from_arrays(edges.astype(np.int32), pa.array(values, kind))

    sentences = sentences_of(
        numbers[stream],
        edges,
        document_id=np.zeros(len(numbered), np.int32),
        turn=[number for number, _, _ in numbered],
        speaker=[speaker for _, speaker, _ in numbered],
        start_times=by_sentence([item.timed_by.start for item in spoken], pa.float64()),
        end_times=by_sentence([(i.ended_by or i.timed_by).end for i in spoken], pa.float64()),
        starts_measured=by_sentence(
            [item.is_first and item.timed_by.start_measured for item in spoken], pa.bool_()
        ),
        ends_measured=by_sentence(
            [i.is_last and (i.ended_by or i.timed_by).end_measured for i in spoken], pa.bool_()
        ),
    )
    structures = structures_of([i.token for i in lexicon.values()], stream, edges, importer.marks)
    return token_types, {"sentences": sentences, **structures}


def _token_types(lexicon: list[Spoken]) -> pa.Table:
    columns: dict[str, list[str | None]] = defaultdict(lambda: [None] * len(lexicon))
    for row, item in enumerate(lexicon):
        for name, value in item.token.attributes + item.tags:
            columns[name][row] = value
    for name in ("word", "lc", "kind", "space"):
        columns[name] = list(map(attrgetter(f"token.{name}"), lexicon))
    return pa.table({name: strings(values) for name, values in columns.items()})


def _rows(detail: str, rows: list[Any]) -> pa.Table:
    return detail_rows(detail, [(0, *row) for row in rows])


def _tiers(choices: list[TierChoice], paths: list[Path]) -> pa.Table:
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
    choices: list[TierChoice], speaker_labels: dict[Annotation, str], turns: list[Turn]
) -> pa.Table:
    firsts: dict[Annotation | None, int] = {}
    ends: dict[Annotation, int] = {}
    heard: dict[Annotation, str | None] = {}
    position = 0
    for utterance in (utterance for turn in turns for utterance in turn.utterances):
        firsts.setdefault(utterance.annotation, position)
        for place, item in enumerate(utterance.spoken, position):
            for word in item.held_by:
                firsts.setdefault(word, place)
                ends[word], heard[word] = place + 1, utterance.speaker
        ends[utterance.annotation] = position = position + len(utterance.spoken)
        heard[utterance.annotation] = utterance.speaker
    speakers = annotation_speakers(choices, heard | speaker_labels)
    listed = [annotation for choice in choices for annotation in choice.tier.annotations]
    numbers: dict[Annotation | None, int] = {a: number for number, a in enumerate(listed)}
    sizes = {annotation: end - firsts[annotation] for annotation, end in ends.items()}
    return table_of(
        DETAILS["annotations"],
        document_id=np.zeros(len(listed), np.int32),
        number=np.arange(len(listed)),
        tier=np.repeat(np.arange(len(choices)), [len(c.tier.annotations) for c in choices]),
        parent=[numbers.get(a.parent) for a in listed],
        speaker=list(map(speakers.get, listed)),
        value=[a.value for a in listed],
        start_time=[a.start for a in listed],
        end_time=[a.end for a in listed],
        timing=[a.timing for a in listed],
        start_measured=[a.start_measured for a in listed],
        end_measured=[a.end_measured for a in listed],
        first_token=list(map(firsts.get, listed)),
        tokens=list(map(sizes.get, listed)),
        id_in_file=[a.id for a in listed],
        vocabulary_entry=[a.vocabulary_entry for a in listed],
    )
