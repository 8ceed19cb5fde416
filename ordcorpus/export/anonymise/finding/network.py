"""How likely each word is to be a personal name, by small convolutional networks."""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array
from scipy.special import softmax

from ordcorpus.export.anonymise.finding.clues import clues_of
from ordcorpus.export.anonymise.finding.pieces import Pieces
from ordcorpus.export.anonymise.finding.usage import usage_vectors
from ordcorpus.util.arrays import Floats, as_numpy, strings

WEIGHTS = Path(__file__).with_name("weights.npz")

NO_NAME, PERSONAL_NAME, OTHER_NAME = range(3)
DISTANCES = (1, 2, 0, 1)
"""How far each layer looks to either side. At 0 it looks at the word's other occurrences."""


def scores(
    layers: Mapping[str, Any],
    states: Any,
    texts: Any,
    averaged: Callable[[Any], Any],
    rectified: Callable[[Any], Any] = lambda states: states.clip(min=0),
    thinned: Callable[[Any], Any] = lambda states: states,
) -> Any:
    """For each piece and each kind of name. The trainer passes PyTorch's arrays for NumPy's."""
    for number, distance in enumerate(DISTANCES):
        seen = thinned(states)
        update = seen @ layers[f"own{number}"] + layers[f"bias{number}"]
        if distance:
            is_near = (texts[distance:] == texts[:-distance])[:, None]
            update[distance:] += seen[:-distance] @ layers[f"before{number}"] * is_near
            update[:-distance] += seen[distance:] @ layers[f"after{number}"] * is_near
        else:
            update += averaged(seen) @ layers[f"elsewhere{number}"]
        states = states + rectified(update)
    return states @ layers["output"] + layers["output_bias"]


@cache
def _weights() -> tuple[pa.Array, list[dict[str, np.ndarray]]]:
    with np.load(WEIGHTS) as file:
        layers = {name: file[name].astype(np.float32) for name in file if name != "names"}
        names = strings(file["names"].tobytes().decode().split("\0"))
    layers["clues"] *= layers.pop("scale")[:, None]
    return names, [
        dict(zip(layers, of_one, strict=True)) for of_one in zip(*layers.values(), strict=True)
    ]


def likelihoods(pieces: Pieces) -> Floats:
    """From 0 to 1, for every piece. The networks' scores are averaged."""
    if not pieces.are_words.any():
        return np.zeros(len(pieces.stream))
    (names, networks), clues, forms = _weights(), clues_of(pieces), pieces.forms
    places = as_numpy(pc.index_in(clues.names, names).fill_null(-1))
    matrix, vectors = clues.matrix[:, places >= 0], usage_vectors(pieces.keys)
    shares = (1 / np.bincount(forms)[forms]).astype(np.float32)
    means = csr_array((shares, (forms, np.arange(len(forms)))))
    kinds = np.zeros((len(forms), 3))
    for layers in networks:
        rows = matrix @ layers["clues"][places[places >= 0]]
        rows[: len(vectors)] += vectors @ layers["vectors"]
        states = rows[pieces.stream] + rows[clues.tags] + clues.settings @ layers["settings"]
        kinds += scores(layers, states, pieces.texts, lambda states: (means @ states)[forms])
    return softmax(kinds / len(networks), axis=1)[:, PERSONAL_NAME] * pieces.are_words
