"""How many personal names `--anonymise` replaces: python -m benchmarks.anonymising GOLD...

Each file's raw text is imported and exported, as written and then without capitals or punctuation.
A name counts as replaced if none of its letters is left, and another word if any is lost.
"""

import argparse
import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import ordcorpus
from benchmarks.anonymising_gold import Document, as_speech, read_gold, text_of
from ordcorpus.export.anonymise.finding.lexicons import entry_of, key_of, word_classes

_PLACEHOLDER = re.compile("PERSON|NAME|PHONE|EMAIL|HANDLE|URL")


def _tokens(folder: Path) -> dict[str, list[str]]:
    by_document: dict[str, list[str]] = {}
    for row in map(json.loads, (folder / "tokens.jsonl").read_bytes().splitlines()):
        by_document.setdefault(row["document"], []).append(row["word"].replace("’", "'"))
    return by_document


def _lost_letters(before: list[str], after: list[str]) -> Iterator[bool]:
    """For each letter or digit, whether it was replaced. Of John's, the s is not."""
    for old, new in zip(before, after, strict=True):
        kept = re.fullmatch("(.*)".join(f"({re.escape(p)})" for p in _PLACEHOLDER.split(new)), old)
        gaps = [range(*kept.span(n)) for n in range(2, len(kept.regs), 2)] if kept else []
        lost = set(chain(*gaps)) if kept else range(len(old))
        yield from (place in lost for place, letter in enumerate(old) if letter.isalnum())


def _is_kind_of_person(word: str) -> bool:
    """Whether WordNet has it as a noun for people, and no list as a name: Protestant."""
    classes = set(word_classes().get(key_of(word), "").split())
    return bool(classes & {"sense=person", "proper=person"}) and not entry_of(word).is_listed


def score(documents: list[Document], folder: Path) -> tuple[Counter[str], list[str]]:
    """The counts, and a line for each error."""
    (texts := folder / "texts").mkdir()
    for number, document in enumerate(documents):
        (texts / f"{number:05}.txt").write_text("\n\n".join(map(text_of, document)), "utf-8")
    corpus = ordcorpus.open(folder / "corpus.ordc", create=True)
    corpus.add(texts, importer="text")
    corpus.export(folder / "plain", to="jsonl", unit="tokens")
    report = corpus.export(folder / "hidden", to="jsonl", unit="tokens", anonymise=True)
    key = report.side("key").to_arrow().to_pylist()
    pseudonyms = {row["original"]: row["replacement"] for row in key if row["of"] == "document"}
    doubtful = set(report.side("doubtful").to_arrow()["word"].to_pylist())
    plain, hidden = _tokens(folder / "plain"), _tokens(folder / "hidden")
    counts, errors = Counter(doubtful=len(doubtful)), []
    for number, document in enumerate(documents):
        name = f"{number:05}"
        letters = _lost_letters(plain[name], hidden[pseudonyms[name]])
        for sentence in document:
            for place, token in enumerate(sentence):
                lost = [next(letters) for letter in token.word if letter.isalnum()]
                if token.is_unsure or not token.is_counted:
                    continue
                counts["names" if token.is_name else "others"] += 1
                if token.is_name and not _is_kind_of_person(token.word):
                    counts.update(strict=1, strict_replaced=all(lost))
                if not all(lost) if token.is_name else any(lost):
                    kind = "missed" if token.is_name else "lost"
                    counts[kind] += 1
                    counts["listed"] += token.is_name and token.word in doubtful
                    context = text_of(sentence[max(place - 3, 0) : place + 4])
                    errors.append(f"{kind}\t{token.word}\t{context}")
        if next(letters, None) is not None:
            raise ValueError(f"document {name} was imported with other letters than it has")
    return counts, errors


def main(gold: list[Path], errors: Path | None) -> None:
    print(
        "file\ttext\tnames\treplaced\tor listed\tother words\treplaced\tdoubtful words"
        "\tnames without kinds of people\treplaced"
    )
    lines = []
    for path in gold:
        written = read_gold(path)
        for style, documents in (("written", written), ("speech", list(map(as_speech, written)))):
            with tempfile.TemporaryDirectory() as folder:
                n, mistakes = score(list(filter(None, documents)), Path(folder))
            lines += [f"{path.name}\t{style}\t{mistake}\n" for mistake in mistakes]
            replaced = 1 - n["missed"] / n["names"]
            print(
                *(path.name, style, n["names"], f"{replaced:.1%}"),
                f"{replaced + n['listed'] / n['names']:.1%}",
                *(n["others"], f"{n['lost'] / n['others']:.2%}", n["doubtful"]),
                *(n["strict"], f"{n['strict_replaced'] / n['strict']:.1%}"),
                sep="\t",
                flush=True,
            )
    if errors:
        errors.write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path, nargs="+")
    parser.add_argument("--errors", type=Path, help="list the errors in this file")
    main(**vars(parser.parse_args()))
