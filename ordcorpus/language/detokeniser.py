"""Tokens back into running text."""

import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.util.arrays import Ints, Mask, flat


def detokenise(words: pa.Array, numbers: Ints, spaced: Mask, edges: Ints) -> pa.Array:
    """The text of each run of tokens between consecutive `edges`.

    Token `i` is `words[numbers[i]]`. One space follows it if `spaced[i]`, unless it ends its run.

    >>> import numpy as np
    >>> words, spaced = pa.array(["no", ","]), np.array([False, True, True, True])
    >>> detokenise(words, np.array([0, 1, 0, 0]), spaced, np.array([0, 3, 3, 4])).to_pylist()
    ['no, no', '', 'no']
    """
    spaced = spaced.copy()
    spaced[edges[edges > 0] - 1] = False
    if len(numbers) <= len(words):
        tokens = pc.binary_join_element_wise(words.take(numbers), pc.if_else(spaced, " ", ""), "")
    else:
        # Where words recur, it is quicker to spell each one both ways, once.
        both = pa.chunked_array([words, pc.binary_join_element_wise(words, "", " ")])
        rows = pc.if_else(spaced, pc.add(numbers, pa.scalar(len(words), "int32")), numbers)
        tokens = flat(both).take(rows)
    return pc.binary_join(pa.LargeListArray.from_arrays(edges, tokens), "")
