"""python -m benchmarks: time imports and queries on real text, and print Markdown tables."""

import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import click

import ordcorpus
from benchmarks import analysers, english
from benchmarks.measuring import (
    COMMAND,
    INPUT_FOLDER,
    bytes_on_disk,
    compile_package,
    median_seconds,
    print_table,
    run_quietly,
    seconds_and_peak_bytes,
)
from benchmarks.verticals import write_vertical

_IMPORTS = ("english", "russian", "japanese")
_SECTIONS = (*_IMPORTS, "python", "commands")
_ANALYSERS = {
    "russian": ("pymorphy3", analysers.pymorphy_seconds),
    "japanese": ("MeCab", analysers.mecab_seconds),
}
_LEAST_RELATIVE_SPEED = {"japanese": 1.3}
_MOST_MS = {"entry of time": 1000}


@click.command()
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--nltk", type=INPUT_FOLDER, help="The corpora folder of NLTK's data.")
@click.option("--russian", type=INPUT_FOLDER, help="A folder of Russian .txt files.")
@click.option("--japanese", type=INPUT_FOLDER, help="A folder of Japanese .txt files.")
@click.option("--only", type=click.Choice(_SECTIONS), multiple=True, help="Only these sections.")
@click.option("--runs", default=3, help="How many imports to take the median of.")
def main(work: Path, only: tuple[str, ...], runs: int, **folders: Path | None) -> None:
    """Measure what `benchmarks.peers` does not, keeping inputs and corpora in the folder WORK."""

    def given(option: str) -> Path:
        if not (folder := folders[option]):
            raise click.UsageError(f"give the text with --{option}")
        return folder

    def texts(language: str) -> Path:
        if language != "english":
            return given(language)
        if not (written := work / "english-texts").exists():
            english.write_texts(given("nltk"), written)
        return written

    compile_package()
    work.mkdir(parents=True, exist_ok=True)
    sections = only or [name for name in _SECTIONS if folders.get(name, True)]
    if sources := {name: texts(name) for name in _IMPORTS if name in sections}:
        print_table(
            "import | files | tokens | seconds | M tokens/s | peak MB | bytes a token | "
            "speed relative to one bare analyser",
            (_import(work / f"{name}.ordc", source, runs) for name, source in sources.items()),
        )
    if set(sections) <= set(_IMPORTS):
        return
    vertical, corpus = work / "english.vrt", work / "vertical.ordc"
    if not vertical.exists():
        write_vertical(vertical, english.tagged(given("nltk")))
    run_quietly([*COMMAND, "import", str(corpus), str(vertical)])
    if "python" in sections:
        print_table("in Python | rows | ms | target", _in_python(ordcorpus.open(corpus)))
    if "commands" in sections:
        heading = "on the command line | ms | against importing NumPy and Arrow"
        print_table(heading, _commands(corpus))


def _import(corpus: Path, source: Path, runs: int) -> str:
    measured = []
    for _ in range(runs):
        shutil.rmtree(corpus, ignore_errors=True)
        measured.append(seconds_and_peak_bytes([*COMMAND, "import", str(corpus), str(source)]))
    seconds, peak = median(time for time, _ in measured), max(size for _, size in measured)
    tokens = ordcorpus.open(corpus).info().provenance["tokens"]
    files, disk = len(list(source.rglob("*.txt"))), bytes_on_disk(corpus)
    return (
        f"{corpus.stem} | {files:,} | {tokens:,} | {seconds:.1f} | "
        f"{tokens / seconds / 1e6:.2f} | {peak / 1e6:,.0f} | {disk / tokens:.1f} | "
        f"{_relative_speed(corpus.stem, source, seconds)}"
    )


def _relative_speed(language: str, source: Path, seconds: float) -> str:
    if language not in _ANALYSERS:
        return ""
    name, bare_seconds = _ANALYSERS[language]
    speed = (alone := bare_seconds(source)) / seconds
    compared = f"{speed:.2f}× one bare {name} process ({alone:.1f} s)"
    if least := _LEAST_RELATIVE_SPEED.get(language):
        return f"{compared}; target {least}×: {_verdict(speed >= least)}"
    return compared


def _verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def _in_python(corpus: ordcorpus.Corpus) -> Iterator[str]:
    def after(query: str, analysis: str, **options: object) -> ordcorpus.Result:
        return getattr(corpus.search(query), analysis)(**options)

    jobs: dict[str, Callable[[], ordcorpus.Result]] = {
        "kwic of, sorted, first 50": partial(after, '"of"', "kwic", sort="right", limit=50),
        "sequences whale": partial(after, "whale", "sequences"),
        "sequences of, first 50": partial(after, '"of"', "sequences", limit=50),
        "circumcollocates whale": partial(after, "whale", "circumcollocates"),
        "circumcollocates of, first 50": partial(after, '"of"', "circumcollocates", limit=50),
        "freq": corpus.freq,
        "entry of time": partial(corpus.entry, "time"),
    }
    for name, work in jobs.items():
        ms, most = 1000 * median_seconds(work, runs=5), _MOST_MS.get(name)
        target = f"under {most:,} ms: {_verdict(ms < most)}" if most else ""
        yield f"`{name}` | {work().total:,} | {ms:,.1f} | {target}"


def _commands(corpus: Path) -> Iterator[str]:
    def milliseconds(command: list[str]) -> float:
        return 1000 * median_seconds(partial(run_quietly, command), runs=11)

    floor = milliseconds([sys.executable, "-c", "import numpy, pyarrow.compute"])
    yield f"`import numpy, pyarrow.compute` | {floor:.0f} | 1×"
    for name, *rest in (
        ["count", "of the"],
        ["count", '[pos="JJ"] [pos="NN.*"]'],
        ["kwic", '"as" []{1,3} "as"', "--limit", "50"],
        ["collocates", "whale", "--limit", "50"],
        ["freq", "--limit", "50"],
    ):
        ms = milliseconds([*COMMAND, name, str(corpus), *rest])
        yield f"`{name} {' '.join(rest)}` | {ms:.0f} | {ms / floor:.2f}×"


main()
