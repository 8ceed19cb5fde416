"""What MeCab and ChaSen write: a word and its features on each line, and EOS after each line."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.decoding import LONG_STRETCH, TextFile, end_of_last
from ordcorpus.formats.tagged.lines import read_lines
from ordcorpus.messages import advise
from ordcorpus.util.arrays import Ints, as_mask
from ordcorpus.util.parallel import Mapper

_CELL = r"([^\t]*)"
_POS = r"((?:[一-鿿]|フィラー|その他)[^\t,]*)"
_INFLECTION = rf"(?:\t{_CELL})?(?:\t{_CELL})?(?:\t.*)?"
_COMMAS = re.compile(r"([^\t]+)\t([^\t,]*,.*)")
# Word, reading, lemma, part of speech. UniDic's own layout has the lemma's reading as well.
_TABS = re.compile(rf"([^\t]+)\t{_CELL}\t{_CELL}\t{_POS}{_INFLECTION}")
_UNIDIC_TABS = re.compile(
    rf"([^\t]+)\t{_CELL}\t[ァ-ー]*\t([^\t][^\t-]*|)(?:-[^\t]*)?\t{_POS}{_INFLECTION}"
)
# There, a word that the dictionary lacks stands for its own readings and lemma.
_UNIDIC_UNKNOWN = re.compile(rf"([^\t]+)\t()\1\t\1\t(\1)\t{_POS}{_INFLECTION}")
# -Osimple gives the part of speech alone.
_SIMPLE = re.compile(rf"([^\t]+)\t()(){_POS}()()\t*")
# The JUMAN dictionary has seven features. So has a word that IPAdic lacks, but no fifth.
_JUMAN = re.compile(r"([^,]*,[^,]*),([^,]*,[^,]*),(?!\*,)([^,]*,[^,]*),([^,]*)")
_TABBED_LAYOUTS = (_UNIDIC_TABS, _UNIDIC_UNKNOWN, _TABS, _SIMPLE)
_POS_LEVELS = 4
_LONGEST_FEATURES = 10_000

_EOS = r"[\r\n]EOS *[\r\n]"
_WORD = r"(?=(?!EOS *[\r\n])\S[^\r\n]*[\r\n])"
_BEFORE_WORD = rf"[\r\n]{_WORD}"


class Morphemes(NamedTuple):
    """Token `i` has row `stream[i]` of `surfaces` and `features`; EOS stood at `breaks`."""

    surfaces: list[str]
    features: list[str]
    stream: Ints
    breaks: Ints


def read_mecab(file: TextFile, block_bytes: int, mapper: Mapper) -> Iterator[Morphemes]:
    for lines in read_lines(file, block_bytes, mapper, _place_to_cut):
        trimmed = pc.ascii_trim_whitespace(lines.distinct)
        is_break = as_mask(pc.is_in(trimmed, pa.array(["EOS", ""])))
        parsed = [parse_line(line) for line in lines.distinct.filter(~is_break).to_pylist()]
        valid = [morpheme for morpheme in parsed if morpheme]
        if len(valid) < len(parsed):
            wrong = ~is_break
            wrong[wrong] = [morpheme is None for morpheme in parsed]
            cause = (
                "not the output of MeCab or ChaSen, which has a word, a tab and its features on "
                "each line; "
                + advise("for words separated by spaces, use {importer:import}", importer="wakati")
            )
            raise SourceError(file.path, cause, lines.line_of(wrong))
        breaks = np.flatnonzero(is_break[lines.ids])
        yield Morphemes(
            [surface for surface, _ in valid],
            [features for _, features in valid],
            (np.cumsum(~is_break) - 1)[np.delete(lines.ids, breaks)],
            breaks - np.arange(len(breaks)),
        )


def parse_line(line: str) -> tuple[str, str] | None:
    """A word, and its features as CSV. ChaSen's and JUMAN's are put in IPAdic's order.

    >>> parse_line("見\\tミ\\t見る\\t動詞-自立\\t一段\\t連用形")
    ('見', '動詞,自立,*,*,一段,連用形,見る,ミ')
    """
    if len(line) > _LONGEST_FEATURES:
        return None
    if match := next(filter(None, (layout.fullmatch(line) for layout in _TABBED_LAYOUTS)), None):
        surface, reading, lemma, pos, conjugation, form = match.groups()
        levels = [*pos.split("-"), *[""] * _POS_LEVELS][:_POS_LEVELS]
        fields = [field or "*" for field in (*levels, conjugation, form, lemma, reading)]
        csv.writer(row := io.StringIO(), lineterminator="").writerow(fields)
        return surface, row.getvalue()
    match = _COMMAS.fullmatch(line)
    if match is None:
        return None
    features = match[2].rstrip("\t ")
    if features.count(",") == 6 and (juman := _JUMAN.fullmatch(features)):
        features = juman.expand(r"\1,*,*,\2,\3,\4")
    return match[1], features


def _place_to_cut(text: str) -> int:
    """Before the first word after an EOS, so that white space stays with the word it follows."""
    first_word = re.search(rf"(?:^|[\r\n]){_WORD}", text)
    if first_word is None:
        return 0
    last_word = end_of_last(_BEFORE_WORD, text, start=first_word.end())
    eos = last_word and end_of_last(_EOS, text, last_word, start=first_word.end())
    if eos and (word := re.compile(_BEFORE_WORD).search(text, eos - 1)):
        return word.end()
    return last_word if len(text) > LONG_STRETCH else 0
