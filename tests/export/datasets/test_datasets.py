"""Datasets: their rows, formats, splits and folders."""

import hashlib
import json
import os
import random
import subprocess
import sys
from collections import Counter

import numpy as np
import openpyxl
import pyarrow.parquet
import pytest
import scipy.io
import soundfile

from ordcorpus.errors import UsageError
from ordcorpus.export.datasets import units, writing
from ordcorpus.results import saving
from tests.support import dataset_helpers
from tests.support.dataset_helpers import (
    SAMPLE,
    SHEETS,
    columns,
    in_two_partitions,
    manifest,
    read_csv,
    read_lines,
    write_tone,
)
from tests.support.helpers import eaf, one_after_another, rows, textgrid, tokens
from tests.support.treebanks import TREEBANK
from tests.support.waiting import PATIENCE

exported = dataset_helpers.exported
folders = dataset_helpers.folders
new_corpus = dataset_helpers.new_corpus
sample = dataset_helpers.sample
tiny_pieces = dataset_helpers.tiny_pieces

EPISODE = {
    "Frase": [
        (0, 1, "ну(:) (э-э) как бы / да //"),
        (1, 2, "*Н по... вот // *П так ?"),
        (2, 3, "нет // # почему ?"),
        (3, 3.5, "*П"),
        (3.5, 3.6, "угу //"),
    ],
    "Speaker": [(0, 1, "S1"), (1, 2, "F1"), (2, 3, "S1#F1"), (3.5, 3.6, "S1")],
    "Voice": [(0, 1, "*Л")],
}


@pytest.fixture
def episode(new_corpus, write, tmp_path):
    write_tone(tmp_path / "test-1.wav", 4, channels=2)
    sheet = write("speakers.csv", "speaker,age\nS1,44\n")
    return new_corpus(write("test-1.eaf", eaf(EPISODE)), importer="ord", speakers=sheet)


def test_an_utterance_is_one_speakers_share_of_a_phrase(episode, exported):
    found = exported(episode)
    assert columns(found, "id", "speaker", "age", "raw_text", "text") == [
        ("test-1:t0-6", "S1", 44, "ну(:) (э-э) как бы / да //", "ну э-э как бы да"),
        ("test-1:t6-13", "F1", None, "*Н по... вот // *П так ?", "вот так"),
        ("test-1:t13-16", "S1", 44, "нет // #", "нет"),
        ("test-1:t16-18", "F1", None, "почему ?", "почему"),
        ("test-1:t18-19", None, None, "*П", ""),
        ("test-1:t19-21", "S1", 44, "угу //", "угу"),
    ]
    assert columns(found, "start", "end", "timing", "overlap", "unintelligible", "words")[:4] == [
        (0, 1, "aligned", False, False, 4),
        (1, 2, "aligned", False, True, 2),
        (2, 3, "inherited", True, False, 1),
        (2, 3, "inherited", True, False, 1),
    ]


def test_a_word_tier_gives_sentences_and_a_second_tier_overlap(new_corpus, write, exported):
    ann = [(0, 0.2, "so"), (0.2, 0.5, "then"), (2, 2.5, "well"), (2.5, 3, "yes")]
    tiers = {"Ann - words": ann, "Bob - words": [(0.4, 1, "hm"), (3, 4, "no")]}
    corpus = new_corpus(write("a.TextGrid", textgrid(tiers)), importer="mfa")
    assert sorted(columns(exported(corpus), "start", "end", "text", "overlap")) == [
        *[(0, 0.5, "so then", True), (0.4, 1, "hm", True)],
        *[(2, 3, "well yes", False), (3, 4, "no", False)],
    ]
    assert columns(exported(corpus.where(speaker="Bob")), "overlap") == [True, False]


def test_hits_give_themselves_or_what_lies_at_them(episode, exported):
    hits = episode.search('"как_бы" | "да" | "вот"')
    assert columns(exported(hits), "id", "left", "text", "right")[1:] == [
        ("test-1:t4-5", "ну (э-э) как_бы /", "да", "//"),
        ("test-1:t8-9", "*Н по...", "вот", "// *П так ?"),
    ]
    assert columns(exported(hits, unit="utterances"), "id") == ["test-1:t0-6", "test-1:t6-13"]
    assert columns(exported(hits, unit="sentences"), "raw_text")[1] == "*Н по... вот //"
    assert columns(exported(hits, tier="Voice"), "value") == ["*Л"]
    assert columns(exported(episode.search('"вот" []'), unit="tokens"), "id", "hit", "word") == [
        *[("test-1:t8", "test-1:t8-10", "вот"), ("test-1:t9", "test-1:t8-10", "//")]
    ]
    assert columns(exported(episode.search("<Voice/>")), "id", "text") == [("test-1:a9", "*Л")]


