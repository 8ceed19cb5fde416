"""SRT and WebVTT files, and Whisper's JSON."""

import json
import random
from pathlib import Path

import pysubs2
import pytest

import ordcorpus
from ordcorpus.errors import SourceError
from ordcorpus.ingest.readers.registry import reader_named
from ordcorpus.ingest.readers.transcripts import read_annotations
from tests.support.helpers import rows, tokens
from tests.system.test_fuzzing import fuzz

KETTLE = (Path(__file__).parents[2] / "data" / "subtitles-as.txt").read_text("utf-8")
ROLLING = """WEBVTT
Kind: captions
Language: en

00:00:00.000 --> 00:00:02.000 align:start position:0%
\x20
no<00:00:00.500><c> way</c>

00:00:02.000 --> 00:00:02.010 align:start position:0%
no way
\x20

00:00:02.010 --> 00:00:04.000 align:start position:0%
no way
no<00:00:03.000><c> way</c>

00:00:04.000 --> 00:00:04.010 align:start position:0%
no way
\x20

00:00:04.010 --> 00:00:05.000 align:start position:0%
no way
really
"""
VOICES = """WEBVTT - a title

NOTE made by
a program

STYLE
::cue { color: red }

intro
00:01.000 --> 00:02.500 line:0
<v.loud Ann Lee>Salt &amp; <b>pepper</b></v>
<v Bob>5 &lt; 6

NOTE 2

b7/1-0
00:03.000 --> 00:04.000
<v Ann Lee><ruby>猫<rt>ねこ</rt></ruby>
"""
WHISPERX = {
    "segments": [
        {
            "start": 0.5,
            "end": 2.0,
            "text": " In 1990, yes.",
            "speaker": "SPEAKER_00",
            "words": [
                {"word": "In", "start": 0.5, "end": 0.7, "speaker": "SPEAKER_00"},
                {"word": "1990,"},
                {"word": "yes.", "start": 1.6, "end": 2.0, "speaker": "SPEAKER_00"},
            ],
        },
        {"start": 2.5, "end": 3.0, "text": " Good.", "speaker": "SPEAKER_01", "words": []},
    ],
    "language": "en",
}


def cues(text, name="a.srt", role="speech"):
    document = read_annotations(text if isinstance(text, bytes) else text.encode(), Path(name))
    tiers = [tier for tier in document.tiers if tier.role == role]
    found = [(a.start, a.end, t.participant, a.value) for t in tiers for a in t.annotations]
    return sorted(found, key=lambda cue: cue[0])


def srt(*texts):
    return "".join(
        f"{n}\n00:00:{n:02},000 --> 00:00:{n + 1:02},000\n{text}\n\n"
        for n, text in enumerate(texts, 1)
    )


@pytest.mark.parametrize("name", ["a.srt", "a.SRT", "subtitles-as.txt"])
def test_numbers_times_and_tags_are_no_words(corpus, write, name):
    assert corpus.add(write(name, KETTLE)).ok
    assert tokens(corpus, "kind").count("word") == 9
    assert rows(corpus.search("Then light the stove").concordance(), "start", "end") == [(4, 6)]


def test_webvtt_that_was_saved_as_text_is_recognised(corpus, write):
    assert corpus.add(write("captions.txt", ROLLING)).ok
    assert tokens(corpus, "lc") == ["no", "way", "no", "way", "really"]


@pytest.mark.parametrize("format", ["srt", "vtt"])
def test_what_pysubs2_writes_is_read_as_it_was_given(format):
    chance, file, expected = random.Random(2), pysubs2.SSAFile(), []
    for start in sorted(chance.sample(range(7_000_000), 200)):
        end = start + chance.randint(1, 4000)
        lines = [" ".join(chance.choices(["so", "1984", "да", "a > b", "it's"], k=3)) for _ in "ab"]
        file.append(pysubs2.SSAEvent(start, end, text=rf"{{\i1}}{lines[0]}{{\i0}}\N{lines[1]}"))
        expected.append((start / 1000, end / 1000, None, " ".join(lines)))
    assert cues(file.to_string(format), f"a.{format}") == expected


