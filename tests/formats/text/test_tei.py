"""Texts in TEI."""

import random
from collections import Counter

import pytest

from tests.support.documents import paragraphs, read_or_raise
from tests.support.helpers import rows
from tests.support.paths import TEST_DATA
from tests.support.text_helpers import read
from tests.system.test_fuzzing import fuzz

HEADER = """<fileDesc><titleStmt><title type="sub">A Farce</title><title>The Kettle</title>
<author><persName><forename>Ann</forename><surname>Nobody</surname></persName><idno>Q1</idno></author>
<editor role="translator">Bo Other</editor></titleStmt>
<sourceDesc><bibl><date>London, 1902</date></bibl><bibl><date when="1899"/></bibl></sourceDesc>
</fileDesc><profileDesc><creation><date when="1898-05-01">May Day</date></creation>
<particDesc><listPerson><person xml:id="tom" sex="MALE"><persName>Tom</persName></person>
<person xml:id="eve"><sex value="FEMALE"/><birth when="1870-01-01"/></person>
<person xml:id="mute" sex="MALE"/></listPerson></particDesc></profileDesc>"""
PLAY = """<div><head>Act One</head><stage>A kitchen.</stage>
<sp who="#tom"><speaker>Tom</speaker><l>The kettle<stage>he sits</stage>is</l><l>cold.</l></sp>
<sp who="#eve"><speaker>Eve</speaker><p>Light the stove<note>A range.</note>.</p></sp>
<sp who="#tom #eve"><p>Hurrah</p></sp><sp><speaker>A Voice.</speaker><p>Hush!</p></sp></div>"""
TAGGED = """<p><s><w lemma="doctor" pos="N" xml:id="w1" join="right">Dr</w>
<pc pos="P">.</pc> <w lemma="go" msd="UPosTag=VERB|Tense=Past">Went</w>
<name><w lemma="New York" pos="N" join="right">New York</w></name> <pc>!</pc></s>
<s><w>du<w lemma="de" pos="ADP"/><w lemma="le" pos="DET"/></w>
<w lemma="kettle" pos="N" space="x">ket-<lb break="no"/>
  tle</w> (sic)</s></p>"""


def tei(body, header="", front=""):
    return (
        '<TEI xmlns="http://www.tei-c.org/ns/1.0" xml:lang="en">'
        f"<teiHeader>{header}</teiHeader><text>{front}<body>{body}</body></text></TEI>"
    )


@pytest.fixture
def reading(write):
    return lambda markup, encoding="utf-8": read(write("a.xml", markup, encoding), importer="tei")


def speeches(document):
    rows = document.details["sentences"]
    return [(r["turn"], r["speaker"], s) for r, s in zip(rows, document.sentences, strict=True)]


def test_a_play_that_was_saved_as_text_has_only_its_spoken_words(corpus):
    corpus.add(TEST_DATA / "files" / "tei-as.txt")
    assert rows(corpus.documents(), "words") == [8]
    assert [len(corpus.where(speaker=who).search("the")) for who in ("tom", "eve")] == [1, 1]


def test_speeches_are_turns(reading):
    assert speeches(reading(tei(PLAY)).document) == [
        (0, "tom", "The kettle is\ncold."),
        (1, "eve", "Light the stove."),
        (2, "tom+eve", "Hurrah"),
        (3, "A Voice", "Hush!"),
    ]


def test_a_speech_within_a_speech_and_a_narrator(reading):
    body = '<head>One</head><p>So</p><sp who="a"><p>I</p><sp who="b"><p>you</p></sp><p>me</p></sp>'
    assert speeches(reading(tei(body)).document) == [
        *((0, None, "One"), (0, None, "So"), (1, "a", "I"), (2, "b", "you"), (3, "a", "me"))
    ]


def test_the_header_describes_the_document_and_its_speakers(reading, corpus, write):
    assert reading(tei(PLAY, HEADER)).document.fields == {
        "title": "The Kettle",
        "subtitle": "A Farce",
        "author": "Ann Nobody",
        "translator": "Bo Other",
        "date": "1898-05-01",
        "year": "1898",
        "source_year": "1899",
        "stated_language": "en",
    }
    corpus.add(write("play.txt", tei(PLAY, HEADER)))
    assert len(corpus.where("speaker.sex=FEMALE").search('[lc="stove|kettle"]')) == 1
    assert len(corpus.where("speaker.born=1870").search("stove")) == 1


