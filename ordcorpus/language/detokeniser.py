"""Tokens back into running text."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.util.arrays import Ints, Mask, as_arrow, flat, scalar


def detokenise(words: pa.Array, numbers: Ints, spaced: Mask, edges: Ints) -> pa.Array:
    """The text of each run of tokens between consecutive `edges`.

    Token `i` is `words[numbers[i]]`. One space follows it if `spaced[i]`, unless it ends its run.

    >>> words, spaced = pa.array(["no", ","]), np.array([False, True, True, True])
    >>> detokenise(words, np.array([0, 1, 0, 0]), spaced, np.array([0, 3, 3, 4])).to_pylist()
    ['no, no', '', 'no']
    """
    spaced = spaced.copy()
    spaced[edges[edges > 0] - 1] = False
    rows, has_space, nothing, space = as_arrow(numbers), as_arrow(spaced), scalar(""), scalar(" ")
    if len(numbers) <= len(words):
        after = pc.if_else(has_space, space, nothing)
        tokens = pc.binary_join_element_wise(words.take(rows), after, nothing)
    else:
        # Where words recur, it is quicker to spell each one both ways, once.
        both = pa.chunked_array([words, pc.binary_join_element_wise(words, nothing, space)])
        rows = pc.if_else(has_space, pc.add(rows, scalar(np.int32(len(words)))), rows)
        tokens = flat(both).take(rows)
    return pc.binary_join(pa.LargeListArray.from_arrays(as_arrow(edges), tokens), nothing)
