"""What must work once the recipes are followed. `test_recipes.py` runs this in its copy."""

import gzip
from pathlib import Path

import pytest
from praatio.textgrid import openTextgrid
from pympi import Eaf

import ordcorpus
from ordcorpus.ingest.readers.reading import Sizes
from tests.support.dask_cluster import running_cluster
from tests.support.helpers import eaf, one_after_another, rows
from tests.support.recipes import listed_commands, listed_files
from tests.support.serving import serving

FILES = listed_files()
LETTER, TURNS = FILES["post/first.letter"], FILES["talks/walk.turns"]


@pytest.fixture(autouse=True)
def _in_a_folder_with_the_examples(write, tmp_path, monkeypatch):
    for name, text in FILES.items():
        if not name.startswith(("ordcorpus/", "importers/")):
            write(name, text)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def corpus(tmp_path):
    return ordcorpus.open(tmp_path / "c.ordc", create=True)


@pytest.fixture
def talks(corpus):
    assert corpus.add("talks").ok
    return corpus


def count(corpus, query):
    return len(corpus.search(query))


def labels(corpus):
    return [a.value for tier in corpus.document("walk").tiers for a in tier.annotations]


def test_the_commands_on_the_pages(run):
    counts = []
    for words in listed_commands():
        done = run(*words, *(["--format", "csv"] if words[0] == "count" else []))
        assert done.exit_code == 0, done.output
        if words[0] == "count":
            counts.append(done.stdout.splitlines()[1].split(",")[0])
    assert counts == ["1", "1", "1"]
    exported = Eaf("as-elan/walk.eaf")
    assert exported.get_annotation_data_for_tier("speech@Bob") == [(1500, 2500, "so did we")]


def test_letters_packed_renamed_and_damaged(corpus, write):
    write("post/packed.letter.gz", gzip.compress(LETTER.replace("home", "out").encode()))
    write("post/plain.txt", LETTER.replace("late", "full").replace("\n", "\r\n"), "utf-16")
    write("post/bad.letter", "From: Bob\nWe went home.")
    refused = [row["message"] for row in corpus.add("post") if row["status"] == "refused"]
    assert refused == ["line 2: an empty line must end the header"]
    assert sorted(rows(corpus.documents(), "document", "place", "words")) == [
        (name, "Leeds", 7) for name in ("first", "packed", "plain")
    ]


def test_tier_queries_and_times(talks):
    assert count(talks, '<"speech@.*"/> containing "we"') == 2
    assert count(talks.where(speaker="Bob"), "we") == 1
    [ann, _] = talks.document("walk").tiers
    assert [(a.start, a.end) for a in ann.annotations] == [(0, 1.5), (3, 4)]


def test_check_finds_faults_in_files_and_in_the_corpus(corpus, write):
    write("talks/walk.turns", TURNS.replace("3.0|4.0", "1.0|4.0"))
    write("talks/other.eaf", eaf({"text": one_after_another("good morning")}))
    corpus.add("talks")
    assert rows(corpus.check(), "rule", "tier") == [("overlap", "speech@Ann")]
    write("talks/bad.turns", "#turns\nwe went")
    report = ordcorpus.check("talks", annotate="copies")
    assert sorted(rows(report, "rule")) == ["overlap", "unreadable"]
    assert "Left out 1 list of turns" in " ".join(report.notes)
    assert [path.name for path in Path("copies").glob("[!.]*")] == ["other.eaf"]


def test_a_transcript_saved_as_text_is_not_counted_as_one(corpus, write):
    assert corpus.add(write("walk.txt", TURNS)).ok
    assert count(corpus.where(speaker="Bob"), "we") == 1
    assert (count(corpus, "we"), count(corpus, "turns")) == (2, 0)


def test_a_correction_has_a_history_and_can_be_undone(talks, write):
    write("talks/walk.turns", TURNS.replace("rained", "snowed"))
    assert rows(talks.add("talks"), "status") == ["replaced"]
    assert rows(talks.diff("walk"), "tier", "start", "before", "after") == [
        ("speech@Ann", 3, "it rained", "it snowed")
    ]
    talks.restore("walk", 1)
    assert rows(talks.history("walk"), "action") == ["imported", "replaced", "restored"]
    assert (count(talks, "rained"), count(talks, "snowed")) == (1, 0)


def test_export(talks):
    talks.export("original")
    assert Path("original/walk.turns").read_bytes() == TURNS.encode()
    talks.export("praat", to="textgrid")
    grid = openTextgrid("praat/walk.TextGrid", includeEmptyIntervals=False)
    assert list(map(tuple, grid.getTier("speech@Bob").entries)) == [(1.5, 2.5, "so did we")]
    talks.search("it rained").export("marked")
    assert Eaf("marked/walk.eaf").get_annotation_data_for_tier("hits") == [
        (3000, 4000, "it rained")
    ]


