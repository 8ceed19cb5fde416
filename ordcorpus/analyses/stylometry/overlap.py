"""Distances between texts by the substrings that they share."""

from typing import Annotated, Literal

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.framework.definition import AllTokens, Help, TableKind, Topic, analysis
from ordcorpus.analyses.stylometry import options
from ordcorpus.analyses.stylometry.classify.by_text import MOST_LETTERS_IN_SUFFIXES
from ordcorpus.analyses.stylometry.features.extraction import Extraction, FeatureOptions
from ordcorpus.analyses.stylometry.features.feature_table import FRAGMENT, SIZES
from ordcorpus.errors import UsageError, listing
from ordcorpus.messages import advise
from ordcorpus.results.result import Result
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.stats.multivariate.substrings import Suffixes

MOST_TEXTS = 5000
_MOST_LETTERS_TIMES_TEXTS = {"c_measure": 30_000_000_000, "r_measure": 3_000_000_000}


@analysis(topic=Topic.STYLE, gives=TableKind.DISTANCES)
def overlap(
    subcorpus: Subcorpus,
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

    Example:
        >>> distances = corpus.where(language="en").overlap(substring=5)
        >>> len(distances)
        6
        >>> distances.dendrogram().save("tree.png")
    """
    recipe = FeatureOptions(per, fragment, drop_dialogue=drop_dialogue, all_tokens=all_tokens)
    source = Extraction(subcorpus, recipe)
    if len(source.rows) > MOST_TEXTS:
        raise UsageError(
            f"overlap takes {MOST_TEXTS:,} texts, and these are {len(source.rows):,}; "
            + advise("join them with {per}, or choose fewer with {where}")
        )
    most = _MOST_LETTERS_TIMES_TEXTS[method] // len(source.rows)
    source.check_spelled(min(MOST_LETTERS_IN_SUFFIXES, most))
    suffixes, texts = Suffixes(source.words.texts()), source.texts
    if method == "c_measure" and (short := suffixes.lengths < substring).any():
        raise UsageError(f"shorter than a substring: {listing(texts[short].names)}")
    shared = suffixes.c_measures(substring) if method == "c_measure" else suffixes.r_measures()
    distances = 1 - (shared + shared.T) / 2
    np.fill_diagonal(distances, 0)
    left_out = {texts.heading, FRAGMENT, *SIZES, *texts.names}
    described = {name: column for name, column in texts.columns.items() if name not in left_out}
    table = pa.table(
        [pa.array(texts.names), *map(pa.array, distances), *described.values()],
        names=[texts.heading, *texts.names, *described],
    )
    if suffixes.lengths.max() > 2 * suffixes.lengths.min():
        source.notes.append(
            advise("Long texts hold more of any text's substrings; {fragment} evens that.")
        )
    return Result(table, notes=tuple(source.notes))
