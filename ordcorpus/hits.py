"""`Hits`: what a search gives to users."""

from typing import Any

from ordcorpus import analyses
from ordcorpus.analyses.definition import Holder
from ordcorpus.errors import counted
from ordcorpus.model.arguments import StrPath
from ordcorpus.results.result import Result
from ordcorpus.search import refining
from ordcorpus.search.matches import Matches


def export_from(holder: Holder[Any], folder: StrPath, **options: Any) -> Result:
    """Write a dataset, ELAN and Praat files, or clips. The options are `ordcorpus export`'s."""
    from ordcorpus.export.exporting import export

    return export(holder._subject(), folder, **options)


class Hits:
    """A query's hits. They stay as they were found, whatever is imported later."""

    def __init__(self, matches: Matches) -> None:
        self._matches = matches

    def _subject(self) -> Matches:
        return self._matches

    def __len__(self) -> int:
        return self._matches.total

    def __repr__(self) -> str:
        return " ".join(
            [f"<{counted(len(self), 'hit')} for {self._matches.query}>", *self._matches.notes]
        )

    def sample(self, size: int, *, seed: int = 0) -> "Hits":
        """So many of the hits, at random. The same seed gives the same ones."""
        return Hits(refining.sample(self._matches, size, seed))

    count = analyses.count
    freq = analyses.freq
    concordance = kwic = analyses.kwic
    collocates = analyses.collocates
    sequences = analyses.sequences
    circumcollocates = analyses.circumcollocates
    export = export_from
