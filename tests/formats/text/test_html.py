"""Saved web pages and web archives."""

import gzip
import io
import socket

import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from tests.support.helpers import rows
from tests.support.paths import ROOT, TEST_DATA
from tests.support.text_helpers import read

RUSSIAN = [
    "Вчера мы долго гуляли по городу и говорили о том, что будет летом, когда все уедут.",
    "Потом пошёл дождь, и нам пришлось спрятаться под крышей старого вокзала до вечера.",
    "Поезда давно не ходят по этой дороге, но часы на башне показывают верное время.",
]
JAPANESE = [
    "昨日は雨が降っていたので、家で本を読みました。今日はとても良い天気です。",
    "駅の前に新しい図書館ができたと聞いて、朝から歩いて出かけることにしました。",
    "館内は静かで、窓の近くの席からは川と古い橋がよく見えました。",
]
PAGES = [
    *[(RUSSIAN, "Прогулка", "Главная", name) for name in ("windows-1251", "koi8-r", "utf-8")],
    *[(JAPANESE, "図書館へ", "ホーム", name) for name in ("Shift_JIS", "EUC-JP", "utf-8")],
]


def page(paragraphs, title="Title", menu="Home", charset=None):
    links = "".join(f'<li><a href="/{n}">{menu} {n}</a></li>' for n in range(8))
    return f"""<!DOCTYPE html>
<!-- saved from url=(0024)https://example.org/walk -->
<html><head>{f'<meta charset="{charset}">' if charset else ""}<title>{title}</title>
<meta property="article:published_time" content="2020-03-04T10:00:00Z">
<script src="https://example.org/a.js">var hidden = 1;</script></head>
<body><div id="menu"><ul>{links}</ul></div>
<div class="entry">{"".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)}</div>
<div id="footer">Copyright 2009 <a href="/">{menu}</a></div></body></html>"""


def warc(*responses, packed=False):
    """Each response is a status, its headers and its bytes."""
    writer = WARCWriter(file := io.BytesIO(), gzip=packed)
    writer.write_record(writer.create_warcinfo_record("a.warc", {"software": "test"}))
    for number, (status, headers, content) in enumerate(responses):
        record = writer.create_warc_record(
            f"https://example.org/{number}",
            "response",
            io.BytesIO(content),
            len(content),
            warc_headers_dict={"WARC-Date": "2021-01-02T03:04:05Z"},
            http_headers=StatusAndHeaders(status, list(headers.items()), "HTTP/1.1"),
        )
        writer.write_record(record)
    return file.getvalue()


HTML = {"Content-Type": "text/html"}


