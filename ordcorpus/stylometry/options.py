"""The options that the methods on a table of features share."""

from collections.abc import Sequence
from typing import Annotated

from ordcorpus.analyses.definition import Help
from ordcorpus.stats.distances import Distance

Label = Annotated[
    str | None,
    Help("The field or column that holds the classes, such as author.", metavar="FIELD"),
]
Ignore = Annotated[
    Sequence[str], Help("A column that is no feature; * stands for anything.", metavar="COLUMN")
]
Only = Annotated[
    Sequence[str], Help("Use only this feature; * stands for anything.", metavar="COLUMN")
]
DistanceName = Annotated[Distance, Help("The distance; the first three are Deltas, on z-scores.")]
Seed = Annotated[int, Help("The same number gives the same random choices.", most=2**32 - 1)]
