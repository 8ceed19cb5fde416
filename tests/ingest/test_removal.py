"""`remove` leaves nothing but hashes, and what it took out stays out."""

import gzip
import shutil
import sys
from collections import Counter
from pathlib import Path
from random import Random

import psycopg
import pyarrow as pa
import pytest

import ordcorpus
from ordcorpus import StoreError, UsageError
from ordcorpus.ingest.pipeline import ImportRequest, import_files
from ordcorpus.store import schema, scrubbing
from ordcorpus.store.connect import transaction
from ordcorpus.store.location import Folder, locate
from tests.support.helpers import eaf, one_after_another, rows, stored_rows, textgrid, tokens

SECRETS = ["Zubrowkina", "Tmutarakan", "xylophagous", "firstdraftword", "withdrawn"]
PEOPLE = "speaker,name,town\nZZ9,Zubrowkina,Tmutarakan\nS1,Ivanov,Tver\n"


def talk(speaker, *labels):
    return eaf({speaker: one_after_another(*labels)}, {speaker: speaker})


def upload(corpus, path):
    return import_files(corpus._location, ImportRequest([path], author="anna", is_upload=True))


def statuses(report):
    return {Path(row["file"]).name: row["status"] for row in report}


def stored_bytes(target):
    """The index and the database's files, and every row with its packed pieces unpacked."""
    location = locate(target)
    folder = location.path if isinstance(location, Folder) else location.index_folder
    chunks = [path.read_bytes() for path in folder.rglob("*") if path.is_file()]
    chunks.append(repr(stored_rows(target)).encode())
    with transaction(location) as database:
        for table, header in ((schema.file_pieces, 0), (schema.earlier_pieces, 8)):
            files = {}
            for row in database.execute(table.select().order_by("number")):
                files[row.sha256] = files.get(row.sha256, b"") + row.bytes
            streams = (pa.input_stream(pa.py_buffer(f[header:]), "zstd") for f in files.values())
            chunks += [stream.read() for stream in streams]
    if not isinstance(location, Folder):
        with psycopg.connect(target) as connection:
            connection.execute("CHECKPOINT")
            # The server's own tables are beyond our reach, as the manual says.
            read = """SELECT pg_read_binary_file(pg_relation_filepath(oid)) FROM pg_class
                      WHERE oid >= 16384 AND pg_relation_filepath(oid) IS NOT NULL"""
            chunks += [content for (content,) in connection.execute(read)]
    return b"\n".join(chunks)


def traces(target):
    everything = stored_bytes(target)
    return [secret for secret in SECRETS if secret.encode() in everything]


@pytest.fixture
def folder(corpus, write):
    write("rec/other.eaf", talk("S1", "good morning", "to you"))
    path = write("rec/withdrawn.eaf", talk("ZZ9", "a firstdraftword", "is here", "now"))
    corpus.add(path.parent, speakers=write("people.csv", PEOPLE))
    write("rec/withdrawn.eaf", talk("ZZ9", "a xylophagous", "is here", "now"))
    corpus.add(
        path.parent, metadata=write("m.csv", "file,place\nwithdrawn,Tmutarakan\nother,Tver\n")
    )
    return path.parent


def test_nothing_of_a_removed_document_is_left(corpus, target, folder, new_target):
    assert traces(target) == SECRETS
    corpus.remove("withdrawn")
    assert traces(target) == []
    assert rows(corpus.where("speaker.town=Tver", place="Tver").freq(), "item") == [
        *("good", "morning", "to", "you")
    ]
    assert rows(corpus.verify(), "status") == ["ok", "ok"]
    corpus.copy(copy := new_target())
    assert traces(copy) == []


