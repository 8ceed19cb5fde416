"""How words are used.

python -m benchmarks.anonymising_model.usage EN RU JA GOLD... --unseen GOLD...

EN, RU and JA are the `vocab` folders of the spaCy pipelines en_core_web_lg, ru_core_news_lg and
ja_ginza. Their vectors are far too large to ship, so each is boiled down to a few small numbers.
"""

import argparse
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from sklearn.cluster import MiniBatchKMeans
from sklearn.linear_model import LogisticRegression

from benchmarks.anonymising_gold import read_training_gold
from benchmarks.anonymising_model.labels import UNTAUGHT, labelled_pieces
from benchmarks.anonymising_model.vectors import rows_by_key, unit_vectors
from ordcorpus.export.anonymise.finding.lexicons import first_tag, word_classes
from ordcorpus.export.anonymise.finding.network import PERSONAL_NAME
from ordcorpus.export.anonymise.finding.usage import LEVELS, SCRIPTS, USAGE
from ordcorpus.language.tagging.russian_dictionary import russian_morphology

_CLUSTERS, _SAMPLE, _FREQUENT_FROM = 250, 60_000, 3
_PROPER = re.compile("given|surname|person|Name|Surn|Patr|Geox|人名|固有名詞")
_KINDS = {
    "latin": {
        "given": "given",
        "surname": "surname|person$",
        "place": "town|proper=place",
        "common": "level=",
    },
    "russian": {"given": "Name", "surname": "Surn|Patr", "place": "Geox", "common": "common"},
    "japanese": {
        "given": "人名=名|人名-名",
        "surname": "人名=姓|人名-姓",
        "place": "地名|地域",
        "common": "noun|名詞-一般|名詞-サ変",
    },
}


def _russian_classes(word: str) -> list[str]:
    if not russian_morphology().word_is_known(word):
        return []
    proper = {"Name", "Surn", "Patr", "Geox", "Orgn", "Trad"}
    return [min(tag.grammemes & proper, default="common") for tag in russian_morphology().tag(word)]


_CLASSES: dict[str, Callable[[str], list[str]]] = {
    "latin": lambda word: word_classes().get(word, "").split(),
    "russian": _russian_classes,
    "japanese": lambda word: [*word_classes().get(word, "").split(), first_tag(word, word)],
}


def _counts(gold: list[Path], unseen: list[Path]) -> tuple[Counter[str], Counter[str]]:
    """How often each word is a name, and how often it occurs."""
    pieces, kinds = labelled_pieces(list(read_training_gold(gold, unseen)))
    names, every = Counter[str](), Counter[str]()
    counts = (np.bincount(pieces.stream, of) for of in (kinds == PERSONAL_NAME, kinds != UNTAUGHT))
    for key, as_name, in_all in zip(pieces.keys, *counts, strict=False):
        names[key] += as_name
        every[key] += in_all
    return names, every


def _levels(vectors: np.ndarray, labels: dict[int, bool], steps: tuple[float, ...]) -> np.ndarray:
    """A straight line through 300 dimensions cannot learn its examples by heart."""
    model = LogisticRegression(C=3, max_iter=60).fit(vectors[list(labels)], list(labels.values()))
    return np.searchsorted(steps, model.decision_function(vectors)).astype(np.uint8)


def _usage(script: str, folder: Path, names: Counter[str], every: Counter[str]) -> pa.Table:
    spellings = rows_by_key(folder, SCRIPTS[script])
    words = list(spellings)
    vectors = unit_vectors(folder, [min(rows.values()) for rows in spellings.values()])
    if script == "japanese":
        whole = [row for row, word in enumerate(words) if first_tag(word, word) != "未知"]
        words, vectors = [words[row] for row in whole], vectors[whole]
    sample = np.random.default_rng(0).permutation(len(words))[:_SAMPLE].tolist()
    kinds = {}
    for row in sample:
        classes = _CLASSES[script](words[row])
        fitting = [k for k, s in _KINDS[script].items() if any(re.search(s, c) for c in classes)]
        if len(fitting) == 1:
            kinds[row] = fitting[0]
    labels = {kind: {row: k == kind for row, k in kinds.items()} for kind in _KINDS[script]}
    labels["name"] = {row: 2 * names[w] > every[w] for row, w in enumerate(words) if every[w]}
    is_frequent = np.array([every[word] >= _FREQUENT_FROM for word in words])
    columns = {kind: _levels(vectors, labels[kind], steps) for kind, steps in LEVELS.items()}
    clusters = MiniBatchKMeans(_CLUSTERS, init="random", n_init=1, batch_size=4096, random_state=0)
    clusters.fit(vectors[[*sample, *np.flatnonzero(is_frequent)]])
    table = pa.table(
        {"word": words, "cluster": clusters.predict(vectors).astype(np.uint8)} | columns
    )
    # Of a rare and ordinary word, the dictionaries say enough.
    is_kept = is_frequent | (columns["name"] > 2)
    for row in np.flatnonzero(~is_kept).tolist():
        listed = " ".join(_CLASSES[script](words[row]))
        is_common = re.search(_KINDS[script]["common"], listed) and not _PROPER.search(listed)
        is_kept[row] = not is_common
    table = table.filter(is_kept)
    return table.sort_by("word").append_column("script", pa.repeat(script, len(table)))


def main(vectors: list[Path], gold: list[Path], unseen: list[Path]) -> None:
    counts = _counts(gold, unseen)
    tables = [_usage(*pair, *counts) for pair in zip(SCRIPTS, vectors, strict=True)]
    with pq.ParquetWriter(
        USAGE,
        tables[0].schema,
        compression="zstd",
        compression_level=19,
        use_dictionary=["script"],
        column_encoding={"word": "DELTA_BYTE_ARRAY"}
        | dict.fromkeys(["cluster", *LEVELS], "BYTE_STREAM_SPLIT"),
    ) as file:
        for table in tables:
            file.write_table(table)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", type=Path, nargs=3)
    parser.add_argument("gold", type=Path, nargs="+")
    parser.add_argument("--unseen", type=Path, nargs="*", default=[])
    main(**vars(parser.parse_args()))
