"""The options that `check` and `agreement` share."""

from collections.abc import Sequence
from typing import Annotated

from ordcorpus.analyses.framework.parameters import Help
from ordcorpus.ingest.config import Importer
from ordcorpus.util.arguments import Paths, StrPath

_IMPORTER = Help("Whose rules apply: ord, ... or your TOML file.", metavar="IMPORTER")

ImporterName = Annotated[StrPath | None, _IMPORTER]
AnyImporter = Annotated[StrPath | Importer | None, _IMPORTER]
SpeechTier = Annotated[
    str | Sequence[str], Help("A tier that holds speech; * stands for anything.", metavar="PATTERN")
]
Encoding = Annotated[str | None, Help("A TextGrid's encoding; without it, it is detected.")]
TextColumn = Annotated[
    str | None, Help("The column with the speech, in a table with times.", metavar="NAME")
]
Tolerance = Annotated[
    float | None,
    Help(
        "How far two edges may differ and still meet; 0.02 unless the importer says otherwise.",
        metavar="SECONDS",
    ),
]
SpeakerSheets = Annotated[
    Paths, Help("Report who has no row in it.", metavar="SHEET", as_written=True)
]
Annotate = Annotated[
    StrPath | None, Help("Put copies with a tier of findings here.", metavar="FOLDER")
]
