"""How long `fit all` takes, in Python and as a command on a saved CSV."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np

import ordcorpus
from benchmarks.measuring import COMMAND, compile_package, median_seconds, print_table, run_quietly


def tables() -> Iterator[tuple[str, dict[str, Any]]]:
    generator = np.random.default_rng(1)
    lengths = np.bincount(generator.negative_binomial(9, 0.88, 10**7))
    yield "word lengths", {"length": np.arange(len(lengths)) + 1, "frequency": lengths}
    for ranks in (20_000, 200_000):
        means = 3 * ranks / (np.arange(ranks) + 3.7) ** 1.05
        counts = np.sort(1 + generator.poisson(means))[::-1]
        words = [f"w{rank}" for rank in range(ranks)]
        yield "a frequency list", {"rank": np.arange(ranks) + 1, "item": words, "frequency": counts}
    m, sizes = np.unique(counts, return_counts=True)
    yield "its spectrum", {"m": m, "Vm": sizes}
    x = np.arange(1, 13)
    yield "Menzerath's means", {"x": x, "y": 3.4 * x**-0.22 + generator.normal(0, 0.05, len(x))}
    years = np.arange(1800, 2000)
    shares = generator.binomial(200, 0.9 / (1 + 80 * np.exp(-0.05 * (years - 1800)))) / 200
    yield "a change", {"year": years, "share": shares}
    tokens = np.arange(1, 1001) * 10_000
    types = np.cumsum(generator.poisson(np.diff(3e5 * -np.expm1(-1e-5 * tokens**0.72), prepend=0)))
    yield "vocabulary growth", {"tokens": tokens, "types": types}


@click.command()
@click.option("--runs", default=3, help="How many runs each median is taken from.")
def main(runs: int) -> None:
    """Time fit all on simulated tables."""
    compile_package()

    def rows(folder: Path) -> Iterator[str]:
        for name, columns in tables():
            table, path = ordcorpus.table(columns), folder / "table.csv"
            table.save(path)
            inside = median_seconds(partial(table.fit, "all"), runs)
            whole = median_seconds(partial(run_quietly, [*COMMAND, "fit", "all", str(path)]), runs)
            yield f"{name} | {len(table):,} | {len(table.fit('all'))} | {inside:.2f} | {whole:.2f}"

    with tempfile.TemporaryDirectory() as folder:
        print_table("fit all | rows | models | Python, s | command, s", rows(Path(folder)))


if __name__ == "__main__":
    main()
