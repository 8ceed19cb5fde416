"""The tokens of some regions, as columns and as running text."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.export.anonymise.naming import Naming
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.index.vocabulary import MISSING
from ordcorpus.language.transcripts import UNIT_JOINER
from ordcorpus.model.kinds import FILLER, NOT_MARKS
from ordcorpus.results.lines import joined
from ordcorpus.util.arrays import Ints, Mask, as_mask, edges_of, encode, gather, strings


class Tokens:
    """Work is done once for each distinct entry, and token `i` has entry `numbers[i]` of those."""

    def __init__(self, naming: Naming, segment: Segment, regions: Regions) -> None:
        self.naming, self.segment, self.regions = naming, segment, regions
        self.edges = edges_of(regions.lengths)
        entries, self.numbers = encode(pa.array(segment.entries_in(regions)))
        self.entries = entries.to_numpy()

    def __len__(self) -> int:
        return len(self.numbers)

    @cached_property
    def positions(self) -> Ints:
        return self.regions.positions()

    @cached_property
    def owners(self) -> Ints:
        """Each token's region."""
        return np.repeat(np.arange(len(self.regions)), self.regions.lengths)

    def distinct(self, attribute: str) -> pa.Array:
        return self.naming.attribute(self.segment, attribute, self.entries)

    def column(self, attribute: str) -> pa.Array:
        return self.distinct(attribute).take(self.numbers)

    @cached_property
    def spaced(self) -> Mask:
        """The distinct entries that white space follows."""
        return self.segment.ids("space").take(self.entries) != MISSING

    def of_kinds(self, *kinds: str) -> Mask:
        """The distinct entries of these kinds."""
        return as_mask(pc.is_in(self.distinct("kind"), strings(kinds)))

    def count(self, *kinds: str) -> Ints:
        """How many tokens of these kinds each region holds."""
        return np.diff(edges_of(gather(self.of_kinds(*kinds), self.numbers))[self.edges])

    def spellings(self) -> pa.Array:
        """Each distinct entry's word, with a space if one follows."""
        return joined(self.distinct("word"), pc.if_else(self.spaced, " ", ""))

    def raw_text(self) -> pa.Array:
        return self.text_of(self.spellings().take(self.numbers))

    def clean_text(self) -> pa.Array:
        """Without transcription marks, the brackets of fillers or the joints of units."""
        spellings, is_mark = self.spellings(), ~self.of_kinds(*NOT_MARKS)
        if (is_filler := self.of_kinds(FILLER)).any():
            bare = pc.replace_substring_regex(spellings, r"[()\[\]<>{}]", "")
            spellings = pc.if_else(is_filler, bare, spellings)
        text = self.text_of(pc.if_else(is_mark, " ", spellings).take(self.numbers))
        if is_mark.any():
            text = pc.replace_substring_regex(text, "  +", " ")
        if not self.segment.is_recording.any():
            return text
        spoken = self.segment.is_recording[self.segment.documents.last_started(self.regions.starts)]
        return pc.if_else(spoken, pc.replace_substring(text, UNIT_JOINER, " "), text)

    def text_of(self, spellings: pa.Array) -> pa.Array:
        """Each region's text, from a spelling for each token."""
        lists = pa.ListArray.from_arrays(self.edges.astype(np.int32), spellings)
        return pc.ascii_trim(pc.binary_join(lists, ""), " ")
