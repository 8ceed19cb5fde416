"""The word vectors of spaCy's pipelines, from their `vocab` folders."""

import json
import re
from importlib import import_module
from pathlib import Path

import numpy as np
from sklearn.preprocessing import normalize

from ordcorpus.export.anonymise.finding.lexicons import key_of


def rows_by_key(folder: Path, spelling: str) -> dict[str, dict[str, int]]:
    """For each key, the rows of its spellings. Both are in order of frequency."""
    rows = import_module("srsly").read_msgpack(folder / "key2row")
    hashed = import_module("spacy.strings").get_string_id
    listed = ((rows.get(hashed(w)), w) for w in json.loads((folder / "strings.json").read_bytes()))
    keys: dict[str, dict[str, int]] = {}
    for row, word in sorted(pair for pair in listed if pair[0] is not None):
        if re.fullmatch(spelling, key := key_of(word)):
            keys.setdefault(key, {})[word] = row
    return keys


def unit_vectors(folder: Path, rows: list[int]) -> np.ndarray:
    return normalize(np.load(folder / "vectors", mmap_mode="r")[rows], copy=False)


def full_vectors(folder: Path, spelling: str, keys: list[str]) -> np.ndarray:
    """Each key's commonest spelling, and its commonest with a capital, each with its rank."""
    spellings, halves = rows_by_key(folder, spelling), []
    for is_wanted in (str.islower, str.istitle) if "a-z" in spelling else (bool,):
        rows = np.array(
            [next((r for w, r in spellings[key].items() if is_wanted(w)), -1) for key in keys]
        )
        ranks = np.log(500_000 / (rows + 100)) / 10
        half = np.column_stack([unit_vectors(folder, rows.tolist()), ranks.astype(np.float32)])
        halves.append(half * (rows >= 0)[:, None])
    return np.hstack(halves)
