"""CoNLL-U treebanks."""

import pytest

from tests.support.helpers import rows, tokens
from tests.support.text_helpers import read
from tests.support.treebanks import conllu

TREEBANK = conllu("""\
# newdoc id = first
# newdoc genre = talk
# newpar id = p1
# sent_id = 1
# text = Don't go!
# checked twice
1-2 Don't
1 Do do AUX VB Mood=Imp 3 aux
2 n't not PART RB _ 3 advmod
3 go go VERB VB VerbForm=Inf 0 root _ Gloss=go|SpaceAfter=No
4 ! ! PUNCT . _ 3 punct

# newpar
# sent_id = 2
1 Er er PRON _ _ 0 root
1.1 geht gehen VERB
2-3 zum _ _ _ _ _ _ _ SpaceAfter=No
2 zu zu ADP _ _ 4 case
3 dem der DET _ _ 4 det
4 _ _ SYM _ _ 1 orphan

# newdoc id = second
1 # # SYM
""")


@pytest.fixture
def treebank(write):
    return lambda text=TREEBANK, **options: read(write("a.conllu", text), **options)


def test_words_and_their_attributes(treebank):
    reading = treebank()
    assert reading.sentences == ["Don't go!", "Er zu dem_", "#"]
    assert reading.values("lemma") == ["do", "not", "go", "!", "er", "zu", "der", "_", "#"]
    go = reading.documents[0].tokens[2]
    assert [go[name] for name in ("pos", "xpos", "features", "deprel", "misc")] == [
        *("VERB", "VB", "VerbForm=Inf", "root", "Gloss=go")
    ]
    assert reading.values("features")[1] is None
    assert "multiword token counts as the words" in reading.notes
    assert "empty nodes are not counted" in reading.notes


def test_comments_multiwords_and_empty_nodes_are_structures(treebank):
    first, second = treebank().documents
    assert (first.row["name"], second.row["name"]) == ("first", "second")
    assert first.fields == {"id": "first", "genre": "talk"}
    assert first.structures[1:] == [
        ("p", "Do n't go !", {"id": "p1"}),
        ("s", "Do n't go !", {"sent_id": "1", "text": "Don't go!", "comment": "checked twice"}),
        ("mwt", "Do n't", {"word": "Don't"}),
        ("p", "Er zu dem _", {}),
        ("s", "Er zu dem _", {"sent_id": "2"}),
        ("empty_node", "Er", {"id": "1.1", "word": "geht", "lemma": "gehen", "pos": "VERB"}),
        ("mwt", "zu dem", {"word": "zum", "misc": "SpaceAfter=No"}),
    ]


def test_heads_and_relations_reach_the_store_and_the_index(make_corpus):
    make_corpus("Plain", extension="txt")
    corpus = make_corpus(TREEBANK, extension="conllu")
    assert tokens(corpus, "head") == [3, 3, 0, 3, 0, 4, 4, 1, None, None]
    assert tokens(corpus, "head_position") == [2, 2, None, 2, None, 7, 7, 4, None, None]
    assert rows(corpus.search('[deprel="case"] [pos="DET"]').kwic(), "match") == ["zu dem"]
    assert len(corpus.search('[xpos="VB"] within mwt')) == 1


def test_sentences_of_one_speaker_make_a_turn(treebank):
    text = "".join(f"# speaker_id = {who}\n1 yes\n\n" for who in "AAB") + "1 no"
    sentences = treebank(conllu(text)).document.details["sentences"]
    assert [(s["turn"], s["speaker"]) for s in sentences] == [
        *[(0, "A"), (0, "A"), (1, "B"), (2, None)]
    ]


@pytest.mark.parametrize(
    ("old", "new"), [("\n", "\r\n"), ("\n\n", "\n"), ("\n", "\n\n"), ("\n", "\t\n")]
)
def test_line_ends_and_empty_lines_do_not_matter(treebank, old, new):
    assert treebank(TREEBANK.replace(old, new)).documents == treebank().documents


def test_missing_lemmas_are_supplied_for_a_named_language(treebank):
    assert treebank(conllu("1 шли"), lang="ru", lemmas=True).values("lemma") == ["идти"]


@pytest.mark.parametrize("text", ["", "\n", "# newdoc id = a\n"])
def test_a_file_without_words_is_an_empty_document(treebank, text):
    assert treebank(text).document.tokens == []


@pytest.mark.parametrize("block_bytes", [10, 1 << 20])
def test_a_large_document_is_cut_between_sentences(treebank, block_bytes):
    sentence = "# n = {0}\n1 a{0} _ _ _ _ 2\n2 b _ _ _ _ 0\n\n"
    text = "# newdoc id = big\n# newpar id = p\n" + "".join(map(sentence.format, range(4)))
    text += "# newdoc id = small\n" + sentence.format(4)
    reading = treebank(conllu(text), document_tokens=11, block_bytes=block_bytes)
    assert [(d.row["name"], d.sentences) for d in reading.documents] == [
        ("big", ["a0 b", "a1 b"]),
        ("big", ["a2 b", "a3 b"]),
        ("small", ["a4 b"]),
    ]
    second = reading.documents[1]
    assert second.structures[1:3] == [("p", "a2 b a3 b", {"id": "p"}), ("s", "a2 b", {"n": "2"})]
    assert [sentence["heads"] for sentence in second.details["sentences"]] == [[2, 0], [2, 0]]
    assert "cut at sentence ends" in reading.notes


@pytest.mark.parametrize(
    ("text", "refusal"),
    [
        (conllu("1 a\n") + "2 b b X _ _ 1 dep _ _", "line 2: a word's line must have 10 columns"),
        (conllu("1 a\n2x b"), "line 2: the ID must be"),
        (conllu("1 a\n3 b"), "line 2: a sentence's words must be numbered"),
        (conllu("# c\n2 a"), "line 2: a sentence's words must be numbered"),
        (conllu("1 a\n2 b _ _ _ _ 3"), "line 2: the HEAD is not a word"),
        (conllu("1 a\n2 b _ _ _ _ x"), "line 2: the HEAD must be"),
        (conllu("1 a\n2-3 bc\n2 b"), "line 2: a range must stand"),
        (conllu("1 a\n1-2 ab\n2 b"), "line 2: a range must stand"),
        (conllu("1 a\n2 b").replace("b", ""), "line 2: the word is missing"),
        (conllu("\n# global.columns = ID LEMMA FORM\n1 a"), "line 2: these are not the usual"),
    ],
    ids=range(10),
)
def test_refusals_name_their_line(treebank, text, refusal):
    assert treebank(text).refusal.startswith(refusal)


def test_a_space_that_should_not_be_there_is_kept(write):
    lines = [
        "1 so _ _ _ _ _ _ _ CorrectSpaceAfter=No",
        "2 , _ _ _ _ _ _ _ A=1|SpaceAfter=No",
        "3 no",
    ]
    assert read(write("a.conllu", conllu("\n".join(lines)))).document.text == "so ,no "
