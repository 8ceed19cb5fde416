"""Zip archives, and the limits on all unpacking."""

import gzip
import io
import zipfile

import pytest

from ordcorpus.formats.io import archives, compression
from tests.support.helpers import rows
from tests.support.text_helpers import read, read_together


def zipped(files, names="utf-8", method=zipfile.ZIP_DEFLATED):
    class Member(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.filename.encode(names), self.flag_bits

    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(Member(name) if names else name, content, method)
    return buffer.getvalue()


def test_an_archive_is_read_like_a_folder(corpus, write):
    files = {
        "texts/": "",
        "texts/a.txt": "one two",
        "texts\\more\\b.vrt": "three\n",
        "c.jsonl.gz": gzip.compress(b'{"text": "four five six"}'),
        "../../d.txt": "seven",
        "__MACOSX/texts/._a.txt": b"\0\5",
        "texts/.hidden.txt": "no",
        "Thumbs.db": b"\0",
        "cover.png": b"\0",
    }
    report = corpus.add(write("all.ZIP", zipped(files)))
    assert rows(corpus.documents(), "document", "words") == [("a", 2), ("b", 1), ("c", 3), ("d", 1)]
    assert report.ok
    assert "Passed over 1 file of other kinds (.png)" in report.notes[0]


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["Чехов", "Дама с собачкой"], "cp866"),
        (["рассказ"], "cp866"),
        (["Нос"], "cp866"),
        (["羅生門", "吾輩は猫である"], "cp932"),
        (["会議の予定表"], "cp932"),
        (["こころ"], "cp932"),
        (["Erzählung", "été"], "cp850"),
        (["рассказ", "羅生門"], "utf-8"),
        (["рассказ", "羅生門"], None),
    ],
)
def test_names_in_the_code_pages_of_windows(write, names, encoding):
    path = write("a.zip", zipped({f"{name}.txt": "a" for name in names}, encoding))
    assert [member.stem for member in archives.members(path)] == names


def test_only_the_changed_member_is_replaced_and_the_archive_can_be_removed(corpus, write):
    corpus.add(write("a.zip", zipped({"a.txt": "one", "b.txt": "two"})))
    path = write("a.zip", zipped({"a.txt": "one", "b.txt": "two three"}))
    assert rows(corpus.add(path), "status") == ["unchanged", "replaced"]
    corpus.remove(path)
    assert rows(corpus.documents(), "document") == []


def test_files_beside_their_archive_count_once(corpus, write):
    write("a.zip", zipped({"b.txt": "one"}))
    corpus.add(write("b.txt", "one").parent)
    assert len(corpus.search("one")) == 1


def test_transcripts_come_only_from_an_archive_that_is_named(corpus, write):
    grid = 'File type = "ooTextFile"\nObject class = "TextGrid"\n0 1 <exists> 1\n'
    grid += '"IntervalTier" "phrases" 0 1 1\n0 1 "well yes"\n'
    path = write("backup.zip", zipped({"a.TextGrid": grid}))
    assert "transcripts in backup.zip" in corpus.add(path.parent).notes[0]
    assert len(corpus.search("yes")) == 0
    corpus.add(path)
    assert len(corpus.search("yes")) == 1


def test_a_large_member_is_streamed(write):
    text = "A cat sat.\n" * 500
    [reading] = read_together([write("a.zip", zipped({"a.txt": text}))], block_bytes=200)
    assert reading.document.text == text


def test_as_takes_an_only_member_whatever_its_name(write):
    path = write("a.zip", zipped({"data.json": '{"text": "one"}'}))
    assert read(path, importer="jsonl").values() == ["one"]


def test_damage_is_refused_member_by_member(corpus, write):
    data = zipped({"a.txt": "one one", "b.txt": "two"}, method=zipfile.ZIP_STORED)
    report = corpus.add(
        write("a.zip", data.replace(b"one one", b"one ane")), write("b.zip", data[:-30])
    )
    found = sorted(rows(report, "file", "status", "message"))
    assert [status for _, status, _ in found] == ["refused", "imported", "refused"]
    assert "damaged in its archive" in found[0][2]
    assert "cut off" in found[2][2]


def test_a_password_is_named_as_the_cause(corpus, write):
    data = bytearray(zipped({"a.txt": "one"}))
    data[data.index(b"PK\1\2") + 8] |= 1
    assert "password" in rows(corpus.add(write("a.zip", bytes(data))), "message")[0]


@pytest.mark.parametrize("name", ["a.zip", "a.txt.gz"])
def test_what_unpacks_beyond_the_limit_is_refused(corpus, write, monkeypatch, name):
    for module in (archives, compression):
        monkeypatch.setattr(module, "ALLOWANCE", 1000)
    text = b"a " * 2_000_000
    path = write(name, zipped({"a.txt": text}) if name == "a.zip" else gzip.compress(text))
    [(status, message)] = rows(corpus.add(path), "status", "message")
    assert status == "refused"
    assert "over 250 times its size" in message
