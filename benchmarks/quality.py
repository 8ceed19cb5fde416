"""How right `quality` is, on books and error models that it was not calibrated on.

python -m benchmarks.quality BOOKS [--scans FOLDER] [--languages FOLDER]

BOOKS holds clean UTF-8 books of 50,000 words or more, named en-*.txt, ru-*.txt and so on. --scans
holds real OCR as NAME.ocr.txt beside NAME.gold.txt, and --languages a text in each other language.
"""

import re
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from random import Random
from statistics import mean

import click
import numpy as np

import ordcorpus
from benchmarks.measuring import INPUT_FOLDER, print_table
from benchmarks.quality_errors import HELD_OUT, damaged
from ordcorpus.analyses.counting.passage import Passage
from ordcorpus.analyses.lexical.seeded_errors import misspeller
from ordcorpus.analyses.quality.duplicates import copies
from ordcorpus.analyses.quality.foreign import foreign_passages
from ordcorpus.analyses.quality.spelling.suspects import judged

Texts = dict[str, str]

_BANDS = {"0.5 to 2%": (0.5, 1, 2), "5 to 10%": (5, 7.5, 10)}
_BOOK, _SHORTER = 54_000, (20_000, 11_000)
_PASSAGE_TOKENS = (200, 1000, 5000)


@contextmanager
def imported(texts: Texts) -> Iterator[ordcorpus.Corpus]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        paths = [Path(folder, f"{name}.txt") for name in texts]
        for path, text in zip(paths, texts.values(), strict=True):
            path.write_text(text, "utf-8")
        corpus = ordcorpus.open(Path(folder, "books.ordc"), create=True)
        corpus.add(paths, importer="text")
        yield corpus


def estimate(text: str) -> float:
    """The error rate, without an import, whose lemmas would take most of the time."""
    return judged(Passage.of(text)).percent


def excerpt(text: str, size: int, random: Random) -> str:
    chunks = _chunks(text)
    start = random.randint(0, max(len(chunks) - size, 0))
    return "".join(chunks[start : start + size])


@cache
def _chunks(text: str) -> list[str]:
    return re.findall(r"\S+\s*", text)


def _by_language(misses: dict[str, float]) -> Iterator[str]:
    for language in sorted({name[:2] for name in misses}):
        of_language = [miss for name, miss in misses.items() if name[:2] == language]
        yield f"{mean(map(abs, of_language)):.2f} ({mean(of_language):+.2f})"


def _misses(
    books: Texts, seed: int, model: str, rates: tuple[float, ...], size: int
) -> dict[str, float]:
    """For each book, the estimate less the truth."""
    random, misses = Random(f"{seed} {model} {rates} {size}"), {}
    for name, text in books.items():
        sample, rate = excerpt(text, size, random), random.choice(rates)
        if model in HELD_OUT:
            misspell, power = HELD_OUT[model][0](random), HELD_OUT[model][1]
        else:
            misspell, power = misspeller("recurring", sample.split(), random), False
        copy = damaged(sample, rate, misspell, power, random.getrandbits(32))
        misses[name] = estimate(copy.text) - copy.percent
    return misses


def error_rows(books: Texts, seed: int, jobs: int) -> Iterator[str]:
    trials = {model: (model, _BOOK) for model in (*HELD_OUT, "recurring")}
    trials |= {f"mixed, {size:,} words": ("all five mixed", size) for size in _SHORTER}
    with ProcessPoolExecutor(jobs) as pool:
        results = {
            label: [
                pool.submit(_misses, books, seed, model, rates, size) for rates in _BANDS.values()
            ]
            for label, (model, size) in trials.items()
        }
        for label, bands in results.items():
            yield " | ".join([label, *(c for band in bands for c in _by_language(band.result()))])
    pooled = (
        {
            name + model: miss
            for model in HELD_OUT
            for name, miss in results[model][band].result().items()
        }
        for band in range(len(_BANDS))
    )
    yield " | ".join(
        ["the six models", *(cell for misses in pooled for cell in _by_language(misses))]
    )


def clean_rows(books: Texts) -> Iterator[str]:
    for name, text in books.items():
        with imported({name: text}) as corpus:
            [row] = corpus.quality()
        yield " | ".join(
            str(row[n]) for n in ("document", "tokens", "error_rate", "duplicate", "foreign")
        )