def test_neither_its_folder_nor_its_sheets_bring_it_back(corpus, target, folder, tmp_path):
    corpus.remove("withdrawn")
    sheets = {"speakers": tmp_path / "people.csv", "metadata": tmp_path / "m.csv"}
    assert statuses(corpus.add(folder, **sheets))["withdrawn.eaf"] == "skipped"
    folder = folder.rename(tmp_path / "renamed")
    path = folder / "withdrawn.eaf"
    path.write_text(talk("ZZ9", "a xylophagous", "is here", "and edited"))
    assert statuses(corpus.add(folder)) == {"other.eaf": "moved", "withdrawn.eaf": "skipped"}
    path = path.rename(folder / "w2.eaf")
    assert statuses(corpus.add(folder / "*.eaf"))["w2.eaf"] == "skipped"
    assert rows(upload(corpus, shutil.copy(path, tmp_path / "withdrawn (1).eaf")), "status") == [
        "held back"
    ]
    assert traces(target) == []

    assert statuses(corpus.add(path, **sheets))["w2.eaf"] == "imported"
    assert rows(corpus.where(name="Zubrowkina").documents(), "document") == ["w2"]
    assert rows(corpus.history("w2"), "version") == [1]
    assert set(statuses(corpus.add(folder)).values()) == {"unchanged"}


def test_a_pattern_that_the_shell_expanded_names_nothing(corpus, target, folder, run):
    corpus.remove("withdrawn")
    run("import", target, *folder.glob("*.eaf"))
    assert rows(corpus.documents(), "document") == ["other"]
    run("import", target, folder / "withdrawn.eaf")
    assert len(corpus.documents()) == 2


def test_one_of_a_files_documents_stays_out_while_the_file_changes(corpus, target, write):
    lines = [f'{{"text": "{text}"}}\n' for text in ("one two", "a xylophagous beetle", "three")]
    path = write("in/a.jsonl", "".join(lines))
    corpus.add(path.parent)
    corpus.remove("a#2")
    assert statuses(corpus.add(path.parent)) == {"a.jsonl": "unchanged"}
    path.unlink()
    write("in/a.jsonl.gz", gzip.compress("".join([lines[2], *lines[:2], lines[0]]).encode()))
    assert corpus.add(path.parent).ok
    assert rows(corpus.documents(), "document", "words") == [("a#1", 1), ("a#2", 2), ("a#4", 2)]
    assert traces(target) == []


def test_half_of_a_pair_goes_with_its_versions(corpus, target, write):
    elan = write("rec/a.eaf", talk("S1", "good morning"))
    for label in ("firstdraftword", "xylophagous"):
        praat = write("rec/a.TextGrid", textgrid({"notes": one_after_another(label)}))
        corpus.add(elan.parent)
    corpus.remove(praat)
    assert statuses(corpus.add(elan.parent)) == {"a.TextGrid": "skipped", "a.eaf": "unchanged"}
    assert traces(target) == []
    assert rows(corpus.verify(), "status") == ["ok", "ok"]


def test_the_only_copy_goes_only_by_force(corpus, folder, write):
    upload(corpus, write("up/other.eaf", talk("S1", "good evening", "to you")))
    (folder / "withdrawn.eaf").unlink()
    for name in ("other", "withdrawn"):
        with pytest.raises(UsageError, match=f"only copy of {name}"):
            corpus.remove(name)
    assert len(corpus.documents()) == 2
    corpus.remove("other", "withdrawn", force=True)
    assert len(corpus.documents()) == 0


def test_deleted_files_are_reported_and_pruned(corpus, target, folder, write):
    corpus.add(write("elsewhere/text.txt", "not in the folder")), write("elsewhere/text.txt", "")
    upload(corpus, write("up/other.eaf", talk("S1", "good evening", "to you")))
    content = (folder / "withdrawn.eaf").read_bytes()
    for path in (*folder.iterdir(), folder.parent / "elsewhere/text.txt"):
        path.unlink()
    missing = {"other.eaf": "missing", "withdrawn.eaf": "missing"}
    assert statuses(report := corpus.add(folder)) == missing and report.ok
    pruned = {"other.eaf": "missing", "withdrawn.eaf": "removed"}
    assert statuses(corpus.add(folder, prune=True, dry_run=True)) == pruned
    assert len(corpus.documents()) == 3
    assert statuses(corpus.add(folder, prune=True)) == pruned
    assert (rows(corpus.documents(), "document"), traces(target)) == (["other", "text"], [])
    write("rec/withdrawn.eaf", content)
    assert statuses(corpus.add(folder))["withdrawn.eaf"] == "imported"


def test_a_local_code_goes_with_its_own_recordings(corpus, write):
    sheet = "speaker,document,town\nM1,a,Tmutarakan\nM1,b,Tver\nM2,,waiting\n"
    files = [write(f"{name}.eaf", talk("M1", f"in {name}")) for name in "ab"]
    corpus.add(files, speakers=write("s.csv", sheet))
    corpus.remove("a")
    assert sorted(rows(corpus.sql("SELECT value FROM speaker_cells"), "value")) == [
        "Tver",
        "waiting",
    ]


