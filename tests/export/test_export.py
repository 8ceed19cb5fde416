"""Exporting from a corpus: original files, conversions, hits as a tier, and clips."""

import csv
import json
import wave

import numpy as np
import pympi
import pytest
import soundfile
from click.testing import CliRunner
from praatio import textgrid as praatio

import ordcorpus
from ordcorpus.cli.export import export_command
from ordcorpus.errors import SourceError, UsageError
from ordcorpus.export.exporting import export
from ordcorpus.export.file_names import file_stems
from ordcorpus.export.speech.documents import from_pympi, save_document, stored_document, to_pympi
from ordcorpus.formats.speech.recordings import UNRESTRICTED, find_recording
from ordcorpus.model.document import Media
from tests.support.helpers import eaf, rows, textgrid
from tests.support.paths import SAMPLE_DATA

ORD = SAMPLE_DATA / "ord"
RATE = 8000
SAMPLES = np.random.default_rng(0).integers(-30000, 30000, (6 * RATE, 2), np.int16)
TALK = {"Ann": [(0.5, 1, "ну"), (2, 4, "я ну знаю")], "Bob": [(1, 2, "да ладно тебе")]}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def imported(tmp_path):
    """A corpus on DuckDB alone, for what does not depend on the database."""

    def make(*paths, **options):
        corpus = ordcorpus.open(tmp_path / "c.ordc", create=True)
        assert corpus.add(paths, **options).ok
        return corpus

    return make


def linked(attributes):
    header = f"<HEADER><MEDIA_DESCRIPTOR {attributes}/></HEADER>"
    return eaf(TALK).replace('<HEADER TIME_UNITS="milliseconds"/>', header)


def record(path, subtype="PCM_16"):
    path.parent.mkdir(exist_ok=True)
    soundfile.write(path, SAMPLES, RATE, subtype)
    return path


def frames(path):
    with wave.open(str(path)) as clip:
        return clip.readframes(clip.getnframes())


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_originals_come_back_byte_for_byte(corpus, write, out):
    paths = [
        write("in/talk.eaf", eaf(TALK)),
        write("in/talk.TextGrid", textgrid(TALK), "utf-16"),
        write("in/old.textgrid", textgrid(TALK).replace("\n", "\r\n"), "cp1251"),
    ]
    corpus.add(paths, write("story.txt", "Жили-были."))
    expected = contents(paths[0].parent)
    paths[0].unlink()
    report = export(corpus._subject(), out)
    assert contents(out) == expected
    assert rows(report, "status", "document")[0] == ("refused", "story")
    again = export(corpus.where(document="talk")._subject(), out)
    assert rows(again, "status") == ["unchanged", "unchanged"]


def test_a_pair_becomes_one_file(imported, write, out):
    partner = textgrid({"Ann": [(0.5, 1, "ну")], "tones": [(0, 1, "H")]})
    corpus = imported(write("talk.eaf", eaf(TALK)), write("talk.TextGrid", partner))
    [message] = rows(export(corpus._subject(), out, to="eaf"), "message")
    export(corpus._subject(), out, to="TextGrid")
    names = ["Ann", "Bob", "Ann (2)", "tones"]
    assert list(pympi.Eaf(str(out / "talk.eaf")).get_tier_names()) == names
    assert list(praatio.openTextgrid(str(out / "talk.TextGrid"), False).tierNames) == names
    assert '"Ann" to "Ann (2)"' in message


def test_no_source_and_no_other_file_is_overwritten(imported, write, out):
    source = write("in/talk.eaf", eaf(TALK))
    corpus = imported(source)
    source.write_text("corrected since")
    assert not export(corpus._subject(), source.parent, replace=True).ok
    other = write("out/talk.eaf", "someone's work")
    assert not export(corpus._subject(), out).ok
    assert (source.read_text(), other.read_text()) == ("corrected since", "someone's work")
    assert rows(export(corpus._subject(), out, replace=True), "status") == ["replaced"]
    other.unlink()
    other.hardlink_to(source)
    assert not export(corpus._subject(), out, replace=True).ok


