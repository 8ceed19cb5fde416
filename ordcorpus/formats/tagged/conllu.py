"""CoNLL-U, the format of Universal Dependencies: https://universaldependencies.org/format.html"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.errors import SourceError
from ordcorpus.formats.tagged.lines import DistinctLines, LineWindow, split_columns
from ordcorpus.formats.tagged.markup import MarkedRegions, Markup
from ordcorpus.util.arrays import NO_INTS, Ints, Mask, as_mask, as_numpy, gather

COLUMNS = ("id", "word", "lemma", "pos", "xpos", "features", "head", "deprel", "deps", "misc")
DOCUMENT, PARAGRAPH, SENTENCE, MULTIWORD, EMPTY_NODE = "doc", "p", "s", "mwt", "empty_node"
COMMENT = "comment"
"""The attribute that holds a sentence's comments without an equals sign."""
DOCUMENT_FIELD = "meta::"
NO_SPACE, KIND = "SpaceAfter=No", "TokenKind"

_ID = r"^(?P<first>\d{1,9})(?:-(?P<last>\d{1,9})|(?P<empty>\.\d{1,9}))?$"
_OPENING = re.compile(r"new(doc|par)(?:\s+(.*))?")
_OPENED = {"doc": DOCUMENT, "par": PARAGRAPH}
_USUAL_COLUMNS = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC"
_OF_MULTIWORDS = ("word", "features", "misc")
_NO_HEAD = -1

Attributes = dict[str, str]


@dataclass(frozen=True)
class Treebank:
    """A stretch of a CoNLL-U file. Word `i` is row `stream[i]` of `rows`."""

    rows: pa.Table
    stream: Ints
    heads: pa.Array
    """The number of each word's head in its sentence: 0 for the root, and null if unknown."""
    markup: Markup


def read_conllu(window: LineWindow) -> Iterator[Treebank]:
    """Yield stretches of whole documents. A document of over `most_lines` lines is cut."""
    most_lines = window.most_lines
    still_open: dict[str, Attributes] = {}
    while True:
        lines, last = window.fill()
        scan = _Scan(lines, window.path)
        end, inside = (len(lines), False) if last else scan.place_to_cut(most_lines)
        treebank, still_open = scan.stretch(end, inside, still_open)
        yield treebank
        if last:
            return
        window.put_back(lines.part(end, len(lines)))


