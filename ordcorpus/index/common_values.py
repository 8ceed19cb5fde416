"""A bitmap for each of a segment's commonest tags and token types."""

from typing import Any, NamedTuple

import numpy as np

from ordcorpus.index import bitmaps
from ordcorpus.index.bitmaps import Bits
from ordcorpus.index.files import MappedFile
from ordcorpus.index.tags import Tags
from ordcorpus.util.arrays import NO_INTS, Ints, Mask

# Each takes an eighth of a byte a token.
_MOST_BITMAPS = 18
_LEAST_SHARE = 0.01


class CommonValues(NamedTuple):
    tags: dict[int, Bits]
    token_types: dict[int, Bits]

    @classmethod
    def read(cls, file: MappedFile, size: int) -> "CommonValues":
        rows = iter(file.numpy("common.bits").reshape(-1, bitmaps.blocks_for(size)))
        numbers = (file.numpy(f"common.{name}").tolist() for name in cls._fields)
        return cls(*({number: next(rows) for number in own} for own in numbers))


def common_value_contents(
    stream: Ints, frequencies: Ints, is_word: Mask, tags: Tags | None
) -> dict[str, Any]:
    """Punctuation is common too, but seldom searched for."""
    tag_counts = tags.frequencies * is_word[tags.examples] if tags else NO_INTS
    counts = np.append(tag_counts, frequencies * is_word)
    common = np.flatnonzero(counts > _LEAST_SHARE * len(stream))
    common = np.sort(common[np.argsort(-counts[common], kind="stable")[:_MOST_BITMAPS]])
    tag_numbers, token_types = np.split(common, [np.searchsorted(common, len(tag_counts))])
    token_types = token_types - len(tag_counts)
    values = [(tags.stream, tag) for tag in tag_numbers.tolist() if tags]
    values += [(stream, token_type) for token_type in token_types.tolist()]
    blocks = bitmaps.blocks_for(len(stream))
    rows = [bitmaps.of_mask(column == value, blocks) for column, value in values]
    return {
        "common.tags": tag_numbers,
        "common.token_types": token_types,
        "common.bits": np.array(rows, np.uint64).ravel(),
    }
