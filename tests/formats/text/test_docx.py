"""Word documents."""

import io
import random

import docx
import pytest

from tests.support.documents import paragraphs, read_or_raise, with_damaged_bytes, zipped
from tests.support.helpers import rows
from tests.support.text_helpers import read
from tests.system.test_fuzzing import fuzz

ORDINARY = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
STRICT = "http://purl.oclc.org/ooxml/wordprocessingml/main"
LINKS = (
    '<Relationships><Relationship Type="x/officeDocument" Target="/word/a.xml"/></Relationships>'
)


def word_file(body, namespace=ORDINARY):
    document = f'<document xmlns="{namespace}" xmlns:w="{namespace}"><body>{body}</body></document>'
    return zipped({"_rels/.rels": LINKS, "word/a.xml": document})


def run(text, properties=""):
    return f"<r><rPr>{properties}</rPr>\n  <t>{text}</t></r>"


def field(instruction, shown):
    begin, separate, end = (
        f'<r><fldChar w:fldCharType="{kind}"/></r>' for kind in ("begin", "separate", "end")
    )
    return f"{begin}<r><instrText> {instruction}</instrText></r>{separate}{shown}{end}"


BOX = f"<txbxContent><p>{run('Boxed')}</p></txbxContent>"
CASES = [
    (f"{run('ket')}<proofErr/>{run('tle', '<b/>')}", ["kettle"]),
    (f"<ins>{run('new')}</ins><del><r><delText>old</delText><tab/></r></del>{run('s')}", ["news"]),
    (f"<moveFrom>{run('a')}</moveFrom>{run('b ')}<moveTo>{run('a')}</moveTo>", ["b a"]),
    (f"<pPr><rPr><del/></rPr></pPr>{run('ket')}</p><p>{run('tle')}", ["kettle"]),
    (f'<pPr><framePr w:dropCap="drop"/></pPr>{run("K")}</p><p>{run("ettle")}', ["Kettle"]),
    (run("no", "<vanish/>") + run("yes", '<vanish w:val="0"/>'), ["yes"]),
    ("<r><t>a</t><tab/><t>b</t><noBreakHyphen/><t>c</t><softHyphen/><t>d</t></r>", ["a b-cd"]),
    ("<r><t>a</t><br/><t>b</t><footnoteReference/></r>", ["a", "b"]),
    (field('HYPERLINK "https://example.org"', run("here")), ["here"]),
    (field("TOC \\o", f"{run('no')}</p><p>{field('REF a', run('no'))}") + run("yes"), ["yes"]),
    (f'<fldSimple w:instr=" DATE ">{run("today")}</fldSimple>', ["today"]),
    (f"<r><ruby><rt>{run('ねこ')}</rt><rubyBase>{run('猫')}</rubyBase></ruby></r>", ["猫"]),
    (
        f"<sdt><sdtPr><showingPlcHdr/></sdtPr><sdtContent>{run('Click')}</sdtContent></sdt>"
        f"<sdt><sdtContent>{run('Ann')}</sdtContent></sdt>",
        ["Ann"],
    ),
    (
        f"{run('One ')}<r><AlternateContent><Choice><posOffset>12</posOffset>{BOX}</Choice>"
        f"<Fallback>{BOX}</Fallback></AlternateContent></r>{run('sentence')}",
        ["One sentence", "Boxed"],
    ),
]


@pytest.mark.parametrize("namespace", [ORDINARY, STRICT], ids=["ordinary", "strict"])
@pytest.mark.parametrize(("content", "expected"), CASES, ids=range(len(CASES)))
def test_the_text_is_what_word_shows(write, content, expected, namespace):
    assert paragraphs(read(write("a.docx", word_file(f"<p>{content}</p>", namespace)))) == expected


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def test_tables_are_read_and_headers_and_comments_are_not(write):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Header"
    document.sections[0].footer.paragraphs[0].text = "Footer"
    document.add_comment(document.add_paragraph("Before").runs, "Comment")
    table = document.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Merged"
    table.cell(1, 0).text, table.cell(1, 1).text = "left", "right"
    document.core_properties.title = "Microsoft Word - draft.doc"
    document.core_properties.author = "Анна"
    reading = read(write("a.DOCX", saved(document)))
    assert paragraphs(reading) == ["Before", "Merged", "left", "right"]
    assert reading.document.fields == {"author": "Анна", "created": "2013-12-23"}


def test_what_another_library_writes_is_read_back(write):
    chance = random.Random(1)
    document, expected = docx.Document(), []
    for _ in range(100):
        pieces = ["x", *chance.choices(["so", " да", "<&>", " é", "-", '"'], k=6)]
        paragraph = document.add_paragraph()
        for piece in pieces:
            paragraph.add_run(piece).bold = chance.random() < 0.5
        expected.append("".join(pieces))
    assert paragraphs(read(write("a.docx", saved(document)))) == expected


def test_a_document_in_an_archive_and_word_s_lock_file(corpus, write):
    content = word_file(f"<p>{run('Two words')}</p>")
    write("texts/~$a.docx", b"\x05Ann")
    folder = write("texts/all.zip", zipped({"a.docx": content})).parent
    assert corpus.add(folder).ok
    assert rows(corpus.documents(), "words") == [2]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "has a password"),
        (b"\xd0\xcf\x11\xe0", "old .doc file"),
        (b"", "no Word document"),
        (zipped({"a.txt": "a"}), 'lacks "_rels/.rels"'),
        (word_file("\n<p>"), "word/a.xml, line 2: not well-formed"),
        (word_file("<p/>"), "no main text"),
        (word_file('<p><r><fldChar w:fldCharType="begin"/></r></p>'), "a field never ends"),
    ],
    ids=range(7),
)
def test_refusals(write, content, cause):
    assert cause in read(write("a.docx", content)).refusal


def test_results_that_were_saved_among_the_texts_are_not_imported(corpus, run, target, write):
    folder = write("texts/a.txt", "Some words, and some more words.").parent
    corpus.add(folder)
    run("kwic", target, "words", "-o", folder / "examples.docx")
    run("freq", target, "-o", folder / "chart.pdf")
    assert len(list(folder.iterdir())) == 3
    assert corpus.add(folder).ok
    assert rows(corpus.documents(), "document") == ["a"]


def test_a_file_that_swells_is_refused(write):
    assert "250 times its size" in read(write("a.docx", word_file(" " * (60 << 20)))).refusal


def test_damage(write):
    body = "".join(f"<p>{content}</p>" for content, _ in CASES)
    assert fuzz(lambda text: read_or_raise(write("a.docx", word_file(text))), [body], 60)["refused"]
    chance = random.Random(1)
    damaged = (with_damaged_bytes(word_file(body), chance) for _ in range(100))
    assert sum(bool(read(write("a.docx", data)).refusal) for data in damaged)
