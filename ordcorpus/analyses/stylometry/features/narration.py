"""A subcorpus without its dialogue: what stands in quotation marks, or after a paragraph's dash."""

import numpy as np
import pyarrow.compute as pc

from ordcorpus.index.index import Index
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.arrays import Ints, Mask, as_mask, changes, gather, run_of, sorted_unique

_DOUBLE, _ANGLED, _CORNER = "^([\"“”„]|``|'')$", "^[«»]$", "^[「」]$"
_SINGLE = "^['‘’]$"
_OPENING, _CLOSING = "^([“„«「‘]|``)$", "^([”»」’]|'')$"
_DASH = "^([—–―]|-+)$"
_BEFORE_A_REMARK = r"^([,!?…:;»”\"]|\.+)$"


class Narration(Subcorpus):
    def __init__(self, whole: Subcorpus) -> None:
        super().__init__(whole.location, whole.index, whole.filters, whole.resources)

    @property
    def takes_whole_documents(self) -> bool:
        return False

    def _regions(self, segment: Segment) -> Regions:
        selected, speech = super()._regions(segment), _Page(self.index, segment).speech()
        rest = Regions(np.append(0, speech.ends), np.append(speech.starts, len(segment)))
        rest = rest[rest.lengths > 0]
        return rest if selected is None else rest & selected


class _Page:
    """A segment as it was laid out. No stretch of speech runs past its paragraph's end."""

    def __init__(self, index: Index, segment: Segment) -> None:
        self._index, self._segment = index, segment
        self._paragraphs = self._paragraph_edges()

    def speech(self) -> Regions:
        speeches = [self._after_dashes(), *map(self._quoted, (_DOUBLE, _ANGLED, _CORNER, _SINGLE))]
        starts = np.concatenate([regions.starts for regions in speeches])
        order = np.argsort(starts, kind="stable")
        return Regions.covering(
            starts[order], np.concatenate([regions.ends for regions in speeches])[order]
        )

    def _token_types(self, attribute: str, pattern: str) -> Mask:
        values = self._index.vocabularies[attribute].values
        return as_mask(pc.match_substring_regex(values, pattern))[self._segment.ids(attribute)]

    def _are(self, positions: Ints, attribute: str, pattern: str) -> Mask:
        token_types = self._segment.stream.take(positions, mode="clip")
        return gather(self._token_types(attribute, pattern), token_types)

    def _paragraph_edges(self) -> Ints:
        """Where most lines end inside a sentence, only an empty or indented line starts one."""
        segment = self._segment
        lines = segment.positions(self._token_types("space", "[\r\n]")) + 1
        documents = segment.documents.last_started(lines - 1)
        whole = np.isin(lines, segment.sentences.ends)
        wrapped = np.bincount(documents, np.where(whole, -1, 2), len(segment.documents)) > 0
        marked = self._are(lines - 1, "space", "\n[^\r]|\n\r\n|\r\r")
        lines = lines[whole & (marked | ~wrapped[documents])]
        tagged = segment.structure_regions(segment.structures("p"))
        return sorted_unique(
            lines, tagged.starts, segment.turns.starts, np.array([0, len(segment)])
        )

    def _after_dashes(self) -> Regions:
        """The speech that dashes set off.

        In `— Yes, — he said. — Come.` each dash after punctuation changes the voice.
        """
        dashes = self._segment.positions(self._token_types("word", _DASH))
        paragraphs = run_of(self._paragraphs, dashes)
        starts = self._paragraphs[paragraphs]
        turning = np.isin(starts, dashes) & (
            (dashes == starts) | self._are(dashes - 1, "word", _BEFORE_A_REMARK)
        )
        dashes, paragraphs = dashes[turning], paragraphs[turning]
        return self._from_each(dashes, paragraphs)[_is_even(paragraphs)]

    def _quoted(self, family: str) -> Regions:
        marks = self._segment.positions(self._token_types("word", family))
        paragraphs = run_of(self._paragraphs, marks)
        first, last = (
            marks == self._paragraphs[paragraphs],
            marks + 1 == self._paragraphs[paragraphs + 1],
        )
        before = first | self._are(marks - 1, "space", ".|\n")
        after = last | self._are(marks, "space", ".|\n")
        # Spacing says more than shape does: “ opens in English and closes in German.
        by_shape = self._are(marks, "word", _OPENING)
        straight = ~by_shape & ~self._are(marks, "word", _CLOSING)
        by_turn = np.where(before, _is_even(paragraphs), self._are(marks + 1, "kind", "^word$"))
        opens = np.where(before != after, before, np.where(straight, by_turn, by_shape))
        opens &= before | ~self._are(marks + 1, "word", "^[,.;:!?)]$")
        if family == _CORNER:
            opens = by_shape
        stretches = self._from_each(marks, paragraphs)
        closed = np.append(~opens[1:] & (paragraphs[1:] == paragraphs[:-1]), False)[: len(marks)]
        # An apostrophe, as in 'tis, opens nothing that closes.
        kept = opens & closed if family == _SINGLE else opens
        return Regions(stretches.starts, stretches.ends + closed)[kept]

    def _from_each(self, marks: Ints, paragraphs: Ints) -> Regions:
        """The regions from each mark to the next, or to the end of the paragraph."""
        following = np.append(marks, len(self._segment))[1:]
        return Regions(marks, np.minimum(following, self._paragraphs[paragraphs + 1]))


def _is_even(paragraphs: Ints) -> Mask:
    """Whether each mark is the first, third, ... of its paragraph."""
    numbers = np.arange(len(paragraphs))
    return (numbers - np.maximum.accumulate(numbers * changes(paragraphs))) % 2 == 0
