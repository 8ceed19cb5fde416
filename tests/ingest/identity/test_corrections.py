"""Corrections, renamed files, remembered options and corrected sheets, on the sample episodes."""

import gzip
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import ordcorpus
from ordcorpus import UsageError
from ordcorpus.ingest.identity.matching import Answers
from ordcorpus.ingest.pipeline import ImportRequest, import_files
from tests.support.helpers import eaf, one_after_another, rows, textgrid, tokens
from tests.support.paths import ROOT

SAMPLES = ROOT / "sample_data" / "ord"
EPISODE = (SAMPLES / "ordS03-02.eaf").read_text("utf-8")


def statuses(report):
    return {Path(row["file"]).name: row["status"] for row in report}


def changed(report):
    return {name: status for name, status in statuses(report).items() if status != "unchanged"}


def names(corpus):
    return rows(corpus.documents(), "document")


def hits(corpus, *words):
    return [len(corpus.where(document="ordS03-02").search(word)) for word in words]


@pytest.fixture
def rec(corpus, tmp_path):
    """Three episodes, without their TextGrid."""
    (folder := tmp_path / "rec").mkdir()
    for stem in ("ordS01-01", "ordS03-02", "ordS05-01"):
        shutil.copyfile(SAMPLES / f"{stem}.eaf", folder / f"{stem}.eaf")
    assert corpus.add(folder, importer="ord", metadata=SAMPLES / "episodes.csv").ok
    return folder


@pytest.fixture
def upload(corpus, write):
    def send(content, name="ordS03-02.eaf", user="anna", **answers):
        request = ImportRequest(
            [write(f"up/{name}", content)], answers=Answers(**answers), author=user, is_upload=True
        )
        return import_files(corpus._location, request)

    return send


def test_two_annotators_and_the_file_on_disk_all_keep_their_corrections(corpus, rec, upload, write):
    first = EPISODE.replace("пирог", "торт")
    assert rows(upload(first), "status") == ["replaced"]
    assert rows(upload(EPISODE.replace("чай", "кофе"), user="boris"), "status") == ["merged"]
    assert changed(corpus.add(rec)) == {}
    write("rec/ordS03-02.eaf", EPISODE.replace("ну вот", "ну так", 1))
    assert changed(corpus.add(rec)) == {"ordS03-02.eaf": "merged"}
    assert all(hits(corpus, "торт", "кофе", "ну так")) and hits(corpus, "пирог", "чай") == [0, 0]

    [again] = upload(first)
    assert again["status"] == "unchanged" and "version 2" in again["message"]
    history = corpus.history("ordS03-02")
    assert rows(history, "version", "action") == [
        *((1, "imported"), (2, "replaced"), (3, "merged"), (4, "merged"))
    ]
    assert rows(history, "user")[1:3] == ["anna", "boris"]
    for time in rows(history, "time"):
        assert abs(datetime.fromisoformat(time) - datetime.now(UTC)) < timedelta(hours=1)


def test_a_clash_is_shown_and_settled(corpus, upload):
    def version(first, second, third="three"):
        return eaf({"Ann": one_after_another(first, second, third)})

    upload(version("a cat", "two"), "a.eaf")
    upload(version("a dog", "two", "3"), "a.eaf")
    report = upload(version("a rat", "2"), "a.eaf")
    assert (report.ok, rows(report, "status")) == (False, ["held back"])
    assert rows(report.side("clashes"), "tier", "start", "before", "in_corpus", "in_file") == [
        ("Ann", 0, "a cat", "a dog", "a rat")
    ]
    assert tokens(corpus, "word") == ["a", "dog", "two", "3"]
    assert upload(version("a rat", "2"), "a.eaf", prefer="file").ok
    assert tokens(corpus, "word") == ["a", "rat", "2", "3"]
    assert rows(corpus.diff("a"), "tier", "start", "end", "before", "after") == [
        ("Ann", 0, 1, "a dog", "a rat"),
        ("Ann", 1, 2, "two", "2"),
    ]
    assert rows(corpus.diff("a", version=1, against=2), "after") == ["a cat", "three"]


