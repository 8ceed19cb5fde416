"""More text for the trainer, model-labelled.

python -m benchmarks.anonymising_model.silver ru|en FILE... > silver.iob2

Each file has a sentence or a paragraph on each line. Russian needs Natasha, and English
Transformers. The teachers see the capitals, so their labels can teach how to do without them.
"""

import re
import sys
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path

from benchmarks.anonymising_gold import UNSURE
from ordcorpus.export.anonymise.finding.lexicons import entry_of

Entity = tuple[int, int, str]
Teacher = Callable[[list[str]], Iterator[list[Entity]]]

_TOKEN = re.compile(r"[^\W\d_]+(?:['’](?![sS]\b)[^\W\d_]+)*|['’][sS]\b|\d+|\S")
_LINES_OF_A_DOCUMENT, _SURE = 30, 0.9


def _natasha() -> Teacher:
    natasha = import_module("natasha")
    tagger = natasha.NewsNERTagger(natasha.NewsEmbedding())
    return lambda lines: (
        [(span.start, span.stop, span.type) for span in markup.spans]
        for markup in tagger.map(lines)
    )


def _bert() -> Teacher:
    tagger = import_module("transformers").pipeline(
        "ner", "dslim/bert-base-NER", aggregation_strategy="first", dtype="bfloat16"
    )
    return lambda lines: (
        [(e["start"], e["end"], e["entity_group"] if e["score"] > _SURE else UNSURE) for e in found]
        for found in map(tagger, lines)
    )


def _label(word: str, kind: str | None, is_first: bool) -> str:
    """Where the teacher, the capitals and the dictionaries disagree, nothing is taught."""
    if not word[0].isupper():
        return UNSURE if kind == "PER" and word.isalpha() and len(word) > 1 else "O"
    entry = entry_of(word)
    is_plain = entry.is_common and not entry.is_listed
    if kind == "PER":
        return UNSURE if is_first and is_plain and len(word) > 1 else "B-PER"
    if kind is None:
        return "O" if (is_first and is_plain) or word == "I" else UNSURE
    is_only_personal = entry.is_listed and "listed-personal>0.95" in entry.classes
    return UNSURE if kind == UNSURE or is_only_personal else f"B-{kind}"


def _rows(line: str, entities: list[Entity]) -> Iterator[str]:
    kinds = {place: kind for start, end, kind in entities for place in range(start, end)}
    is_first = True
    for number, token in enumerate(_TOKEN.finditer(line), 1):
        yield f"{number}\t{token[0]}\t{_label(token[0], kinds.get(token.start()), is_first)}"
        is_first = token[0] in '.!?…:"«“—–-('


def main(language: str, *files: str) -> None:
    teacher = {"ru": _natasha, "en": _bert}[language]()
    for file in files:
        text = Path(file).read_text("utf-8")
        lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
        for number, (line, entities) in enumerate(zip(lines, teacher(lines), strict=True)):
            if number % _LINES_OF_A_DOCUMENT == 0:
                print("# newdoc")
            print(f"# text = {line}", *_rows(line, entities), "", sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
