"""Features that are no counts: a text's vocabulary richness, lengths and motifs."""

from collections.abc import Callable, Sequence

import numpy as np

from ordcorpus.model.arrays import Floats, Ints
from ordcorpus.stats import richness
from ordcorpus.stylometry.words import Words

_OF_FREQUENCIES: dict[str, Callable[[Ints], float]] = {
    "ttr": richness.type_token_ratio,
    "repeat_rate": richness.repeat_rate,
    "yules_k": richness.yules_k,
    "entropy": richness.entropy,
    "h_point": richness.h_point,
}
_OF_TOKENS: dict[str, Callable[[Ints], float]] = {"mattr": richness.mattr, "mtld": richness.mtld}

GROUPS = {"richness": (*_OF_FREQUENCIES, *_OF_TOKENS)}
MEASURES = tuple(name for group in GROUPS.values() for name in group)
FOLLOWING_LENGTH = ("ttr", "entropy", "h_point")


def measured(words: Words, names: Sequence[str]) -> dict[str, Floats]:
    found = {name: np.full(len(words.rows), np.nan) for name in names}
    for row, tokens in enumerate(words.sequences()):
        frequencies = np.unique(tokens, return_counts=True)[1]
        for name in names if len(tokens) else ():
            measure, of = _OF_TOKENS.get(name), tokens
            if measure is None:
                measure, of = _OF_FREQUENCIES[name], frequencies
            found[name][row] = measure(of)
    return found
