"""What `entry` gives. It has a module of its own, so that only that method loads it."""

from dataclasses import dataclass

from ordcorpus.analyses.dictionary.entry import Entries
from ordcorpus.api.row_hits import ResultWithHits, SomeHits


@dataclass(frozen=True, repr=False)
class EntriesWithHits(Entries, ResultWithHits[SomeHits]):
    """Dictionary entries, whose collocations, headwords, forms and longer lemmas lead to hits."""
