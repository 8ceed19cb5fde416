"""Tables of features, classifiers, and Delta from files to answer beside faststylometry.

python -m benchmarks.stylometry --corpus big.ordc --books FOLDER --peer VENV/bin/python
"""

import csv
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, get_args

import click
import psutil

import ordcorpus
from benchmarks.measuring import COMMAND, INPUT_FOLDER, compile_package, print_table, run_quietly
from ordcorpus.analyses.stylometry.classify.command import Method
from ordcorpus.formats.io.decoding import TextFile

_WORDS = 100
_TABLES: dict[str, dict[str, Any]] = {
    "1,000 words": {"top": 1000},
    "1,000 words, in fragments of 2,000": {"top": 1000, "fragment": 2000},
    "1,000 words, without dialogue": {"top": 1000, "drop_dialogue": True},
    "1,000 word pairs": {"top": 1000, "length": 2},
    "1,000 character trigrams": {"top": 1000, "characters": 3},
}
_OURS = f"""
import sys, ordcorpus
corpus = ordcorpus.open(sys.argv[1] + "/books.ordc", create=True)
corpus.add([sys.argv[1] + "/known", sys.argv[1] + "/disputed"], metadata=sys.argv[1] + "/sheet.csv")
for row in corpus.classify(label="author", method="burrows", top={_WORDS}, culling=0):
    if row["label"] is None or row["correct"] is not None:
        print(row["document"].split("_-_")[0], row["predicted"], sep=",")
"""


def _clocked(work: Callable[[], object], runs: int) -> tuple[float, float]:
    """The medians of the time that passed and of the processors', after a run that warms up."""
    times = []
    for _ in range(runs + 1):
        start = time.perf_counter(), sum(psutil.Process().cpu_times()[:4])
        work()
        times.append(
            (time.perf_counter() - start[0], sum(psutil.Process().cpu_times()[:4]) - start[1])
        )
    return median(wall for wall, _ in times[1:]), median(cpu for _, cpu in times[1:])


def _tables(path: Path, runs: int) -> Iterator[str]:
    tokens = sum(ordcorpus.open(path).documents().table["tokens"].to_pylist())

    def extract(**options: Any) -> None:
        ordcorpus.open(path).features(**options)

    with tempfile.TemporaryDirectory() as folder:
        command = [*COMMAND, "features", str(path), "--top", "1000", "-o", f"{folder}/t.parquet"]
        jobs: dict[str, Callable[[], object]] = {
            **{name: partial(extract, **options) for name, options in _TABLES.items()},
            "1,000 words, by command into Parquet": partial(run_quietly, command),
        }
        for name, job in jobs.items():
            yield "{} | {:,} | {} | {:.2f} | {:.2f}".format(
                path.name, tokens, name, *_clocked(job, runs)
            )


def _laid_out(books: Path, folder: Path) -> None:
    """The last book of each author who has several is disputed. Both programs get UTF-8."""
    shelves: dict[str, list[Path]] = {}
    for path in sorted(books.glob("*.txt")):
        shelves.setdefault(re.split("[-_]", path.stem)[0], []).append(path)
    lines = ["document,author"]
    for author, paths in shelves.items():
        for number, path in enumerate(paths, 1):
            disputed = 1 < number == len(paths)
            copy = folder / ("disputed" if disputed else "known") / f"{author}_-_{number}.txt"
            copy.parent.mkdir(exist_ok=True)
            text = re.sub("[\0-\x08\x0e-\x1f]", "", TextFile(path).read())
            copy.write_text(text, encoding="utf-8")
            lines.append(f"{copy.stem},{'' if disputed else author}")
    (folder / "sheet.csv").write_text("\n".join(lines), encoding="utf-8")


def _deltas(folder: Path, peer: str | None, runs: int) -> Iterator[str]:
    said: list[str] = []

    def answer(command: list[str], *, afresh: bool = False) -> None:
        if afresh:
            shutil.rmtree(folder / "books.ordc", ignore_errors=True)
        said[:] = subprocess.check_output(command, encoding="utf-8").splitlines()

    again = "".join(line for line in _OURS.splitlines(True) if "corpus.add" not in line)
    jobs = {
        "ordcorpus, from files": partial(
            answer, [sys.executable, "-c", _OURS, str(folder)], afresh=True
        ),
        "ordcorpus, once imported": partial(answer, [sys.executable, "-c", again, str(folder)]),
    }
    if peer:
        script = str(Path(__file__).with_name("stylometry_peer.py"))
        command = [peer, script, str(folder), str(_WORDS)]
        jobs["faststylometry, the same books"] = partial(answer, [*command, "each"])
        jobs["faststylometry, only the disputed books"] = partial(answer, command)
    for name, job in jobs.items():
        seconds, processor = _clocked(job, runs)
        right = sum(true == predicted for true, predicted in csv.reader(said))
        yield f"{name} | {seconds:.2f} | {processor:.2f} | {right} of {len(said)}"


def _methods(folder: Path) -> Iterator[str]:
    corpus = ordcorpus.open(folder / "books.ordc")
    for method in get_args(Method):
        seconds = _clocked(partial(corpus.classify, label="author", method=method), 1)
        yield "{} | {:.2f} | {:.2f}".format(method, *seconds)


@click.command(help=__doc__)
@click.option("--corpus", "corpora", type=INPUT_FOLDER, multiple=True, help="An imported corpus.")
@click.option("--books", type=INPUT_FOLDER, help="Text files named author-title or author_title.")
@click.option("--peer", help="A Python that has faststylometry.")
@click.option("--methods", is_flag=True, help="Time every classifier on the books too.")
@click.option("--runs", default=3, show_default=True)
def main(
    corpora: list[Path], books: Path | None, peer: str | None, methods: bool, runs: int
) -> None:
    compile_package()
    if corpora:
        rows = (row for path in corpora for row in _tables(path, runs))
        print_table("corpus | tokens | table | seconds | processor seconds", rows)
    if books:
        with tempfile.TemporaryDirectory() as folder:
            _laid_out(books, Path(folder))
            heading = f"Burrows's Delta on {_WORDS} words | seconds | processor seconds | right"
            print_table(heading, _deltas(Path(folder), peer, runs))
            if methods:
                print_table("method | seconds | processor seconds", _methods(Path(folder)))


if __name__ == "__main__":
    main()
