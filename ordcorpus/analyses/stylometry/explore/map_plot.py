"""What a map or tree keeps for its plot."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ordcorpus.analyses.stylometry.features.feature_table import Classes


@dataclass(frozen=True)
class MapPlot:
    """What a painter needs beyond the result's tables."""

    painter: str
    """A function of `plots`, by name, since matplotlib is slow to load."""
    title: str
    names: list[str]
    classes: Classes
    details: Mapping[str, Any]
