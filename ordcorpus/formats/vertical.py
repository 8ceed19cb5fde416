"""Vertical files, as CWB and Sketch Engine read them: a token or an XML-like tag on each line."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.errors import SourceError
from ordcorpus.formats.decoding import TextFile
from ordcorpus.formats.lines import Lines, read_lines, split_columns
from ordcorpus.model.arrays import NO_INTS, Ints, as_mask, as_numpy, encode, gather, strings

MOST_COLUMNS = 200

_NAME = r"[\pL_][\pL\pN_.:-]*"
_TAG = rf"^\s*<(?P<close>/?)(?P<name>{_NAME})(?P<rest>\s[^\t].*?|\s*?)(?P<empty>/?)>\s*$"
_MARKUP = r"^\s*<(\?.*\?|!--.*--|![A-Z].*)>\s*$"
_ATTRIBUTE = re.compile(
    r"""\s*([^\s=]+)\s*=\s*(?:"(.*?)"(?=\s+[^\s=]+\s*=|\s*$)|'([^']*)'|(\S+))"""
)
_ENTITY = re.compile(r"&(?:(lt|gt|amp|quot|apos)|#(\d{1,7})|#[xX]([0-9a-fA-F]{1,6}));")
_NAMED = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}


@dataclass(frozen=True)
class Structures:
    """The regions that tags of one name enclose, as token positions, in order of opening."""

    starts: Ints
    ends: Ints
    tags: Ints
    """Each region's row in `Vertical.attributes`."""


@dataclass(frozen=True)
class Vertical:
    """A stretch of a vertical file. Token `i` has row `stream[i]` of each column."""

    columns: list[pa.Array]
    widths: Ints
    stream: Ints
    structures: dict[str, Structures]
    attributes: list[dict[str, str]]
    blank_lines: Ints
    document_tag: str | None
    cut_inside_document: bool
    lines: Lines
    token_lines: Ints

    def line_of(self, rows: np.ndarray) -> int:
        """The number, in the file, of the first line that has one of these rows."""
        among_distinct = np.zeros(len(self.lines.distinct), bool)
        among_distinct[self.token_lines[rows]] = True
        return self.lines.line_of(among_distinct)


def read_vertical(
    file: TextFile,
    block_bytes: int,
    stretch_lines: int,
    document_tags: Collection[str],
    inner_tags: Collection[str],
) -> Iterator[Vertical]:
    """Yield stretches of whole documents. A document of over `stretch_lines` lines is cut.

    Documents are marked by the first of `document_tags` to occur, or else by the tag that opens
    the file, unless that is one of `inner_tags`.
    """
    pending: list[Lines] = []
    document_tag: str | None = None
    still_open: list[str] = []
    blocks = read_lines(file, block_bytes)
    following: Lines | None = next(blocks)
    while following is not None:
        pending.append(following)
        following = next(blocks, None)
        if following is not None and sum(map(len, pending)) < stretch_lines:
            continue
        reopened = Lines.of("\n".join(still_open), pending[0].first_line - len(still_open))
        scan = _Scan(Lines.joined([reopened, *pending] if still_open else pending), file.path)
        document_tag = document_tag or scan.document_tag(document_tags, inner_tags)
        end, inside = len(scan.lines), False
        if following is not None:
            end, inside = scan.place_to_cut(document_tag, len(still_open))
            pending = [scan.lines.part(end, len(scan.lines))]
        vertical, still_open = scan.stretch(end, document_tag, inside, last=following is None)
        yield vertical


