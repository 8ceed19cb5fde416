"""Vertical files, as CWB and Sketch Engine read them: a token or an XML-like tag on each line."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.errors import SourceError
from ordcorpus.formats.tagged.lines import DistinctLines, LineWindow, split_columns
from ordcorpus.formats.tagged.markup import MarkedRegions, Markup, parse_attributes, unescaped
from ordcorpus.util.arrays import NO_INTS, Ints, Mask, as_mask, as_numpy, encode, gather

MOST_COLUMNS = 200
MOST_TAG_NAMES = 500
DEEPEST_NESTING = 200
COLUMNS_COMMENT = "<!-- #vrt positional-attributes: {} -->"
"""How the Language Bank of Finland's vertical files name their columns, and ours."""

_NAME = r"[\pL_][\pL\pN_.:-]*"
_TAG = rf"^\s*<(?P<close>/?)(?P<name>{_NAME})(?P<rest>\s[^\t].*?|\s*?)(?P<empty>/?)>\s*$"
_MARKUP = r"^\s*<(\?.*\?|!--.*--|![A-Z].*)>\s*$"
_BROKEN_TAG = rf"^\s*(</?{_NAME} +{_NAME}=|</{_NAME}[^\t]*$|<{_NAME}>[^\t]*</)"


@dataclass(frozen=True)
class Vertical:
    """A stretch of a vertical file. Token `i` has row `stream[i]` of each column."""

    columns: list[pa.Array]
    widths: Ints
    stream: Ints
    markup: Markup
    lines: DistinctLines
    token_lines: Ints
    declared_columns: list[str]
    """The names that a comment gives the columns, if one does."""

    def line_of(self, rows: Mask) -> int:
        """The number, in the file, of the first line that has one of these rows."""
        among_distinct = np.zeros(len(self.lines.distinct), bool)
        among_distinct[self.token_lines[rows]] = True
        return self.lines.line_of(among_distinct)


def read_vertical(
    window: LineWindow,
    document_tags: Collection[str],
    inner_tags: Collection[str],
    sentence_tags: Collection[str],
) -> Iterator[Vertical]:
    """Yield stretches of whole documents. A document that outgrows the window is cut.

    Documents are marked by the first of `document_tags` to occur, or else by the tag that opens
    the file, unless that is one of `inner_tags`. All names are given in lower case.
    """
    document_tag: str | None = None
    still_open = _OpenTags([], NO_INTS)
    while True:
        lines, last = window.fill()
        scan = _Scan(lines, still_open, window.path)
        document_tag = document_tag or scan.document_tag(document_tags, inner_tags)
        end, inside = len(scan.lines), False
        if not last:
            end, inside = scan.place_to_cut(window.most_lines, document_tag, sentence_tags)
        vertical, still_open = scan.stretch(end, document_tag, inside, last)
        yield vertical
        if last:
            return
        window.put_back(scan.lines.part(end, len(scan.lines)))


class _OpenTags(NamedTuple):
    """Tags that one stretch leaves open, and the next opens again."""

    texts: list[str]
    line_numbers: Ints


