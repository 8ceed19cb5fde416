"""Vertical files. In these tests | stands for a line break."""

import random

import pytest

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.decoding import TextFile
from ordcorpus.formats.tagged.lines import read_lines
from tests.support.helpers import rows
from tests.support.text_helpers import read


@pytest.fixture
def vertical(write):
    return lambda text, **options: read(write("a.vrt", text.replace("|", "\n")), **options)


def test_structures_nest_cross_and_keep_their_attributes(vertical):
    text = """<?xml version="1.0"?>|<!-- note -->|<np n=1>|a|<np n='2'>|b|</np>|<q by="A &amp; B">
c|</np>|<pause length="2"/>|d|</q>|<t title="The "Nose"" n="">|e|</t>"""
    assert vertical(f"<doc>|{text}|</doc>").document.structures == [
        ("doc", "a b c d e", {}),
        ("np", "a b c", {"n": "1"}),
        ("np", "b", {"n": "2"}),
        ("q", "c d", {"by": "A & B"}),
        ("pause", "", {"length": "2"}),
        ("t", "e", {"title": 'The "Nose"', "n": ""}),
    ]


def test_glue_takes_the_space_away(vertical):
    assert vertical("<g/>|Yes|<g/>|,|sir|<g/>").document.text == "Yes, sir"


def test_entities_and_brackets_are_tokens(vertical):
    reading = vertical("<\tX|&lt;s&gt;\tX|<3\tX|<unk>\tX|R&D\tX|&#1078;\tX|&#0;\tX|New York\tX")
    assert reading.values() == ["<", "<s>", "<3", "<unk>", "R&D", "ж", "&#0;", "New York"]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("<s>|A|.|B||c|</s>|<S>|d|</S>", ["A . B c", "d"]),
        ("A|.|B||c|||d", ["A . B", "c", "d"]),
        ("A|.|B|!", ["A .", "B !"]),
        ("<p>|A|</p>||<p>|B|.|C|</p>", ["A", "B .", "C"]),
    ],
)
def test_tags_or_empty_lines_or_punctuation_end_sentences(vertical, text, sentences):
    assert vertical(text).sentences == sentences


def test_documents_have_their_ids_and_fields(vertical):
    text = (
        '<corpus>|<text id="x" Year="1836">|a|</text>|b|<text>|</text>|<text>|c|</text>|</corpus>'
    )
    assert [(d.row["name"], d.fields, d.values()) for d in vertical(text).documents] == [
        ("x", {"id": "x", "year": "1836"}, ["a"]),
        (None, {}, ["b"]),
        (None, {}, []),
        (None, {}, ["c"]),
    ]


def test_an_unknown_tag_that_opens_the_file_marks_documents(vertical):
    reading = vertical('<novel id="a">|x|</novel>|<novel id="b">|y|</novel>')
    assert [document.row["name"] for document in reading.documents] == ["a", "b"]


def test_the_innermost_tag_names_the_speaker(vertical):
    text = '<u who="A">|a|</u>|b|<sp who="B">|c|<u who="C">|d|</u>|</sp>'
    sentences = vertical(text).document.details["sentences"]
    assert [(s["turn"], s["speaker"]) for s in sentences] == [*enumerate(["A", None, "B", "C"])]


def test_an_importer_can_name_other_tags(vertical, write):
    importer = write("own.toml", 'extends = "vertical"\n[structures]\nsentences = ["Seg"]')
    assert vertical("<seg>|a|</seg>|<Seg>|b|</Seg>", importer=importer).sentences == ["a", "b"]


def test_named_columns_and_short_lines(vertical):
    reading = vertical("N\tdogs\tpl|V\tbark", columns="pos,word,number")
    assert (reading.values(), reading.values("number")) == (["dogs", "bark"], ["pl", None])
    assert "line 2 is the first that lacks columns" in reading.notes


@pytest.mark.parametrize("order", ["word,pos,lemma", "word,lemma,pos"])
@pytest.mark.parametrize(
    "tokens",
    [
        "Dogs NNS dog",
        "The DT the|mice NNS mouse|were VBD be|running VBG run|. SENT .",
        "name NN name|very VB very|a AT a",
        "names noun name|vote verb vote|and adv and",
        "Мы SPRO мы|шли V идти|домой ADV домой",
        "見 動詞 見る|読ん 動詞 読む|だ 助動詞 だ",
    ],
)
def test_columns_are_guessed(vertical, tokens, order):
    table = [
        dict(zip(("word", "pos", "lemma"), token.split(), strict=True))
        for token in tokens.split("|")
    ]
    reading = vertical("|".join("\t".join(map(row.get, order.split(","))) for row in table))
    assert f"columns taken as {order} " in reading.notes
    assert reading.values("lemma") == [row["lemma"] for row in table]