def test_an_index_elsewhere_forgets_at_its_next_query(corpus, target, folder, tmp_path):
    elsewhere = ordcorpus.open(target, index=tmp_path / "index2")
    assert len(elsewhere.search("xylophagous")) == 1
    corpus.remove("withdrawn")
    assert len(ordcorpus.open(target, index=tmp_path / "index2").search("xylophagous")) == 0
    if sys.platform != "win32":
        assert not any(b"xylophagous" in p.read_bytes() for p in (tmp_path / "index2").iterdir())


def test_verify_finishes_an_erasure_that_failed(corpus, target, folder, monkeypatch):
    def fail(_):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch, pytest.raises(StoreError, match=r"verify\(\) erases it"):
        patch.setattr(scrubbing, "_rewrite_duckdb", fail)
        patch.setattr(scrubbing, "_vacuum", fail)
        corpus.remove("withdrawn")
    assert rows(corpus.documents(), "document") == ["other"]
    assert traces(target)
    assert corpus.verify().ok
    assert traces(target) == []


def test_a_permanent_id_is_never_given_out_again(corpus, write):
    corpus.add(write("a.txt", "one"), write("b.txt", "two"))
    corpus.remove("b")
    corpus.add(write("c.txt", "three"))
    listed = corpus.sql("SELECT name, permanent_id FROM documents ORDER BY name")
    assert rows(listed) == [("a", 1), ("c", 3)]


def test_an_overwritten_file_or_a_restore_leaves_the_corpus_the_only_copy(corpus, folder, write):
    upload(corpus, write("up/other.eaf", talk("S1", "good evening", "to you")))
    corpus.restore("other", 1)
    write("rec/withdrawn.eaf", "damaged")
    for name in ("other", "withdrawn"):
        with pytest.raises(UsageError, match="only copy"):
            corpus.remove(name)


def test_nothing_is_pruned_while_a_file_cannot_be_placed(corpus, folder, write):
    write("rec/moved/withdrawn.eaf", (folder / "withdrawn.eaf").read_bytes()[:300])
    (folder / "withdrawn.eaf").unlink()
    assert sorted(rows(corpus.add(folder, prune=True), "status")) == [
        "missing",
        "refused",
        "unchanged",
    ]
    assert len(corpus.documents()) == 2


def test_a_speaker_whom_only_an_earlier_version_names_is_erased(corpus, target, folder, write):
    write("rec/withdrawn.eaf", talk("S7", "a xylophagous", "is here", "now"))
    assert corpus.add(folder).ok
    corpus.remove("withdrawn")
    write("rec/withdrawn.TextGrid", textgrid({"words": one_after_another("xylophagous")}))
    corpus.add(folder)
    assert traces(target) == []


def test_naming_a_changed_file_does_not_bring_its_removed_document_back(corpus, write):
    lines = '{"id": "a", "text": "yes"}\n{"id": "b", "text": "no"}\n'
    corpus.add(write("d.jsonl", lines))
    corpus.remove("a")
    corpus.add(write("d.jsonl", lines + '{"id": "c", "text": "yes"}\n'))
    assert rows(corpus.documents(), "document") == ["b", "c"]


def sentence(seed, length):
    return Random(seed).choices([f"w{number}" for number in range(3000)], k=length)


def edited(words):
    return [*words[:-3], "edited", *words[-2:]]


@pytest.mark.parametrize("kind", ["eaf", "txt"])
def test_a_file_that_was_both_renamed_and_edited_stays_out(corpus, write, kind):
    def save(name, words):
        return write(f"in/{name}.{kind}", talk("S1", *words) if kind == "eaf" else " ".join(words))

    folder = save("kept", sentence(1, 60)).parent
    path = save("gone", sentence(2, 60))
    corpus.add(folder)
    corpus.remove("gone")
    path.unlink()
    path = save("other", edited(sentence(2, 60)))
    save("unrelated", sentence(3, 60))
    for _ in range(2):
        assert statuses(corpus.add(folder))[path.name] == "held back"
        assert rows(corpus.documents(), "document") == ["kept", "unrelated"]
    if kind == "eaf":
        assert rows(upload(corpus, path), "status") == ["held back"]
    assert rows(corpus.add(path), "status") == ["imported"]
    assert corpus.add(folder).ok


