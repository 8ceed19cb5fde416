"""The network's weights, and the short vectors of words. It needs PyTorch.

python -m benchmarks.anonymising_model.training EN RU JA GOLD... --unseen GOLD...

The arguments are those of `usage`, which is run first; `silver` makes more files for GOLD.
"""

import argparse
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from benchmarks.anonymising_gold import read_training_gold
from benchmarks.anonymising_model.labels import UNTAUGHT, labelled_pieces
from benchmarks.anonymising_model.variants import variants
from benchmarks.anonymising_model.vectors import full_vectors
from ordcorpus.export.anonymise.finding import network
from ordcorpus.export.anonymise.finding.clues import Clues, clues_of
from ordcorpus.export.anonymise.finding.usage import DIMENSIONS, SCRIPTS, VECTORS, usage_table
from ordcorpus.util.arrays import Ints, changes, edges_of, ranges

torch = import_module("torch")

_NETWORKS, _UNITS, _EPOCHS, _BATCH, _RATE, _DECAY = 2, 96, 4, 3000, 0.004, 0.3
_FEWEST_USES, _SENTENCES_AT_ONCE, _VECTOR_STEPS, _CLUE_STEPS = 40, 40, 3, 12
# A word's own spelling is often hidden, or the network would learn nothing about new words.
_HIDDEN = {"word=": 0.45, "part": 0.25, "cluster=": 0.35, "": 0.1}
# So are the tags, which are too good here, since the tagger was trained on some of these texts.
# Now and then all that is known of a word is hidden at once, so that its context must tell.
_TAG_HIDDEN, _VECTOR_HIDDEN, _ALL_HIDDEN, _STATES_HIDDEN = 0.3, 0.1, 0.08, 0.2


@dataclass(frozen=True)
class Examples:
    stream: Ints
    texts: Ints
    forms: Ints
    edges: Ints
    """Of the documents."""
    kinds: Ints
    clues: Clues
    vector_rows: dict[str, Ints]
    """For each distinct word, its row in each script's table, or -1."""


def examples_from(gold: list[Path], unseen: list[Path]) -> Examples:
    chance = Random(0)
    parts = (
        document[start : start + _SENTENCES_AT_ONCE]
        for document in read_training_gold(gold, unseen)
        for start in range(0, len(document), _SENTENCES_AT_ONCE)
    )
    pieces, kinds = labelled_pieces(
        [variant for part in parts for variant in variants(part, chance)]
    )
    clues = clues_of(pieces)
    uses = np.bincount(np.append(pieces.stream, clues.tags), minlength=clues.matrix.shape[0])
    is_used = uses @ clues.matrix >= _FEWEST_USES
    clues = clues._replace(names=clues.names.filter(is_used), matrix=clues.matrix[:, is_used])
    rows = {s: np.array([usage_table(s)[0].get(key, -1) for key in pieces.keys]) for s in SCRIPTS}
    edges = np.append(np.flatnonzero(changes(pieces.documents)), len(kinds))
    return Examples(pieces.stream, pieces.texts, pieces.forms, edges, kinds, clues, rows)


def _parameter(rows: int, columns: int, spread: float) -> Any:
    return (torch.randn(rows, columns) * spread).requires_grad_()