@pytest.mark.parametrize(
    "saved",
    [
        KETTLE.replace("\n", "\r\n").encode("utf-8-sig"),
        KETTLE.replace("\n", "\r\r\n").encode(),
        KETTLE.encode("utf-16"),
        KETTLE.replace("-->", "–>").encode("cp1252"),
        KETTLE.replace("\n\n", "\n").replace(",", ".").strip().encode(),
        KETTLE.replace("<i>", r'{\an8}<font color="#fff">').replace("</i>", "</font>").encode(),
    ],
    ids=range(6),
)
def test_ordinary_variants_are_read_alike(saved):
    assert cues(saved) == [
        (1, 3, None, "The kettle is cold again."),
        (4, 6, None, "Then light the stove."),
    ]


def test_a_cue_may_be_a_number_or_empty():
    assert [cue[3] for cue in cues(srt("1984", "", "in\n2001", "7"))] == ["1984", "in 2001", "7"]
    assert cues(ROLLING.replace("no<00:00:00.500><c> way</c>", "1"), "a.vtt")[0][3] == "1"


def test_voices_are_speakers_and_notes_and_names_are_no_text():
    assert cues(VOICES, "a.vtt") == [
        (1, 2.5, "Ann Lee", "Salt & pepper"),
        (1, 2.5, "Bob", "5 < 6"),
        (3, 4, "Ann Lee", "猫"),
    ]


def test_teams_does_not_pad_its_milliseconds():
    assert cues("WEBVTT\n\n0:0:3.50 --> 0:1:4.500\nso\n", "a.vtt") == [(3.05, 64.5, None, "so")]


@pytest.mark.parametrize(
    ("texts", "speakers"),
    [
        (["Ann Lee: so", "Ann Lee: well", "hm", "bo (he): no", "bo (he): yes"], "AA-bb"),
        (["Ann: so", "and", "more", "Bob: no", "never", "again", "Ann: yes"], "AAABBBA"),
        (["[SPEAKER_00]: so", "[SPEAKER_01]: Listen: no"], "SS"),
        (["so", "JOHN: wait", "no", "yes"], "-J--"),
        (["so", "Listen: wait", "at 10:30", "he said: no", "Listen: no"], "-----"),
        (["Ann Lee: so", "bo: well", "Ann Lee: no"], "AbA"),
        (["Listen: wait"], "-"),
    ],
)
def test_names_before_a_colon_are_speakers_but_speech_is_not(texts, speakers):
    found = cues(srt(*texts))
    assert "".join((speaker or "-")[0] for _, _, speaker, _ in found) == speakers
    for (_, _, speaker, text), typed in zip(found, texts, strict=True):
        assert text == (typed.split(": ", 1)[1] if speaker and ":" in typed else typed)


def test_rolled_lines_count_once_but_what_is_said_twice_counts_twice():
    assert [cue[3] for cue in cues(ROLLING, "a.vtt")] == ["no way", "no way", "really"]
    assert cues(ROLLING, "a.vtt", "words")[:2] == [(0, 0.5, None, "no"), (0.5, 2, None, "way")]
    assert [cue[3] for cue in cues(srt("a", "a\nb", "b\nc", "c\nc", "c\nd"))] == list("abccd")
    assert len(cues(srt("Run!", "Run!", "Run!"))) == 3


def test_a_cue_shown_again_for_each_highlighted_word_counts_once():
    shown = srt("<u>go</u> on", "go on", "go <u>on</u>", "<u>go</u> on", "go <u>on</u>")
    assert cues(shown) == [(1, 4, None, "go on"), (4, 6, None, "go on")]


