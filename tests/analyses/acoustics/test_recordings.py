"""Which sound is measured, and what is left empty. The pitch tells whose voice it was."""

import numpy as np
import pytest
import soundfile

from benchmarks.synthetic_speech import RATE
from tests.support.helpers import eaf, rows, textgrid
from tests.support.sounds import (
    MAN,
    WOMAN,
    aligned_tiers,
    corpus_of,
    linked,
    steady_vowels,
    vowel_times,
    write_vowels,
)

# Their last vowels overlap.
BOB, ANN = vowel_times("iɑuæ"), vowel_times("iɑu", offset=0.3)[:2] + vowel_times("u", offset=1.8)
TIERS = aligned_tiers("Bob", BOB) | aligned_tiers("Ann", ANN)
BY_BOB, BY_ANN = steady_vowels(MAN, BOB, 2.5), steady_vowels(WOMAN, ANN, 2.5)
OWN_PITCHES = {("Bob", 110), ("Ann", 220)}


def pitches(result):
    return {(row["speaker"], row["f0_50"] and round(row["f0_50"])) for row in result}


def measured(folder, **options):
    return corpus_of(folder).search("<phones/>").acoustics(feature="f0", **options)


@pytest.mark.parametrize(
    ("left", "right", "channels"),
    [
        (BY_ANN + 0.05 * BY_BOB, BY_BOB + 0.05 * BY_ANN, {("Ann", 1), ("Bob", 2)}),
        # Bob's microphone has so much gain that even Ann is louder on it than on her own.
        (2 * BY_BOB + 0.2 * BY_ANN, 0.1 * BY_ANN + 0.005 * BY_BOB, {("Ann", 2), ("Bob", 1)}),
    ],
)
def test_each_speaker_is_measured_on_their_own_channel(write, left, right, channels):
    folder = write("sound/a.TextGrid", textgrid(TIERS)).parent
    soundfile.write(folder / "a.wav", np.column_stack([left, right]), RATE)
    result = measured(folder)
    assert set(rows(result, "speaker", "channel")) == channels
    assert pitches(result) == OWN_PITCHES


def test_a_dead_channel_is_nobodys(write):
    folder = write("sound/a.TextGrid", textgrid(TIERS)).parent
    hiss = np.random.default_rng(0).normal(0, 0.0003, len(BY_BOB))
    soundfile.write(folder / "a.wav", np.column_stack([hiss, BY_BOB + 0.3 * BY_ANN]), RATE)
    assert set(rows(measured(folder), "channel")) == {2}


def test_the_channel_can_be_set_for_all_or_for_a_speaker(write):
    folder = write("sound/a.TextGrid", textgrid(TIERS)).parent
    soundfile.write(folder / "a.flac", np.column_stack([BY_ANN, BY_BOB]), RATE)
    corpus = corpus_of(folder, speakers=write("speakers.csv", "speaker,channel\nAnn,2\n"))
    hits = corpus.search("<phones/>")
    assert set(rows(hits.acoustics(), "channel")) == {2}
    assert set(rows(hits.acoustics(channel=1), "channel")) == {1}
    assert set(rows(hits.acoustics(channel=3), "f1_50", "missing")) == {(None, "no such channel")}


def test_each_linked_file_has_its_own_time_origin(write):
    transcript = linked(eaf(TIERS), ("file:///C:/mics/bob.wav", 700), ("./ann.wav", 1250))
    folder = write("sound/a.eaf", transcript).parent
    soundfile.write(folder / "bob.wav", np.append(np.zeros(round(0.7 * RATE)), BY_BOB), RATE)
    soundfile.write(folder / "ann.wav", np.append(np.zeros(round(1.25 * RATE)), BY_ANN), RATE)
    result = measured(folder, at="20,50,80")
    assert pitches(result) == OWN_PITCHES and result.notes == ()
    assert set(rows(result, "speaker", "recording", "channel")) == {
        ("Bob", "bob.wav", 1),
        ("Ann", "ann.wav", 2),
    }
    assert min(rows(result, "start")) == 0.1
    (folder / "ann.wav").unlink()
    assert any("Only some of the linked recordings" in note for note in measured(folder).notes)