def test_a_filter_on_speakers_needs_consent_to_whole_documents(imported, write, out):
    corpus = imported(write("talk.eaf", eaf(TALK)), write("solo.eaf", eaf({"Ann": TALK["Ann"]})))
    bob = corpus.where(speaker="Bob")
    for subject in (bob._subject(), bob.search("да")._subject()):
        with pytest.raises(UsageError, match="everyone's speech"):
            export(subject, out)
    assert not out.exists()
    report = export(bob._subject(), out, whole_documents=True)
    assert list(contents(out)) == ["talk.eaf"]
    assert "every speaker" in report.notes[0]


def test_file_names_are_safe_and_distinct():
    names = ["a/b", "a_b", "a\\b", "..", "CON", "nul.x", "Talk", "talk", "a#1", "й", "и\u0306"]
    stems = file_stems([*names, "я" * 300, "я" * 301])
    assert [stems[name] for name in names] == [
        *("a_b_2", "a_b", "a_b_3", "__", "_CON", "_nul.x", "Talk", "talk_2", "a#1", "й_2"),
        "и\u0306",
    ]
    assert [stems["я" * 300], stems["я" * 301]] == ["я" * 90, "я" * 90 + "_2"]


@pytest.mark.parametrize("to", ["original", "textgrid"])
def test_speakers_that_folders_name_survive_an_export(imported, write, out, tmp_path, to):
    said = {"one/ann": "yes", "one/bob": "no", "two/bob": "maybe"}
    paths = [
        write(f"{folder}/u1.TextGrid", textgrid({"words": [(0, 1, word)]}))
        for folder, word in said.items()
    ]
    assert imported(*paths, importer="mfa").export(out, to=to).ok
    written = sorted(path.relative_to(out).as_posix() for path in out.rglob("*.TextGrid"))
    assert written == ["ann/u1.TextGrid", "bob/u1.TextGrid", "bob/u1_2.TextGrid"]
    again = ordcorpus.open(tmp_path / "again.ordc", create=True)
    again.add(out, importer="mfa")
    heard = rows(again.search('[word=".+"]').concordance(), "speaker", "match")
    assert sorted(heard) == [("ann", "yes"), ("bob", "maybe"), ("bob", "no")]


def test_only_measured_hits_become_the_tier(imported, write, out):
    corpus = imported(write("a.eaf", eaf(TALK)), write("b.TextGrid", textgrid(TALK)))
    hits = corpus.search("ну")._subject()
    report = export(hits, out, tier_name="ну")
    assert pympi.Eaf(str(out / "a.eaf")).get_annotation_data_for_tier("ну") == [(500, 1000, "ну")]
    assert "Left out 2 hits of 4" in report.notes[0]
    export(hits, out, enclosing=True, replace=True)
    grid = praatio.openTextgrid(str(out / "b.TextGrid"), False)
    assert [tuple(entry) for entry in grid.getTier("hits").entries] == [(0.5, 1, "ну")]
    assert [tuple(entry) for entry in grid.getTier("hits (enclosing)").entries] == [(2, 4, "ну")]
    corpus.remove("b")
    with pytest.raises(UsageError, match="has changed"):
        export(hits, out)


def test_an_elan_tier_of_hits_is_not_imported_as_speech(imported, out):
    corpus = imported(ORD / "ordS01-01.eaf")
    hits, words = corpus.search("ну"), rows(corpus.documents(), "words")
    export(hits._subject(), out, enclosing=True)
    corpus.add(out, replace=True)
    assert rows(corpus.annotations(tier="hits*"), "value") == ["ну"] * len(hits) != []
    assert rows(corpus.documents(), "words") == words


