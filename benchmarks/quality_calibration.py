"""Fit the weights behind `error_rate` to damaged copies of clean books.

python -m benchmarks.quality_calibration BOOKS ordcorpus/analyses/quality/spelling/weights.toml
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import click
import numpy as np
import regex
from sklearn.neural_network import MLPClassifier

from benchmarks.measuring import INPUT_FOLDER
from benchmarks.quality_errors import damaged, for_calibration
from ordcorpus.analyses.counting.passage import Passage
from ordcorpus.analyses.quality.spelling.classifier import TypoNetwork, clue_matrix, rate_clue
from ordcorpus.analyses.quality.spelling.features import SpellingFeatures
from ordcorpus.language.words import WORD_PATTERN
from ordcorpus.util.arrays import Floats, Ints, edges_of

_COPIES = 20
_ROWS_A_COPY = 3000
_HIDDEN = 32


@dataclass(frozen=True)
class Sample:
    names: list[str]
    matrix: Floats
    frequencies: Ints
    wrong: Ints
    words: int
    percent: float


def samples(books: list[Path]) -> Iterator[Sample]:
    """Stretches of many lengths, some without capitals or punctuation, with 0 to 25% of errors."""
    random = Random(0)
    for book in books:
        chunks = regex.findall(r"\S+\s*", book.read_text("utf-8"))
        for _ in range(_COPIES):
            size = min(round(math.exp(random.uniform(8.2, 12.1))), len(chunks))
            start = random.randint(0, len(chunks) - size)
            text = "".join(chunks[start : start + size])
            words = regex.findall(WORD_PATTERN, text)
            if random.random() < 0.2:
                text = " ".join(words).lower()
            percent = 0 if random.random() < 0.1 else math.exp(random.uniform(-1.6, 3.2))
            model = for_calibration(words, random)
            copy = damaged(
                text, percent, model, random.choice([0, 0, 1, 1.5]), random.getrandbits(32)
            )
            yield _sample(copy.text, copy.places, copy.percent)


def _sample(text: str, places: list[tuple[int, int]], percent: float) -> Sample:
    passage = Passage.of(text)
    evidence = SpellingFeatures(passage)
    clues, _ = evidence.clues()
    sizes = np.array(
        [len(row["word"] + (row["space"] or "")) for row in passage.token_types.to_pylist()]
    )
    starts = edges_of(sizes[passage.stream])
    rarity = np.where(evidence.judged, evidence.frequencies[passage.types], len(passage))
    wrong = np.zeros(len(passage.forms), np.int64)
    for start, end in places:
        # Of the pieces of a damaged word, the rarest takes the blame.
        first, after = starts.searchsorted(start, "right") - 1, starts.searchsorted(end)
        blamed = first + rarity[first:after].argmin()
        wrong[passage.types[blamed]] += evidence.judged[blamed]
    rows = np.flatnonzero(evidence.frequencies)
    matrix, words = clue_matrix(clues, list(clues), rows), int(passage.is_word.sum())
    return Sample(list(clues), matrix, evidence.frequencies[rows], wrong[rows], words, percent)


def trained(copies: list[Sample]) -> TypoNetwork:
    generator, inputs, labels = np.random.default_rng(0), [], []
    for copy in copies:
        weights = np.sqrt(copy.frequencies)
        rows = generator.choice(len(weights), _ROWS_A_COPY, p=weights / weights.sum())
        # The rate is only ever estimated, so the network must not trust it fully.
        rates = rate_clue(copy.percent) + generator.normal(0, 0.3, len(rows))
        inputs.append(np.column_stack([copy.matrix[rows], rates]).astype(np.float32))
        labels.append(generator.random(len(rows)) < (copy.wrong / copy.frequencies)[rows])
    matrix = np.concatenate(inputs)
    mean, spread = matrix.mean(0), np.maximum(matrix.std(0), 0.1)
    matrix = (matrix - mean) / spread
    model = MLPClassifier((_HIDDEN,), alpha=0.01, batch_size=1024, random_state=0)
    for step in [0.005] * 8 + [0.001] * 4 + [0.0002] * 2:
        if hasattr(model, "_optimizer"):
            model._optimizer.learning_rate_init = step
        model.partial_fit(matrix, np.concatenate(labels), classes=[False, True])
    inner = model.coefs_[0] / spread[:, None]
    inner = np.vstack([inner[:-1], model.intercepts_[0] - mean @ inner, inner[-1]])
    network = TypoNetwork(copies[0].names, inner, model.coefs_[1][:, 0], model.intercepts_[1][0], 1)
    telling = [copy for copy in copies if 2 <= copy.percent <= 12]
    for _ in range(4):
        ratios = [c.percent / network.judge(c.matrix, c.frequencies, c.words)[0] for c in telling]
        network = replace(network, scale=network.scale * float(np.median(ratios)) ** 0.6)
    return network


def as_toml(network: TypoNetwork) -> str:
    def row(name: str, values: Floats) -> str:
        return f"{name} = [{', '.join(f'{value:.4f}' for value in values)}]"

    lines = [
        "# Written by benchmarks/quality_calibration.py; docs/quality.md names the books.",
        f"scale = {network.scale:.4f}",
        f"outer_bias = {network.bias:.4f}",
        row("outer", network.outer),
        row("inner_bias", network.inner[-2]),
        row("rate", network.inner[-1]),
        "\n[clues]",
        *map(row, network.clues, network.inner),
    ]
    return "\n".join(lines) + "\n"


@click.command(help=__doc__)
@click.argument("books", type=INPUT_FOLDER)
@click.argument("weights", type=click.Path(dir_okay=False, path_type=Path))
def main(books: Path, weights: Path) -> None:
    weights.write_text(as_toml(trained(list(samples(sorted(books.glob("*.txt")))))), "utf-8")


if __name__ == "__main__":
    main()
