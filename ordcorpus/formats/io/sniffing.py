"""What readers share to recognise a file with a token on each line."""

import re
from collections.abc import Sequence

from ordcorpus.formats.io.requoting import unquoter

_SAMPLED_CHARACTERS = 20_000
_SAMPLED_LINES = 100
_CELL_EDGE = re.compile(r"\t(?<=\S\t)")


def first_rows(text: str) -> list[str]:
    """A text's first lines that are not empty, or none if it has no tab-separated columns."""
    if text.find("\t", 0, _SAMPLED_CHARACTERS) < 0:
        return []
    sample = text[:_SAMPLED_CHARACTERS]
    if not _CELL_EDGE.search(sample):
        return []
    unquoted = unquoter(sample) or str
    lines = [line.rstrip(" \t") for line in unquoted(sample).splitlines()]
    if len(text) > len(sample):
        lines.pop()
    return [line for line in lines if line and line != "EOS"][:_SAMPLED_LINES]


def mostly(matches: Sequence[object], fewest: int = 1) -> bool:
    """Whether nine in ten lines match, and no fewer than `fewest`."""
    return sum(map(bool, matches)) >= max(0.9 * len(matches), fewest)
