"""PDF files."""

import base64
import random
import zlib
from pathlib import Path

import pytest

from ordcorpus.errors import SourceError
from ordcorpus.formats.text.pdf_pages import read_pages
from tests.support.documents import paragraphs, read_or_raise
from tests.support.text_helpers import read
from tests.system.test_fuzzing import fuzz

PICTURE = "q 500 0 0 700 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n"
FONT = (
    "/Font << /F << /Subtype /Type1 /BaseFont /Helvetica /Encoding "
    "<< /BaseEncoding /WinAnsiEncoding /Differences [1 /fi] >> >> >>"
)
WORDS = ["river", "town", "we", "walked", "along", "the", "old", "ships", "and", "home"]


def at(depth, *lines, left=72):
    """Lines that start so many points below the top of an A4 page."""
    shown = "".join(f"({line}) Tj T* " for line in lines)
    return f"BT /F 10 Tf 12 TL {left} {842 - depth} Td {shown}ET\n"


def pdf(*pages, trailer="", info=""):
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>"]
    objects += [f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>", f"<< {info} >>"]
    for content in pages:
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources << {FONT} >> "
            f"/Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(content)} >>\nstream\n{content}\nendstream",
        ]
    text, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    return (
        f"{text}xref\n0 {size}\n{table}trailer\n<< /Size {size} /Root 1 0 R /Info 3 0 R {trailer}"
        f">>\nstartxref\n{len(text)}\n%%EOF"
    )


@pytest.fixture
def reading(write):
    return lambda *pages, **more: read(write("a.PDF", pdf(*pages, **more), "latin-1"))


def prose(chance, lines):
    return [" ".join(chance.choices(WORDS, k=9)) for _ in range(lines)]