def test_restore_adds_a_version_that_the_file_on_disk_does_not_undo(
    corpus, rec, write, run, target
):
    write("rec/ordS03-02.eaf", EPISODE.replace("пирог", "торт"))
    shutil.copy(SAMPLES / "ordS03-02.TextGrid", rec)
    corpus.add(rec)
    assert "restored" in run("restore", target, "ordS03-02", "--version", "1").output
    assert changed(corpus.add(rec)) == {}
    corpus.where(document="ordS03-02").export(rec.parent / "out")
    assert [path.read_text("utf-8") for path in (rec.parent / "out").iterdir()] == [EPISODE]
    corpus.restore("ordS03-02", 2)
    assert len(corpus.where(document="ordS03-02").annotations(tier="Phones")) == 40
    listed = run("history", target, "ordS03-02", "--format", "csv").stdout.splitlines()
    assert listed[0] == "document,version,time,user,action,words,note"
    assert [line.split(",")[4] for line in listed[1:]] == [
        "imported",
        "replaced",
        *["restored"] * 2,
    ]
    with pytest.raises(UsageError, match="versions 1 to 4, and no version 5"):
        corpus.restore("ordS03-02", 5)
    assert corpus.verify().ok


def test_a_text_has_a_history_but_no_earlier_versions(corpus, write):
    for text in ("one", "one two"):
        corpus.add(write("a.txt", text))
    assert rows(corpus.history(), "version", "words") == [(1, 1), (2, 2)]
    for call in (lambda: corpus.diff("a"), lambda: corpus.restore("a", 1)):
        with pytest.raises(UsageError, match="is a text"):
            call()


@pytest.mark.parametrize("content", [(SAMPLES / "ordS04-01.eaf").read_bytes(), eaf({"Frase": []})])
def test_another_recording_or_an_empty_file_is_held_back(corpus, rec, upload, write, content):
    before = tokens(corpus, "word")
    write("rec/ordS03-02.eaf", content)
    for report in (upload(content), corpus.add(rec)):
        assert changed(report) == {"ordS03-02.eaf": "held back"}
        assert "annotations would be lost" in rows(report, "message")[0]
    assert tokens(corpus, "word") == before


@pytest.mark.parametrize("kept", [0, 40])
def test_a_text_that_a_failed_sync_cut_is_held_back(corpus, write, kept):
    words = [f"w{number}" for number in range(200)]
    corpus.add(write("in/a.txt", " ".join(words)))
    path = write("in/a.txt", " ".join(words[:kept]))
    [row] = corpus.add(path.parent)
    assert row["status"] == "held back" and "200 words would be lost" in row["message"]
    assert corpus.add(path, replace=True).ok
    assert rows(corpus.documents(), "words") == [kept]


def test_files_and_folders_keep_their_options(corpus, rec, write):
    pauses = len(corpus.search('[kind="pause"]'))
    write("rec/notes.txt", "not speech")
    assert changed(corpus.add(rec)) == {}
    write("rec/more/ordS09-01.eaf", eaf({"Frase": one_after_another("да *П нет //")}))
    assert changed(corpus.add(rec.rename(rec.with_name("moved")))) == {
        **dict.fromkeys(("ordS01-01.eaf", "ordS03-02.eaf", "ordS05-01.eaf"), "moved"),
        "ordS09-01.eaf": "imported",
    }
    assert len(corpus.search('[kind="pause"]')) == pauses + 1
    corpus.add(rec.with_name("moved"), forget_options=True)
    assert len(corpus.search('[kind="pause"]')) < pauses
    assert "notes" in names(corpus)


def test_a_remembered_encoding_holds_until_a_file_is_saved_as_unicode(corpus, write):
    folder = write("in/a.txt", "Ж cats", "koi8-r").parent
    corpus.add(folder, lang="en", encoding="koi8-r")
    write("in/a.txt", "Ж cats ran", "koi8-r"), write("in/b.txt", "Ю dogs", "koi8-r")
    write("in/c.txt", "Это новые mice")
    assert corpus.add(folder).ok
    assert tokens(corpus, "word") == ["Ж", "cats", "ran", "Ю", "dogs", "Это", "новые", "mice"]
    assert {"cat", "dog", "mouse"} <= set(tokens(corpus, "lemma"))


