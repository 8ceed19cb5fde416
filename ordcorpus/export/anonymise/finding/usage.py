"""The company that a word keeps in large corpora: Sahar's is a person's, Palawan's a place's.

`benchmarks/anonymising_model` derives it from word vectors.
"""

import re
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

USAGE = Path(__file__).with_name("usage.parquet")
VECTORS = Path(__file__).with_name("vectors.npz")
"""For each script, a few small whole numbers for each of its rows of `USAGE`."""

SCRIPTS = {"latin": "[a-z]{2,14}", "russian": "[а-я]{2,18}", "japanese": "[ぁ-ー㐀-鿿々]{1,10}"}
DIMENSIONS = 12

LEVELS: dict[str, tuple[float, ...]] = {
    "name": (-5, -3.5, -2.5, -1.5, -0.5, 0.5, 1.5, 3),
    "given": (-2.5, -0.5, 1),
    "surname": (-2, 0, 2),
    "place": (-2.5, -1, 1),
    "common": (-2.5, 0, 2.5),
}
"""For each kind of word, the log odds at which its levels begin."""


@cache
def usage_table(script: str) -> tuple[dict[str, int], np.ndarray]:
    with USAGE.open("rb") as file:
        table = pq.read_table(file, filters=[("script", "=", script)])
    rows = dict(zip(table["word"].to_pylist(), range(len(table)), strict=True))
    return rows, np.column_stack([table[name].to_numpy() for name in ("cluster", *LEVELS)])


def usage_classes(key: str, script: str) -> list[str]:
    rows, numbers = usage_table(script)
    if key not in rows:
        return [f"unused={script}"]
    cluster, *levels = numbers[rows[key]].tolist()
    passed = (
        f"used-{kind}>{odds}"
        for (kind, steps), level in zip(LEVELS.items(), levels, strict=True)
        for odds in steps[:level]
    )
    return [f"cluster={script}-{cluster}", *passed]


@cache
def _vectors(script: str) -> np.ndarray:
    with np.load(VECTORS) as file:
        return file[script].T


def usage_vectors(keys: list[str]) -> np.ndarray:
    """Each script has columns of its own. An unknown word has only zeros."""
    vectors = np.zeros((len(keys), len(SCRIPTS), DIMENSIONS), np.float32)
    for block, (script, spelling) in enumerate(SCRIPTS.items()):
        for place, key in enumerate(keys):
            if re.fullmatch(spelling, key) and key in (rows := usage_table(script)[0]):
                vectors[place, block] = _vectors(script)[rows[key]]
    return vectors.reshape(len(keys), -1)