class _Scan:
    """Lines, sorted into words, multiword tokens, empty nodes and comments."""

    def __init__(self, lines: DistinctLines, path: Path) -> None:
        self.lines, self.path = lines, path
        self.text = pc.ascii_trim_whitespace(lines.distinct)
        self.is_comment = as_mask(pc.starts_with(self.text, "#"))
        is_row = ~self.is_comment & as_mask(pc.not_equal(self.text, ""))
        widths = as_numpy(pc.count_substring(self.text, "\t")) + 1
        cause = "a word's line must have 10 columns, with tabs between them"
        self.refuse(is_row & (widths != len(COLUMNS)), cause)
        columns, _ = split_columns(pc.if_else(is_row, self.text, ""), len(COLUMNS))
        self.rows = pa.table(columns, names=COLUMNS)

        ids = pc.extract_regex(columns[0], _ID)
        self.refuse(is_row & as_mask(ids.is_null()), "the ID must be like 3, 3-4 or 3.1")
        self.numbers, self.last_numbers = _numbers(ids.field("first")), _numbers(ids.field("last"))
        self.is_multiword = is_row & (self.last_numbers >= 0)
        self.is_empty_node = is_row & as_mask(pc.not_equal(ids.field("empty"), ""))
        self.is_word = is_row & ~self.is_multiword & ~self.is_empty_node
        self.refuse(is_row & as_mask(pc.equal(self.rows["word"], "")), "the word is missing")
        odd_head = ~as_mask(pc.match_substring_regex(self.rows["head"], r"^(\d{1,9}|_|)$"))
        self.refuse(self.is_word & odd_head, "the HEAD must be a word's number, 0 or _")

    def refuse(self, among_distinct: Mask, cause: str) -> None:
        if among_distinct.any():
            raise SourceError(self.path, cause, self.lines.line_of(among_distinct))

    def refuse_at(self, offsets: Ints, cause: str) -> None:
        if len(offsets):
            raise SourceError(self.path, cause, self.lines.first_line + int(offsets[0]))

    def offsets(self, among_distinct: Mask, end: int) -> Ints:
        return np.flatnonzero(gather(among_distinct, self.lines.ids[:end]))

    def place_to_cut(self, most_lines: int) -> tuple[int, bool]:
        """Before the last document that starts in time; failing that, the last sentence."""
        end = most_lines + 1
        closing = self.offsets(self.is_word | self.is_empty_node & (self.numbers > 0), end)
        firsts = self.offsets(self.is_word & (self.numbers == 1), end)
        before = np.searchsorted(closing, firsts)
        places = closing[before[before > 0] - 1] + 1
        if not len(places):
            self.refuse_at(np.zeros(1, int), f"a sentence of over {most_lines:,} lines")
        is_newdoc = as_mask(pc.match_substring_regex(self.text, r"^#\s*newdoc(\s|$)"))
        following = np.searchsorted(firsts, self.offsets(is_newdoc, end))
        following = following[(following > 0) & (following <= len(places))]
        return int(places[following[-1] - 1 if len(following) else -1]), not len(following)

    def stretch(
        self, end: int, inside: bool, still_open: dict[str, Attributes]
    ) -> tuple[Treebank, dict[str, Attributes]]:
        """The first `end` lines, and the document and paragraph that go on after them."""
        words = self.offsets(self.is_word, end)
        rows = self.lines.ids[words]
        numbers = self.numbers[rows]
        out_of_turn = (numbers != 1) & (numbers != np.append(np.int64(0), numbers[:-1]) + 1)
        self.refuse_at(words[out_of_turn], "a sentence's words must be numbered 1, 2, 3 and so on")
        edges = np.append(np.flatnonzero(numbers == 1), len(words))
        lengths = np.repeat(np.diff(edges), np.diff(edges))
        heads = _numbers(self.rows["head"])[rows]
        self.refuse_at(words[heads > lengths], "the HEAD is not a word of this sentence")

        marks = _Marks()
        opened = self.read_comments(end, words, edges, still_open)
        documents = np.array([*opened[DOCUMENT], len(words)])
        for name, by_start in opened.items():
            starts = np.array(list(by_start), np.int64)
            limits = np.union1d(starts, documents)
            marks.add(
                name, starts, limits[np.searchsorted(limits, starts) + 1], [*by_start.values()]
            )
        self.mark_multiwords(marks, end, words, numbers, lengths)
        nodes = self.offsets(self.is_empty_node, end)
        # Lying on a word, a node stays with its sentence; 0.1 has only a word after it.
        places = np.searchsorted(words, nodes) - (self.numbers[self.lines.ids[nodes]] > 0)
        astray = (places < 0) | (places >= len(words))
        self.refuse_at(nodes[astray], "an empty node must stand in a sentence")
        marks.add(EMPTY_NODE, places, places + 1, self.cells(nodes, COLUMNS))

        last_document = max(opened[DOCUMENT], default=0)
        going_on = {
            name: by_start[max(by_start)]
            for name in (DOCUMENT, PARAGRAPH)
            if inside and (by_start := opened[name]) and max(by_start) >= last_document
        }
        used = DistinctLines(self.text, rows).used()
        treebank = Treebank(
            self.rows.filter(used),
            gather(np.cumsum(used, dtype=np.int32) - 1, rows),
            pa.array(heads, pa.int32(), mask=heads == _NO_HEAD),
            Markup(marks.regions, marks.attributes, DOCUMENT, inside, NO_INTS),
        )
        return treebank, going_on

    def read_comments(
        self, end: int, words: Ints, edges: Ints, still_open: dict[str, Attributes]
    ) -> dict[str, dict[int, Attributes]]:
        """The attributes of documents, paragraphs and sentences, by their first words."""
        opened: dict[str, dict[int, Attributes]] = {DOCUMENT: {}, PARAGRAPH: {}}
        opened[SENTENCE] = {start: {} for start in edges[:-1].tolist()}
        offsets = self.offsets(self.is_comment, end)
        positions = np.searchsorted(words, offsets)
        offsets, positions = offsets[positions < len(words)], positions[positions < len(words)]
        starts = edges[np.searchsorted(edges, positions, side="right") - 1].tolist()
        comments = self.text.take(self.lines.ids[offsets]).to_pylist()
        values: dict[tuple[int, str], list[str]] = defaultdict(list)
        for number, (start, comment) in enumerate(zip(starts, comments, strict=True)):
            key, equals, value = (part.strip() for part in comment[1:].partition("="))
            if key == "global.columns" and value.split() != _USUAL_COLUMNS.split():
                self.refuse_at(offsets[number:], "these are not the usual columns of CoNLL-U")
            if opening := _OPENING.fullmatch(key):
                heading = opened[_OPENED[opening[1]]].setdefault(start, {})
                heading |= {opening[2] or "id": value} if value else {}
            elif key.startswith(DOCUMENT_FIELD) and equals and start in opened[DOCUMENT]:
                opened[DOCUMENT][start][key.removeprefix(DOCUMENT_FIELD)] = value
            elif key or value:
                key, value = (key, value) if key and equals else (COMMENT, comment[1:].strip())
                values[start, key].append(value)
        for (start, key), lines in values.items():
            opened[SENTENCE][start][key] = "\n".join(lines)
        for name, attributes in still_open.items():
            opened[name] = {0: attributes} | opened[name]
        return opened

    def mark_multiwords(
        self, marks: "_Marks", end: int, words: Ints, numbers: Ints, lengths: Ints
    ) -> None:
        offsets = self.offsets(self.is_multiword, end)
        rows, starts = self.lines.ids[offsets], np.searchsorted(words, offsets)
        first, last = self.numbers[rows], self.last_numbers[rows]
        matching = (np.append(numbers, np.int64(-1))[starts] == first) & (first <= last)
        matching &= last <= np.append(lengths, np.int64(-1))[starts]
        matching[1:] &= starts[1:] > (starts + last - first)[:-1]
        self.refuse_at(offsets[~matching], "a range must stand just before the words that it names")
        marks.add(MULTIWORD, starts, starts + last - first + 1, self.cells(offsets, _OF_MULTIWORDS))

    def cells(self, offsets: Ints, columns: tuple[str, ...]) -> list[Attributes]:
        rows = self.rows.select(columns).take(self.lines.ids[offsets]).to_pylist()
        return [{name: value for name, value in row.items() if value != "_"} for row in rows]


class _Marks:
    def __init__(self) -> None:
        self.regions: dict[str, MarkedRegions] = {}
        self.attributes: list[Attributes] = []

    def add(self, name: str, starts: Ints, ends: Ints, attributes: list[Attributes]) -> None:
        if attributes:
            tags = len(self.attributes) + np.arange(len(attributes))
            self.regions[name] = MarkedRegions(starts, ends, tags)
            self.attributes += attributes


def _numbers(column: pa.Array) -> Ints:
    """The values of some digits, and -1 for anything else."""
    digits = pc.and_(pc.ascii_is_decimal(column), pc.less(pc.binary_length(column), 10))
    return as_numpy(pc.if_else(digits, column, "-1").cast(pa.int32()))
