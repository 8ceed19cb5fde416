"""MeCab's default output: a surface form, a tab and its features on each line, and EOS."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.errors import SourceError
from ordcorpus.formats.decoding import TextFile
from ordcorpus.formats.lines import LINE_END, read_lines
from ordcorpus.model.arrays import Ints, as_mask


class Morphemes(NamedTuple):
    """Token `i` has row `stream[i]` of `surfaces` and `features`; EOS stood at `breaks`."""

    surfaces: pa.Array
    features: pa.Array
    stream: Ints
    breaks: Ints


def read_mecab(file: TextFile, block_bytes: int) -> Iterator[Morphemes]:
    for lines in read_lines(file, block_bytes, (r"\nEOS\r?\n", LINE_END)):
        is_break = as_mask(
            pc.is_in(pc.ascii_trim_whitespace(lines.distinct), pa.array(["EOS", ""]))
        )
        fields = pc.extract_regex(lines.distinct, r"^(?P<surface>[^\t]+)\t(?P<features>[^\t]*,.*)")
        wrong = ~is_break & as_mask(fields.is_null())
        if wrong.any():
            cause = (
                "not MeCab's default output, which has a word, a tab and comma-separated features "
                "on each line; for words parted by spaces, use --as wakati"
            )
            raise SourceError(file.path, cause, lines.line_of(wrong))
        fields = fields.filter(~is_break)
        breaks = np.flatnonzero(is_break[lines.ids])
        stream = (np.cumsum(~is_break) - 1)[np.delete(lines.ids, breaks)]
        yield Morphemes(
            fields.field("surface"),
            fields.field("features"),
            stream,
            breaks - np.arange(len(breaks)),
        )