def test_a_long_play_is_cut_into_documents_with_their_own_speakers(write):
    path = write("a.xml", tei(PLAY, HEADER))
    parts = read(path, importer="tei", block_bytes=100, document_tokens=9).documents
    assert [[(turn, who) for turn, who, _ in speeches(part)] for part in parts] == [
        [(0, "tom"), (1, "eve")],
        [(0, "tom+eve"), (1, "A Voice")],
    ]


def test_of_front_matter_only_speeches_are_kept(reading):
    front = '<front><titlePage>Title</titlePage><div><sp who="#c"><l>Hark</l></sp></div></front>'
    result = reading(tei("<p>Text</p>", front=front))
    assert result.values() == ["Hark", "Text"] and "front and back matter" in result.notes


@pytest.mark.parametrize(
    ("markup", "forms"),
    [
        ("<choice>\n<sic>teh</sic>\n<corr>the</corr>\n</choice>re", "there"),
        ("<choice><abbr>Dr</abbr><expan>D<ex>octo</ex>r<am>.</am></expan></choice>", "doctor"),
        ("<choice><orig>vp</orig><reg>up</reg></choice>", "up"),
        ("c<subst> <del>o</del> <add>a</add> </subst>t <del>dog</del>", "cat"),
        ("<app><rdg>red</rdg><rdgGrp><rdg>tan</rdg></rdgGrp><lem>blue</lem></app>", "blue"),
        ("<app><note>x</note><rdg>red</rdg><rdg>tan</rdg></app>", "red"),
        ("<app><rdgGrp><rdg>red</rdg></rdgGrp><rdgGrp><lem>tan</lem></rdgGrp></app>", "tan"),
        ('ket\n  <lb break="no"/>\n  tle', "kettle"),
        ('ket-<pb break="no"/><fw>12</fw>\n<lb break="no"/>tle', "kettle"),
        ("ket-\n<lb/>tle one<lb/>two", "kettle one two"),
        ('well-<lb break="no"/>known', "well-known"),
        ('ket<g ref="char:EOLhyphen"/><pb/>tle', "kettle"),
        ("<hi>K</hi>ettle<ref type='note'>3</ref> <gap><desc>a blot</desc></gap>", "kettle"),
        ("<list><item>a</item><item>b</item></list><!-- c --><?d e?>", "a b"),
        ('one two three <w lemma="x">four</w>', "one two three four"),
    ],
)
def test_the_edited_reading_is_taken(reading, markup, forms):
    assert " ".join(reading(tei(f"<p>{markup}</p>")).values("lc")) == forms


def test_a_long_heading_ends_its_sentence(reading):
    heading = "In which we all go down to the sea"
    assert reading(tei(f"<head>{heading}</head><p>We\nwent.</p>")).sentences == [
        *(heading, "We\nwent.")
    ]


def test_words_and_sentences_that_are_marked_are_kept(reading):
    result = reading(tei(TAGGED))
    assert result.sentences == ["Dr. Went New York!", "du kettle (sic)"]
    assert result.values("lemma")[:7] == ["doctor", ".", "go", "New York", "!", "de+le", "kettle"]
    assert result.values("pos") == ["N", "P", "VERB", "N", None, "ADP+DET", "N", None, None, None]
    names = {"word", "lc", "kind", "space", "lemma", "pos", "msd", "tei_space"}
    assert set(result.document.tokens[0]) == names


def test_a_tagged_text_beside_a_plain_one_keeps_its_own_tags(corpus, write):
    plain = write("b.txt", tei("<p>They went to the old town, and we went home.</p>"))
    corpus.add([write("a.txt", tei(TAGGED)), plain], lang="en")
    assert len(corpus.search('[lemma="go" & pos="VERB"]')) == 3
    assert len(corpus.search('[pos="N"]')) == 3


