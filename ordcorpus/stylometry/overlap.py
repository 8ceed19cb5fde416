"""Distances between texts by the substrings that they share."""

from typing import Annotated, Literal

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.definition import AllTokens, Help, analysis
from ordcorpus.errors import UsageError, listing
from ordcorpus.results.result import Result
from ordcorpus.search.selection import Selection
from ordcorpus.stats.substrings import Suffixes, c_measure, r_measure
from ordcorpus.stylometry import options
from ordcorpus.stylometry.by_text import MOST_LETTERS_IN_SUFFIXES
from ordcorpus.stylometry.extraction import Extraction, Recipe
from ordcorpus.stylometry.feature_table import FRAGMENT, SIZES

_MOST_STEPS = 3_000_000_000


@analysis
def overlap(
    selection: Selection,
    *,
    method: Annotated[Literal["c_measure", "r_measure"], Help("The measure.")] = "c_measure",
    substring: options.Substring = options.USUAL_SUBSTRING,
    per: options.RowField = "document",
    fragment: options.Fragment = None,
    drop_dialogue: options.DropDialogue = False,
    all_tokens: AllTokens = False,
) -> Result:
    """Give the distances between texts by their shared substrings, for dendrogram and explore.

    A distance is 1 less the mean of the measure in both directions.
    """
    recipe = Recipe(per, fragment, drop_dialogue=drop_dialogue, all_tokens=all_tokens)
    source = Extraction(selection, recipe)
    source.check_spelled(min(MOST_LETTERS_IN_SUFFIXES, _MOST_STEPS // len(source.rows)))
    suffixes, texts = Suffixes(source.words.texts()), source.texts
    if method == "c_measure" and (short := suffixes.lengths < substring).any():
        raise UsageError(f"shorter than a substring: {listing(texts[short].names)}")
    owners, shared = np.repeat(np.arange(len(texts)), suffixes.lengths + 1), []
    for reference in range(len(texts)):
        every = np.split(suffixes.longest_matches(owners == reference), suffixes.edges[1:-1])
        shared.append(
            [
                r_measure(own[:-1]) if method == "r_measure" else c_measure(own[:-1], substring)
                for own in every
            ]
        )
    distances = 1 - (np.array(shared) + np.array(shared).T) / 2
    np.fill_diagonal(distances, 0)
    left_out = {texts.heading, FRAGMENT, *SIZES, *texts.names}
    described = {name: own for name, own in texts.columns.items() if name not in left_out}
    table = pa.table(
        [pa.array(texts.names), *map(pa.array, distances), *described.values()],
        names=[texts.heading, *texts.names, *described],
    )
    if suffixes.lengths.max() > 2 * suffixes.lengths.min():
        source.notes.append("Long texts hold more of any text's substrings; --fragment evens that.")
    return Result(table, notes=tuple(source.notes))