class _Scan:
    """Lines, sorted into tokens, tags and the rest."""

    def __init__(self, lines: DistinctLines, reopened: _OpenTags, path: Path) -> None:
        if reopened.texts:
            first_line = lines.first_line - len(reopened.texts)
            lines = DistinctLines.joined(
                [DistinctLines.of("\n".join(reopened.texts).encode(), first_line), lines]
            )
        self.lines, self.reopened, self.path = lines, reopened, path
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
        self.comments = candidates.filter(is_markup)

        tags, self.tag_lines = parsed.filter(is_tag), bracketed[is_tag]
        names, self.tag_names = encode(tags.field("name"))
        self.names: list[str] = names.to_pylist()
        if len(names) > MOST_TAG_NAMES:
            first_too_many = self.tag_lines[np.argmax(self.tag_names == MOST_TAG_NAMES)]
            cause = f"more than {MOST_TAG_NAMES} kinds of tag; write a word's < as &lt;"
            raise self.fault(cause, np.argmax(lines.ids == first_too_many))
        self.tag_steps = np.where(as_mask(pc.equal(tags.field("close"), "/")), -1, 1)
        self.tag_steps[as_mask(pc.equal(tags.field("empty"), "/"))] = 0
        self.tag_rests = tags.field("rest")
        tag_numbers = np.full(len(text), -1, np.int32)
        tag_numbers[self.tag_lines] = np.arange(len(tags))

        self.token_at = gather(self.is_token, lines.ids)
        self.others = np.flatnonzero(~self.token_at)
        self.tags_at = tag_numbers[lines.ids[self.others]]

    def line_numbers(self, offsets: Ints) -> Ints:
        numbers = self.lines.first_line + offsets
        earlier = offsets < len(self.reopened.texts)
        numbers[earlier] = self.reopened.line_numbers[offsets[earlier]]
        return numbers

    def fault(self, cause: str, offset: np.integer) -> SourceError:
        return SourceError(self.path, cause, int(self.line_numbers(np.array([offset]))[0]))

    def refuse_broken_tags(self) -> None:
        suspects = np.flatnonzero(self.is_token & as_mask(pc.starts_with(self.lines.distinct, "<")))
        wrong = np.zeros(len(self.is_token), bool)
        wrong[suspects] = as_mask(
            pc.match_substring_regex(self.lines.distinct.take(suspects), _BROKEN_TAG)
        )
        if wrong.any():
            cause = "a tag must be whole, and alone on its line"
            raise SourceError(self.path, cause, self.lines.line_of(wrong))

    def document_tag(self, named: Collection[str], inner: Collection[str]) -> str | None:
        if matching := [name for name in self.names if name.lower() in named]:
            return matching[0]
        tagged = np.flatnonzero(self.tags_at >= 0)
        if not len(tagged) or self.others[tagged[0]] != tagged[0]:
            return None
        first = self.tags_at[tagged[0]]
        name = self.names[self.tag_names[first]]
        return name if self.tag_steps[first] == 1 and name.lower() not in inner else None

    def place_to_cut(
        self, most_lines: int, document_tag: str | None, sentence_tags: Collection[str]
    ) -> tuple[int, bool]:
        """After the last document that ends in time; failing that, inside one."""
        start = len(self.reopened.texts)
        end = min(start + most_lines, len(self.lines))
        documents = self.after_closing([name == document_tag for name in self.names], end)
        if len(documents):
            return int(documents[-1]), False
        tokens = np.flatnonzero(self.token_at[: end + 1])
        if len(tokens) < 2:
            return end, False
        places = self.after_closing([name.lower() in sentence_tags for name in self.names], end)
        for stops in (None, r"^\s*$", r"^[.!?。](\t|$)"):
            if stops:
                is_stop = as_mask(pc.match_substring_regex(self.lines.distinct, stops))
                places = np.flatnonzero(is_stop[self.lines.ids[:end]]) + 1
            # Both sides of the cut must get a token.
            if len(places := places[(places > tokens[0]) & (places <= tokens[-1])]):
                return self.past_closing_tags(int(places[-1])), True
        return int(tokens[-1]), True

    def after_closing(self, among_names: list[bool], end: int) -> Ints:
        """The lines, up to `end`, that follow a closing tag of these names."""
        closes = np.array(among_names, bool)[self.tag_names] & (self.tag_steps < 0)
        places = self.others[np.append(closes, False)[self.tags_at]] + 1
        return places[places <= end]

    def past_closing_tags(self, place: int) -> int:
        for tag in self.tags_at[np.searchsorted(self.others, place) :]:
            if self.token_at[place] or (tag >= 0 and self.tag_steps[tag] >= 0):
                break
            place += 1
        return place

    def stretch(
        self, end: int, document_tag: str | None, inside: bool, last: bool
    ) -> tuple[Vertical, _OpenTags]:
        """The first `end` lines, and the tags that are still open after them."""
        others = self.others[: np.searchsorted(self.others, end)]
        positions = others - np.arange(len(others))
        tags = self.tags_at[: len(others)]
        rows = np.cumsum(self.is_token, dtype=np.int32) - 1
        stream = gather(rows, self.lines.ids[:end][self.token_at[:end]])

        names_at = np.append(self.tag_names, np.int64(-1))[tags]
        regions, unclosed = {}, [NO_INTS]
        for number, name in enumerate(self.names):
            if len(of_name := np.flatnonzero(names_at == number)):
                opening, closing = self.pair(
                    name, self.tag_steps[tags[of_name]], others[of_name], last
                )
                ends = np.append(positions[of_name], len(stream))[closing]
                regions[name] = MarkedRegions(
                    positions[of_name[opening]], ends, tags[of_name[opening]]
                )
                unclosed.append(others[of_name[opening[closing < 0]]])
        offsets = np.sort(np.concatenate(unclosed))
        texts = self.lines.distinct.take(self.lines.ids[offsets]).to_pylist()

        attributes = [self.attributes(*tag) for tag in enumerate(self.tag_rests.to_pylist())]
        blank_lines = positions[self.is_blank[self.lines.ids[others]]]
        markup = Markup(regions, attributes, document_tag, inside, blank_lines)
        token_lines = np.flatnonzero(self.is_token)
        columns, declared = self.columns(token_lines), self.declared_columns()
        vertical = Vertical(*columns, stream, markup, self.lines, token_lines, declared)
        return vertical, _OpenTags(texts, self.line_numbers(offsets))

    def declared_columns(self) -> list[str]:
        declared = pc.extract_regex(
            self.comments, COLUMNS_COMMENT.format("(?P<names>.*)")
        ).drop_null()
        # A slash after a name says that its values are sets.
        return declared[0]["names"].as_py().replace("/", "").split() if len(declared) else []

    def columns(self, token_lines: Ints) -> tuple[list[pa.Array], Ints]:
        tokens = pc.ascii_rtrim(self.lines.distinct.take(token_lines), " \t")
        too_wide = as_numpy(pc.count_substring(tokens, "\t")) >= MOST_COLUMNS
        if too_wide.any():
            offset = np.argmax(self.lines.ids == token_lines[too_wide][0])
            raise self.fault(f"more than {MOST_COLUMNS} columns", offset)
        columns, widths = split_columns(tokens)
        return [unescaped(pc.ascii_trim(column, " ")) for column in columns], widths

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
        if (depths > DEEPEST_NESTING).any():
            cause = f"<{name}> is nested over {DEEPEST_NESTING} deep; is </{name}> missing?"
            raise self.fault(cause, offsets[np.argmax(depths > DEEPEST_NESTING)])
        return opening, closing

    def attributes(self, tag: int, text: str) -> dict[str, str]:
        attributes, unread = parse_attributes(text)
        if unread:
            cause = f'a tag\'s attributes are written name="value", not {unread[:40]}'
            raise self.fault(cause, np.argmax(self.lines.ids == self.tag_lines[tag]))
        return attributes
