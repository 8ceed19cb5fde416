"""Real English for the benchmarks, from NLTK's data: as text files, and as one vertical file."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from simplemma import lemmatize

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
    folder.mkdir()
    for name, text in texts(corpora):
        (folder / f"{name}.txt").write_text(text, encoding="utf-8")


def write_vertical(corpora: Path, path: Path) -> None:
    """Each word gets its commonest Penn tag in the CoNLL-2000 data, and simplemma's lemma."""
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    for line in (corpora / "conll2000" / "train.txt").read_text(encoding="utf-8").splitlines():
        if line:
            word, tag, _ = line.split()
            tags[word.lower()][tag] += 1

    @cache
    def token_line(word: str) -> str:
        known = tags.get(word.lower())
        tag = known.most_common(1)[0][0] if known else "NNP" if word[0].isupper() else "NN"
        line = f"{word}\t{tag}\t{lemmatize(word, lang='en')}\n"
        return line.replace("&", "&amp;").replace("<", "&lt;")

    with path.open("w", encoding="utf-8") as file:
        for name, text in texts(corpora):
            file.write(f'<text id="{name}" collection="{name.partition("-")[0]}">\n')
            for sentence in re.split(r"(?<=[.!?])\s+", text):
                if words := _TOKEN.findall(sentence):
                    file.write(f"<s>\n{''.join(map(token_line, words))}</s>\n")
            file.write("</text>\n")
