"""Where a text's paragraphs begin, by its white space."""

import numpy as np
import pyarrow.compute as pc

from ordcorpus.index.index import Index
from ordcorpus.index.segment import Segment
from ordcorpus.util.arrays import Ints, as_numpy


def paragraph_starts(index: Index, segment: Segment, low: int, high: int) -> Ints:
    """Those inside a stretch. Where lines also end inside sentences, it takes an empty line."""
    spaces = index.vocabularies["space"].values.take(
        segment.ids("space").take(segment.stream[low : high - 1])
    )
    breaks = as_numpy(pc.count_substring(spaces, "\n").fill_null(0))
    places = np.arange(low + 1, high)
    ends_sentence = np.isin(places, segment.sentences.starts)
    is_wrapped = ((breaks == 1) & ~ends_sentence).any()
    return places[breaks > is_wrapped]
