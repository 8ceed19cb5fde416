"""The options that the methods on a table of features share."""

from collections.abc import Sequence
from typing import Annotated

from ordcorpus.analyses.framework.definition import Help, InputSource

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
Seed = Annotated[int, Help("The same number gives the same random choices.", most=2**32 - 1)]

USUAL_TOP = 500
USUAL_SUBSTRING = 10

RowField = Annotated[
    str, Help("Make a row for each value of this field, such as speaker.", metavar="FIELD")
]
Fragment = Annotated[int | None, Help("Cut each text into rows of so many words.", least=1)]
Length = Annotated[int, Help("Count runs of so many words or tags.", least=1, most=10)]
CharactersOption = Annotated[
    int | None, Help("Count runs of so many characters instead of words.", least=1, most=10)
]
Top = Annotated[
    int | None,
    Help(f"Take so many of the commonest; {USUAL_TOP}, unless features are named.", most=16_000),
]
Culling = Annotated[
    float | None,
    Help("Keep what this percentage of the rows have; by default 50, if enough is left.", most=100),
]
FeaturesOption = Annotated[
    Sequence[str],
    Help(
        "A word, a phrase, a CQL query, tier:NAME, measure:NAME, or one of the sets "
        "russian-function-words, lengths, syllables, motifs and richness.",
        metavar="TEXT",
    ),
]
FeatureSet = Annotated[
    InputSource, Help("A list of words or features, or a saved table of features.")
]
Replace = Annotated[InputSource, Help("A table of words, each with what to count it as.")]
DropDialogue = Annotated[bool, Help("Leave out what is in quotation marks or follows a dash.")]
Substring = Annotated[int, Help("For the C-measure: the length of the substrings.", least=1)]
Unknown = Annotated[
    Sequence[str], Help("A label that means that the class is not known.", metavar="VALUE")
]
WorkOption = Annotated[
    str | None,
    Help("Rows that share this field's value are one work, as chapters are.", metavar="FIELD"),
]