def scan_rows(folder: Path) -> Iterator[str]:
    for path in sorted(folder.glob("*.ocr.txt")):
        name, gold = path.name.removesuffix(".ocr.txt"), Path(str(path).replace(".ocr.", ".gold."))
        with imported({name: path.read_text("utf-8")}) as corpus:
            [reported], [truth] = corpus.quality(), corpus.accuracy(gold)
        corrected = estimate(gold.read_text("utf-8"))
        measured = 100 - truth["word_accuracy"]
        rates = (f"{rate:.1f}" for rate in (measured, reported["error_rate"], corrected))
        yield " | ".join([name, f"{reported['tokens']:,}", *rates])


def passage_rows(books: Texts, languages: Texts, random: Random) -> Iterator[str]:
    sources = {name: Passage.of(text) for name, text in languages.items()}
    hosts = {name: Passage.of(excerpt(book, 30_000, random)) for name, book in books.items()}
    for kind, typos in ("duplicate", 0), ("duplicate", 5), ("foreign", 0):
        cells = [f"{kind}, {typos}% typos" if typos else kind]
        for size in _PASSAGE_TOKENS:
            overlaps = []
            for name, host in hosts.items():
                at = random.randint(len(host) // 2, len(host))
                others = [text for other, text in sources.items() if other[:2] != name[:2]]
                source = host[:at] if kind == "duplicate" else random.choice(others)
                start = random.randint(0, max(len(source) - size, 0))
                added = source[start : start + size].text()
                added = damaged(
                    added, typos, misspeller("typos", added.split(), random), False, at
                ).text
                text = Passage.of(f"{host[:at].text()} {added} {host[at:].text()}")
                overlaps.append(_overlap(text, range(at, at + len(Passage.of(added))), kind))
            cells.append(f"{mean(overlaps):.3f} ({min(overlaps):.2f})")
        yield " | ".join(cells)


def _overlap(text: Passage, true: range, kind: str) -> float:
    """Intersection over union. Spans elsewhere are the book's own, and are counted with it."""
    if kind == "foreign":
        spans = foreign_passages(text)
    else:
        words = np.flatnonzero(text.is_word)
        repeats = copies(text.types[words], np.array([0, len(words)]), 100)
        spans = [(words[copy.start], words[copy.end - 1] + 1) for copy in repeats]
    flagged = {n for a, b in spans if a < true.stop and true.start < b for n in range(a, b)}
    return len(flagged.intersection(true)) / len(flagged.union(true))


def _read(folder: Path) -> Texts:
    return {path.stem: path.read_text("utf-8") for path in sorted(folder.glob("*.txt"))}


@click.command(help=__doc__)
@click.argument("folder", metavar="BOOKS", type=INPUT_FOLDER)
@click.option("--scans", type=INPUT_FOLDER)
@click.option("--languages", type=INPUT_FOLDER)
@click.option("--seed", default=1)
@click.option("--jobs", default=1)
@click.option("--only", type=click.Choice(["errors", "clean", "scans", "passages"]), multiple=True)
def main(
    folder: Path,
    scans: Path | None,
    languages: Path | None,
    seed: int,
    jobs: int,
    only: tuple[str, ...],
) -> None:
    books = _read(folder)
    codes = sorted({name[:2] for name in books})
    bands = " | ".join(f"{code}, {band}" for band in _BANDS for code in codes)
    sizes = " | ".join(f"{size:,} tokens" for size in _PASSAGE_TOKENS)
    others = _read(languages) if languages else books
    tables = {
        "errors": (f"mean error (and bias), points | {bands}", error_rows(books, seed, jobs)),
        "clean": ("book | words | error_rate | duplicate | foreign", clean_rows(books)),
        "passages": (
            f"mean (and least) overlap | {sizes}",
            passage_rows(books, others, Random(seed)),
        ),
    }
    if scans:
        tables["scans"] = (
            "scan | words | word errors, % | error_rate | once corrected",
            scan_rows(scans),
        )
    for name, table in tables.items():
        if name in only or not only:
            print_table(*table)


if __name__ == "__main__":
    main()