def test_rows_agree_with_the_store_in_any_parts_and_pieces(corpus, exported, sample, monkeypatch):
    whole = exported(sample)
    monkeypatch.setattr(units, "PIECE_TOKENS", 550)
    in_two_partitions(corpus, sorted(SAMPLE.glob("*.eaf")), importer="ord").add(**SHEETS)
    names = "document", "position", "sentence", "speaker", "word", "kind"
    found = exported(corpus, unit="tokens")
    assert columns(found, *names, "start", "end") == tokens(
        corpus, *names, "start_time", "end_time"
    )
    names = "document", "tier", "speaker", "start", "end", "value", "timing"
    annotations = exported(corpus.where(gender="M"), unit="annotations")
    assert columns(annotations, *names) == rows(corpus.where(gender="M").annotations(), *names)
    utterances = exported(corpus)
    assert sum(columns(utterances, "tokens")) == len(found)
    assert utterances == whole
    assert exported(corpus.where(gender="M")) == [u for u in utterances if u["gender"] == "M"]


def test_an_annotation_names_its_parent(sample, exported):
    found = {row["id"]: row for row in exported(sample, unit="annotations")}
    parents = [found[row["parent"]]["value"] if row["parent"] else None for row in found.values()]
    assert parents == rows(sample.annotations(), "parent")
    assert any(parents)
    doubled = {(row["document"], row["tier"]) for row in found.values() if row["duplicate"]}
    assert doubled == {("ordS03-02", "Words")}


def test_tokens_carry_heads_and_tags(make_corpus, exported):
    make_corpus("Plain", extension="txt")
    corpus = make_corpus(TREEBANK, extension="conllu")
    found = exported(corpus, unit="tokens")
    assert columns(found, "head", "head_position") == tokens(corpus, "head", "head_position")
    assert columns(found, "word", "deps", "mwt.word", "s.sent_id", "space_after")[:3] == [
        ("Do", "3:aux", "Don't", "1", False),
        ("n't", "3:advmod", "Don't", "1", True),
        ("go", "0:root", None, "1", False),
    ]


def test_spreadsheets_get_text_as_text(new_corpus, write, folders):
    said = ['=1+1; "ну"', "猫\tです", "@a\\b"]
    corpus = new_corpus(write("a.eaf", eaf({"Ann": one_after_another(*said)})), importer="speakers")
    out = {to: folders() for to in ("csv", "xlsx", "parquet", "jsonl")}
    for to, folder in out.items():
        corpus.export(folder, to=to, unit="annotations")
    assert (out["csv"] / "annotations.csv").read_bytes().startswith(b"\xef\xbb\xbfid,")
    guarded = [f"'{said[0]}", said[1], f"'{said[2]}"]
    assert columns(read_csv(out["csv"] / "annotations.csv"), "value") == guarded
    sheet = openpyxl.load_workbook(out["xlsx"] / "annotations.xlsx").worksheets[0]
    [cells] = [column[1:] for column in sheet.columns if column[0].value == "value"]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in said]
    table = pyarrow.parquet.read_table(out["parquet"] / "annotations.parquet")
    assert table.to_pylist() == read_lines(out["jsonl"] / "annotations.jsonl")
    assert table["value"].to_pylist() == said


def test_a_sheets_limit_is_never_passed_silently(episode, folders, monkeypatch, caplog):
    monkeypatch.setattr(writing, "SHEET_ROWS", 5)
    monkeypatch.setattr(saving, "SHEET_ROWS", 5)
    with pytest.raises(UsageError, match="6 rows do not fit on a sheet"):
        episode.export(folder := folders(), to="xlsx")
    assert not folder.exists()
    episode.export(folder, to="csv")
    assert len(read_csv(folder / "utterances.csv")) == 6
    assert "Excel opens only the first 5" in caplog.text


