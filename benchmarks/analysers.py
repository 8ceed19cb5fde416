"""The bare analysers, which an import is compared with. Only the analysis itself is timed."""

import re
import time
from collections.abc import Iterator
from pathlib import Path

import fugashi
import ipadic
import pymorphy3

from ordcorpus.formats.decoding import TextFile


def _texts(folder: Path) -> Iterator[str]:
    return (TextFile(path).read() for path in sorted(folder.rglob("*.txt")))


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