@pytest.mark.parametrize("sizes", [{}, {"block_bytes": 4, "document_tokens": 3}])
@pytest.mark.parametrize(
    ("text", "columns", "refusal"),
    [
        ("a|b|c|d|</s>", "", "line 5: </s> closes nothing"),
        ("a|<p>|<s>|b|</s>|<s>|c|</s>|d|e", "", "line 2: <p> is never closed"),
        ('a|<s id="1"|b', "", "line 2: a tag must be whole"),
        ("a|<s>b</s>", "", "line 2: a tag must be whole"),
        ("a|<s id>|b|</s>", "", "line 2: a tag's attributes are written"),
        ('a|<s id="1>|b|</s>', "", "line 2: a tag's attributes are written"),
        ("a\tN|b\tN\tx", "word,pos", "line 2: 3 columns, where 2 are expected"),
        ("<s>|a\tN|</s>", "word,pos,lemma", "line 2: 3 columns are named"),
        ("a\tN|\tN", "word,pos", "line 2: the word is missing"),
        ("a\tN|b N", "word,pos", "line 2: spaces, where a tab should"),
        ("a N a|b N b", "", "line 1: spaces, where a tab should"),
        ("a|b" + "\tx" * 200, "", "line 2: more than 200 columns"),
        ("<np>|" * 201 + "a" + "|</np>" * 201, "", "line 201: <np> is nested over 200 deep"),
    ],
    ids=range(13),
)
def test_refusals_name_their_line(vertical, text, columns, refusal, sizes):
    assert vertical(text, columns=columns, **sizes).refusal.startswith(refusal)


def test_too_many_kinds_of_tag_are_refused(vertical):
    refusal = vertical("|".join(f"<t{number}/>" for number in range(600))).refusal
    assert refusal.startswith("line 501: more than 500 kinds of tag")


@pytest.mark.parametrize("text", ["", "||", "<s>|</s>"])
def test_a_file_without_tokens_is_an_empty_document(vertical, text):
    assert vertical(text).document.tokens == []


@pytest.mark.parametrize("seed", range(12))
def test_cutting_large_documents_loses_nothing(vertical, seed):
    rng = random.Random(seed)
    lines, expected, sentences = ["<corpus>"], [], []
    for document in "abc":
        lines.append(f'<doc id="{document}">')
        for speaker in rng.sample("XYZ", 2):
            lines.append(f'<u who="{speaker}">')
            for _ in range(rng.randint(2, 4)):
                words = [f"w{len(expected) + n}" for n in range(rng.randint(1, 3))]
                lines += ["<s>", *words, "</s>"]
                expected += [(document, speaker, word) for word in words]
                sentences.append(" ".join(words))
            lines.append("</u>")
        lines.append("</doc>")
    most = rng.randint(9, 16)
    reading = vertical(
        "|".join([*lines, "</corpus>"]), document_tokens=most, block_bytes=rng.choice([9, 999])
    )
    assert expected == [
        (document.row["name"], attributes["who"], word)
        for document in reading.documents
        for name, words, attributes in document.structures
        if name == "u"
        for word in words.split(" ")
    ]
    assert reading.sentences == sentences
    assert all(0 < len(document.tokens) <= most for document in reading.documents)
    assert "cut at sentence ends" in reading.notes


def test_documents_that_fit_are_not_cut(vertical):
    text = "<corpus>|" + "<doc>|a|b|</doc>|" * 5 + "</corpus>" + "|" * 9
    reading = vertical(text, document_tokens=6, block_bytes=5)
    assert [document.values() for document in reading.documents] == [["a", "b"]] * 5
    assert "cut" not in reading.notes


def test_fields_speakers_and_structures_can_be_queried(make_corpus):
    text = """<text id="old" year="1836">|<u who="A">|<np>|big|dogs|</np>|</u>|</text>
<text id="new" year="1999">|<u who="B">|big|dogs|</u>|</text>"""
    corpus = make_corpus(text.replace("|", "\n"), extension="vrt")
    assert rows(corpus.where("year>1900").search("dogs").kwic(), "document", "speaker") == [
        ("new", "B")
    ]
    assert rows(corpus.search('"dogs" within np').kwic(), "document") == ["old"]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("block_bytes", [1, 5, 64, 4096])
def test_blocks_of_bytes_give_the_same_lines_and_the_place_of_a_fault(write, ending, block_bytes):
    words = ["кот", "猫", "", "a"] * 20
    data = ending.join(words).encode()

    def lines(content):
        blocks = read_lines(TextFile(write("a.vrt", content), "utf-8"), block_bytes)
        return [line for block in blocks for line in block.distinct.take(block.ids).to_pylist()]

    assert lines(b"\xef\xbb\xbf" + data) == words
    for byte, cause in ((b"\xff", "byte 0xFF"), (b"\0", "a NUL")):
        with pytest.raises(SourceError, match=f"line 80: {cause}"):
            lines(data + byte + ending.encode())