def test_a_corpus_gives_a_document_for_each_text(reading):
    members = [
        tei("<p>One</p>").replace("<TEI ", '<TEI xml:id="first" '),
        tei(""),
        f"<teiCorpus>{tei(PLAY)}</teiCorpus>",
    ]
    result = reading(f"<teiCorpus><teiHeader>{HEADER}</teiHeader>{''.join(members)}</teiCorpus>")
    assert [(d.row["name"], d.fields["collection"], d.values()[0]) for d in result.documents] == [
        ("first", "The Kettle", "One"),
        (f"{result.documents[1].row['name'][:-2]}#2", "The Kettle", "The"),
    ]
    assert "1 without text" in result.notes


P4 = """<?xml version="1.0" encoding="ISO-8859-2"?>
<!DOCTYPE TEI.2 PUBLIC "-//TEI P4//DTD Main//EN" "tei2.dtd" [
<!ENTITY % more SYSTEM "tei2.dtd"> %more; <!ENTITY town "Plzeň">]>
<TEI.2><teiHeader>&funder;</teiHeader><text><body><div1><p>Caf&eacute; <sic corr="in">ni</sic>
&town; <![CDATA[&eacute;]]></p></div1></body></text></TEI.2>"""


@pytest.mark.parametrize("encoding", ["iso8859-2", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_p4_needs_no_dtd_however_it_was_saved(reading, encoding, line_end):
    result = reading(P4.replace("\n", line_end), encoding)
    assert paragraphs(result) == ["Café in\nPlzeň &eacute;"]


def test_no_other_file_is_opened(reading, write):
    dtd = write("tei2.dtd", '<!ENTITY secret "password">')
    declared = f'<!DOCTYPE TEI SYSTEM "{dtd.as_uri()}">' + tei("<p>&secret;</p>")
    included = f'<!DOCTYPE TEI [<!ENTITY secret SYSTEM "{dtd.as_uri()}">]>' + tei("<p>&secret;</p>")
    for markup in (declared, included):
        assert "'secret' not defined" in reading(markup).refusal


@pytest.mark.parametrize(
    ("markup", "cause"),
    [
        (tei("\n<p>a</q>"), "line 2: not well-formed XML"),
        ("<html/>", "no TEI: it starts with <html>"),
        (tei("<note>a</note>"), "no text"),
        (tei("<hi>" * 300 + "</hi>" * 300), "depth"),
        (tei('<include xmlns="http://www.w3.org/2001/XInclude" href="b.xml"/>'), '"b.xml"'),
        (tei("".join(f'<w a{n}="x">a</w>' for n in range(51))), "50 kinds of attribute"),
    ],
    ids=range(6),
)
def test_refusals(reading, markup, cause):
    assert cause in reading(markup).refusal


@pytest.mark.parametrize("name", ["hi", "sp", "choice", "w", "head"])
def test_the_deepest_nesting_that_is_parsed_is_read(reading, name):
    assert reading(tei(f"<{name}>" * 250 + "a" + f"</{name}>" * 250)).values() == ["a"]


def test_more_tags_than_memory_should_hold_are_refused(reading):
    assert "4,000,000 tags and attributes" in reading(tei('<g n=""/>' * 2_000_000)).refusal


def test_each_speaker_has_the_words_that_were_put_in(reading):
    chance = random.Random(1)
    dress = ["{}", "<hi>{}</hi>", "{}<note>no</note>", "<l>{}</l>", "<del>no</del>{}<lb/>"]
    dress += ["<choice><sic>no</sic><corr>{}</corr></choice>", "<stage>no</stage>{}"]
    for marked in ("{}", '<w pos="X">{}</w>') * 5:
        expected, body = Counter(), ""
        for who in chance.choices("abc", k=8):
            words = chance.choices(["so", "да", "né"], k=chance.randrange(1, 6))
            expected.update((who, word) for word in words)
            text = " ".join(chance.choice(dress).format(marked.format(word)) for word in words)
            body += f'<sp who="#{who}"><speaker>No</speaker>{text}</sp>'
        heard = speeches(reading(tei(body)).document)
        assert Counter((who, word) for _, who, text in heard for word in text.split()) == expected


def test_damage(write):
    samples = [tei(PLAY, HEADER), tei(TAGGED), P4]
    assert fuzz(lambda text: read_or_raise(write("a.xml", text), importer="tei"), samples, 100)
