"""A document's speech in the order in which it was said, for the formats that have no tiers."""

from ordcorpus.formats.speech.estimated_tiers import link_estimated_tiers
from ordcorpus.formats.speech.spoken import Speech, SpokenLine, SpokenToken
from ordcorpus.ingest.importer_files import load_importer
from ordcorpus.ingest.speech.neighbours import plain_labels
from ordcorpus.ingest.speech.notations import as_recognised, notation_of
from ordcorpus.ingest.speech.segmenters import segmenter_for
from ordcorpus.ingest.speech.tiers.choice import TierChoice
from ordcorpus.ingest.speech.tiers.roles import choose_roles
from ordcorpus.ingest.speech.tools import tools_of
from ordcorpus.ingest.speech.turns import sentences_of_turn, turns_of
from ordcorpus.ingest.speech.utterances import Utterance, UtteranceReader
from ordcorpus.language.counting_forms import counting_form
from ordcorpus.language.scripts import recognise_language
from ordcorpus.language.transcripts import Token
from ordcorpus.model.document import Annotation, Document


def speech_of(document: Document) -> Speech:
    """The speech that an import would count, with the same speakers and words."""
    importer = load_importer("speech")
    choices = choose_roles(
        [link_estimated_tiers(document)], importer.tiers, tools_of(importer.definition)[1]
    )
    importer = as_recognised(importer, notation := notation_of(choices, importer))
    labels = plain_labels(choices, importer)
    language = recognise_language(" ".join(labels))
    speech = [choice for choice in choices if choice.role == "speech"]
    are_words = all(choice.holds_single_words for choice in speech)
    segmenter, _ = segmenter_for(language, labels, are_short=are_words)
    utterances = UtteranceReader(choices, tools_of(importer.definition)[0], segmenter).utterances()
    lines = (
        _sentences(utterances, importer.tiers.sentence_gap)
        if all(choice.content == "words" for choice in speech)
        else [_line(utterance) for utterance in utterances]
    )
    labelled = [choice for choice in choices if choice.timeline.annotations]
    return Speech(
        lines,
        language,
        [choice.tier for choice in labelled if choice.role == "words"],
        [choice.tier for choice in labelled if choice.role not in ("speech", "speaker", "words")],
        bool(notation and notation.signs),
    )


def _line(utterance: Utterance) -> SpokenLine:
    annotation, choice = utterance.annotation, utterance.choice
    under = {
        tier.tier: labels
        for tier in dict.fromkeys([*_descendants(choice), *choice.words])
        if (labels := tier.timeline.belonging_to(annotation, choice.tier))
    }
    tokens = [_token(item.token) for item in utterance.spoken]
    return SpokenLine(annotation, choice.tier, utterance.speaker, tokens, under)


def _token(token: Token) -> SpokenToken:
    return SpokenToken(token.word, _plain_spelling(token), token.kind, token.space)


def _plain_spelling(token: Token) -> str:
    """A word without the signs of its notation, and with its capitals where they can be told.

    >>> _plain_spelling(Token("°Ye::s", "yes", "word", " "))
    'Yes'
    """
    if token.word.isalpha():
        return token.word
    letters = "".join(c for c in token.word if c.isalnum() or c.lower() in token.lc or c in "’‐‑")
    if counting_form(letters) == token.lc:
        return letters
    return token.lc.capitalize() if letters[:1].isupper() else token.lc


def _descendants(choice: TierChoice) -> list[TierChoice]:
    return [
        below
        for child in choice.children
        if child.role not in ("speech", "speaker")
        for below in (child, *_descendants(child))
    ]


def _sentences(words: list[Utterance], gap: float) -> list[SpokenLine]:
    """An aligner's file has only words, and nobody wants a line for each."""
    lines = []
    for turn in turns_of(words, gap):
        tier = turn.utterances[0].choice.tier
        for sentence in filter(None, sentences_of_turn(turn, gap, by_marks=False)):
            timed = list(dict.fromkeys(item.timed_by for item in sentence))
            label = " ".join(word.value.strip() for word in timed)
            whole = Annotation(label, timed[0].start, timed[-1].end, timed[0].timing)
            tokens = [_token(item.token) for item in sentence]
            lines.append(SpokenLine(whole, tier, turn.speaker, tokens, {tier: timed}))
    return sorted(lines, key=lambda line: line.annotation.start or 0)
