"""python -m benchmarks.history: time moves, removals and merging, and weigh many versions."""

import re
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random

import click
import pympi

import ordcorpus
from benchmarks.episodes import write_episodes
from benchmarks.measuring import (
    COMMAND,
    bytes_on_disk,
    compile_package,
    print_table,
    seconds_and_peak_bytes,
)
from ordcorpus.ingest.pipeline import ImportRequest, import_files
from ordcorpus.store.location import locate

_SLOWEST, _LARGEST = 2, 5
"""The goals: times an import, and times the space of one version."""


@click.command()
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--files", default=10_000, help="How many files of one name to move and remove.")
@click.option("--versions", default=100, help="How many versions of one transcript to store.")
def main(work: Path, files: int, versions: int) -> None:
    """Measure, keeping inputs and corpora in the folder WORK/history."""
    compile_package()
    shutil.rmtree(work := work.absolute() / "history", ignore_errors=True)
    for name in ("u1.TextGrid", "text.txt"):
        heading = f"{files:,} files called {name} | seconds | against their import"
        print_table(heading, _moves(work / Path(name).stem, name, files))
    print_table("one transcript | measured", _versions(work / "versions", versions))


def _content(name: str, random: Random) -> str:
    words = [f"w{int(random.paretovariate(0.5))}" for _ in range(12)]
    if name.endswith(".txt"):
        return " ".join(words) + "."
    edges = sorted(random.sample(range(1, 5000), len(words) + 1))
    intervals = (
        f'{a / 1000} {b / 1000} "{w}"' for a, b, w in zip(edges, edges[1:], words, strict=False)
    )
    heading = f'"ooTextFile" "TextGrid" 0 5 <exists> 1 "IntervalTier" "words" 0 5 {len(words)}'
    return "\n".join([heading, *intervals, ""])


def _moves(work: Path, name: str, files: int) -> Iterator[str]:
    folder, corpus, random = work / "before", work / "corpus.ordc", Random(0)
    for number in range(files):
        (path := folder / f"speaker{number}" / name).parent.mkdir(parents=True)
        path.write_text(_content(name, random), "utf-8")

    def seconds(command: str, *arguments: object) -> float:
        return seconds_and_peak_bytes([*COMMAND, command, str(corpus), *map(str, arguments)])[0]

    importing = seconds("import", folder, *(["--as", "mfa"] if name.endswith("Grid") else []))
    yield f"import | {importing:.1f} | 1×"

    def compared(what: str, taken: float, documents: int) -> str:
        if (count := len(ordcorpus.open(corpus).documents())) != documents:
            raise click.ClickException(f"{what} left {count:,} documents, not {documents:,}")
        verdict = "" if taken <= _SLOWEST * importing else ": **missed**"
        return f"{what} | {taken:.1f} | {taken / importing:.2f}×{verdict}"

    yield compared("import again, unchanged", seconds("import", folder), files)
    folder = folder.rename(work / "after")
    yield compared("import after a move", seconds("import", folder), files)
    for speaker in list(folder.iterdir()):
        speaker.rename(speaker.with_name(f"renamed-{speaker.name}"))
    yield compared("import after each folder is renamed", seconds("import", folder), files)
    yield compared("`remove`", seconds("remove", folder), 0)


def _versions(work: Path, versions: int) -> Iterator[str]:
    """Each version corrects a word and adds an annotation, and its time slots are renumbered."""
    [path] = write_episodes(work / "rec", 1)
    corpus, first, random = work / "corpus.ordc", path.read_text("utf-8"), Random(0)
    opened = ordcorpus.open(corpus, create=True)
    opened.add(path, importer="ord")
    one, one_file = bytes_on_disk(corpus), _file_bytes(opened)
    document = pympi.Eaf(str(path))
    document.add_tier("Notes", document.tiers["Frase"][2]["LINGUISTIC_TYPE_REF"])
    phrases = document.tiers["Frase"][0]
    for version in range(2, versions + 1):
        start, end, label, reference = phrases[key := random.choice(sorted(phrases))]
        phrases[key] = start, end, f"вот {label}", reference
        document.add_annotation("Notes", 1000 * version, 1000 * version + 500, f"note {version}")
        path.unlink()
        document.to_file(str(path))
        path.write_text(_renumbered(path.read_text("utf-8")), "utf-8")
        opened.add(path)
    if len(opened.history()) != versions:
        raise click.ClickException(f"there are {len(opened.history())} versions, not {versions}")
    many = bytes_on_disk(corpus)
    verdict = "" if many <= _LARGEST * one else ": **missed**"
    sizes = f"{one / 1e6:.1f} and {many / 1e6:.1f}: {many / one:.1f}×"
    yield f"the corpus with 1 and {versions} versions, MB | {sizes}{verdict}"
    files = _file_bytes(opened)
    sizes = f"{one_file / 1e3:.0f} and {files / 1e3:.0f}: {files / one_file:.1f}×"
    yield f"its stored files alone, kB | {sizes}"

    (upload := work / path.name).write_text(first.replace(">S01<", ">S02<", 1), "utf-8")
    jobs = {
        "merging an upload that is based on version 1": lambda: import_files(
            locate(corpus), ImportRequest([upload], author="anna", is_upload=True)
        ),
        "`diff` of version 2": lambda: opened.diff(path.stem, version=2),
        "`restore` of version 1": lambda: opened.restore(path.stem, 1),
    }
    for name, job in jobs.items():
        started = time.perf_counter()
        if not (result := job()).ok:
            raise click.ClickException(f"{name} failed: {result}")
        yield f"{name}, s | {time.perf_counter() - started:.1f}"


def _renumbered(eaf: str) -> str:
    """The file with its time slots in order and numbered from 1, as ELAN saves them."""
    pattern = re.compile(r'<TIME_SLOT TIME_SLOT_ID="(\w+)" TIME_VALUE="(\d+)" ?/>')
    slots = sorted(pattern.finditer(eaf), key=lambda slot: int(slot[2]))
    numbers = {slot[1]: number for number, slot in enumerate(slots, 1)}
    ordered = iter(slots)
    eaf = pattern.sub(lambda _: next(ordered)[0], eaf)
    return re.sub(r'"(ts\d+)"', lambda name: f'"ts{numbers[name[1]]}"', eaf)


def _file_bytes(corpus: ordcorpus.Corpus) -> int:
    tables = ("file_pieces", "earlier_pieces")
    sums = (f"(SELECT coalesce(sum(octet_length(bytes)), 0) FROM {table})" for table in tables)
    [row] = corpus.sql(f"SELECT {' + '.join(sums)} AS size")
    return row["size"]


main()
