"""The classes that a user's label gives the rows."""

from collections.abc import Sequence

import numpy as np

from ordcorpus.analyses.counting.bins import grouping_field
from ordcorpus.analyses.stylometry.features.extraction import Extraction
from ordcorpus.analyses.stylometry.features.feature_table import (
    FRAGMENT,
    SIZES,
    Classes,
    FeatureTable,
    heading_among,
)
from ordcorpus.errors import UsageError, counted, listing, suggestion
from ordcorpus.index.catalogue import fits
from ordcorpus.messages import advise

_NO_LABEL = ("?", "??", "???", "unknown", "disputed", "неизвестен", "неизвестно", "不明")


def labelled(
    source: Extraction | FeatureTable, label: str | None, unknown: Sequence[str] = ()
) -> tuple[Classes, list[str]]:
    """The classes without those that mean "not known", and what to say about them."""
    texts, notes = source.texts, []
    if not label:
        others = [name for name in list(texts.columns)[1:] if name not in (FRAGMENT, *SIZES)]
        known = (
            f"These texts have: {listing(others)}."
            if others
            else advise("Import {metadata:import} first.")
        )
        raise UsageError(advise("say with {label} which field holds the classes. ") + known)
    if isinstance(source, Extraction):
        notes += _about_field(source, label)
    names, codes = texts.classes(label)
    for pattern in unknown:
        if not any(fits(name, pattern) for name in names):
            raise UsageError(f'no {label} is "{pattern}". {suggestion(pattern, names)}')
    kept = [not any(fits(name, pattern) for pattern in (*unknown, *_NO_LABEL)) for name in names]
    if dropped := [name for name, is_kept in zip(names, kept, strict=True) if not is_kept]:
        notes.append(f"Taken as no label: {listing(dropped)}.")
    if not any(kept):
        raise UsageError(f"none of the texts has a known {label}")
    numbers = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)
    return Classes([name for name in names if name not in dropped], numbers[codes]), notes


def _about_field(source: Extraction, label: str) -> list[str]:
    """A recording has the gender of no one speaker."""
    texts, per = source.texts, source.rows.heading
    heading = heading_among(label, texts.columns)
    if heading in (texts.heading, FRAGMENT, *SIZES):
        return []
    field = grouping_field(source.rows.subcorpus.index, label)
    advice = advise(
        "{per} makes other rows.", per="speaker" if field.level == "speaker" else field.name
    )
    if heading is None:
        if field.level == "document" and per == "document":
            raise UsageError(f"none of the texts has a known {label}")
        raise UsageError(f"no {per} has one and the same {label} throughout; " + advice)
    mixed = texts.columns[heading].null_count if field.level == "speaker" != per else 0
    if not mixed:
        return []
    return [f"In {counted(mixed, 'row')} the speakers have no one {label}; " + advice]
