"""Which tagged regions hold a dataset's rows."""

import numpy as np

from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.util.arrays import Ints


def structures_near(segment: Segment, name: str, regions: Regions) -> tuple[Ints, Regions]:
    """The rows and places of the structures from the first of some regions to the last."""
    rows = segment.structures(name)
    spans = segment.structure_regions(rows)
    first, last = regions.starts.min(initial=len(segment)), regions.ends.max(initial=0)
    near = (spans.ends >= first) & (spans.starts <= last)
    return rows[near], spans[near]


def depths(nested: Regions) -> Ints:
    """How many others lie around each of some regions, none of which is empty.

    >>> depths(Regions(np.array([0, 0, 2, 5]), np.array([5, 2, 3, 6]))).tolist()
    [0, 1, 1, 0]
    """
    return np.arange(len(nested)) - np.searchsorted(np.sort(nested.ends), nested.starts, "right")


def holders(segment: Segment, name: str, regions: Regions) -> Ints:
    """The row of the innermost structure of this name that holds each region whole, or -1."""
    rows, spans = structures_near(segment, name, regions)
    rows, spans = rows[spans.lengths > 0], spans[spans.lengths > 0]
    innermost, levels = np.full(len(regions), -1), depths(spans)
    for level in range(levels.max(initial=-1) + 1):
        alike = np.flatnonzero(levels == level)
        last = alike[np.maximum(spans[alike].last_started(regions.starts), 0)]
        holds = (spans.starts[last] <= regions.starts) & (regions.ends <= spans.ends[last])
        innermost = np.where(holds & (regions.starts < spans.ends[last]), rows[last], innermost)
    return innermost
