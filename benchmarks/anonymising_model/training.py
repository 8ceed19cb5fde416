"""The network's weights: python -m benchmarks.anonymising_model.training GOLD... --unseen GOLD...

A sentence that is also in a file after --unseen is left out.
"""

import argparse
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array
from sklearn.neural_network import MLPClassifier

from benchmarks.anonymising_gold import Document, Sentence, as_speech, read_training_gold, text_of
from ordcorpus.export.anonymise.finding.network import WEIGHTS, candidates, clue_matrix
from ordcorpus.export.anonymise.finding.pieces import CASELESS, cut
from ordcorpus.util.arrays import edges_of

_NETWORKS, _UNITS, _EPOCHS, _AVERAGED_EPOCHS, _FEWEST_USES = 3, 32, 7, 4, 15
# A word's own spelling is often hidden, or the network would learn nothing about new words.
# So are the tags, which are too good here, since the tagger was trained on some of these texts.
_HIDDEN = {"+0 word=": 0.4, "word=": 0.2, "part-": 0.2, "tagged=": 0.3, "cluster=": 0.2, "": 0.06}
# Now and then all that dictionaries say of it is hidden at once, so that its context must tell.
_ALL_HIDDEN = 0.1
_OF_THE_DICTIONARIES = re.compile(
    r"\+0 (?!here|.*capital|lower|title|upper|caseless|touches"
    r"|russian|latin|japanese|letters|possessive)"
)


def _variants(document: Document, chance: Random) -> Iterator[Document]:
    """As it is written; as speech; and as transcribers write it, with capitals for names alone."""
    yield document
    if text_of(document[0])[-1:] > "\u3000":
        if chance.random() < 0.3:
            yield as_speech(document)
        return
    yield as_speech(document)
    if chance.random() < 0.3:
        yield [_with_few_capitals(sentence, chance) for sentence in document]


def _with_few_capitals(sentence: Sentence, chance: Random) -> Sentence:
    is_careless = chance.random() < 0.2
    return [
        replace(token, word=token.word.lower())
        if is_careless or (place == 0 and not token.is_name)
        else token
        for place, token in enumerate(sentence)
        if token.word not in ".,"
    ] or sentence


def main(gold: list[Path], unseen: list[Path]) -> None:
    chance = Random(0)
    documents = [v for d in read_training_gold(gold, unseen) for v in _variants(d, chance)]
    sentences = [sentence for document in documents for sentence in document]
    texts = ["".join(token.word + token.space for token in sentence) for sentence in sentences]
    tokens = [token for sentence in sentences for token in sentence]
    sizes = [len(token.word + token.space) for token in tokens]
    in_name = np.repeat([token.is_name for token in tokens], sizes)
    is_counted = np.repeat([token.is_counted for token in tokens], sizes)

    pieces = cut(pa.array(texts), np.repeat(np.arange(len(documents)), list(map(len, documents))))
    letters = edges_of(list(map(len, texts)))[pieces.texts] + pieces.starts
    follows_at = np.frombuffer("".join(texts).encode("utf-32-le"), "<u4")[letters - 1] == ord("@")
    rows = candidates(pieces)
    is_unsure = np.repeat([token.is_unsure for token in tokens], sizes)[letters]
    is_unsure &= pieces.are_plain_names | (pieces.cases != CASELESS)
    rows = rows[(is_counted[letters] & ~follows_at & ~is_unsure)[rows]]
    matrix, clues = clue_matrix(pieces, rows)
    is_used = matrix.sum(axis=0) >= _FEWEST_USES
    _fit(matrix[:, is_used], clues.filter(is_used).to_pylist(), in_name[letters[rows]])


def _fit(matrix: csr_array, clues: list[str], are_names: np.ndarray) -> None:
    print(f"{matrix.shape[0]:,} words, {are_names.sum():,} of them names; {len(clues):,} clues")
    shares = [next(share for sign, share in _HIDDEN.items() if sign in clue) for clue in clues]
    hiding = np.array(shares, np.float32)[matrix.indices]
    is_lexical = np.array([bool(_OF_THE_DICTIONARIES.match(c)) for c in clues])[matrix.indices]
    chance, networks = np.random.default_rng(0), []
    for seed in range(_NETWORKS):
        network = MLPClassifier(
            (_UNITS,), alpha=0.06, batch_size=2048, learning_rate_init=0.004, random_state=seed
        )
        layers = []
        for _ in range(_EPOCHS):
            thinned = matrix.copy()
            thinned.data[chance.random(len(hiding), np.float32) < hiding] = 0
            is_masked = chance.random(len(are_names)) < _ALL_HIDDEN
            thinned.data[is_lexical & np.repeat(is_masked, np.diff(matrix.indptr))] = 0
            network.partial_fit(thinned, are_names, classes=[False, True])
            layers.append([layer.copy() for layer in (*network.coefs_, *network.intercepts_)])
        networks.append(
            [np.mean(layer, 0) for layer in zip(*layers[-_AVERAGED_EPOCHS:], strict=True)]
        )
    hiddens, outputs, hidden_biases, output_biases = zip(*networks, strict=True)
    # Side by side, the networks are one whose score is the mean of theirs.
    hidden = np.hstack(hiddens)
    scale = np.abs(hidden).max() / 127
    np.savez_compressed(
        WEIGHTS,
        clues=np.frombuffer("\0".join(clues).encode(), np.uint8),
        hidden=np.rint(hidden / scale).astype(np.int8),
        scale=scale,
        hidden_bias=np.concatenate(hidden_biases),
        output=np.concatenate(outputs)[:, 0] / _NETWORKS,
        output_bias=np.mean(output_biases),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path, nargs="+")
    parser.add_argument("--unseen", type=Path, nargs="*", default=[])
    main(**vars(parser.parse_args()))