def test_a_renamed_and_edited_episode_keeps_its_values_and_gets_its_new_fields(corpus, rec):
    [before] = corpus.where(document="ordS05-01").documents()
    old = rec / "ordS05-01.eaf"
    (rec / "ordS09-07.eaf").write_text(old.read_text("utf-8").replace(" вот ", " вон "), "utf-8")
    old.unlink()
    for sheets in ([], [SAMPLES / "episodes.csv"]):
        corpus.add(rec, metadata=sheets)
        assert names(corpus) == ["ordS01-01", "ordS03-02", "ordS09-07"]
        [after] = corpus.where(subject="S09").documents()
        assert {key for key in before if before[key] != after[key]} <= {
            *("document", "subject", "episode")
        }
    assert rows(corpus.history("ordS09-07"), "version") == [1, 2]


@pytest.mark.parametrize("name", ["ordS03-02_fixed.eaf", "ordS03-02 (1).eaf", "final.eaf"])
def test_an_upload_under_another_name_is_the_same_document(corpus, rec, upload, name):
    assert statuses(upload(EPISODE.replace("пирог", "торт"), name)) == {name: "replaced"}
    assert (len(names(corpus)), hits(corpus, "торт")) == (3, [1])


def test_an_uploaded_textgrid_is_the_partner_of_its_elan_file(corpus, rec, upload):
    assert upload((SAMPLES / "ordS03-02.TextGrid").read_bytes(), "ordS03-02.TextGrid").ok
    assert upload(EPISODE.replace("пирог", "торт")).ok
    assert changed(corpus.add(rec)) == {}
    assert len(names(corpus)) == 3
    assert len(corpus.where(document="ordS03-02").annotations(tier="Phones")) == 40


def test_the_findings_tier_is_never_data(corpus, rec, upload, tmp_path):
    draft = tmp_path / "draft" / "ordS03-02.eaf"
    draft.parent.mkdir()
    draft.write_text(EPISODE.replace("чай", "чaй"), "utf-8")
    ordcorpus.check(draft, importer="ord", annotate=tmp_path / "copies")
    copy = (tmp_path / "copies" / draft.name).read_text("utf-8")
    assert "look-alike" in copy and upload(copy).ok
    assert not [t for t in rows(corpus.info().side("tiers"), "tier") if "findings" in t]
    assert not [after for after in rows(corpus.diff("ordS03-02"), "after") if "look" in after]


def test_two_speakers_identical_files_are_two_documents(corpus, write, tmp_path):
    grid = textgrid({"words": one_after_another("yes")})
    write("mfa/ann/u1.TextGrid", grid), write("mfa/bob/u1.TextGrid", grid)
    corpus.add(tmp_path / "mfa", importer="mfa")
    write("mfa/eve/u1.TextGrid", grid)
    corpus.add(tmp_path / "mfa")
    corpus.add(shutil.copytree(tmp_path / "mfa", tmp_path / "backup"))
    assert sorted(tokens(corpus, "speaker")) == ["ann", "bob", "eve"]


def test_a_packed_file_is_the_same_document(corpus, write):
    path = write("in/a.txt", "one two")
    corpus.add(path.parent, metadata=write("m.csv", "file,genre\na,tale\n"))
    write("in/a.txt.gz", gzip.compress(b"one two"))
    assert changed(corpus.add(path.parent)) == {}
    path.unlink()
    assert corpus.add(path.parent).ok
    assert rows(corpus.documents(), "document", "words", "genre") == [("a", 2, "tale")]


