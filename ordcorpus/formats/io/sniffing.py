"""What a .txt file really holds, so that no tags, ruby or licence are counted as words."""

import re
from typing import Literal

from ordcorpus.formats.io.requoting import unquoter
from ordcorpus.formats.tagged.mecab import parse_line
from ordcorpus.formats.text.aozora import is_aozora
from ordcorpus.formats.text.gutenberg import is_gutenberg
from ordcorpus.formats.text.html import is_html
from ordcorpus.formats.text.json_lines import is_json_lines

_SAMPLED_CHARACTERS = 20_000
_SAMPLED_LINES = 100
_FEWEST_ROWS = 3
_JAPANESE_TAG = re.compile(r"[^\x00-\x7f]{2,5},[^,]*,[^,]*,[^,]*,")
_CONLLU_ROW = re.compile(r"[\d.-]+(\t[^\t]+){9}")
_VERTICAL_ROW = re.compile(r"[^\s]+(\t[^\s]+)+")
_TAG = re.compile(r"<[^<>]+>")
_CELL_EDGE = re.compile(r"\t(?<=\S\t)")


def framed_format(text: str) -> Literal["jsonl", "html", "gutenberg", "aozora"] | None:
    """The format in which a text has more around it than its own words, if it has."""
    if is_json_lines(text):
        return "jsonl"
    if is_html(text):
        return "html"
    if is_gutenberg(text):
        return "gutenberg"
    return "aozora" if is_aozora(text) else None


def annotated_format(text: str) -> Literal["mecab", "conllu", "vertical"] | None:
    """The format that nine in ten of a text's first lines have, if they have one."""
    sample = text[:_SAMPLED_CHARACTERS]
    if "\t" not in sample or not _CELL_EDGE.search(sample):
        return None
    unquoted = unquoter(sample) or str
    lines = [line.rstrip(" \t") for line in unquoted(sample).splitlines()]
    if len(text) > len(sample):
        lines.pop()
    lines = [line for line in lines if line and line != "EOS"][:_SAMPLED_LINES]

    def mostly(flags: list[bool], fewest: int = 1) -> bool:
        return sum(flags) >= max(0.9 * len(flags), fewest)

    if mostly([bool((row := parse_line(line)) and _JAPANESE_TAG.match(row[1])) for line in lines]):
        return "mecab"
    if mostly([bool(_CONLLU_ROW.fullmatch(line)) for line in lines if line[0] != "#"]):
        return "conllu"
    rows = [bool(_VERTICAL_ROW.fullmatch(line)) for line in lines if not _TAG.fullmatch(line)]
    return "vertical" if mostly(rows, _FEWEST_ROWS) else None