def test_a_damaged_line_of_times_is_refused_and_not_counted():
    with pytest.raises(SourceError, match=r"line 7.*no line of times"):
        cues(KETTLE.replace("00:00:06,000", "00:00:O6,000"))


def test_check_finds_a_reversed_cue(write):
    assert not len(ordcorpus.check(write("a.vtt", ROLLING)))
    path = write("a.srt", KETTLE.replace("06,000", "03,500"))
    assert rows(ordcorpus.check(path), "rule", "start") == [("reversed-interval", 4)]


def test_whisperx_gives_speakers_and_the_times_of_words(corpus, write):
    assert corpus.add(write("a.json", json.dumps(WHISPERX))).ok
    lines = corpus.search('[lc="in|yes|good"]').concordance()
    assert rows(lines, "speaker", "start", "end") == [
        ("SPEAKER_00", 0.5, 0.7),
        ("SPEAKER_00", 1.6, 2.0),
        ("SPEAKER_01", 2.5, 3.0),
    ]


def piece(text, start, end):
    return {"text": text, "offsets": {"from": start, "to": end}}


SEGMENT = {"start": 1, "end": 2.0000000001, "text": " Go on."}
WORDS = [{"word": " Go", "start": 1, "end": 1.25}, {"word": " on.", "start": 1.25, "end": 2}]
PIECES = [piece("[_BEG_]", 0, 0), piece(" Go", 1000, 1250), piece(" o", 1250, 1500)]
PIECES += [piece("n.", 1500, 2000), piece("[_TT_100]", 2000, 2000)]


@pytest.mark.parametrize(
    ("whole", "has_words"),
    [
        ({"text": " Go on.", "segments": [{"id": 0, **SEGMENT, "tokens": [5], "words": WORDS}]}, 1),
        ({"task": "transcribe", "text": "Go on.", "words": WORDS, "segments": [SEGMENT]}, 1),
        ({"model": {}, "transcription": [{**piece(" Go on.", 1000, 2000), "tokens": PIECES}]}, 1),
        ({"text": " Go on.", "chunks": [{"timestamp": [1, 2], "text": " Go on."}]}, 0),
        ([SEGMENT], 0),
    ],
    ids=["whisper", "api", "whisper.cpp", "pipeline", "list"],
)
def test_every_recognisers_shape_gives_the_same(whole, has_words):
    text = json.dumps(whole, indent=1)
    assert reader_named("whisper").recognises(text)
    assert cues(text, "a.json") == [(1, 2, None, "Go on.")]
    timed = [(1, 1.25, None, "Go"), (1.25, 2, None, "on.")]
    assert cues(text, "a.json", "words") == timed * has_words


@pytest.mark.parametrize(
    ("start", "is_whisper"),
    [
        ('{"text": " So it' + " goes" * 20_000, True),
        ('{"text": " So it goes."}\n{"text": "No."}', False),
        ('{"text": "So it' + " goes" * 20_000, False),
        ('[{"id": 1, "text": "So it goes."}]', False),
    ],
    ids=range(4),
)
def test_other_json_is_not_taken_for_a_recognisers(start, is_whisper):
    assert reader_named("whisper").recognises(start) is is_whisper


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"text": "So."}', "no segments with times"),
        ('{"segments": [{"text": "So.", "start": "soon"}]}', 'item 1 of "segments" has no start'),
        ('{"segments": [\n{"text": "So.", ', "line 2.*not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(4),
)
def test_bad_json_is_refused_with_its_place(text, cause):
    with pytest.raises(SourceError, match=cause):
        cues(text, "a.json")


@pytest.mark.parametrize(
    ("name", "samples"),
    [("a.srt", [KETTLE]), ("a.vtt", [ROLLING, VOICES]), ("a.json", [json.dumps(WHISPERX)])],
    ids=["srt", "vtt", "json"],
)
def test_damaged_files_raise_only_our_errors(name, samples):
    assert fuzz(lambda text: cues(text, name), samples, 400)["refused"]
