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
    compile_package,
    median_seconds,
    print_table,
    run_quietly,
    seconds_and_peak_bytes,
)

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

# What a NumPy prototype of the index took, in milliseconds, only to count on 20.9M tokens.
_PROTOTYPE_TOKENS = 20.9e6
_PROTOTYPE_MS = {
    '"harpoon"': 3.2,
    '".*ing"%c': 27,
    '"of" "the"': 14,
    '[pos="JJ"] [pos="NN.*"]': 30,
    '"as" []{1,3} "as"': 11,
    "collocates of": 80,
    "trigrams, first 50": 277,
}
_SEARCHES = [*(name for name in _PROTOTYPE_MS if '"' in name), '"the" []* "of" within s']


@click.command()
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--nltk", type=_FOLDER, required=True, help="The corpora folder of NLTK's data.")
@click.option("--russian", type=_FOLDER, help="A folder of Russian .txt files.")
@click.option("--japanese", type=_FOLDER, help="A folder of Japanese .txt files.")
@click.option("--runs", default=3, help="How many imports to take the median of.")
def main(work: Path, nltk: Path, russian: Path | None, japanese: Path | None, runs: int) -> None:
    """Measure, keeping inputs and corpora in the folder WORK."""
    compile_package()
    work.mkdir(exist_ok=True)
    vertical, texts = work / "english.vrt", work / "english"
    if not vertical.exists():
        english.write_texts(nltk, texts)
        english.write_vertical(nltk, vertical)
    imports = [
        ("vertical", vertical, None),
        ("english", texts, None),
        ("russian", russian, analysers.pymorphy_seconds),
        ("japanese", japanese, analysers.mecab_seconds),
    ]
    print_table(
        "import | files | tokens | seconds | M tokens/s | peak MB | bytes a token | bare analyser",
        (_import(work / f"{name}.ordc", path, bare, runs) for name, path, bare in imports if path),
    )
    corpus = work / "vertical.ordc"
    print_table("in Python | rows | ms | against the prototype", _in_python(ordcorpus.open(corpus)))
    print_table("on the command line | ms | against importing NumPy and Arrow", _commands(corpus))


def _import(corpus: Path, source: Path, bare: Callable[[Path], float] | None, runs: int) -> str:
    measured = []
    for _ in range(runs):
        shutil.rmtree(corpus, ignore_errors=True)
        measured.append(seconds_and_peak_bytes([*COMMAND, "import", str(corpus), str(source)]))
    seconds, peak = median(time for time, _ in measured), max(size for _, size in measured)
    tokens = ordcorpus.open(corpus).info().provenance["tokens"]
    files = len(list(source.rglob("*.txt"))) or 1
    disk = sum(path.stat().st_size for path in corpus.rglob("*") if path.is_file())
    compared = f"{(alone := bare(source)):.1f} s: {seconds / alone:.2f}×" if bare else ""
    return (
        f"{corpus.stem} | {files:,} | {tokens:,} | {seconds:.1f} | {tokens / seconds / 1e6:.2f} | "
        f"{peak / 1e6:,.0f} | {disk / tokens:.1f} | {compared}"
    )


def _in_python(corpus: ordcorpus.Corpus) -> Iterator[str]:
    scale = corpus.info().provenance["tokens"] / _PROTOTYPE_TOKENS
    news = corpus.where(collection="reuters")

    def after(query: str, analysis: str, **options: object) -> ordcorpus.Result:
        return getattr(corpus.search(query), analysis)(**options)

    jobs: dict[str, Callable[[], ordcorpus.Result | ordcorpus.Hits]] = {
        **{query: partial(corpus.search, query) for query in _SEARCHES},
        "kwic of, first 50": partial(after, '"of"', "kwic", limit=50),
        "kwic of, sorted, first 50": partial(after, '"of"', "kwic", sort="right", limit=50),
        "collocates of": partial(after, '"of"', "collocates"),
        "sequences whale": partial(after, "whale", "sequences"),
        "sequences of, first 50": partial(after, '"of"', "sequences", limit=50),
        "circumcollocates whale": partial(after, "whale", "circumcollocates"),
        "circumcollocates of, first 50": partial(after, '"of"', "circumcollocates", limit=50),
        "trigrams, first 50": partial(corpus.ngrams, length=3, limit=50),
        "freq": corpus.freq,
        "freq of a subcorpus": news.freq,
    }
    for name, work in jobs.items():
        prototype, found = _PROTOTYPE_MS.get(name), work()
        ms = 1000 * median_seconds(work, runs=15 if prototype else 5)
        rows = found.total if isinstance(found, ordcorpus.Result) else len(found)
        compared = f"{ms / prototype / scale:.2f}×" if prototype else ""
        yield f"`{name}` | {rows:,} | {ms:,.1f} | {compared}"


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
