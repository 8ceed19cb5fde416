"""Files whose extensions do not tell what they are, and files that lie beside the real ones."""

import json

import pytest

import ordcorpus
from tests.support.helpers import eaf, rows, tokens

TALK = eaf({"Ann": [(0, 1, "we went home")]}, {"Ann": "Ann"})
SUBTITLES = "1\n00:00:00,000 --> 00:00:01,000\nwe went home\n"


@pytest.fixture
def corpus(tmp_path):
    return ordcorpus.open(tmp_path / "c.ordc", create=True)


@pytest.mark.parametrize("name", ["in/talk.txt", "in/talk.XML"])
def test_a_transcript_is_known_by_its_content_and_stays_so(corpus, write, name):
    folder = write(name, TALK).parent
    write("in/settings.xml", "<settings><font>Arial</font></settings>")
    write("in/manifest.json", '{"name": "talks"}')
    assert rows(corpus.add(folder), "status") == ["imported"]
    assert rows(corpus.add(folder), "status") == ["unchanged"]
    write(name, TALK.replace("home", "home early"))
    assert rows(corpus.add(folder), "status") == ["replaced"]
    assert rows(corpus.search("early").concordance(), "speaker", "end") == [("Ann", 1)]
    assert rows(corpus.add(write("in/story.txt", "So it goes.").parent), "status").count("imported")
    assert len(corpus.search("goes")) == 1
    assert ordcorpus.check(folder / name[3:]).ok


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "<?xml version='1.0'?><a><header>By Ann</header><p>One</p><p>two &amp; 3</p></a>",
            "One two & 3",
        ),
        ("<s><w pos='x'>One</w><w>two</w> <b>t</b>hree<!-- no --></s>", "One two three"),
        ("<doc id='a' n='1'>\nR&D <unclear> x < y\n</doc>\n<doc id='b'>z</doc>", "R&D x < y z"),
        ("As <i>we</i> do, <i>you</i> do, <i>I</i> do", "As we do , you do , I do"),
        ("<p><![CDATA[One]]></p><meta>two", "One two"),
    ],
)
@pytest.mark.parametrize("name", ["a.txt", "a.xml"])
def test_no_tag_is_a_word(corpus, write, name, text, words):
    assert corpus.add(write(name, text)).ok
    assert "".join(tokens(corpus, "word")) == words.replace(" ", "")
    assert {"Onetwo", "t"}.isdisjoint(tokens(corpus, "word"))


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.doc", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "save it as .docx"),
        ("a.rtf", rb"{\rtf1\ansi So\par}", "save it as .docx"),
        ("a.txt", rb"{\rtf1\ansi So\par}", "save it as .docx"),
        ("a.txt", rb"\documentclass{article}\begin{document}So", "LaTeX"),
        ("a.txt", b'[\n {\n  "text": "So"\n }\n]', "JSON"),
        ("a.json", b'{\n "name": "x"\n}', "JSON"),
        ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(100), "OCR"),
        ("a.csv", b"id;review\n1;So\n", "a table with the columns id, review"),
        ("a.md", b"So it goes.", 'importer="text"'),
    ],
)
def test_a_refusal_says_what_the_file_seems_to_be(corpus, tmp_path, name, content, said):
    (tmp_path / name).write_bytes(content)
    [(status, message)] = rows(corpus.add(tmp_path / name), "status", "message")
    assert status == "refused"
    assert said in message
    assert name == "a.md" or '"text"' not in message


def test_one_recording_in_several_formats_counts_once(corpus, write):
    segment = {"id": 0, "start": 0, "end": 1, "text": " we went home"}
    write("in/talk.json", json.dumps({"text": " we went home", "segments": [segment]}))
    write("in/talk.srt", SUBTITLES)
    write("in/consent.pdf", "%PDF-1.4")
    folder = write("in/talk.txt", "we went home").parent
    for _ in range(2):
        report = corpus.add(folder)
        assert len(corpus.search("home")) == 1
        assert "Passed over talk.srt, talk.txt, since a namesake" in str(report)
        assert "Passed over consent.pdf" in str(report)


def test_a_note_for_many_files_is_given_once(corpus, write):
    for number in range(6):
        path = write(f"in/{number}.txt", f"<p>We saw the {number} cats that were there.</p>")
    write("in/plain.txt", "There is nothing in the text.")
    report = corpus.add(path.parent)
    assert str(report).count("tags of an unknown kind") == 1
    assert all("word" in message for message in rows(report, "message"))
    listed = rows(report.side("notes"), "message")
    assert sum(message.startswith("tags of") for message in listed) == 6


def test_fields_are_typed_alike_in_any_file(corpus, write):
    lines = [
        '{"text": "a", "p": 1e-05, "day": "01/02/2009", "n": "n/a", "code": "1,200"}',
        '{"text": "b", "p": 2.5E3, "day": "21/03/2009", "n": "1 200"}',
    ]
    corpus.add(write("a.jsonl", lines[0]), write("b.jsonl", lines[1]))
    corpus.add(write("c.vrt", '<text id="c" day="March 4, 2010" p="0.5">\nc\n</text>\n'))
    assert rows(corpus.where("p<0.001", "day=2009-02-01").documents(), "document") == ["a"]
    assert rows(corpus.where("p=2500", "n>1000").documents(), "document") == ["b"]
    assert rows(corpus.where("day>2010-01-01").documents(), "document") == ["c"]
    assert rows(corpus.documents(), "code") == ["1,200", None, None]


def test_a_readme_is_no_transcript_whatever_the_importer(corpus, write):
    write("in/readme.txt", "These were recorded at home.")
    folder = write("in/story.txt", "\\_sh v3.0  400  Text\n\n\\ref 1\n\\tx we went\n").parent
    assert rows(corpus.add(folder, importer="toolbox"), "status") == ["imported"]
    assert rows(corpus.add(folder), "status") == ["unchanged"]
