"""Which texts teach a classifier and which test it. No work is ever on both sides."""

from typing import NamedTuple

import numpy as np

from ordcorpus.util.arrays import Ints, Mask


class Fold(NamedTuple):
    training: Mask
    tested: Mask


def splits(classes: Ints, works: Ints, folds: int, seed: int) -> list[Fold]:
    """Every row is tested once. The last split learns from all the labelled works that it may.

    A work that has labelled rows is tested in a fold, with its unlabelled rows too.
    """
    labelled = classes >= 0
    known_works, firsts = np.unique(works[labelled], return_index=True)
    shuffled = np.random.default_rng(seed).permutation(len(known_works))
    # Dealt out class by class, a class's works fall in as many folds as they can.
    order = shuffled[np.argsort(classes[labelled][firsts][shuffled], kind="stable")]
    fold_of = np.full(works.max() + 1, folds)
    fold_of[known_works[order]] = np.arange(len(order)) % folds
    tested = (fold_of[works] == fold for fold in range(folds + 1))
    return [Fold(labelled & ~held_out, held_out) for held_out in tested]
