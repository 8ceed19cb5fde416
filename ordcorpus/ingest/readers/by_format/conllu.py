"""CoNLL-U files, as batches."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.formats.io.sniffing import first_rows, mostly
from ordcorpus.formats.tagged.conllu import (
    EMPTY_NODE,
    KIND,
    MULTIWORD,
    NO_SPACE,
    PARAGRAPH,
    SENTENCE,
    Treebank,
    read_conllu,
)
from ordcorpus.formats.tagged.lines import LineWindow
from ordcorpus.formats.tagged.markup import NO_REGIONS, MarkedRegions, Markup
from ordcorpus.ingest.config import Importer
from ordcorpus.ingest.readers.assembly import Assembly, first_field
from ordcorpus.ingest.readers.stitching import note_cut
from ordcorpus.ingest.readers.texts import ColumnReader, TextSource
from ordcorpus.language.tokeniser import with_spaces
from ordcorpus.language.words import with_spelling_attributes
from ordcorpus.model.batch import Batch, distinct_types, with_columns
from ordcorpus.util.arrays import Mask, as_mask, changes, edges_of, flat, ranges, strings

_ATTRIBUTES = ("lemma", "pos", "xpos", "features", "deprel", "deps", "misc")
_NOTED = {"name": "person|other"} | dict.fromkeys(
    ("features", "subpos", "conjugation", "form", "reading"), "[^|]+"
)
"""The attributes that an export puts in MISC, and their values."""
_TURN = "u"
_ROW = re.compile(r"[\d.-]+(\t[^\t]+){9}")
_NOTES = {
    MULTIWORD: "a multiword token counts as the words that it consists of",
    EMPTY_NODE: "empty nodes are not counted",
}


class ConlluReader(ColumnReader):
    title = "CoNLL-U file"
    recognition_order = 20

    def recognises(self, start: str) -> bool:
        return mostly([_ROW.fullmatch(line) for line in first_rows(start) if line[0] != "#"])

    def batches(self, source: TextSource) -> Iterator[Batch]:
        return _batches(source.lines(), source.importer, source.notes)


READER = ConlluReader()


def _batches(file: LineWindow, importer: Importer, notes: list[str]) -> Iterator[Batch]:
    rules = replace(
        importer.structures, sentences=(SENTENCE,), paragraphs=(PARAGRAPH,), turns=(_TURN,)
    )
    for treebank in read_conllu(file):
        markup = _with_turns(treebank.markup, rules.speaker_names)
        if markup.cut_inside_document:
            note_cut(notes, file.most_lines)
        notes += [note for name, note in _NOTES.items() if name in markup.regions]
        lexicon, rows = distinct_types(_attributes(treebank.rows))
        token_types, stream = with_spaces(
            _with_exported(with_spelling_attributes(lexicon)),
            rows[treebank.stream],
            strings([" ", ""]),
            _unspaced(treebank).astype(np.int32),
        )
        assembly = Assembly(markup, rules, len(stream))
        yield assembly.batch(token_types, stream, importer.language, treebank.heads)


def _attributes(rows: pa.Table) -> pa.Table:
    """Words with their attributes. A column that the file leaves open is left to --lang."""
    words = flat(rows["word"])
    columns = {"word": words}
    for name in _ATTRIBUTES:
        values = flat(rows[name])
        if name == "misc":
            values = pc.replace_substring_regex(values, rf"^{NO_SPACE}\|?|\|{NO_SPACE}", "")
        blank = pc.is_in(values, strings(["_", ""]))
        if blank.false_count:
            if name == "lemma":
                blank = pc.and_(blank, pc.not_equal(words, "_"))
            columns[name] = pc.if_else(blank, "", values)
    return pa.table(columns)


def _with_exported(token_types: pa.Table) -> pa.Table:
    """What an export had no column for: other tags than UD's, transcription marks and names.

    A mark must not count as a word, and the dictionary's rules need the tags.
    """

    def filled(name: str, values: pa.Array) -> pa.Table:
        if name in token_types.column_names:
            given = flat(token_types[name])
            values = pc.if_else(pc.equal(given, ""), pc.coalesce(values, given), given)
        return with_columns(token_types, **{name: values})

    if "xpos" in token_types.column_names:
        token_types = filled("pos", flat(token_types["xpos"]))
    if "misc" not in token_types.column_names:
        return token_types
    misc = flat(token_types["misc"])

    def noted(key: str, values: str = "[^|]+") -> pa.Array:
        groups = pc.extract_regex(misc, rf"(?:^|\|){key}=(?P<v>{values})(?:\||$)")
        return pc.replace_substring(pc.struct_field(groups, 0), "\\p", "|")

    token_types = with_columns(token_types, kind=pc.coalesce(noted(KIND), token_types["kind"]))
    for name, values in _NOTED.items():
        if pc.any(pc.match_substring(misc, f"{name.capitalize()}=")).as_py():
            column = noted(name.capitalize(), values)
            token_types = token_types if column.null_count == len(column) else filled(name, column)
    return token_types


def _unspaced(treebank: Treebank) -> Mask:
    """The words that no space follows."""
    rows, stream, markup = treebank.rows, treebank.stream, treebank.markup
    unspaced = _says_no_space(flat(rows["misc"]))[stream]
    multiwords = markup.regions.get(MULTIWORD, NO_REGIONS)
    tokens = [markup.attributes[tag] for tag in multiwords.tags]
    unspaced[multiwords.ends - 1] |= _says_no_space(strings([t.get("misc", "") for t in tokens]))
    # "do" and "n't" spell their token, and are shown as it; "zu" and "dem" do not spell "zum".
    lengths = multiwords.ends - multiwords.starts
    words = flat(rows["word"]).take(stream[ranges(multiwords.starts, lengths)])
    spelled = pc.binary_join(pa.ListArray.from_arrays(edges_of(lengths), words), "")
    whole = as_mask(pc.equal(spelled, strings([token.get("word") for token in tokens])))
    unspaced[ranges(multiwords.starts[whole], lengths[whole] - 1)] = True
    return unspaced


def _says_no_space(misc: pa.Array) -> Mask:
    """CorrectSpaceAfter=No says the opposite: that there is a space, by mistake."""
    return as_mask(pc.match_substring_regex(misc, rf"(^|\|){NO_SPACE}(\||$)"))


def _with_turns(markup: Markup, speaker_names: Sequence[str]) -> Markup:
    """Make a turn of each run of sentences whose comments name the same speaker."""
    sentences = markup.regions.get(SENTENCE, NO_REGIONS)
    named = [first_field(markup.attributes[tag], speaker_names) for tag in sentences.tags]
    if not any(named):
        return markup
    firsts = np.flatnonzero(changes(np.array(named, object)))
    starts = sentences.starts[firsts]
    tags = len(markup.attributes) + np.arange(len(firsts))
    turns = MarkedRegions(starts, np.append(starts[1:], sentences.ends[-1]), tags)
    speakers = [{speaker_names[0]: name} if (name := named[first]) else {} for first in firsts]
    return replace(
        markup, regions=markup.regions | {_TURN: turns}, attributes=markup.attributes + speakers
    )
