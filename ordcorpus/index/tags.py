"""Each token's part of speech in one byte, so that patterns of tags are found by a quick scan."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.util.arrays import Ints, as_numpy, encode, gather

TAGGED_ATTRIBUTE = "pos"


class Tags(NamedTuple):
    """They are numbered in the order of their names, so NN, NNP and NNS make one range."""

    stream: Ints
    examples: Ints
    """A type with each tag."""
    frequencies: Ints


def tags_of(token_types: pa.Table, stream: Ints, frequencies: Ints) -> Tags | None:
    """None if there are no tags, or too many for a byte."""
    if TAGGED_ATTRIBUTE not in token_types.column_names:
        return None
    names, numbers = encode(token_types[TAGGED_ATTRIBUTE].fill_null(""))
    if not 1 < len(names) <= 256:
        return None
    tags = np.argsort(as_numpy(pc.sort_indices(names))).astype(np.uint8)[numbers]
    examples = np.zeros(len(names), np.int32)
    examples[tags] = np.arange(len(tags))
    return Tags(gather(tags, stream), examples, np.bincount(tags, frequencies).astype(np.int64))
