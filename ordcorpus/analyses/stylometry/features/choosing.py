"""The features that --only and --ignore leave."""

from collections.abc import Sequence

from ordcorpus.analyses.stylometry.features.feature_names import Feature
from ordcorpus.analyses.stylometry.features.feature_table import heading_among
from ordcorpus.errors import UsageError, suggestion
from ordcorpus.index.catalogue import fits


def chosen(names: Sequence[str], only: Sequence[str], ignore: Sequence[str]) -> list[str]:
    kept = _matching(names, only) if only else set(names)
    kept -= _matching(names, ignore)
    return [name for name in names if name in kept]


def _matching(names: Sequence[str], patterns: Sequence[str]) -> set[str]:
    """`the` also means `lc:the`."""
    selected: set[str] = set()
    for pattern in patterns:
        matched = {pattern} & set(names) or {
            name
            for name in names
            if fits(name, pattern) or ((feature := Feature.of(name)) and feature.value == pattern)
        }
        if not matched and (heading := heading_among(pattern, names)):
            matched = {heading}
        if not matched:
            raise UsageError(f'there is no column "{pattern}". {suggestion(pattern, names)}')
        selected |= matched
    return selected
