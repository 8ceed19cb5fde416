"""How long the measures of quantitative laws take: python -m benchmarks.laws CORPUS."""

from collections.abc import Callable, Iterator
from functools import partial

import click

import ordcorpus
from benchmarks.measuring import COMMAND, median_seconds, print_table, seconds_and_peak_bytes

_JOBS: dict[str, dict[str, str | int]] = {
    "word-lengths": {},
    "word-lengths, each document": {"per": "document"},
    "sentence-lengths": {},
    "motifs": {},
    "motifs, second order": {"second": "length"},
    "motifs, of frequencies": {"of": "frequency"},
    "graphemes": {},
    "menzerath": {},
    "readability, each document": {"per": "document"},
    "grammar, with its baseline": {"characters": 1_000_000},
}


def _rows(corpus: str, lang: str | None, runs: int) -> Iterator[str]:
    for job, given in _JOBS.items():
        command = job.partition(",")[0]
        options = given | ({"lang": lang} if lang and command != "grammar" else {})
        work: Callable[[], object] = partial(
            getattr(ordcorpus.open(corpus), command.replace("-", "_")), **options
        )
        in_python = median_seconds(work, 1 if command == "grammar" else runs)
        flags = [f"--{name}={value}" for name, value in options.items()]
        seconds, peak = seconds_and_peak_bytes([*COMMAND, command, corpus, *flags])
        yield f"{job} | {in_python:.2f} | {seconds:.2f} | {peak / 1e6:,.0f}"


@click.command()
@click.argument("corpus")
@click.option("--lang", help="The language, if the import did not record it.")
@click.option("--runs", default=3, show_default=True)
def main(corpus: str, lang: str | None, runs: int) -> None:
    """Time each measure from Python, as a median, and once as a whole command."""
    tokens = ordcorpus.open(corpus).info().provenance["tokens"]
    print_table(f"{tokens:,} tokens | Python, s | command, s | MB", _rows(corpus, lang, runs))


if __name__ == "__main__":
    main()