LAYOUTS = {
    "none": lambda n: "",
    "number": lambda n: at(800, f"- {n} -"),
    "count": lambda n: at(800, f"Page {n} of 99"),
    "title": lambda n: at(50, "The Kettle, 1999") + at(800, n),
    "facing": lambda n: at(50, f"{n} Ann Nobody" if n % 2 else f"The Kettle {n}"),
    "apart": lambda n: at(50, n, left=500) + at(800, "Journal of Kettles") + at(50, "Ann"),
    "sections": lambda n: at(50, f"{WORDS[n % 10].title()} {n}"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_running_heads_go_and_all_else_stays(reading, layout):
    chance = random.Random(1)
    for size in (5, 6, 13):
        first = chance.randrange(1, 300)
        bodies = [prose(chance, chance.choice([3, 55, 55])) for _ in range(size)]
        pages = [at(100, *body) + LAYOUTS[layout](first + n) for n, body in enumerate(bodies)]
        assert reading(*pages).values() == " ".join(map(" ".join, bodies)).split()


def test_headings_and_footnotes_that_count_up_are_no_running_heads(reading):
    chance = random.Random(1)
    pages = [
        at(100, f"Chapter {n}") + at(130, *prose(chance, 9)) + at(760, f"{n} See {WORDS[n]}.")
        for n in (1, 2, 3)
    ]
    words = reading(*pages, *(at(100, *prose(chance, 56)) for _ in range(5))).values()
    assert (words.count("Chapter"), words.count("See")) == (3, 3)


def test_a_word_is_whole_across_lines_and_pages(reading):
    first = at(50, "Head") + at(100, "We walked to the well-", "known town with the ket-")
    second = at(50, "Head") + at(100, "tle and the \1sh, all the morn-", "ing. M\xa8uller too.")
    result = reading(first + at(800, 1), second + at(800, 2))
    assert " ".join(result.values("lc")) == (
        "we walked to the well-known town with the kettle and the fish , all the morning . "
        "müller too ."
    )
    assert "fish" in result.values() and len(result.sentences) == 2


def test_a_heading_is_a_paragraph(reading):
    page = at(100, "The Walk") + at(130, "We went down to see", "London in the rain.", "It poured.")
    assert paragraphs(reading(page)) == [
        *("The Walk", "We went down to see\nLondon in the rain.\nIt poured.")
    ]


def test_metadata_without_junk(reading):
    info = "/Title (Microsoft Word - a.doc) /Author (Ann) /CreationDate (D:20090321101500Z)"
    fields = reading(at(100, "So"), info=info).document.fields
    assert fields == {"author": "Ann", "created": "2009-03-21"}


def test_scans_are_refused_and_a_plate_is_reported(reading):
    text = [at(100, word) for word in WORDS]
    assert "this is a scan" in reading(PICTURE).refusal
    assert "this is a scan" in reading(*[PICTURE + at(820, "Scanned by an app")] * 3).refusal
    assert "2 of its 3 pages" in reading(text[0], PICTURE, PICTURE).refusal
    assert "no text, on 1 page: 2" in reading(text[0], PICTURE, text[1]).notes
    assert reading(PICTURE + text[0]).values() == ["river"]


def test_russian_in_a_font_that_names_latin_letters_is_refused(reading):
    page = at(100, "Вчера мы долго гуляли по городу".encode("cp1251").decode("latin-1"))
    assert "fonts do not say which letters" in reading(page).refusal


@pytest.mark.parametrize(("handler", "cause"), [("Standard", "password"), ("EBX_HANDLER", "DRM")])
def test_encrypted_files_are_refused(reading, handler, cause):
    lock = f"/Encrypt << /Filter /{handler} /V 1 /R 2 /P -1 /O ({'o' * 32}) /U ({'u' * 32}) >>"
    assert cause in reading(at(100, "So"), trailer=lock).refusal


def test_damage(write):
    def attempt(text):
        read_or_raise(write("a.pdf", text.encode()))

    sample = pdf(*(at(100, "We walked", word) + at(800, n) for n, word in enumerate(WORDS[:3])))
    assert fuzz(attempt, [sample], 150)["refused"]
    assert "no PDF file" in read(write("a.pdf", "<html>Not found</html>")).refusal


def packed(content, *filters):
    """A one-page file whose stream went through these filters, the last one first."""
    data = content.encode()
    for name in reversed(filters):
        data = zlib.compress(data) if name == "Flate" else base64.a85encode(data) + b"~>"
    names = " ".join(f"/{name}Decode" for name in filters)
    return pdf(data.decode("latin-1")).replace("<< /Length", f"<< /Filter [{names}] /Length")


@pytest.mark.parametrize("filters", [["Flate"], ["Flate", "Flate"], ["ASCII85", "Flate"]])
def test_a_page_that_unpacks_past_the_limit_is_refused(write, filters):
    line = at(100, "the old ships")
    assert read(write("a.pdf", packed(line, *filters), "latin-1")).values() == [
        "the",
        "old",
        "ships",
    ]
    with pytest.raises(SourceError, match="may take 32 MB at most, unpacked"):
        read_pages(packed(line + " " * (32 << 20), *filters).encode("latin-1"), Path("a.pdf"), [])


def test_a_page_with_more_text_than_memory_would_hold_is_refused():
    content = packed(at(100, "the old ships") * 200_000, "Flate").encode("latin-1")
    with pytest.raises(SourceError, match="text of one page may take 8 MB"):
        read_pages(content, Path("a.pdf"), [])


def test_streams_count_together_but_pictures_do_not():
    stream = b"9 0 obj <<%b/Filter/FlateDecode>>stream\n%bendstream\n"
    page, blank = (
        packed(at(100, "ships"), "Flate").encode("latin-1"),
        zlib.compress(bytes(20 << 20)),
    )
    assert read_pages(page + 3 * (stream % (b"/Subtype/Image", blank)), Path("a.pdf"), [])[0][
        0
    ].lines
    with pytest.raises(SourceError, match="250 times"):
        read_pages(page + 3 * (stream % (b"", blank)), Path("a.pdf"), [])


def test_too_much_text_is_refused(monkeypatch):
    monkeypatch.setattr("ordcorpus.formats.text.pdf_pages.MOST_CHARACTERS", 9)
    with pytest.raises(SourceError, match="9 characters at most"):
        read_pages(pdf(at(100, "ships"), at(100, "ships")).encode(), Path("a.pdf"), [])


def test_accents_that_are_drawn_after_their_letters(reading):
    drawn = r"Age\210ncia de Aviac\270a\230o"
    assert reading(at(100, drawn)).values() == ["Agência", "de", "Aviação"]


def test_the_report_says_that_a_forms_answers_are_left_out():
    form = pdf(at(100, "Name")).replace(
        "/Type /Catalog", "/AcroForm << /Fields [] >> /Type /Catalog"
    )
    read_pages(form.encode(), Path("a.pdf"), notes := [])
    assert "typed into its form is left out" in notes[0]


def test_a_space_within_a_ligature_does_not_divide_its_word(reading):
    # The ligature is 500 units wide, and the space starts in its middle.
    drawn = r"BT /F 10 Tf 72 700 Td [(de\001) 250 ( ) 28 (ne the sci\001 film)] TJ ET"
    assert reading(drawn).values() == ["define", "the", "scifi", "film"]


def test_text_that_is_drawn_twice_for_boldness_counts_once(reading):
    pieces = "BT /F 10 Tf 72.3 700 Td (the old ) Tj (ships) Tj ET\n"
    twice = at(142, "the old ships") + pieces + at(200, "so so so", "so so so")
    assert reading(twice).values() == ["the", "old", "ships", *["so"] * 6]


@pytest.mark.parametrize("matrix", ["1 0 0 1", "0 1 -1 0", "-1 0 0 -1", "0 -1 1 0", "1 0 .4 1"])
def test_a_true_space_after_f_stays_in_turned_and_slanted_text(reading, matrix):
    drawn = rf"BT /F 10 Tf {matrix} 300 400 Tm (staff in sci\001 films) Tj ET"
    assert sorted(reading(drawn).values()) == ["films", "in", "scifi", "staff"]


def test_a_block_that_is_drawn_again_later_counts_once(reading):
    lines = prose(random.Random(3), 9)
    page = at(100, *lines[:2]) + at(300, *lines[2:]) + at(100, *lines[:2])
    assert reading(page).values() == " ".join(lines).split()


def test_text_off_the_page_is_left_out_and_a_line_that_runs_off_it_stays(reading):
    page = at(-20, "proof") + at(100, "the old ships") + at(200, "cropped", left=600)
    page += at(300, "we walked along home", left=570)
    assert reading(page).values() == ["the", "old", "ships", "we", "walked", "along", "home"]


def test_a_title_with_spaced_letters_has_whole_words_and_a_list_of_letters_does_not(reading):
    title = "BT /F 10 Tf 72 700 Td [(T) -400 (H) -400 (E) -1200 (E) -400 (N) -400 (D)] TJ ET\n"
    cells = "".join(at(300, letter, left=72 + 40 * n) for n, letter in enumerate("VWXYZ"))
    typed = at(400, "P T K B D G")
    assert reading(title + cells + typed).values() == ["THE", "END", *"VWXYZ", *"PTKBDG"]