def test_uploads_correct_a_document_and_lose_nothing(talks, tmp_path):
    with serving(f"c={tmp_path / 'c.ordc'}") as running:
        client = running.client()

        def upload(content, name="walk.turns", **answers):
            answer = client.post("/api/c/import", files={"file": (name, content)}, data=answers)
            return answer.json()["rows"][0]

        assert upload(TURNS.replace("rained", "snowed"))["status"] == "replaced"
        rival = TURNS.replace("home", "away")
        held = upload(rival)
        assert held["status"] == "held back" and "cannot be merged" in held["message"]
        assert labels(talks) == ["we went home", "it snowed", "so did we"]
        upload(rival, prefer="file")
        assert labels(talks) == ["we went away", "it rained", "so did we"]
        # The reader passes comments over, but they are someone's work.
        assert upload(rival + "# checked\n")["status"] == "replaced"
        assert upload("#turns\n0|1|Eva|good morning", "new.turns")["status"] == "imported"
        assert ".turns" in running.browser().get("/corpus/c/checks").text
    assert count(talks.where(speaker="Eva"), "morning") == 1


def test_a_correction_that_was_made_in_elan_is_not_overwritten_from_disk(talks, write, tmp_path):
    talks.export("elan", to="eaf")
    corrected = Path("elan/walk.eaf").read_text("utf-8").replace("rained", "snowed")
    with serving(f"c={tmp_path / 'c.ordc'}") as running:
        answer = running.client().post("/api/c/import", files={"file": ("walk.eaf", corrected)})
    assert [row["status"] for row in answer.json()["rows"]] == ["replaced"]
    write("talks/walk.turns", TURNS.replace("home", "away"))
    assert rows(talks.add("talks"), "status") == ["held back"]
    assert labels(talks) == ["we went home", "it snowed", "so did we"]
    talks.export("original")
    assert Path("original/walk.eaf").read_text("utf-8") == corrected
    talks.restore("walk", 1)
    assert count(talks, "rained") == 1


def test_a_removed_transcript_stays_out(talks):
    talks.remove("walk")
    talks.add("talks")
    assert not len(talks.documents())


def test_only_the_files_whose_importer_names_an_annotator_get_it(corpus, write):
    write("other/night.txt", "They never slept.")
    corpus.add("notes", importer="negation.toml")
    corpus.add("other")
    write("notes/day.txt", FILES["notes/day.txt"] + "Do not run.")
    write("other/night.txt", "They never slept. They never woke.")
    assert corpus.add("notes", "other").ok
    assert sorted(rows(corpus.search('[negated="yes"]').freq(), "item")) == ["out", "run", "went"]


def test_worker_processes_and_a_cluster_know_the_new_readers(tmp_path, write):
    write("post/long.letter", LETTER + "We went on.\n" * 100)
    sizes = Sizes(block_bytes=200, parallel_from_bytes=0)
    with running_cluster(tmp_path / "dask") as cluster:
        for name, client in {"processes": None, "cluster": cluster}.items():
            corpus = ordcorpus.open(tmp_path / f"{name}.ordc", create=True, client=client)
            assert corpus.add("post", "talks", sizes=sizes).ok
            assert count(corpus, "went") == 103


def add_a_speaker_in_elan(talks):
    talks.export("elan", to="eaf")
    edited = Eaf("elan/walk.eaf")
    edited.add_tier("Carol", part="Carol")
    edited.add_annotation("Carol", 4500, 5500, "and then we had some tea")
    edited.to_file("elan/walk.eaf")


@pytest.mark.parametrize("options", [{}, {"forget_options": True}, {"lang": "en"}])
def test_a_stale_file_of_another_format_does_not_change_the_importer(talks, options):
    add_a_speaker_in_elan(talks)
    assert rows(talks.add("elan"), "status") == ["replaced"]
    [row] = talks.add("talks", **options)
    assert row["status"] == ("replaced" if "lang" in options else "unchanged")
    assert count(talks, "tea") == 1


def test_of_two_formats_in_one_import_the_edited_file_chooses_the_importer(talks):
    add_a_speaker_in_elan(talks)
    Path("elan").rename("updated")
    assert rows(talks.add(["talks", "updated"]), "status")[-1] == "replaced"
    assert count(talks, "tea") == 1


def test_a_side_that_is_taken_whole_is_not_called_merged(talks, write):
    add_a_speaker_in_elan(talks)
    talks.add("elan")
    write("talks/walk.turns", TURNS.replace("home", "away"))
    [row] = talks.add("talks", prefer="file")
    assert row["status"] == "replaced" and "merged with" not in row["message"]
    assert "now read as turns" in row["message"]
    assert (count(talks, "away"), count(talks, "tea")) == (1, 0)
