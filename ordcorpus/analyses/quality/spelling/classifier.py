"""The share of wrong words in a text, without a dictionary.

A small network turns each type's clues into the chance that a token of it is wrong. That chance
depends on how common errors are, so the two are worked out in turn until they agree.
"""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from ordcorpus.analyses.quality.spelling.features import FeatureColumns
from ordcorpus.util.arrays import Floats, Ints

_ROUNDS = 12
_RARE = 3
_LEAST_CHANCE = 0.05


def rate_clue(percent: float | Floats) -> Floats:
    return np.log(np.asarray(percent) + 0.05)


def clue_matrix(clues: FeatureColumns, names: Sequence[str], rows: Ints) -> Floats:
    return np.array([clues[name][rows] for name in names], np.float32).T


@dataclass(frozen=True)
class TypoNetwork:
    """One hidden layer. The last row of `inner` is for the rate, and the one before it the bias."""

    clues: Sequence[str]
    inner: Floats
    outer: Floats
    bias: float
    scale: float
    """Makes up for the errors that are themselves common words."""

    def judge(
        self, matrix: Floats, frequencies: Ints, words: int, least: Floats | float = 0
    ) -> tuple[float, Floats]:
        """The percentage of wrong words, and each type's chance, which is at least `least`."""
        hidden = matrix @ self.inner[:-2] + self.inner[-2]
        percent, chances = 2.0, np.zeros(len(matrix))
        for _ in range(_ROUNDS):
            active = np.maximum(hidden + self.inner[-1] * np.float32(rate_clue(percent)), 0)
            chances = 0.5 + 0.5 * np.tanh((active @ self.outer + self.bias) / 2)
            chances = np.maximum(chances, least)
            # A slight doubt about a common word would outweigh all the real errors.
            chances[(frequencies > _RARE) & (chances < _LEAST_CHANCE)] = 0
            before, percent = percent, float(100 * self.scale * (chances @ frequencies) / words)
            if abs(percent - before) < 0.005:
                break
        return min(percent, 100), chances


@cache
def calibrated() -> TypoNetwork:
    stored = tomllib.loads(files(__package__).joinpath("weights.toml").read_text("utf-8"))
    inner = np.array([*stored["clues"].values(), stored["inner_bias"], stored["rate"]], np.float32)
    outer = np.array(stored["outer"], np.float32)
    return TypoNetwork(list(stored["clues"]), inner, outer, stored["outer_bias"], stored["scale"])