@pytest.mark.parametrize("in_one_file", [False, True])
def test_values_stay_with_their_texts_under_new_numbers(corpus, write, tmp_path, in_one_file):
    def lay_out(*texts):
        shutil.rmtree(tmp_path / "in", ignore_errors=True)
        if in_one_file:
            return write("in/t.jsonl", "".join(f'{{"text": "{t}"}}\n' for t in texts)).parent
        for number, text in enumerate(texts, 1):
            write(f"in/t#{number}.txt", text)
        return tmp_path / "in"

    def values():
        described = dict(rows(corpus.documents(), "document", "animal"))
        firsts = corpus.sql("SELECT document, word FROM token WHERE position = 0")
        return {word: described[document] for document, word in rows(firsts)}

    cat, dog, owl = "cats sleep all day", "dogs bark at night", "owls hunt mice in the dark"
    sheet = write("m.csv", "document,animal\nt#1,cat\nt#2,dog\nt#3,owl\n")
    corpus.add(lay_out(cat, dog, owl), metadata=sheet)
    folder = lay_out(dog, owl.replace("dark", "woods"))
    assert corpus.add(folder, prune=True).ok
    assert (names(corpus), values()) == (["t#1", "t#2"], {"dogs": "dog", "owls": "owl"})
    corpus.add(metadata=sheet)
    assert values() == {"dogs": "dog", "owls": "owl"}
    corpus.add(metadata=write("m.csv", "document,animal\nt#1,dog\nt#2,bird\n"))
    assert values() == {"dogs": "dog", "owls": "bird"}


def test_a_sheets_current_content_rules(corpus, write):
    path = write(
        "a.jsonl", '{"id": "a", "text": "one", "year": 1900}\n{"id": "b", "text": "two"}\n'
    )
    corpus.add(path, metadata=write("m.csv", "document,year,genre\na,1914,tale\nb,1915,poem\n"))
    corpus.add(metadata=write("later.csv", "document,year\nb,2000\n"))
    assert rows(corpus.documents(), "year", "genre") == [(1914, "tale"), (2000, "poem")]
    corpus.remove("later.csv")
    corpus.add(metadata=write("m.csv", "document,year\nb,1916\n"))
    assert rows(corpus.documents(), "year") == [1900, 1916]
    assert "genre" not in corpus.documents().table.column_names


def test_a_dropped_row_of_a_speaker_no_longer_overrules(corpus, write):
    path = write("a.eaf", eaf({"M1": one_after_another("so")}, {"M1": "M1"}))
    corpus.add(path, speakers=write("s.csv", "speaker,document,age\nM1,a,63\n"))
    corpus.add(path.rename(path.with_name("b.eaf")))
    assert rows(corpus.info().side("speakers"), "age") == [63]
    corpus.add(speakers=write("s.csv", "speaker,age\nM1,20\n"))
    assert rows(corpus.info().side("speakers"), "age") == [20]


def test_a_deleted_sheet_gives_way_only_to_its_own_next_version(corpus, write):
    def described():
        speakers = rows(corpus.info().side("speakers"), "age")
        return rows(corpus.documents(), "document", "year"), sorted(speakers)

    for batch, year, name in (("x", 1901, "a"), ("y", 1902, "y/a")):
        path = write(
            f"{batch}/a.eaf",
            eaf({"M1": one_after_another(f"{batch}es {batch}ou {batch}ay")}, {"M1": "M1"}),
        )
        sheets = {
            "metadata": write(f"{batch}/m.csv", f"file,year,place,role\na.eaf,{year},home,r\n"),
            "speakers": write(f"{batch}/s.csv", f"speaker,document,age\nM1,{name},{year - 1880}\n"),
        }
        corpus.add(path, **sheets)
        for sheet in sheets.values():
            sheet.unlink()
    assert described() == ([("a", 1901), ("y/a", 1902)], [21, 22])
    corpus.add(metadata=write("renamed.csv", "document,year,place\ny/a,1903,home\n"))
    assert rows(corpus.documents(), "year", "role") == [(1901, "r"), (1903, None)]


@pytest.mark.parametrize("name", ["talk_fixed.eaf", "talk - Copy.eaf", "v2/talk.eaf"])
def test_a_correction_that_comes_with_its_draft_waits_until_it_is_placed(corpus, write, name):
    folder = write("in/talk.eaf", EPISODE).parent
    fixed = write(f"in/{name}", EPISODE.replace("пирог", "торт"))
    for _ in range(2):
        report = corpus.add(folder)
        assert [Path(row["file"]) for row in report if row["status"] == "held back"] == [fixed]
        assert len(corpus.documents()) == 1 and not corpus.search("торт")
    assert corpus.add(fixed, into="talk").ok
    assert changed(corpus.add(folder)) == {}
    assert len(corpus.documents()) == 1 and not corpus.search("пирог")


