"""Texts with their personal names marked, from treebanks and corpora of named entities."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import groupby
from pathlib import Path
from typing import Any

UNSURE = "?"
"""In place of an IOB tag."""

_SENTENCES_OF_NO_DOCUMENT, _WORDS_OF_A_PASSAGE = 40, 7
_PERSON = ("-PER", "-person", "-PERSON")
_PLACE_OR_GROUP = ("-LOC", "-ORG", "-GPE", "-FAC", "-location", "-corporation", "-group")
_ENTITY = re.compile(r"\((\d+)-(\w+)[^()]*(\)?)|(\d+)\)")
# Some sources tag these as people's names, and others do not. They identify nobody.
_NO_NAME = re.compile(
    r"(?:mrs?|ms|miss|madam|sir|dr|prof|professor|president|vice|secretary|senator|speaker|whip"
    r"|chief|justice|judge|general|director|chairman|minister|governor|protector|regent|emperor"
    r"|queen|prince|princess|lord|lady|pope|fellow|student|undergraduate|faculty|mom|dad|god"
    r"|бог(?:а|у|ом|е)?|боже|господ[ьиау]|президент\w*|世|ii+|iv|vi+|ix|xi+|xi?vi*)\.?",
    re.IGNORECASE,
)
_CONTACT = re.compile(r"[@#]|://|^www\.|\w\.(com|org|net|edu|gov|ru)\b")


@dataclass(frozen=True)
class Token:
    word: str
    space: str
    is_tagged_as_name: bool
    is_unsure: bool = False
    """Whether its source would not have said so if it were a name, as of a foreign word."""
    is_other_name: bool = False
    """Whether it is in the name of a place, a firm or the like."""

    @property
    def is_name(self) -> bool:
        return self.is_tagged_as_name and not _NO_NAME.fullmatch(self.word)

    @property
    def is_counted(self) -> bool:
        """Whether it is a word. Addresses, handles and hashtags are not."""
        return any(map(str.isalnum, self.word)) and not _CONTACT.search(self.word)


Sentence = list[Token]
Document = list[Sentence]


def text_of(sentence: Iterable[Token]) -> str:
    return "".join(token.word + token.space for token in sentence).strip()


def as_speech(document: Document) -> Document:
    """Without capitals or punctuation. Japanese gets no spaces for what it loses."""
    spoken = []
    for sentence in document:
        tokens: Sentence = []
        for token in sentence:
            if any(map(str.isalnum, token.word)):
                tokens.append(replace(token, word=token.word.lower()))
            elif tokens and tokens[-1].word[-1] < "\u3000":
                tokens[-1] = replace(tokens[-1], space=" ")
        spoken.append(tokens)
    return list(filter(None, spoken))


def read_gold(path: Path) -> list[Document]:
    """A CoNLL-U file, factRuEval's folder, Stockmark's JSON, Megagon's .spacy, or IOB tags."""
    if path.is_dir():
        return [list(_factrueval(tokens)) for tokens in sorted(path.glob("*/*.tokens"))]
    if path.suffix == ".spacy":
        return _in_runs(list(_megagon(path)))
    text = path.read_text("utf-8")
    if path.suffix == ".json":
        return _in_runs(list(map(_stockmark, json.loads(text))))
    parts = re.split(r"(?m)^(?:# newdoc|-DOCSTART-).*\n", text)
    read = _treebank if path.suffix == ".conllu" else _iob
    documents = [list(filter(None, map(read, re.split(r"\n\s*\n", part)))) for part in parts]
    documents = list(filter(None, documents))
    if len(documents) == 1 or max(map(len, documents)) == 1:
        return _in_runs([sentence for document in documents for sentence in document])
    return documents


def read_training_gold(paths: list[Path], unseen: list[Path]) -> Iterator[Document]:
    """Each sentence once, and none that is in an `unseen` file or shares a passage with one.

    Treebanks have moved sentences between their sets from release to release, and quote books.
    """
    sentences = [s for path in unseen for document in read_gold(path) for s in document]
    withheld = set(map(_letters, sentences))
    passages = {passage for sentence in sentences for passage in _passages(sentence)}
    for path in paths:
        for document in read_gold(path):
            fresh = [s for s in document if _letters(s) not in withheld]
            if fresh := [s for s in fresh if passages.isdisjoint(_passages(s))]:
                withheld.update(map(_letters, fresh))
                yield fresh


def _letters(sentence: Sentence) -> str:
    return "".join(filter(str.isalpha, text_of(sentence)))


def _passages(sentence: Sentence) -> Iterator[tuple[str, ...]]:
    words = re.findall(r"[^\W\d]+", text_of(sentence).lower())
    return zip(*(words[start:] for start in range(_WORDS_OF_A_PASSAGE)), strict=False)


def _in_runs(sentences: list[Sentence]) -> list[Document]:
    size = _SENTENCES_OF_NO_DOCUMENT
    return [sentences[start : start + size] for start in range(0, len(sentences), size)]