class _Scan:
    """Lines, sorted into tokens, tags and the rest."""

    def __init__(self, lines: Lines, path: Path) -> None:
        self.lines, self.path = lines, path
        text = lines.distinct
        trimmed = pc.ascii_ltrim_whitespace(text)
        self.is_blank = as_mask(pc.equal(trimmed, ""))
        bracketed = np.flatnonzero(as_mask(pc.starts_with(trimmed, "<")))
        candidates = text.take(bracketed)
        parsed = pc.extract_regex(candidates, _TAG)
        is_tag = as_mask(parsed.is_valid())
        is_markup = as_mask(pc.match_substring_regex(candidates, _MARKUP))
        self.is_token = ~self.is_blank
        self.is_token[bracketed[is_tag | is_markup]] = False
        self.refuse_broken_tags()

        tags, self.tag_lines = parsed.filter(is_tag), bracketed[is_tag]
        names, self.tag_names = encode(tags.field("name"))
        self.names: list[str] = names.to_pylist()
        self.tag_steps = np.where(as_mask(pc.equal(tags.field("close"), "/")), -1, 1)
        self.tag_steps[as_mask(pc.equal(tags.field("empty"), "/"))] = 0
        self.tag_rests = tags.field("rest")
        tag_numbers = np.full(len(text), -1, np.int32)
        tag_numbers[self.tag_lines] = np.arange(len(tags))

        self.token_at = gather(self.is_token, lines.ids)
        self.others = np.flatnonzero(~self.token_at)
        self.tags_at = tag_numbers[lines.ids[self.others]]

    def fault(self, cause: str, offset: int) -> SourceError:
        return SourceError(self.path, cause, self.lines.first_line + int(offset))

    def refuse_broken_tags(self) -> None:
        broken = rf"^\s*(</?{_NAME} +{_NAME}=|</{_NAME}[^\t]*$|<{_NAME}>[^\t]*</)"
        suspects = np.flatnonzero(self.is_token & as_mask(pc.starts_with(self.lines.distinct, "<")))
        wrong = np.zeros(len(self.is_token), bool)
        wrong[suspects] = as_mask(
            pc.match_substring_regex(self.lines.distinct.take(suspects), broken)
        )
        if wrong.any():
            cause = "a tag must be whole, and alone on its line"
            raise SourceError(self.path, cause, self.lines.line_of(wrong))

    def document_tag(self, named: Collection[str], inner: Collection[str]) -> str | None:
        if found := [name for name in self.names if name.lower() in named]:
            return found[0]
        tagged = np.flatnonzero(self.tags_at >= 0)
        if not len(tagged) or self.others[tagged[0]] != tagged[0]:
            return None
        first = self.tags_at[tagged[0]]
        name = self.names[self.tag_names[first]]
        return name if self.tag_steps[first] == 1 and name.lower() not in inner else None

    def place_to_cut(self, document_tag: str | None, reopened: int) -> tuple[int, bool]:
        """After the last document; failing that, after the last sentence or paragraph."""
        for name in (document_tag, "s", "p"):
            if name in self.names:
                closes = (self.tag_names == self.names.index(name)) & (self.tag_steps < 0)
                places = self.others[np.append(closes, False)[self.tags_at]]
                if len(places):
                    return int(places[-1]) + 1, name != document_tag
        stops = self.is_blank | as_mask(
            pc.match_substring_regex(self.lines.distinct, r"^[.!?。](\t|$)")
        )
        places = np.flatnonzero(stops[self.lines.ids[reopened:]])
        return (int(places[-1]) + reopened + 1 if len(places) else len(self.lines)), True

    def stretch(
        self, end: int, document_tag: str | None, inside: bool, last: bool
    ) -> tuple[Vertical, list[str]]:
        """The first `end` lines, and the tags that are still open after them."""
        others = self.others[: np.searchsorted(self.others, end)]
        positions = others - np.arange(len(others))
        tags = self.tags_at[: len(others)]
        token_lines = np.flatnonzero(self.is_token)
        rows = np.cumsum(self.is_token, dtype=np.int32) - 1
        stream = gather(rows, self.lines.ids[:end][self.token_at[:end]])

        names_at = np.append(self.tag_names, -1)[tags]
        structures, unclosed = {}, [NO_INTS]
        for number, name in enumerate(self.names):
            own = np.flatnonzero(names_at == number)
            opening, closing = self.pair(name, self.tag_steps[tags[own]], others[own], last)
            ends = np.append(positions[own], len(stream))[closing]
            structures[name] = Structures(positions[own[opening]], ends, tags[own[opening]])
            unclosed.append(others[own[opening[closing < 0]]])
        still_open = self.lines.distinct.take(self.lines.ids[np.sort(np.concatenate(unclosed))])

        tokens = pc.ascii_rtrim(self.lines.distinct.take(token_lines), " \t")
        too_wide = as_numpy(pc.count_substring(tokens, "\t")) >= MOST_COLUMNS
        if too_wide.any():
            line = self.lines.line_of(np.isin(np.arange(len(rows)), token_lines[too_wide]))
            raise SourceError(self.path, f"more than {MOST_COLUMNS} columns", line)
        columns, widths = split_columns(tokens)
        vertical = Vertical(
            [_unescaped(pc.ascii_trim(column, " ")) for column in columns],
            widths,
            stream,
            structures,
            [self.attributes(row, rest) for row, rest in enumerate(self.tag_rests.to_pylist())],
            positions[self.is_blank[self.lines.ids[others]]],
            document_tag,
            inside,
            self.lines,
            token_lines,
        )
        return vertical, still_open.to_pylist()

    def pair(self, name: str, steps: Ints, offsets: Ints, last: bool) -> tuple[Ints, Ints]:
        """Which of one name's tags open a region, and which tag closes each (-1: none yet)."""
        depths = np.cumsum(steps)
        if (depths < 0).any():
            raise self.fault(f"</{name}> closes nothing", offsets[np.argmax(depths < 0)])
        # At any one depth, opening and closing tags take turns.
        paired = np.flatnonzero(steps)
        by_depth = paired[np.argsort((depths + (steps < 0))[paired], kind="stable")]
        closers = np.flatnonzero(steps[by_depth] < 0)
        closing = np.where(steps == 0, np.arange(len(steps)), -1)
        closing[by_depth[closers - 1]] = by_depth[closers]
        opening = np.flatnonzero(steps >= 0)
        closing = closing[opening]
        if last and (closing < 0).any():
            cause = f"<{name}> is never closed: add </{name}>, or see whether the file was cut off"
            raise self.fault(cause, offsets[opening[np.argmax(closing < 0)]])
        return opening, closing

    def attributes(self, tag: int, text: str) -> dict[str, str]:
        attributes, position = {}, 0
        while match := _ATTRIBUTE.match(text, position):
            attributes[match[1]] = _unescape(match[2] or match[3] or match[4] or "")
            position = match.end()
        if text[position:].strip():
            cause = f'a tag\'s attributes are written name="value", not {text[position:].strip()}'
            raise self.fault(cause, int(np.argmax(self.lines.ids == self.tag_lines[tag])))
        return attributes


def _unescape(text: str) -> str:
    def character(match: re.Match[str]) -> str:
        if match[1]:
            return _NAMED[match[1]]
        code = int(match[2]) if match[2] else int(match[3], 16)
        return chr(code) if 0 < code < 0xD800 or 0xDFFF < code <= 0x10FFFF else match[0]

    return _ENTITY.sub(character, text) if "&" in text else text


def _unescaped(column: pa.Array) -> pa.Array:
    escaped = pc.match_substring(column, "&")
    if not escaped.true_count:
        return column
    plain = strings([_unescape(value) for value in column.filter(escaped).to_pylist()])
    return pc.replace_with_mask(column, escaped, plain)