def test_a_waiting_draft_waits_wherever_it_goes_until_it_is_called_the_older(corpus, write):
    folder = write("in/talk_v1.eaf", EPISODE).parent
    write("in/talk_v2.eaf", EPISODE.replace("пирог", "торт"))
    assert changed(corpus.add(folder)) == {"talk_v1.eaf": "imported", "talk_v2.eaf": "held back"}
    folder = folder.rename(folder.with_name("renamed"))
    assert statuses(corpus.add(folder))["talk_v2.eaf"] == "held back"
    (folder / "tidy").mkdir()
    draft = (folder / "talk_v2.eaf").rename(folder / "tidy" / "talk_v1.eaf")
    assert sorted(rows(corpus.add(folder), "status")) == ["held back", "unchanged"]
    assert rows(corpus.add(draft, prefer="corpus"), "status") == ["skipped"]
    assert corpus.add(folder).ok
    assert names(corpus) == ["talk_v1"] and not corpus.search("торт")


@pytest.mark.parametrize("name", ["talk_old.eaf", "backup/talk.eaf"])
def test_a_later_file_that_calls_itself_older_replaces_nothing(corpus, write, name):
    folder = write("in/talk.eaf", EPISODE).parent
    corpus.add(folder)
    write(f"in/{name}", EPISODE.replace("пирог", "торт"))
    assert sorted(rows(corpus.add(folder), "status")) == ["held back", "unchanged"]
    assert not corpus.search("торт")


def test_peoples_answers_to_the_same_prompts_are_not_each_others_versions(corpus, write, upload):
    def answers(person):
        prompts = [(2 * n, 2 * n + 2, f"now say the word number{n}") for n in range(20)]
        words = [(2 * n + person / 10, 2 * n + 1, f"answer{n}") for n in range(20)]
        return textgrid({"prompt": prompts, "words": words})

    folder = write("in/p1/task.TextGrid", answers(1)).parents[1]
    write("in/p2/task.TextGrid", answers(2))
    assert corpus.add(folder).ok
    write("in/p3/task.TextGrid", answers(3))
    assert corpus.add(folder).ok and len(corpus.documents()) == 3
    corpus.remove(folder / "p1", folder / "p2")
    write("in/p4/session.TextGrid", answers(4))
    assert corpus.add(folder).ok and len(corpus.documents()) == 2
    assert rows(upload(answers(5), "session.TextGrid"), "status") == ["held back"]


def test_a_short_text_gives_its_values_to_no_other_at_its_path(corpus, write):
    path = write("in/2.txt", "the cat sat on the mat")
    corpus.add(path, metadata=write("m.csv", "file,author\n2.txt,Ann\n"))
    assert corpus.add(write("in/2.txt", "the cat sat on the mats")).ok
    path.rename(path.with_name("3.txt"))
    assert rows(corpus.add(write("in/2.txt", "dogs bark at night")), "status") == ["held back"]
    assert corpus.add(path.parent).ok
    assert rows(corpus.documents(), "document", "author") == [("2", None), ("3", "Ann")]


@pytest.mark.parametrize("how", ["deleted", "replaced", "removed"])
def test_the_row_of_a_line_that_is_gone_describes_no_new_line(corpus, write, how):
    def lines(*texts):
        return write("d.jsonl", "".join(f'{{"text": "{text}"}}\n' for text in texts))

    def authors():
        return rows(corpus.documents(), "author")

    sheet = write("m.csv", "document,author\nd#1,Ann\nd#2,Bob\n")
    corpus.add(lines("cats purr", "dogs bark"), metadata=sheet)
    if how == "deleted":
        corpus.add(lines("cats purr"), metadata=sheet)
    elif how == "removed":
        corpus.remove("d#2")
    for _ in range(2):
        report = corpus.add(lines("cats purr", "owls hoot"), metadata=sheet)
        assert "left out the row for d#2" in rows(report, "message")[-1]
        assert authors() == ["Ann", None]
    write("m.csv", "document,author,year\nd#1,Ann,2001\nd#2,Bob,2002\n")
    for _ in range(2):
        corpus.add(metadata=sheet)
        assert authors() == ["Ann", None]
    corpus.add(metadata=sheet, replace=True)
    corpus.add(metadata=sheet)
    assert authors() == ["Ann", "Bob"]