@pytest.fixture(autouse=True)
def _no_network(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a connection"))


@pytest.mark.parametrize("declared", [True, False])
@pytest.mark.parametrize(("paragraphs", "title", "menu", "encoding"), PAGES)
def test_the_main_text_and_its_metadata(write, paragraphs, title, menu, encoding, declared):
    html = page(paragraphs, title, menu, encoding if declared else None)
    document = read(write("a.html", html, encoding)).document
    assert document.text.splitlines() == paragraphs
    assert [document.fields[name] for name in ("title", "url", "date", "site")] == [
        title,
        "https://example.org/walk",
        "2020-03-04",
        "example.org",
    ]


@pytest.mark.parametrize(
    ("paragraphs", "declared", "real"),
    [
        (RUSSIAN, "windows-1251", "utf-8"),
        (RUSSIAN, "utf-8", "cp1251"),
        (RUSSIAN, "iso-8859-1", "cp1251"),
        (JAPANESE, "Shift_JIS", "utf-8"),
        (JAPANESE, "Shift_JIS", "euc-jp"),
    ],
)
def test_a_page_that_was_saved_in_another_encoding(write, paragraphs, declared, real):
    path = write("a.html", page(paragraphs, charset=declared), real)
    assert read(path).document.text.splitlines() == paragraphs


@pytest.mark.parametrize(
    ("word", "label", "encoding"),
    [
        ("Dvořák", "ISO-8859-2", "iso8859-2"),
        ("Erdoğan", "iso-8859-9", "cp1254"),
        ("cœur", "iso-8859-15", "iso8859-15"),
        ("cœur", "iso-8859-1", "cp1252"),
        ("Rīga", "iso-8859-13", "iso8859-13"),
        ("спасибо", "x-mac-cyrillic", "mac-cyrillic"),
        ("髙橋", "Shift_JIS", "cp932"),
    ],
)
def test_a_declared_charset_settles_a_single_word(write, word, label, encoding):
    paragraph = "We walked along the river for a long time, and looked at the ships. " * 4 + word
    path = write("a.html", page([paragraph], charset=label), encoding)
    assert read(path).document.text.split()[-1] == word


@pytest.mark.parametrize("label", ["unicode_escape", "utf-7", "hex", "idna", "cp500", "none"])
def test_a_label_that_is_no_charset_is_ignored(write, label):
    path = write("a.html", page(RUSSIAN, charset=label), "cp1251")
    assert read(path).document.text.splitlines() == RUSSIAN


def test_every_record_is_read_in_its_charset_or_counted():
    path = TEST_DATA / "files" / "charsets.warc"
    reading = read(path)
    texts = {d.fields["url"].rpartition("/")[2]: d.text for d in reading.documents}
    intact = {"latin2": "Dvořák", "turkish": "Erdoğan", "koi8-few": "спасибо", "latin9": "€"}
    assert [name for name, word in intact.items() if word not in texts[name]] == []
    assert texts["Chunked-capital"] == texts["koi8"] == texts["plain"]
    assert len(texts) + 4 == path.read_bytes().count(b"WARC-Target-URI")
    assert (
        "left out 4 records: 1 not readable as text, 2 packed in an unknown way, "
        "1 unchanged since an earlier visit"
    ) in reading.notes


def test_markup_adds_no_characters(write):
    more = (
        "<ruby>猫<rp>(</rp><rt>ねこ</rt><rp>)</rp></ruby>が<b>好き</b>で、\n  犬も"
        '<a href="/dog">好き</a>です。</p><ul><li>一つ目の項目です。</li></ul>'
        "<table><tr><td>左の欄</td><td>右の欄</td></tr></table><p>上の行<br>下の行"
    )
    text = read(write("a.txt", page([*JAPANESE * 3, more]))).document.text
    assert text.splitlines()[-6:] == [
        *(
            "猫が好きで、犬も好きです。",
            "一つ目の項目です。",
            "左の欄",
            "右の欄",
            "上の行",
            "下の行",
        )
    ]


def test_a_copyright_s_year_is_no_date(write):
    html = page(RUSSIAN).replace("article:published_time", "x").replace("2020-03-04T10:00:00Z", "")
    assert "date" not in read(write("a.html", html)).document.fields


def test_frames_and_reports_in_a_folder_are_passed_over(corpus, write):
    folder = write("walk.html", page(RUSSIAN)).parent
    write("walk_files/advert.html", page(JAPANESE))
    write(
        "report.html",
        page(JAPANESE).replace("<head>", '<head><meta name="generator" content="ordcorpus">'),
    )
    report = corpus.add(folder)
    assert rows(corpus.documents(), "document") == ["walk"]
    assert "Passed over 2 files: reports" in report.notes[0]


@pytest.mark.parametrize("sizes", [{}, {"block_bytes": 500}])
@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
def test_an_archive_gives_its_pages(write, name, sizes):
    zipped = gzip.compress(page(JAPANESE).encode("euc-jp"))
    content = warc(
        (
            "200 OK",
            {"Content-Type": "text/html; charset=ISO-8859-1"},
            page(RUSSIAN).encode("cp1251"),
        ),
        ("404 Not Found", HTML, page(RUSSIAN).encode()),
        ("200 OK", {"Content-Type": "image/png"}, b"\x89PNG"),
        ("200 OK", HTML, b"<html><body></body></html>"),
        ("200 OK", {**HTML, "Content-Encoding": "gzip"}, zipped),
        packed=name.endswith("gz"),
    )
    reading = read(write(name, content), **sizes)
    assert [
        (d.text.splitlines(), d.fields["url"], d.row["language"]) for d in reading.documents
    ] == [
        (RUSSIAN, "https://example.org/0", "ru"),
        (JAPANESE, "https://example.org/4", "ja"),
    ]
    assert reading.documents[0].fields["crawled"] == "2021-01-02 03:04:05"
    assert "left out 3 records: 1 an error or a redirection, 1 not HTML, 1 without" in reading.notes


def test_a_wet_file_s_text_is_taken_as_it_is(write):
    writer = WARCWriter(file := io.BytesIO())
    text = io.BytesIO("\n".join(RUSSIAN).encode())
    writer.write_record(
        writer.create_warc_record(
            "https://example.org/", "conversion", text, warc_content_type="text/plain"
        )
    )
    assert read(write("a.warc.wet.gz", file.getvalue())).document.sentences == RUSSIAN


@pytest.mark.parametrize("packed", [False, True])
def test_an_archive_that_is_cut_off_anywhere_is_refused(write, packed):
    one, two = (
        warc(*[("200 OK", HTML, page(RUSSIAN).encode())] * n, packed=packed) for n in (1, 2)
    )
    for end in range(len(one) + 20, len(two) - 10, 7):
        refusal = read(write("a.warc.gz" if packed else "a.warc", two[:end])).refusal
        assert "cut off" in (refusal or ""), end


def test_other_bytes_are_no_archive(write):
    assert "no WARC file" in read(write("a.warc", "Some words.\nMore words.\n")).refusal


def test_a_report_that_was_saved_among_the_sources_is_not_imported(corpus, run, write):
    folder = write("a.txt", "Some words.").parent
    run("check", ROOT / "sample_data" / "ord", "-o", folder / "report.html")
    assert (folder / "report.html").exists()
    corpus.add(folder)
    assert rows(corpus.documents(), "document") == ["a"]