class Trainer:
    def __init__(
        self,
        examples: Examples,
        vectors: dict[str, np.ndarray],
        projections: dict[str, Any],
        seed: int,
    ) -> None:
        self._examples, self._vectors, self._projections = examples, vectors, projections
        self._chance = np.random.default_rng(seed)
        names = examples.clues.names.to_pylist()
        self._hiding = np.array(
            [next(share for sign, share in _HIDDEN.items() if sign in n) for n in names]
        )
        shapes: dict[str, tuple[int, int, float]] = {
            "clues": (len(names), _UNITS, 0.01),
            "vectors": (len(SCRIPTS) * DIMENSIONS, _UNITS, 0.03),
            "settings": (examples.clues.settings.shape[1], _UNITS, 0.1),
            "output": (_UNITS, 3, 0.05),
            "output_bias": (1, 3, 0),
        }
        for number, distance in enumerate(network.DISTANCES):
            for side in ("own", "before", "after") if distance else ("own", "elsewhere"):
                shapes[f"{side}{number}"] = (_UNITS, _UNITS, 0.05)
            shapes[f"bias{number}"] = (1, _UNITS, 0)
        self._layers = {name: _parameter(*shape) for name, shape in shapes.items()}
        kept = torch.rand(1 << 16, _UNITS) >= _STATES_HIDDEN
        self._masks = (kept / (1 - _STATES_HIDDEN)).bfloat16()

    def fit(self) -> None:
        edges = self._examples.edges
        steps = int(edges[-1]) // _BATCH
        parameters = [*self._layers.values(), *self._projections.values()]
        optimiser = torch.optim.AdamW(parameters, weight_decay=_DECAY, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimiser, _RATE, steps * _EPOCHS, pct_start=0.1, anneal_strategy="linear"
        )
        for epoch in range(_EPOCHS):
            total = 0.0
            for documents in np.array_split(self._chance.permutation(len(edges) - 1), steps):
                loss = self._loss(ranges(edges[documents], np.diff(edges)[documents]))
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
                schedule.step()
                total += loss.item()
            print(f"epoch {epoch + 1}: loss {total / steps:.4f}", flush=True)

    def short_vectors(self) -> dict[str, np.ndarray]:
        with torch.no_grad():
            return {s: self._shortened(s, v).numpy() for s, v in self._vectors.items()}

    def weights(self) -> dict[str, np.ndarray]:
        layers = {name: layer.detach().numpy() for name, layer in self._layers.items()}
        layers["scale"] = np.abs(layers["clues"]).max(axis=0) / _CLUE_STEPS
        clues = np.rint(layers.pop("clues") / layers["scale"]).astype(np.int8)
        return {"clues": clues} | {name: v.astype(np.float16) for name, v in layers.items()}

    def _shortened(self, script: str, full: np.ndarray) -> Any:
        """Whole numbers, through which the gradient passes as if they were not rounded."""
        short = (torch.from_numpy(full) @ self._projections[script]).tanh() * (_VECTOR_STEPS + 0.49)
        return short.round().detach() + (short - short.detach())

    def _kept(self, count: int, hidden: float) -> Any:
        return torch.from_numpy(self._chance.random((count, 1)) >= hidden)

    def _thinned(self, states: Any) -> Any:
        start = self._chance.integers(len(self._masks) - len(states))
        return states * self._masks[start : start + len(states)]

    def _rows(self, rows: Ints) -> Any:
        matrix = self._examples.clues.matrix[rows]
        is_kept = self._chance.random(matrix.nnz) >= self._hiding[matrix.indices]
        clues, edges = matrix.indices[is_kept], edges_of(is_kept.astype(int))[matrix.indptr[:-1]]
        return torch.nn.functional.embedding_bag(
            torch.tensor(clues).long(), self._layers["clues"], torch.tensor(edges), mode="sum"
        )

    def _states(self, places: Ints) -> Any:
        examples = self._examples
        words, stream = np.unique(examples.stream[places], return_inverse=True)
        tags, tag_stream = np.unique(examples.clues.tags[places], return_inverse=True)
        short = torch.zeros(len(words), len(SCRIPTS), DIMENSIONS)
        for block, (script, full) in enumerate(self._vectors.items()):
            rows = examples.vector_rows[script][words]
            short[np.flatnonzero(rows >= 0), block] = self._shortened(script, full[rows[rows >= 0]])
        short = short.flatten(1) * self._kept(len(words), _VECTOR_HIDDEN)
        of_words, of_tags = self._rows(np.append(words, tags)).split([len(words), len(tags)])
        of_tags = of_tags.index_select(0, torch.tensor(tag_stream))
        states = (of_words + short @ self._layers["vectors"]).index_select(0, torch.tensor(stream))
        states = states + of_tags * self._kept(len(places), _TAG_HIDDEN)
        settings = torch.tensor(examples.clues.settings[places]).float() @ self._layers["settings"]
        return (states * self._kept(len(places), _ALL_HIDDEN) + settings).bfloat16()

    def _loss(self, places: Ints) -> Any:
        examples = self._examples
        _, numbers, counts = np.unique(
            examples.forms[places], return_inverse=True, return_counts=True
        )
        forms = torch.tensor(numbers)

        def averaged(states: Any) -> Any:
            sums = torch.zeros(len(counts), _UNITS).index_add(0, forms, states.float())
            return (sums / torch.tensor(counts)[:, None]).index_select(0, forms).bfloat16()

        layers = {name: v.bfloat16() for name, v in self._layers.items() if name != "clues"}
        texts, kinds = torch.tensor(examples.texts[places]), torch.tensor(examples.kinds[places])
        states = self._states(places)
        scores = network.scores(layers, states, texts, averaged, torch.relu, self._thinned)
        loss = torch.nn.functional.cross_entropy(
            scores.float(), kinds, ignore_index=UNTAUGHT, reduction="sum"
        )
        return loss / _BATCH


def _fit(examples: Examples, vectors: dict[str, np.ndarray]) -> None:
    """The first network learns how to shorten the vectors, and the others share them."""
    torch.manual_seed(0)
    projections = {s: _parameter(full.shape[1], DIMENSIONS, 0.2) for s, full in vectors.items()}
    networks = []
    for seed in range(_NETWORKS):
        trainer = Trainer(examples, vectors, projections, seed)
        trainer.fit()
        networks.append(trainer.weights())
        projections = {script: matrix.detach() for script, matrix in projections.items()}
    short: dict[str, Any] = {
        s: v.astype(np.int8).T.copy() for s, v in trainer.short_vectors().items()
    }
    np.savez_compressed(VECTORS, **short)
    layers: dict[str, Any] = {name: np.stack([n[name] for n in networks]) for name in networks[0]}
    names = "\0".join(examples.clues.names.to_pylist()).encode()
    np.savez_compressed(network.WEIGHTS, names=np.frombuffer(names, np.uint8), **layers)


def main(vectors: list[Path], gold: list[Path], unseen: list[Path]) -> None:
    full = {
        script: full_vectors(folder, spelling, list(usage_table(script)[0]))
        for (script, spelling), folder in zip(SCRIPTS.items(), vectors, strict=True)
    }
    _fit(examples_from(gold, unseen), full)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", type=Path, nargs=3)
    parser.add_argument("gold", type=Path, nargs="+")
    parser.add_argument("--unseen", type=Path, nargs="*", default=[])
    main(**vars(parser.parse_args()))