def test_a_pruned_files_row_waits_for_that_very_file(corpus, write):
    sheet = write("m.csv", "file,author\n1.txt,Ann\n2.txt,Bob\n")
    folder = write("in/1.txt", "cats purr").parent
    write("in/2.txt", "dogs bark")
    corpus.add(folder, metadata=sheet)
    for text, author in (("owls hoot", None), ("dogs bark", "Bob")):
        (folder / "2.txt").unlink()
        corpus.add(folder, prune=True)
        corpus.add(write("in/2.txt", text).parent, metadata=sheet)
        assert rows(corpus.documents(), "author") == ["Ann", author]


def test_two_people_who_fix_the_same_typos_lose_nothing(corpus, upload):
    def version(*labels):
        return eaf({"Ann": one_after_another(*labels)})

    upload(version("teh", "adn", "three", "four"), "a.eaf")
    upload(version("the", "and", "anna", "four"), "a.eaf")
    assert rows(upload(version("the", "and", "three", "four"), "a.eaf"), "status") == ["held back"]
    late = version("the", "and", "three", "boris")
    assert rows(upload(late, "a.eaf").side("clashes"), "in_corpus", "in_file") == [
        ("anna", "three")
    ]
    assert upload(late, "a.eaf", prefer="corpus").ok
    assert tokens(corpus, "word") == ["the", "and", "anna", "boris"]


def test_another_recordings_textgrid_is_no_partner(corpus, rec, upload):
    for content in ((SAMPLES / "ordS03-02.TextGrid").read_bytes(), textgrid({"Words": []})):
        assert rows(upload(content, "ordS05-01.TextGrid"), "status") == ["held back"]


def test_two_peoples_answers_to_one_list_are_two_documents(corpus, write, upload):
    def answers(who):
        prompts = one_after_another("what is water", "what is fire", "what is stone")
        said = one_after_another(*(f"{who}{n}" for n in range(3)))
        return eaf({"prompt": prompts, "speech": said}, {"speech": who})

    corpus.add(write("in/anna/list.eaf", answers("anna")))
    corpus.add(write("in/boris/list.eaf", answers("boris")))
    assert names(corpus) == ["boris/list", "list"]
    corpus.add(write("in/small.eaf", eaf({"speech": [(0, 1, "good day")]}, {"speech": "A"})))
    other = eaf({"speech": [(0, 1, "hello there")]}, {"speech": "B"})
    assert rows(upload(other, "small.eaf"), "status") == ["held back"]


def test_the_same_short_answer_of_two_people_counts_twice(corpus, write, tmp_path):
    for who, text in (("ann", "Yes."), ("bob", "Yes."), ("cy", "No.")):
        write(f"in/{who}/answer.txt", text)
    corpus.add(tmp_path / "in")
    corpus.add(shutil.copytree(tmp_path / "in", tmp_path / "backup"))
    assert len(corpus.search("yes")) == 2


def test_files_taken_for_copies_part_once_their_folders_are_speakers(corpus, write, tmp_path):
    for who in ("ann", "bob"):
        write(f"in/{who}/u1.TextGrid", textgrid({"words": one_after_another("yes")}))
    corpus.add(tmp_path / "in")
    corpus.add(tmp_path / "in", importer="mfa")
    assert sorted(tokens(corpus, "speaker")) == ["ann", "bob"]


def test_into_takes_only_a_file_of_the_documents_kind(corpus, rec, write):
    corpus.add(write("d.jsonl", '{"id": "a", "text": "one"}\n{"id": "b", "text": "two"}\n'))
    for document, cause in (("ordS03-02", "a text and a transcript"), ("a", "one of many")):
        with pytest.raises(UsageError, match=cause):
            corpus.add(write("notes.txt", "some notes"), into=document)