def test_clips_are_the_recordings_samples(corpus, write, out, tmp_path):
    link = 'MEDIA_URL="file:///C:/gone/x.wav" RELATIVE_MEDIA_URL="../a b/x.wav" TIME_ORIGIN="1000"'
    record(tmp_path / "a b" / "x.wav")
    corpus.add(write("in/talk.eaf", linked(link)), write("in/silent.eaf", eaf(TALK)))
    hits = corpus.search("ну")._subject()
    report = export(hits, out, to="wav", padding=0.25, enclosing=True)
    assert not report.ok
    assert "found no recording silent.wav" in rows(report, "message")[0]
    with (out / "manifest.csv").open(encoding="utf-8-sig") as file:
        exact, around = csv.DictReader(file)
    assert frames(out / exact["clip"]) == SAMPLES[10_000:18_000].tobytes()
    assert frames(out / around["clip"]) == SAMPLES[22_000:42_000].tobytes()
    assert (exact["timing"], exact["speaker"], exact["start"]) == ("measured", "Ann", "0.5")
    assert (around["timing"], around["left"][-1], around["right"]) == ("enclosing", "я", "знаю")
    assert json.loads((out / "provenance.json").read_bytes())["query"] == "ну"
    with pytest.raises(UsageError, match="another export"):
        export(hits, out, to="wav")


@pytest.mark.parametrize("name, subtype", [("t.flac", "PCM_24"), ("t.WAV", "FLOAT")])
def test_other_sample_formats_are_kept(name, subtype, imported, write, out, tmp_path):
    source = record(tmp_path / "audio" / name, subtype)
    late = {"Ann": [(0.5, 1, "ну"), (5.5, 7, "ну")]}
    hits = imported(write("t.TextGrid", textgrid(late))).search("ну")._subject()
    report = export(hits, out, to="wav", media=source.parent)
    assert "1 hit not cut: outside the recording" in rows(report, "message")[0]
    [clip] = out.glob("*.wav")
    assert soundfile.info(clip).subtype == subtype
    assert np.array_equal(soundfile.read(clip)[0], soundfile.read(source)[0][4000:8000])
    clip.write_bytes(b"a recording")
    export(hits, out, to="wav", media=source.parent, replace=True)
    assert clip.read_bytes() == b"a recording"


def test_recordings_are_sought_in_order(tmp_path):
    places = ["a b/x.wav", "in/x.wav", "rel/x.wav", "Media/x.wav", "in/talk.wav", "far/x.wav"]
    paths = [record(tmp_path / place) for place in places]
    links = [Media(paths[0].as_uri(), "..\\rel\\x.wav", "audio/x-wav", 0.0)]
    arguments = tmp_path / "in" / "talk.eaf", links, [tmp_path / "far"]
    for path in paths:
        assert find_recording(*arguments, access=UNRESTRICTED).path.resolve() == path
        path.unlink()
    paths[2].write_bytes(b"no sound")
    with pytest.raises(SourceError, match=r"cannot read x\.wav"):
        find_recording(*arguments, access=UNRESTRICTED)


def test_namesakes_do_not_get_each_others_recording(imported, write, out, tmp_path):
    record(tmp_path / "media" / "talk.wav")
    corpus = imported(write("a/talk.eaf", eaf(TALK)), write("b/talk.eaf", eaf(TALK) + "\n"))
    report = export(corpus.search("ну")._subject(), out, to="wav", media=tmp_path / "media")
    assert rows(report, "status") == ["refused", "refused"]


def test_a_document_goes_through_pympi_and_back_into_a_corpus(imported, write, tmp_path):
    corpus = imported(write("talk.eaf", eaf(TALK)))
    edited = to_pympi(stored_document(corpus._subject(), "talk"))
    edited.add_annotation("Bob", 4000, 5000, "конечно")
    corpus.add(save_document(from_pympi(edited), tmp_path / "edited.eaf"))
    found = rows(corpus.search("конечно").kwic(), "document", "speaker", "start", "end")
    assert found == [("edited", "Bob", 4, 5)]
    with pytest.raises(UsageError, match='Did you mean "talk"'):
        stored_document(corpus._subject(), "takl")


def test_the_command_cuts_the_sample_episode(imported, out, tmp_path):
    corpus = imported(ORD / "ordS03-02.eaf", ORD / "ordS03-02.TextGrid", importer="ord")
    words = [str(tmp_path / "c.ordc"), str(out), "--to", "wav", "--query", '[kind="word"]']
    outcome = CliRunner().invoke(export_command, words, catch_exceptions=False)
    assert outcome.exit_code == 0
    measured = rows(corpus.search('[kind="word"]').kwic(), "timing").count("aligned")
    assert len(list(out.glob("*.wav"))) == measured > 0
