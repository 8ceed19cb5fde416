"""Other ways in which a training text might have been written or said."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from random import Random
from typing import Any

from benchmarks.anonymising_gold import Document, Sentence, Token, as_speech
from ordcorpus.export.anonymise.finding.lexicons import key_of, word_classes
from ordcorpus.export.anonymise.finding.usage import usage_classes, usage_table
from ordcorpus.language.tagging.russian_dictionary import russian_morphology

_MOST_JOINED = 6
_KINDS_OF_NAME = ("given<1500", "surname<30000", "人名=姓", "人名=名", "人名=一般")


def variants(document: Document, chance: Random) -> Iterator[Document]:
    """As it is written; as speech; and as transcribers write it, with capitals for names alone."""
    yield document
    if any(token.word > "\u3000" and token.word.isalpha() for token in document[0]):
        document = _with_other_listed_names(document, chance)
        yield as_speech(document) if chance.random() < 0.5 else document
        return
    if chance.random() < 0.5:
        document = _with_other_listed_names(_with_other_given_names(document, chance), chance)
    spoken = as_speech(document)
    yield list(_run_together(spoken, chance)) if chance.random() < 0.5 else spoken
    if chance.random() < 0.3:
        yield [_with_few_capitals(sentence, chance) for sentence in document]


def _run_together(document: Document, chance: Random) -> Iterator[Sentence]:
    while document:
        count = chance.randint(1, _MOST_JOINED)
        yield [t for *most, last in document[:count] for t in (*most, replace(last, space=" "))]
        document = document[count:]


def _with_few_capitals(sentence: Sentence, chance: Random) -> Sentence:
    is_careless = chance.random() < 0.2
    return [
        replace(token, word=token.word.lower())
        if is_careless or (place == 0 and not token.is_name)
        else token
        for place, token in enumerate(sentence)
        if token.word not in ".,"
    ] or sentence


def _kind_of_name(word: str) -> tuple[str, bool] | None:
    classes = word_classes().get(key_of(word), "").split()
    return next(((kind, word < "㐀") for kind in _KINDS_OF_NAME if kind in classes), None)


@cache
def _listed_names(kind: tuple[str, bool]) -> list[str]:
    words = usage_table("japanese" if "人名" in kind[0] else "latin")[0]
    return [word for word in words if len(word) > 1 and _kind_of_name(word) == kind]


def _with_other_listed_names(document: Document, chance: Random) -> Document:
    """In English and Japanese, any name of the lists may stand where a famous one does."""
    others: dict[str, str] = {}

    def renamed(token: Token) -> Token:
        if not (token.is_name and len(token.word) > 1 and (kind := _kind_of_name(token.word))):
            return token
        other = others.setdefault(token.word, chance.choice(_listed_names(kind)))
        return replace(token, word=other.title())

    return [list(map(renamed, sentence)) for sentence in document]


@cache
def _as_given_name(word: str) -> Any:
    readings = russian_morphology().parse(word)
    return next((r for r in readings if r.is_known and {"Name", "sing"} in r.tag), None)


@cache
def _given_names(gender: str) -> list[Any]:
    """The Russian ones that are in use. Short forms count thrice, since people talk in those."""
    names = []
    for word in usage_table("russian")[0]:
        if "used-given>-0.5" in usage_classes(word, "russian"):
            name = _as_given_name(word)
            if name and name.tag.case == "nomn" and name.tag.gender in (gender, None):
                names += [name] * (3 if len(word) < 6 and word[-1] in "ая" else 1)
    return names


def _with_other_given_names(document: Document, chance: Random) -> Document:
    """Books and news have few of the names that people call each other by: Рома, Люде, Тань."""
    others: dict[str, Any] = {}

    def renamed(token: Token) -> Token:
        name = token.is_name and len(token.word) > 2 and _as_given_name(token.word)
        if not name or not name.tag.gender:
            return token
        other = others.setdefault(name.normal_form, chance.choice(_given_names(name.tag.gender)))
        is_called = name.tag.case == "nomn" and token.space == "" and chance.random() < 0.3
        form = (is_called and other.inflect({"voct"})) or other.inflect({name.tag.case})
        return replace(token, word=form.word.title()) if form else token

    return [list(map(renamed, sentence)) for sentence in document]