def _rows(block: str) -> list[list[str]]:
    lines = (line for line in block.splitlines() if line.strip() and not line.startswith("# "))
    return [line.split("\t") if "\t" in line else line.split() for line in lines]


def _treebank(block: str) -> Sentence:
    tokens, last_of_range, space_of_range = [], 0, ""
    entities: dict[str, str] = {}
    for number, word, _, pos, xpos, features, _, relation, _, misc, *_ in _rows(block):
        space = "" if "SpaceAfter=No" in misc else " "
        if "-" in number:
            last_of_range, space_of_range = int(number.partition("-")[2]), space
        if not number.isdigit():
            continue
        if int(number) <= last_of_range:
            space = space_of_range if int(number) == last_of_range else ""
        marks = _ENTITY.findall("".join(re.findall(r"(?:^|\|)Entity=([^|]*)", misc)))
        entities |= {opened: kind for opened, kind, _, _ in marks if opened}
        if "人名" in xpos:
            is_name = True
        elif "NameType" in features:
            is_name = bool(re.search("NameType=(Giv|Sur|Pat|Prs)", features))
        elif entities:
            # GUM's people include titles (Dr.) and groups (Democrats).
            is_name = [*entities.values()][-1] == "person" and relation != "nmod:desc"
            is_name &= pos == "PROPN" and "Number=Plur" not in features
        else:
            is_name = pos == "PROPN" and "Animacy=Anim" in features
        for opened, _, bracket, closed in marks:
            entities.pop(opened if bracket else closed, None)
        is_russian = bool(re.match("[А-яЁё]", word))
        is_unsure = is_russian and pos == "PROPN" and not re.search("Animacy|NameType", features)
        is_unsure |= "Foreign=Yes" in features and pos == "X" and word.istitle()
        tokens.append(Token(word, space, is_name, is_unsure and not is_name, pos == "PROPN"))
    return tokens


def _iob(block: str) -> Sentence:
    """Universal NER numbers its tokens and gives the text; other files have a word and a tag."""
    rows = [row[1:3] if len(row) > 2 else row for row in _rows(block)]
    rows = [row for row in rows if len(row) == 2 and row[0].strip()]
    given = re.search(r"(?m)^# text = (.*)", block)
    tokens, end = [], 0
    for place, (word, tag) in enumerate(rows):
        if given:
            end = given[1].find(word, end) + len(word)
            is_spaced = given[1][end : end + 1] == " "
        else:
            following = rows[place + 1][0] if place + 1 < len(rows) else ""
            is_spaced = word not in "@#(" and not re.fullmatch("[.,:;!?)]+|'s|n't", following)
            is_spaced &= max(word[-1], following[:1]) < "\u3000"
        kinds = tag.endswith(_PERSON), tag == UNSURE, tag.endswith(_PLACE_OR_GROUP)
        tokens.append(Token(word, " " if is_spaced else "", *kinds))
    return tokens


def _factrueval(path: Path) -> Iterator[Sentence]:
    names, others = set(), set()
    for line in path.with_suffix(".spans").read_text("utf-8").splitlines():
        fields = line.split()
        if fields[1] in ("name", "surname", "patronymic", "nickname"):
            names.update(fields[7 : 7 + int(fields[5])])
        elif fields[1] in ("loc_name", "org_name"):
            others.update(fields[7 : 7 + int(fields[5])])
    for is_filled, lines in groupby(path.read_text("utf-8").splitlines(), bool):
        if is_filled:
            rows = [line.split(" ", 3) for line in lines]
            starts = {int(row[1]) for row in rows}
            yield [
                Token(
                    word,
                    "" if int(start) + int(size) in starts else " ",
                    number in names,
                    is_other_name=number in others,
                )
                for number, start, size, word in rows
            ]


def _stockmark(record: dict[str, Any]) -> Sentence:
    """Each letter is a token."""
    kinds = {place: e["type"] for e in record["entities"] for place in range(*e["span"])}
    # A firm or an event may be called after someone.
    return [
        Token(letter, "", kind == "人名", kind not in (None, "人名", "地名"), kind is not None)
        for at, letter in enumerate(record["text"])
        for kind in [kinds.get(at)]
    ]


def _megagon(path: Path) -> Iterator[Sentence]:
    """Its named entities have the nicknames, and its tags the surnames within names of firms."""
    texts = import_module("spacy.tokens").DocBin().from_disk(path)
    for text in texts.get_docs(import_module("spacy.vocab").Vocab()):
        for sentence in text.sents:
            yield [
                Token(
                    token.text,
                    token.whitespace_,
                    "人名" in token.tag_ or (token.ent_type_ == "PERSON" and "名詞-" in token.tag_),
                    is_other_name="固有名詞" in token.tag_,
                )
                for token in sentence
            ]
