"""Real English for the benchmarks, from NLTK's data: as text files, and tagged."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from simplemma import lemmatize

from benchmarks.verticals import TaggedDocument, finished, token_line

_RUNNING_TEXT = (
    "abc",
    "brown",
    "europarl_raw/english",
    "gutenberg",
    "inaugural",
    "masc_tagged",
    "movie_reviews",
    "problem_reports",
    "reuters",
    "sentence_polarity",
    "state_union",
    "subjectivity",
    "webtext",
)
_TAGS = {"brown": r"/[^/\s]+(?=\s)", "masc_tagged": r"_[^_\s]+(?=\s)"}
_NOT_TEXT = ("README", "CONTENTS", "cat", "stopwords", ".")
_TOKEN = re.compile(r"\w+(?:[-'.]\w+)*|\S")


def texts(corpora: Path) -> Iterator[tuple[str, str]]:
    for collection in _RUNNING_TEXT:
        for path in sorted((corpora / collection).rglob("*")):
            if path.is_file() and not path.name.startswith(_NOT_TEXT):
                text = path.read_text(encoding="utf-8", errors="replace")
                if tag := _TAGS.get(collection):
                    text = re.sub(tag, "", text)
                name = "-".join(path.relative_to(corpora).with_suffix("").parts)
                yield name, re.sub("[\0-\x08\x0e-\x1f]", "", text)


def write_texts(corpora: Path, folder: Path) -> None:
    with finished(folder) as target:
        target.mkdir(exist_ok=True)
        for name, text in texts(corpora):
            (target / f"{name}.txt").write_text(text, encoding="utf-8")


def tagged(corpora: Path) -> Iterator[TaggedDocument]:
    """Words get simplemma's lemma and, as from a real tagger, a tag that depends on the context.

    It is the word's commonest Penn tag in the CoNLL-2000 data after the tag before it, or else
    anywhere.
    """
    tags: dict[tuple[str, str | None], Counter[str]] = defaultdict(Counter)
    before = "."
    for line in (corpora / "conll2000" / "train.txt").read_text(encoding="utf-8").splitlines():
        if line:
            word, tag, _ = line.split()
            for context in (before, None):
                tags[word.lower(), context][tag] += 1
            before = tag

    @cache
    def analysed(word: str, before: str) -> tuple[str, str]:
        known = tags.get((word.lower(), before)) or tags.get((word.lower(), None))
        tag = known.most_common(1)[0][0] if known else "NNP" if word[0].isupper() else "NN"
        return token_line(word, tag, lemmatize(word, lang="en")), tag

    def lines(words: list[str]) -> Iterator[str]:
        tag = "."
        for word in words:
            line, tag = analysed(word, tag)
            yield line

    for name, text in texts(corpora):
        yield name.partition("-")[0], map(lines, sentences(text))


def sentences(text: str) -> Iterator[list[str]]:
    """A rough division, good enough for any language that is written with spaces."""
    return map(_TOKEN.findall, re.split(r"(?<=[.!?])\s+", text))