def test_a_time_that_nobody_measured_gives_empty_cells(write):
    phrases = {"Bob": [(0.1, 1.0, "well then"), (1.3, 1.6, "well")]}
    folder = write("sound/a.TextGrid", textgrid(phrases)).parent
    soundfile.write(folder / "a.wav", BY_BOB, RATE)
    corpus = corpus_of(folder)
    corpus.add(write("text.txt", "All is well."))
    result = corpus.search("well").acoustics(feature="f0")
    assert rows(result, "duration", "previous", "next", "missing") == [
        (None, None, "then", "no measured times"),
        (0.3, "then", None, None),
        (None, "is", ".", "no measured times"),
    ]
    assert rows(result, "f0_50") == [None, pytest.approx(110, abs=0.5), None]
    assert result.notes[0].startswith("Not measured: 2 hits of 3 whose own start or end")


def test_short_silent_and_damaged_recordings_give_empty_cells(tmp_path):
    folder = tmp_path / "sound"
    for number, name in enumerate(("damaged", "empty", "good", "short", "text", "tiny", "wiped")):
        write_vowels(folder / name, MAN._replace(name=f"S{number}"), "iɑ")
    sound, _ = soundfile.read(folder / "good.wav")
    soundfile.write(folder / "damaged.wav", np.append(sound, np.nan), RATE, "FLOAT")
    soundfile.write(folder / "empty.wav", sound[:0], RATE)
    soundfile.write(folder / "short.wav", sound[: RATE // 2], RATE)
    soundfile.write(folder / "tiny.wav", sound[:30], RATE)
    soundfile.write(folder / "wiped.wav", sound * (np.arange(len(sound)) < RATE // 2), RATE)
    (folder / "text.wav").write_text("No sound.")
    result = corpus_of(folder).search('<phones="ɑ"/>').acoustics(at="50,mean")
    assert dict(rows(result, "document", "missing")) == {
        "damaged": "damaged recording",
        **dict.fromkeys(("empty", "short", "tiny"), "outside the recording"),
        "text": "no recording",
        **dict.fromkeys(("good", "wiped")),
    }
    for row in result:
        cells = [row[name] for name in result.table.column_names[4:14]]
        assert cells.count(None) == (0 if row["document"] == "good" else 10), row


@pytest.mark.parametrize(
    ("suffix", "kind"), [("mp3", "MPEG_LAYER_III"), ("ogg", "VORBIS"), ("wav", "GSM610")]
)
def test_a_compressed_recording_gives_the_values_of_its_decoded_sound(
    tmp_path, capfd, suffix, kind
):
    folder = tmp_path / "sound"
    write_vowels(folder / "a", MAN, "iɑusæ" * 7, rate=8000)
    sound, rate = soundfile.read(folder / "a.wav")
    (folder / "a.wav").unlink()
    soundfile.write(packed := folder / f"a.{suffix}", sound, rate, kind)
    hits = corpus_of(folder).search("<phones/>")
    names = ("f0_mean", "f2_mean", "intensity_mean")
    found = hits.acoustics(at="mean").to_pandas()[list(names)]
    # libsndfile decodes the padding after the last GSM block too.
    decoded = soundfile.read(packed)[0][: -(-len(sound) // 320) * 320]
    packed.unlink()
    soundfile.write(folder / "a.wav", decoded, rate, "FLOAT")
    expected = hits.acoustics(at="mean").to_pandas()[list(names)]
    np.testing.assert_allclose(found, expected, atol=0.01)
    assert found["f0_mean"][0] == pytest.approx(110, abs=2) and not capfd.readouterr().err


def test_a_sensors_track_is_no_channel(write):
    folder = write("sound/a.eaf", linked(eaf(TIERS), ("lips.wav", 0), ("talk.wav", 0))).parent
    soundfile.write(folder / "lips.wav", 3 * BY_BOB[::160], RATE // 160)
    soundfile.write(folder / "talk.wav", BY_BOB + BY_ANN, RATE)
    assert set(rows(measured(folder), "recording", "channel")) == {("talk.wav", 1)}


def test_a_recording_shorter_than_a_window_gives_empty_cells(write):
    folder = write("sound/a.TextGrid", textgrid({"words": [(0, 0.02, "well")]})).parent
    soundfile.write(folder / "a.wav", BY_BOB[2000:2320], RATE)
    result = corpus_of(folder).search("well").acoustics(at="mean")
    assert rows(result, "f0_mean", "f1_mean", "intensity_mean") == [(None, None, None)]
