"""The bare analysers: the time of their analysis alone, and the text that they tag."""

import re
import time
from collections.abc import Iterator
from functools import cache
from itertools import cycle
from pathlib import Path

import fugashi
import ipadic
import pymorphy3

from benchmarks.english import sentences
from benchmarks.verticals import TaggedDocument, token_line
from ordcorpus.formats.io.decoding import TextFile

# Folders of books have no metadata, so their files are dealt out to made-up genres in turn.
_SHELVES = ("first", "second", "first", "third", "first", "second", "fourth")
_MECAB_FORMAT = r'-F "%m\\t%f[0]\\t%f[6]\\n" -U "%m\\t%f[0]\\t%m\\n" -E ""'


def _texts(folder: Path) -> Iterator[str]:
    for path in sorted(folder.rglob("*.txt")):
        yield re.sub("[\0-\x08\x0e-\x1f]", "", TextFile(path).read())


def pymorphy_seconds(folder: Path) -> float:
    """One process that parses each word type once."""
    types = {word for text in _texts(folder) for word in re.findall(r"\w+(?:-\w+)*", text.lower())}
    parse = pymorphy3.MorphAnalyzer().parse
    start = time.perf_counter()
    for word in types:
        parse(word)
    return time.perf_counter() - start


def mecab_seconds(folder: Path) -> float:
    """One process that parses each line into MeCab's default output."""
    parse, seconds = fugashi.GenericTagger(ipadic.MECAB_ARGS).parse, 0.0
    for text in _texts(folder):
        lines = text.splitlines()
        start = time.perf_counter()
        for line in lines:
            parse(line)
        seconds += time.perf_counter() - start
    return seconds


def tagged_russian(folder: Path) -> Iterator[TaggedDocument]:
    parse = pymorphy3.MorphAnalyzer().parse

    @cache
    def line_of(word: str) -> str:
        best = parse(word)[0]
        return token_line(word, best.tag.POS or "X", best.normal_form)

    for genre, text in zip(cycle(_SHELVES), _texts(folder)):
        yield genre, (map(line_of, words) for words in sentences(text))


def tagged_japanese(folder: Path) -> Iterator[TaggedDocument]:
    parse = fugashi.GenericTagger(f"{ipadic.MECAB_ARGS} {_MECAB_FORMAT}").parse

    @cache
    def line_of(analysis: str) -> str:
        fields = analysis.split()
        return token_line(*fields) if len(fields) == 3 else ""

    for genre, text in zip(cycle(_SHELVES), _texts(folder)):
        pieces = re.findall(r"[^。\s]+。?", text)
        yield genre, (map(line_of, parse(sentence).split("\n")) for sentence in pieces)
