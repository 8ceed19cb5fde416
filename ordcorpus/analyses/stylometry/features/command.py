"""The table of texts by features."""

from typing import Annotated

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.framework.definition import AllTokens, By, Help, TableKind, Topic, analysis
from ordcorpus.analyses.laws.word_length import Lang
from ordcorpus.analyses.stylometry import options
from ordcorpus.analyses.stylometry.features.extraction import Extraction, FeatureOptions
from ordcorpus.analyses.stylometry.features.feature_names import Feature
from ordcorpus.analyses.stylometry.features.feature_table import FeatureTable
from ordcorpus.analyses.stylometry.features.result import Features
from ordcorpus.results.chart import Chart
from ordcorpus.search.subcorpus import Subcorpus


@analysis(topic=Topic.STYLE, gives=TableKind.FEATURE_MATRIX)
def features(
    subcorpus: Subcorpus,
    *,
    per: options.RowField = "document",
    fragment: options.Fragment = None,
    by: By = "lc",
    length: options.Length = 1,
    characters: options.CharactersOption = None,
    top: options.Top = None,
    culling: options.Culling = None,
    feature: options.FeaturesOption = (),
    feature_set: options.FeatureSet = None,
    replace: options.Replace = None,
    drop_dialogue: options.DropDialogue = False,
    all_tokens: AllTokens = False,
    lang: Lang = None,
    counts: Annotated[bool, Help("Give counts instead of percentages.")] = False,
) -> Features:
    """Make a table of documents, speakers or fragments by features, for classify and the maps.

    Each row has its metadata, its size, and each feature as a percentage of its words.

    Example:
        >>> texts = corpus.where(language="en").features(feature=["the", "of"])
        >>> [(row["document"], round(row["lc:the"], 1)) for row in texts.head(2)]
        [('allotment', 6.6), ('bicycle-reviews', 6.4)]
    """
    recipe = FeatureOptions(
        *(per, fragment, by, length, characters, top, culling),
        *(feature, feature_set, replace, drop_dialogue, all_tokens, lang),
    )
    extracted = Extraction(subcorpus, recipe).table(counts=counts)
    table = extracted.to_arrow()
    if counts:
        whole = [
            name for name in extracted.features if (parsed := Feature.of(name)) and parsed.unit
        ]
        kinds = dict(zip(table.schema.names, table.schema.types, strict=True))
        table = table.cast(pa.schema(kinds | dict.fromkeys(whole, pa.int64())))
    return Features(
        table,
        {"set": _described(extracted)},
        extracted.provenance,
        extracted.notes,
        chart=Chart(
            ("feature",),
            "mean",
            f"mean {'count' if counts else 'percentage'}, or measure",
            table="set",
        ),
    )


def _described(extracted: FeatureTable) -> pa.Table:
    known = np.isfinite(extracted.values)
    sums, sizes = extracted.values.sum(axis=0, where=known), known.sum(axis=0)
    return pa.table(
        {
            "feature": extracted.features,
            "rows": np.count_nonzero(known & (extracted.values != 0), axis=0),
            "mean": pa.array(sums / np.maximum(sizes, 1), mask=sizes == 0),
        }
    )
