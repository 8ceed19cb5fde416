"""Texts cut into words and signs, in one way whatever tokens and tags a corpus has stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.export.anonymise.finding.lexicons import (
    Entry,
    entry_of,
    is_japanese_grammar,
    is_plain_name,
    key_of,
)
from ordcorpus.language.japanese import segment
from ordcorpus.language.words import JAPANESE_LETTERS, SPACES
from ordcorpus.util.arrays import Ints, Mask, as_mask, as_numpy, edges_of, encode, flat, strings

_LETTERS = r"\pL[\pL\pM\x{ad}]*"
_PIECE = rf"{_LETTERS}(?:['’]{_LETTERS})*|\pN+|[^{SPACES}]"
_POSSESSIVE = r"(?i)(\pL\pL)['’](?:s|ll|d)$"
_OPENERS = '.!?…:"«“„—–([*>•'
_HONORIFICS = {"さん", "ちゃん", "くん", "君", "氏", "様", "さま", "先生", "先輩"}

LOWER, TITLE, UPPER, CASELESS = range(4)


@dataclass(frozen=True)
class Pieces:
    """Piece `i` is `words[stream[i]]`, and begins at character `starts[i]` of text `texts[i]`."""

    words: list[str]
    tags: list[str]
    """MeCab's in Japanese. Elsewhere 's if that was cut off, or nothing."""
    stream: Ints
    texts: Ints
    starts: Ints
    documents: Ints

    @cached_property
    def entries(self) -> list[Entry]:
        return list(map(entry_of, self.words, self.tags))

    @cached_property
    def keys(self) -> list[str]:
        return list(map(key_of, self.words))

    def flags(self, flags: Sequence[bool]) -> Mask:
        """For each piece, given one for each word."""
        return np.array(flags, bool)[self.stream]

    @cached_property
    def ends(self) -> Ints:
        return self.starts + self.sizes

    @cached_property
    def sizes(self) -> Ints:
        return np.array(list(map(len, self.words)), np.int64)[self.stream]

    @cached_property
    def are_words(self) -> Mask:
        pairs = zip(self.words, self.tags, strict=True)
        return self.flags([word[0].isalpha() and not is_japanese_grammar(t) for word, t in pairs])

    @cached_property
    def are_common(self) -> Mask:
        return self.flags([entry.is_common for entry in self.entries])

    @cached_property
    def are_listed(self) -> Mask:
        return self.flags([entry.is_listed for entry in self.entries])

    @cached_property
    def are_used_as_names(self) -> Mask:
        """Which keep such company that they may be names, whatever the dictionaries say."""
        return self.flags(["used-name>-2.5" in entry.classes for entry in self.entries])

    @cached_property
    def are_plain_names(self) -> Mask:
        return self.flags([is_plain_name(entry) for entry in self.entries])

    @cached_property
    def are_known(self) -> Mask:
        return self.flags([entry.is_known for entry in self.entries])

    @cached_property
    def cases(self) -> Ints:
        return np.array(list(map(_case_of, self.words)), np.int64)[self.stream]

    @cached_property
    def are_capitalised(self) -> Mask:
        return (self.cases == TITLE) | (self.cases == UPPER)

    @cached_property
    def are_first(self) -> Mask:
        """Which stand where any word may have a capital."""
        are_first = np.diff(self.texts, prepend=-1) > 0
        are_first[1:] |= self.flags([word in _OPENERS for word in self.words])[:-1]
        return are_first

    @cached_property
    def are_possessive(self) -> Mask:
        return self.flags([tag == "'s" for tag in self.tags])

    @cached_property
    def are_addressed(self) -> Mask:
        """Which have a Japanese honorific after them."""
        return self.at(1, self.flags([word in _HONORIFICS for word in self.words]))

    @cached_property
    def forms(self) -> Ints:
        """A number that the forms of one word share within a document."""
        headwords = encode(strings([entry.headword for entry in self.entries]))[1]
        return encode(pa.array(self.documents * len(self.words) + headwords[self.stream]))[1]

    def at(self, distance: int, flags: Mask) -> Mask:
        """For each piece, the flag of the one so far on in its text."""
        return np.roll(flags, -distance) & (np.roll(self.texts, -distance) == self.texts)

    def share(self, groups: Ints, counted: Mask, among: Mask) -> np.ndarray:
        """For each piece, the share of `counted` pieces `among` some in its group."""
        totals = np.bincount(groups, among)
        return (np.bincount(groups, counted & among) / np.maximum(totals, 1))[groups]


def _case_of(word: str) -> int:
    if word.lower() == word.upper():
        return CASELESS
    if word.islower():
        return LOWER
    return UPPER if word.isupper() else TITLE


def cut(texts: pa.Array, documents: Ints) -> Pieces:
    """`documents` numbers the document of each text.

    >>> pieces = cut(pa.array([" Jo's 2nd", "田中さん"]), np.array([0, 0]))
    >>> [pieces.words[number] for number in pieces.stream], pieces.starts.tolist()
    (['Jo', '2', 'nd', '田中', 'さん'], [1, 6, 7, 0, 2])
    """
    is_japanese = as_mask(pc.match_substring_regex(texts, f"[{JAPANESE_LETTERS}]"))
    words: list[str] = []
    tags: list[str] = []
    columns = [(np.zeros(0, np.int64),) * 3]
    for split, chosen in ((_split_at_signs, ~is_japanese), (_split_japanese, is_japanese)):
        if not len(rows := np.flatnonzero(chosen)):
            continue
        some = texts.take(rows)
        trimmed = pc.utf8_ltrim(some, SPACES)
        types, stream, edges = split(trimmed)
        owners = np.repeat(np.arange(len(rows)), np.diff(edges))
        places = edges_of(as_numpy(types["size"])[stream])
        indents = as_numpy(pc.utf8_length(some)) - as_numpy(pc.utf8_length(trimmed))
        starts = places[:-1] + (indents - places[edges[:-1]])[owners]
        is_solid = as_mask(pc.not_equal(pc.utf8_trim(types["word"], SPACES), ""))
        numbers, kept = len(words) + np.cumsum(is_solid) - 1, is_solid[stream]
        columns.append((numbers[stream[kept]], rows[owners[kept]], starts[kept]))
        words += types["word"].filter(is_solid).to_pylist()
        tags += types["tag"].filter(is_solid).to_pylist()
    stream, owners, starts = map(np.concatenate, zip(*columns, strict=True))
    order = np.argsort(owners, kind="stable")
    owners = owners[order]
    return Pieces(words, tags, stream[order], owners, starts[order], documents[owners])


def _split_at_signs(texts: pa.Array) -> tuple[pa.Table, Ints, Ints]:
    """The distinct pieces with their sizes in the text; their order; and the texts' edges."""
    marked = pc.replace_substring_regex(texts, f"(?:{_PIECE})[{SPACES}]*", "\\0\0")
    lists = pc.split_pattern(marked, "\0")
    spaced, stream = encode(lists.values)
    whole = pc.utf8_rtrim(spaced, SPACES)
    words = pc.replace_substring_regex(whole, _POSSESSIVE, r"\1")
    tags = pc.if_else(pc.equal(words, whole), "", "'s")
    types = pa.table({"word": words, "tag": tags, "size": pc.utf8_length(spaced)})
    return types, stream, as_numpy(lists.offsets)


def _split_japanese(texts: pa.Array) -> tuple[pa.Table, Ints, Ints]:
    types, stream, edges = segment(texts.to_pylist())
    pos, subpos, reading = (flat(types[name]) for name in ("pos", "subpos", "reading"))
    unknown = pc.if_else(reading.is_null(), "未知", None)
    tags = pc.binary_join_element_wise(
        pos.fill_null(""), subpos, unknown, "-", null_handling="skip"
    )
    sizes = pc.add(pc.utf8_length(types["word"]), pc.utf8_length(types["space"]).fill_null(0))
    return pa.table({"word": types["word"], "tag": tags, "size": sizes}), stream, edges
