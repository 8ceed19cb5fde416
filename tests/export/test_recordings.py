"""From a transcript to its recording, and to the right place in it."""

import io
import shutil

import numpy as np
import pytest
import soundfile

import ordcorpus
from ordcorpus.formats.speech.recordings import (
    UNRESTRICTED,
    find_recording,
    find_recordings,
)
from ordcorpus.formats.speech.textgrid import read_textgrid
from ordcorpus.formats.speech.time_origins import clock_leads
from ordcorpus.ingest.readers.transcripts import read_annotations
from ordcorpus.model.document import Annotation, Document, Media, Tier
from tests.service.pages.test_pages import link, page
from tests.support.containers import RATE, full_decode, noise
from tests.support.helpers import rows
from tests.support.paths import TEST_DATA
from tests.support.serving import serving

CASES = TEST_DATA / "recordings"
RECORDINGS = ["media/Media/rec.wav", "vbr/talk.mp3", "gsm/talk.wav", "video/talk.mp4"]


def imported(tmp_path, case, pattern="*.eaf"):
    folder = shutil.copytree(CASES / case, tmp_path / case)
    corpus = ordcorpus.open(tmp_path / "c.ordc", create=True)
    assert corpus.add(list(folder.rglob(pattern))).ok
    return corpus


@pytest.mark.parametrize("recording", RECORDINGS)
def test_clips_are_cut_and_the_check_finds_nothing_amiss(tmp_path, recording):
    corpus = imported(tmp_path, recording.partition("/")[0])
    lines = rows(corpus.search("[]").kwic(), "start", "end")
    assert corpus.search("[]").export(tmp_path / "out", to="wav").ok
    whole, clips = full_decode(CASES / recording), sorted((tmp_path / "out").glob("*.wav"))
    assert lines
    for clip, (start, end) in zip(clips, lines, strict=True):
        samples, rate = soundfile.read(clip, always_2d=True)
        assert np.array_equal(samples, whole[round(start * rate) : round(end * rate)])
    assert not {"past-end", "missing-media"} & set(rows(corpus.check(), "rule"))


@pytest.mark.parametrize("name", RECORDINGS)
def test_the_workbench_draws_and_plays_any_recording(tmp_path, name):
    case = name.partition("/")[0]
    [(word, start, end), *_] = rows(
        imported(tmp_path, case).search("[]").kwic(), "match", "start", "end"
    )
    with serving(tmp_path / "c.ordc", media=[tmp_path / case]) as service:
        browser = service.browser()
        context = page(browser, link(page(browser, "/corpus/c/search", query=word), word))
        clip = browser.get(link(context, "▶ Play the hit")).content
    assert soundfile.info(io.BytesIO(clip)).subtype == "PCM_16"
    samples, rate = soundfile.read(io.BytesIO(clip), always_2d=True)
    expected = full_decode(CASES / name)[round(start * rate) : round(end * rate)]
    assert np.corrcoef(samples[:, 0], expected[:, 0])[0, 1] > 0.99
    heights = [int(point.split(",")[1]) for point in context.xpath("//polygon/@points")[0].split()]
    assert max(map(abs, heights)) in (95, 96)


def test_a_sound_file_is_taken_before_a_video_and_a_video_is_no_further_microphone(tmp_path):
    shutil.copy(CASES / "video" / "talk.mp4", video := tmp_path / "camera.mp4")
    soundfile.write(sound := tmp_path / "talk.wav", noise(1), RATE)
    arguments = tmp_path / "talk.eaf", [Media("file:///C:/camera.mp4", None, "video/mp4", 0.0)]
    for expected in (sound, video):
        assert find_recording(*arguments, access=UNRESTRICTED).path == expected
        assert find_recordings(*arguments, access=UNRESTRICTED) == ([(expected, 0)], [])
        expected.unlink()


@pytest.mark.parametrize(("start", "label", "lead"), [(3, "a", 2), (1, "a", 0), (1, "other", 2)])
def test_a_textgrid_has_the_recordings_times_unless_it_repeats_elans(start, label, lead):
    links = [Media("a.mp4", None, "video/mp4", 7.0), Media("a.wav", None, "audio/x-wav", 2.0)]
    elan = Document([Tier("Ann", annotations=[Annotation("a", 1, 2)])], links)
    praat = Document([Tier("words", annotations=[Annotation(label, start, start + 1)])])
    assert clock_leads([elan, praat]) == [0, lead]


def test_a_converted_textgrid_lines_up_with_the_recording(tmp_path):
    imported(tmp_path, "origin").export(tmp_path / "out", to="textgrid")
    path = tmp_path / "out" / "talk.TextGrid"
    [word] = read_textgrid(path.read_bytes(), path).tiers[0].labelled()
    assert (word.start, word.end) == (3, 4)


def test_each_half_of_a_pair_is_checked_in_its_own_time(tmp_path):
    folder = shutil.copytree(CASES / "origin", tmp_path / "origin")
    assert rows(ordcorpus.check(folder), "rule") == []
    grid = folder / "talk.TextGrid"
    grid.write_text(grid.read_text().replace('4 8 ""', '4 8 "late"'))
    assert "past-end" not in rows(ordcorpus.check(folder), "rule")
    soundfile.write(folder / "talk.wav", noise(7), RATE)
    found = rows(ordcorpus.check(folder), "rule", "start", "end", "message")
    [(_, start, end, message)] = [row for row in found if row[0] == "past-end"]
    assert (start, end) == (4, 8) and "(7.000 s)" in message


def test_a_word_in_both_halves_of_a_pair_is_one_word_at_one_place(tmp_path):
    corpus = imported(tmp_path, "origin", "talk.[eT]*")
    hits = corpus.search("[]")
    assert rows(hits.kwic(), "match", "start", "end") == [("hello", 1, 2)]
    assert hits.export(tmp_path / "out", to="wav").ok
    [clip] = (tmp_path / "out").glob("*.wav")
    whole, rate = soundfile.read(CASES / "origin" / "talk.wav")
    assert np.array_equal(soundfile.read(clip)[0], whole[3 * rate : 4 * rate])
    for to, start in (("eaf", 1), ("TextGrid", 3)):
        corpus.export(tmp_path / to, to=to.lower())
        path = tmp_path / to / f"talk.{to}"
        tiers = read_annotations(path.read_bytes(), path).tiers
        assert [a.start for tier in tiers for a in tier.labelled()] == [start, start]