def test_equal_lines_are_told_apart_by_their_fields(corpus, write):
    lines = [
        f'{{"text": "{text}", "who": "{who}"}}\n' for text, who in zip("aba", "xyz", strict=True)
    ]
    sheet = write("m.csv", "document,row\nd#1,x\nd#2,y\nd#3,z\n")
    corpus.add(write("d.jsonl", "".join(lines)), metadata=sheet)
    corpus.add(write("d.jsonl", "".join(lines[1:])))
    assert rows(corpus.documents(), "who", "row") == [("y", "y"), ("z", "z")]


def test_a_speakers_row_stays_with_a_renumbered_recording(corpus, write):
    a, b = (write(f"in/{n}.eaf", eaf({"M1": [(0, 1, f"I am {n}")]}, {"M1": "M1"})) for n in "ab")
    sheet = write("s.csv", "speaker,document,age\nM1,a,20\nM1,b,60\n")
    corpus.add(a.parent, speakers=sheet)
    b.rename(b.with_stem("c")), a.rename(b)
    for _ in range(2):
        corpus.add(a.parent, speakers=sheet)
        assert rows(corpus.where(age=20).documents(), "document") == ["b"]
        assert rows(corpus.where(age=60).documents(), "document") == ["c"]
    assert not corpus.add(speakers=write("s.csv", "speaker,document,age\n")).ok
    assert len(corpus.where(age=60).documents()) == 1


def test_a_remembered_dropping_of_duplicates_spares_what_came_first(corpus, write):
    folder = write("in/b.jsonl", '{"text": "red fox"}\n' * 2 + '{"text": "blue bird"}\n').parent
    corpus.add(folder, drop_duplicates="documents")
    write("in/a.jsonl", '{"text": "blue bird"}\n{"text": "old cat"}\n')
    for _ in range(2):
        corpus.add(folder)
        assert names(corpus) == ["a#2", "b#1", "b#3"]


@pytest.mark.parametrize("with_ids", [True, False])
def test_documents_stay_themselves_when_files_are_split_and_joined(corpus, write, with_ids):
    def line(n):
        key = f'"id": "d{n}", ' if with_ids else ""
        return f'{{{key}"n": {n}, "text": "{" ".join(f"w{n}x{i}" for i in range(30))}"}}\n'

    def lay_out(**files):
        for path in folder.iterdir():
            path.unlink()
        for name, numbers in files.items():
            write(f"in/{name}.jsonl", "".join(map(line, numbers)))
        report = corpus.add(folder)
        assert report.ok, report
        return sorted(rows(corpus.documents(), "n", "same"))

    folder = write("in/all.jsonl", "".join(map(line, range(8)))).parent
    keys = [f"d{n}" if with_ids else f"all#{n + 1}" for n in range(8)]
    sheet = "document,same\n" + "".join(f"{key},{n}\n" for n, key in enumerate(keys))
    corpus.add(folder, metadata=write("m.csv", sheet))
    corpus.remove(keys[7])
    expected = [(n, n) for n in range(7)]
    assert lay_out(all=[0, 1], b=[2, 3], c=[4, 5], d=[6, 7]) == expected
    assert lay_out(all=[0, 1, 2], b=[3], c=[4, 5], d=[6, 7]) == expected
    assert lay_out(joined=range(8)) == expected
    assert changed(corpus.add(folder)) == {}
    assert not with_ids or names(corpus) == keys[:7]
    assert rows(corpus.sql("SELECT name FROM sources"), "name") == ["joined"]
    assert rows(corpus.verify(), "status") == ["ok", "ok"]


def test_a_merge_counts_only_the_changes_that_it_keeps(write, tmp_path):
    def version(*labels):
        return textgrid({"text": one_after_another(*labels, "and so on", "to the very end")})

    corpus = ordcorpus.open(tmp_path / "c", create=True)
    corpus.add(write("ann/talk.TextGrid", version("we went", "home")))
    corpus.add(write("bob/talk.TextGrid", version("we ran", "away")), into="talk")
    [row] = corpus.add(write("ann/talk.TextGrid", version("we drove", "home")), prefer="file")
    assert "merged with 1 change made meanwhile" in row["message"]
    assert [len(corpus.search(word)) for word in ("drove", "ran", "away")] == [1, 0, 1]
