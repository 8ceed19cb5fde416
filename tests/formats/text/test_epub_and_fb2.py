"""E-books in EPUB and FB2."""

import random

import pytest

from tests.support.documents import paragraphs, read_or_raise, with_damaged_bytes, zipped
from tests.support.helpers import rows
from tests.support.text_helpers import read
from tests.system.test_fuzzing import fuzz

PACKAGE = """<package xmlns="http://www.idpf.org/2007/opf" xmlns:opf="http://www.idpf.org/2007/opf">
<metadata xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>The Kettle</dc:title>
<dc:creator>Ann</dc:creator><dc:creator id="t">Bo</dc:creator><dc:creator>Unknown</dc:creator>
<meta refines="#t" property="role">trl</meta><dc:contributor opf:role="bkp">calibre</dc:contributor>
<dc:date>0101-01-01T00:00:00</dc:date><dc:language>en</dc:language></metadata>
<manifest><item id="b" href="text/a.xhtml"/><item id="a" href="text/z%20z.xhtml"/>
<item id="nav" href="nav.xhtml" properties="nav"/><item id="notes" href="notes.xhtml"/></manifest>
<spine><itemref idref="nav"/><itemref idref="a"/><itemref idref="b"/>
<itemref idref="notes" linear="no"/></spine></package>"""


def page(body):
    return (
        '<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.1//EN" "xhtml11.dtd">'
        '<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops">'
        f"<head><title/><style>p {{}}</style></head><body>{body}</body></html>"
    )


def epub(first="<p>One</p>", package=PACKAGE, **more):
    parts = {
        "META-INF/container.xml": '<container><rootfile full-path="OPS/book.opf"/></container>',
        "OPS/book.opf": package,
        "OPS/text/a.xhtml": page("Two"),
        "OPS/Text/z z.xhtml": page(first),
        "OPS/nav.xhtml": page("Contents"),
        "OPS/notes.xhtml": page("Notes"),
    }
    return zipped(parts | {f"META-INF/{name}.xml": content for name, content in more.items()})


def test_chapters_come_in_the_order_of_the_spine(write):
    reading = read(write("a.EPUB", epub()))
    assert paragraphs(reading) == ["One", "Two"]
    fields = {"title": "The Kettle", "author": "Ann", "translator": "Bo", "stated_language": "en"}
    assert reading.document.fields == fields


MARKUP = [
    ("<h1>A</h1><p><i>K</i>ettle&nbsp;&amp;<br/>pot</p>", ["A", "Kettle\xa0&\npot"]),
    ('a<a epub:type="noteref" href="#n">1</a><aside epub:type="footnote">no</aside>', ["a"]),
    ('a<sup><a href="n.html#n">1</a></sup> b<a href="#n">[2]</a><a href="#m">*</a>', ["a b"]),
    ('see chapter <a href="#c">2</a>, m<sup>2</sup>', ["see chapter 2, m2"]),
    ('ket<span role="doc-pagebreak">12</span>tle<nav>no</nav><p hidden="">no</p>', ["kettle"]),
    ("<ruby>猫<rp>(</rp><rt>ねこ</rt><rp>)</rp></ruby>だ", ["猫だ"]),
    ("<p>R & D<br>unclosed<p>é<a epub:type=noteref>1</a>", ["R & D\nunclosed", "é"]),
]


@pytest.mark.parametrize(("markup", "expected"), MARKUP, ids=range(len(MARKUP)))
def test_markup_and_notes_add_no_words(write, markup, expected):
    assert paragraphs(read(write("a.epub", epub(markup)))) == [*expected, "Two"]


def test_locked_chapters_are_refused_and_scrambled_fonts_are_not(write):
    def locking(part):
        listed = f'<encryption><CipherReference URI="{part}"/></encryption>'
        return read(write("a.epub", epub(encryption=listed)))

    assert "DRM" in locking("OPS/text/z%20z.xhtml").refusal
    assert locking("OPS/font.otf").values() == ["One", "Two"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (epub(package=PACKAGE.replace("a.xhtml", "gone.xhtml")), 'lacks "OPS/text/gone.xhtml"'),
        (epub(package=PACKAGE.replace('id="a"', 'id="c"')), 'does not list the chapter "a"'),
        (epub("<div>" * 300 + "deep" + "</div>" * 300), "z z.xhtml"),
        (epub()[:-30], "cut off"),
    ],
    ids=range(4),
)
def test_a_book_with_text_missing_is_refused(write, content, cause):
    assert cause in read(write("a.epub", content)).refusal


def test_damaged_epub(write):
    chapter = "".join(markup for markup, _ in MARKUP[:-1])
    assert fuzz(lambda text: read_or_raise(write("a.epub", epub(text))), [chapter], 40)
    assert fuzz(lambda text: read_or_raise(write("a.epub", epub(package=text))), [PACKAGE], 40)
    chance = random.Random(1)
    damaged = [with_damaged_bytes(epub(), chance) for _ in range(60)]
    assert sum(bool(read(write("a.epub", data)).refusal) for data in damaged)


FB2 = """<?xml version="1.0" encoding="windows-1251"?>
<FictionBook xmlns="http://www.gribuser.ru/xml/fictionbook/2.0"
xmlns:l="http://www.w3.org/1999/xlink"><description><title-info><genre>prose</genre>
<genre>humor</genre><author><first-name>Анна</first-name><last-name>Никто</last-name></author>
<book-title>Чайник</book-title><annotation><p>Реклама</p></annotation><date>1925-1926</date>
<lang>ru</lang></title-info><document-info><author><nickname>сканер</nickname></author>
</document-info></description><body><title><p>Глава</p></title><section>
<p>Чай<emphasis>ник</emphasis><a l:href="#n" type="note">1</a> остыл<a l:href="#m">[2]</a>.</p>
<image l:href="#i"/><poem><stanza><v>Том & Ева</v><v>пьют&nbsp;чай</v></stanza></poem></section>
</body><body name="notes"><section id="n"><p>Сноска</p></section></body>
<binary id="i" content-type="image/png">AAAA</binary></FictionBook>"""
TEXT = ["Глава", "Чайник остыл.", "Том & Ева\nпьют\xa0чай"]


@pytest.mark.parametrize("encoding", ["cp1251", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["a.fb2", "a.txt"])
def test_fb2_has_its_text_without_notes_or_pictures(write, name, encoding):
    reading = read(write(name, FB2.replace("\n", "\r\n"), encoding))
    assert paragraphs(reading) == TEXT
    assert reading.document.fields == {
        "title": "Чайник",
        "author": "Анна Никто",
        "genre": "prose; humor",
        "year": "1925",
        "stated_language": "ru",
    }


def test_zipped_fb2(corpus, write):
    assert corpus.add(write("a.fb2.zip", zipped({"a.fb2": FB2.encode("cp1251")}))).ok
    assert rows(corpus.documents(), "words") == [7]


def test_a_picture_may_be_larger_than_the_parser_allows(write):
    assert paragraphs(read(write("a.fb2", FB2.replace("AAAA", "A" * 11_000_000)))) == TEXT


def test_fb2_that_is_cut_off_is_refused(write):
    assert "line 8: not well-formed" in read(write("a.fb2", FB2.partition("остыл")[0])).refusal


def test_damaged_fb2(write):
    assert fuzz(lambda text: read_or_raise(write("a.fb2", text)), [FB2], 60)["refused"]