def test_plain_text_has_a_line_for_each_unit(episode, new_corpus, write, folders):
    def lines(subject, **options):
        subject.export(folder := folders(), to="text", **options)
        return (folder / "corpus.txt").read_text(encoding="utf-8").splitlines()

    assert lines(episode)[:2] == ["ну э-э как бы да", "вот так"]
    assert lines(episode, raw=True)[:2] == [label for *_, label in EPISODE["Frase"][:2]]
    texts = write("a.txt", "Hi, my_name.  Go!"), write("b.txt", "猫が見た。犬も見た。")
    assert lines(new_corpus(texts)) == ["Hi, my_name.", "Go!", "猫が見た。", "犬も見た。"]


@pytest.mark.parametrize("least", [1, 12])
def test_a_matrix_holds_each_documents_counts(new_corpus, write, folders, tiny_pieces, least):
    rng = random.Random(1)
    texts = {f"d{n}": rng.choices("abcdeFGhijk,", k=rng.randint(1, 30)) for n in range(9)}
    paths = [write(f"{9 - n}/{name}.txt", " ".join(texts[name])) for n, name in enumerate(texts)]
    corpus = in_two_partitions(new_corpus(), paths)
    corpus.export(folder := folders(), to="matrix", min_frequency=least, split="70/30")
    counts = {name: Counter(w.lower() for w in words if w != ",") for name, words in texts.items()}
    terms = sorted(term for term, n in sum(counts.values(), Counter()).items() if n >= least)
    assert (folder / "terms.txt").read_text().split() == terms
    found = {}
    for name in ("train", "test"):
        documents = columns(read_csv(folder / f"{name}.documents.csv"), "document")
        # On Windows, SciPy itself cannot open a Cyrillic path.
        with (folder / f"{name}.mtx").open("rb") as file:
            matrix = scipy.io.mmread(file).toarray().tolist()
        found |= dict(zip(documents, matrix, strict=True))
    assert found == {name: [own[term] for term in terms] for name, own in counts.items()}


@pytest.fixture
def talks(new_corpus, write):
    """Forty talks of two speakers each, some of whom are in several."""
    rng = random.Random(2)
    paths = []
    for number in range(40):
        tiers = {
            f"P{who}": [(start, start + 1, "yes it is " * rng.randint(1, 3))]
            for start, who in enumerate([number, rng.randrange(40, 140)])
        }
        paths.append(write(f"talk{number}.eaf", eaf(tiers)))
    return new_corpus(paths, importer="speakers")


def test_splits_are_seeded_complete_and_apart(talks, exported, folders):
    def sets(**options):
        talks.export(folder := folders(), to="jsonl", split="70/15/15", **options)
        return [read_lines(folder / f"{name}.jsonl") for name in ("train", "dev", "test")]

    every = exported(talks)
    for field in ("document", "speaker"):
        made = [sets(split_by=field, seed=seed) for seed in range(3)]
        for own in made:
            assert sorted(row["id"] for rows in own for row in rows) == sorted(columns(every, "id"))
            for name in {"document", field}:
                apart = sum(len(set(columns(rows, name))) for rows in own)
                assert apart == len(set(columns(every, name)))
            shares = [sum(columns(rows, "tokens")) / sum(columns(every, "tokens")) for rows in own]
            assert shares == pytest.approx([0.7, 0.15, 0.15], rel=0.11)
        assert made[0] != made[1] != made[2]
        assert made[1] == sets(split_by=field, seed=1)


def test_a_split_that_cannot_be_made_says_why(new_corpus, write, folders):
    def refusal(corpus, **options):
        with pytest.raises(UsageError) as caught:
            corpus.export(folder := folders(), to="csv", **{"split": "80/10/10"} | options)
        assert not folder.exists()
        return str(caught.value)

    talk = {"Host": [(0, 1, "say it now")]}
    paths = [write(f"{n}.eaf", eaf(talk | {f"G{n}": [(2, 3, "no I won't")]})) for n in range(4)]
    hosted = new_corpus(paths, importer="speakers")
    assert "only 1 group of documents that no speaker links" in refusal(hosted, split_by="speaker")
    assert "only 2 documents" in refusal(hosted.where(document=["0", "1"]))
    assert "add up to 100" in refusal(hosted, split="80/10/20")
    uneven = new_corpus(write("a.txt", "so " * 500), write("b.txt", "no"), write("c.txt", "no"))
    assert "the largest holds 100% of the data" in refusal(uneven)
    assert "none of this data has one" in refusal(uneven, split_by="speaker")