def test_edited_lines_without_ids_stay_out_and_new_ones_come_in(corpus, write):
    def save(name, texts):
        return write(f"in/{name}.jsonl", "".join(f'{{"text": "{" ".join(t)}"}}\n' for t in texts))

    def first_words():
        return Counter(tokens(corpus, "word")[::40])

    texts = [sentence(seed, 40) for seed in range(300)]
    folder = save("a", texts[:100]).parent
    corpus.add(folder)
    corpus.remove(*(f"a#{number}" for number in range(1, 21)))
    save("a", [*map(edited, texts[:20]), *texts[20:200]])
    save("b", [*texts[200:], edited(texts[0])])
    assert corpus.add(folder).ok
    assert first_words() == Counter(text[0] for text in texts[20:])
    assert corpus.add(folder / "a.jsonl").ok
    assert len(corpus.documents()) == 300


@pytest.mark.parametrize(
    ("replacement", "kept"),
    [
        (["call Zubrowkina today"], []),
        (["call Zubrowkina tonight please", "one more"], ["one more"]),
        (["one more", "call Zubrowkina today"], ["one more"]),
        (["one more", "call Zubrowkina tonight"], ["one more"]),
        (["quite another matter"], ["quite another matter"]),
    ],
)
def test_a_short_line_that_was_edited_is_known_by_its_place(corpus, write, replacement, kept):
    def save(middle):
        texts = ["good morning", *middle, "see you", "call Peter tonight"]
        return write("in/a.jsonl", "".join(f'{{"text": "{text}"}}\n' for text in texts))

    folder = save(["call Zubrowkina tonight"]).parent
    corpus.add(folder)
    corpus.remove("a#2")
    save(replacement)
    expected = " ".join(["good morning", *kept, "see you", "call Peter tonight"]).split()
    for _ in range(2):
        assert corpus.add(folder).ok
        assert tokens(corpus, "word") == expected


def test_a_removed_record_keeps_out_no_others_of_its_template(corpus, write):
    def save(name, numbers):
        text = " ".join(sentence(0, 30))
        lines = (f'{{"id": "r{number}", "text": "{text} n{number}"}}\n' for number in numbers)
        return write(f"in/{name}.jsonl", "".join(lines))

    corpus.add(save("a", [0, 1, 2]).parent)
    corpus.remove("r1")
    save("b", [5, 6])
    assert corpus.add(save("a", [0, 2, 3, 4]).parent).ok
    assert rows(corpus.documents(), "document") == ["r0", "r2", "r3", "r4", "r5", "r6"]


def test_removed_text_stays_out_at_a_known_path_and_in_another_format(corpus, write):
    texts = [" ".join(sentence(seed, 40)) for seed in range(6)]
    folder = write("in/1.txt", texts[0]).parent
    write("in/2.txt", texts[1])
    write("in/a.jsonl", "".join(f'{{"text": "{text}"}}\n' for text in texts[2:4]))
    corpus.add(folder)
    corpus.remove("2", "a#2")
    (folder / "2.txt").unlink()
    write("in/1.txt", texts[1] + " more")
    write("in/line.txt", texts[3])
    write("in/b.jsonl", "".join(f'{{"text": "{texts[n]}"}}\n' for n in (4, 1, 5)))
    report = statuses(corpus.add(folder))
    assert (report["1.txt"], report["line.txt"]) == ("held back", "held back")
    assert tokens(corpus, "word") == " ".join(texts[n] for n in (0, 2, 4, 5)).split()


def test_a_removed_partner_can_be_uploaded_again_once_it_is_corrected(corpus, write):
    words = sentence(1, 40)
    folder = write("rec/a.eaf", talk("S1", "good morning")).parent
    praat = write("rec/a.TextGrid", textgrid({"notes": one_after_another(*words)}))
    corpus.add(folder)
    corpus.remove(praat)
    corrected = write("up/a.TextGrid", textgrid({"notes": one_after_another(*edited(words))}))
    assert upload(corpus, corrected).ok
    assert rows(corpus.documents(), "document", "tiers") == [("a", 2)]
