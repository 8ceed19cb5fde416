"""FLEx's interlinear texts: phrases of words of morphs, each with typed items."""

from pathlib import Path

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.xml_files import Element, line_of
from ordcorpus.formats.speech.tier_building import (
    DIVIDED,
    TierBuilder,
    notation_type,
    phrase_of,
    seconds_of,
    stretch,
    tidy,
)
from ordcorpus.model.document import Annotation, Document, Media

_Item = tuple[str, str, str]
"""A type, a writing system and a label."""
_NOTATION = notation_type("field")


def read_flextext(root: Element, path: Path, notes: list[str]) -> Document:
    texts = list(root.iter("interlinear-text"))
    if not texts:
        raise SourceError(path, "it has no <interlinear-text>, as FLEx's texts have")
    builder = TierBuilder(path)
    for text in texts:
        builder.start_text(_fields(text))
        for number, paragraph in enumerate(text.iter("paragraph"), 1):
            # FieldWorks 7 wrote <word> for a phrase.
            for element in paragraph.iterfind("phrases/*"):
                if phrase := _add_phrase(builder, element, path):
                    builder.add_label(phrase, "paragraph", str(number))
    document = builder.document(notes)
    if len(texts) == 1:
        links = (media.get("location") for media in root.iter("media"))
        document.media = [Media(url, None, None, 0) for url in links if url]
    return document


def _items(element: Element) -> list[_Item]:
    """An item's text may lie in runs of several styles."""
    return [
        (item.get("type", ""), item.get("lang", ""), label)
        for item in element.iterchildren("item")
        if (label := tidy("".join(item.itertext()) if len(item) else item.text))  # type: ignore[arg-type]
    ]


def _fields(text: Element) -> dict[str, str]:
    """A second title or comment is named for its language."""
    fields: dict[str, str] = {}
    for kind, language, label in _items(text):
        fields.setdefault(f"{kind}_{language}" if kind in fields else kind, label)
    return fields


def _take(items: list[_Item], *kinds: str) -> str:
    """Remove the baseline, which is the first item of such a type, and return its label."""
    for number, (kind, _, label) in enumerate(items):
        if kind in kinds:
            del items[number]
            return label
    return ""


def _add_phrase(builder: TierBuilder, element: Element, path: Path) -> Annotation | None:
    items, words = _items(element), []
    for word in element.iterfind("words/word"):
        word_items = _items(word)
        morphs = word.findall("morphemes/morph")
        # An export may show no line of words, and then only the morphs spell them.
        spelling = _take(word_items, "txt", "punct") or "".join(
            _take(_items(morph), "txt").strip("-=") for morph in morphs
        )
        if spelling:
            words.append((spelling, word_items, morphs))
    spellings = [spelling for spelling, _, _ in words]
    baseline = _take(items.copy(), "txt")
    if not words or baseline.replace(" ", "") == "".join(spellings).replace(" ", ""):
        _take(items, "txt")
    else:
        baseline = phrase_of(spellings)
    if not baseline and all(kind == "segnum" for kind, _, _ in items):
        return None
    start, end = (
        seconds_of(offset, path, line_of(element)) / 1000 if offset else None
        for offset in (element.get("begin-time-offset"), element.get("end-time-offset"))
    )
    speaker = tidy(element.get("speaker")) or None
    phrase = builder.add(stretch(baseline, start, end), "phrase", speaker, "speech", _NOTATION)
    for spelling, word_items, morphs in words:
        part = builder.add_part(phrase, "word", spelling, "words", DIVIDED)
        for morph in morphs:
            _add_morph(builder, part, morph)
        _add_items(builder, part, "word", word_items)
    _add_items(builder, phrase, "phrase", items)
    return phrase


def _add_morph(builder: TierBuilder, word: Annotation, element: Element) -> None:
    items = _items(element)
    form = _take(items, "txt") or _take(items.copy(), "cf")
    morph = builder.add_part(word, "morph-txt", form)
    _add_items(builder, morph, "morph", items)
    if kind := element.get("type"):
        builder.add_label(morph, "morph-type", kind)


def _add_items(builder: TierBuilder, parent: Annotation, level: str, items: list[_Item]) -> None:
    """The tiers have the names that ELAN gives them when it opens such a file."""
    has_tag = False
    for kind, language, label in items:
        is_tag = level == "word" and kind == "pos" and not has_tag
        has_tag |= is_tag
        name = f"{level}-{kind}-{language}" if language else f"{level}-{kind}"
        builder.add_label(parent, name, label, "pos" if is_tag else "other")