def clips(folder):
    return pyarrow.parquet.read_table(folder / "train" / "metadata.parquet").to_pylist()


def test_clips_are_cut_on_measured_times_alone(episode, folders, tmp_path):
    report = episode.export(folder := folders(), to="audio")
    found = clips(folder)
    assert columns(found, "text", "duration", "unintelligible") == [
        *[("ну э-э как бы да", 1, False), ("вот так", 1, True), ("угу", 0.1, False)]
    ]
    assert "Left out: 2 utterances that have a start or end that nobody measured." in report.notes
    whole, _ = soundfile.read(tmp_path / "test-1.wav")
    clip, rate = soundfile.read(folder / "train" / found[1]["file_name"])
    assert (rate, clip.tolist()) == (8000, whole[8000:16000].tolist())
    with pytest.raises(UsageError, match=r"no hits to export.*nobody measured"):
        episode.search("вот").export(folders(), to="audio")


def test_clips_are_limited_resampled_and_mixed(episode, folders):
    episode.export(folder := folders(), to="audio", rate=22050, mono=True, min_duration=0.5)
    assert columns(clips(folder), "start") == [0, 1]
    clip, rate = soundfile.read(folder / "train" / clips(folder)[1]["file_name"])
    expected = 0.5 * np.sin(2 * np.pi * 440 * np.arange(22050) / 22050)
    assert (rate, clip.shape) == (22050, (22050,))
    assert np.abs(clip - expected)[200:-200].max() < 0.002
    episode.export(folder := folders(), to="audio", max_duration=0.5, padding=0.1)
    assert columns(clips(folder), "text", "duration") == [("угу", 0.3)]


def test_a_missing_or_short_recording_is_reported(episode, write, folders, tmp_path):
    write_tone(tmp_path / "short.wav", 1)
    episode.add([write(f"{name}.eaf", eaf(EPISODE)) for name in ("lost", "short")], importer="ord")
    report = episode.export(folder := folders(), to="audio")
    assert not report.ok
    assert sorted(rows(report, "document", "status")[:2]) == [
        ("lost", "refused"),
        ("short", "refused"),
    ]
    assert Counter(columns(clips(folder), "document")) == {"short": 1, "test-1": 3}


# Audio is streamed as Arrow, since in any other way the library needs torch for it.
LOAD = """
import json, sys
import datasets, soundfile

def rows(dataset):
    tables = dataset.with_format("arrow").iter(1)
    return [row for table in tables for row in table.to_pylist()]

found = [
    {name: own.to_list() for name, own in datasets.load_dataset(folder).items()}
    for folder in sys.argv[1:-2]
]
for folder in sys.argv[-2:]:
    sets = datasets.load_dataset(folder, streaming=True)
    assert isinstance(sets["train"].features["audio"], datasets.Audio)
    found.append({name: rows(own.decode(False)) for name, own in sets.items()})
    for row in (row for own in found[-1].values() for row in own):
        row["audio"] = soundfile.info(row["audio"]["path"]).duration
print(json.dumps(found, default=str))
"""


def test_hugging_face_loads_each_format_offline(episode, write, folders, tmp_path):
    for name in ("b", "c"):
        write_tone(tmp_path / f"{name}.wav", 4)
        tiers = {"Frase": [(0, 2, "null"), (2, 4, "NA ёж 猫")], "Speaker": [(0, 4, name)]}
        episode.add(write(f"{name}.eaf", eaf(tiers)), importer="ord")
    episode.add(metadata=write("dates.csv", "document,day,code\nb,2009-03-21,007\n"))
    out = {to: folders() for to in ("parquet", "jsonl", "csv", "tsv", "text", "audio")}
    for to, folder in out.items():
        episode.export(folder, to=to, split="34/33/33" if to == "audio" else "60/20/20")
    episode.export(unsplit := folders(), to="audio")
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "cache")}
    done = subprocess.run(
        [sys.executable, "-c", LOAD, *out.values(), unsplit],
        env=os.environ | offline,
        capture_output=True,
        timeout=PATIENCE,
    )
    assert done.returncode == 0, done.stderr.decode()
    parquet, jsonl, csv, tsv, text, audio, whole = json.loads(done.stdout)
    files = {"train": "train", "validation": "dev", "test": "test"}
    expected = {name: read_lines(out["jsonl"] / f"{file}.jsonl") for name, file in files.items()}
    assert parquet == jsonl == expected
    assert text == {name: [{"text": r["text"]} for r in own] for name, own in expected.items()}
    # CSV cannot tell an empty text from none.
    blank = {n: [r | {"text": r["text"] or None} for r in own] for n, own in expected.items()}
    assert csv == tsv == blank
    assert (list(audio), list(whole)) == (list(files), ["train"])
    for sets in (audio, whole):
        heard = [row for own in sets.values() for row in own]
        assert sorted(columns(heard, "audio")) == [0.1, 1, 1, 2, 2, 2, 2]
        assert columns(heard, "audio") == columns(heard, "duration")


def test_the_manifest_records_the_origin_and_checksums(episode, folders, run):
    name, folder = episode._subject().location.name, folders()
    query = ["--query", '[kind="word"]', "--where", "speaker=S1", "--sample", "2", "--seed", "5"]
    assert run("export", name, folder, "--to", "csv", *query).exit_code == 0
    facts = manifest(folder)
    assert [facts[key] for key in ("query", "where", "to", "unit", "hits")] == [
        *('[kind="word"]', ["speaker=S1"], "csv", "hits", 2)
    ]
    assert facts["revision"] == episode.info().provenance["revision"]
    assert {name: about["sha256"] for name, about in facts["files"].items()} == {
        name: hashlib.sha256((folder / name).read_bytes()).hexdigest()
        for name in ("hits.csv", "README.md")
    }


def test_an_earlier_dataset_goes_whole_and_only_on_request(talks, folders):
    talks.export(folder := folders(), to="csv", split="50/50")
    assert set(rows(talks.export(folder, to="csv", split="50/50"), "status")) == {"unchanged"}
    with pytest.raises(UsageError, match="holds another dataset"):
        talks.export(folder, to="csv")
    (folder / "notes.txt").write_text("mine")
    talks.export(folder, to="csv", replace=True)
    names = ["README.md", "manifest.json", "notes.txt", "utterances.csv"]
    assert sorted(path.name for path in folder.iterdir()) == names
    (folder / "utterances.csv").write_text("corrected")
    with pytest.raises(UsageError, match=r"utterances\.csv has changed"):
        talks.export(folder, to="jsonl", replace=True)


@pytest.mark.parametrize("name", ["README.md", "manifest.json", "utterances.csv"])
def test_other_files_are_never_overwritten(episode, write, name):
    mine = write(f"folder/{name}", "{}")
    with pytest.raises(UsageError, match=name):
        episode.export(mine.parent, to="csv", replace=True)
    assert [(path, path.read_text()) for path in mine.parent.iterdir()] == [(mine, "{}")]


def test_a_file_name_is_no_folder(sample, tmp_path):
    with pytest.raises(UsageError, match='data to="parquet"'):
        sample.export(tmp_path / "data.parquet")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"to": "parquet", "rate": 16000}, '`rate` does not go with to="parquet"'),
        ({"to": "eaf", "split": "80/20"}, '`split` does not go with to="eaf"'),
        ({"to": "csv", "unit": "token"}, 'Did you mean "tokens"'),
        ({"to": "csv", "unit": "hits"}, r"search\(\)"),
        ({"to": "csv", "split_by": "speaker"}, "needs the shares"),
        ({"to": "audio", "unit": "tokens"}, "takes utterances"),
        ({"to": "audio", "rate": 16}, "in hertz"),
        ({"to": "audio", "min_duration": 3, "max_duration": 2}, "durations"),
        ({"to": "matrix", "by": "lema"}, 'Did you mean "lemma"'),
        ({"to": "csv", "anonymous": True}, 'Did you mean "anonymise"'),
    ],
)
def test_wrong_options_are_refused(sample, folders, options, cause):
    with pytest.raises(UsageError, match=cause):
        sample.export(folder := folders(), **options)
    assert not folder.exists()
