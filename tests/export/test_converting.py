"""`convert`: every format to every other, and into a project's template."""

import json
import random
import re
import wave
from pathlib import Path

import pylangacq
import pympi
import pysubs2
import pytest
from praatio import textgrid as praatio

import ordcorpus
from ordcorpus.errors import UsageError
from ordcorpus.formats.speech.tier_writing import ConversionLosses
from ordcorpus.ingest.readers.transcripts import read_annotations, writer_of
from ordcorpus.ingest.speech.spoken_lines import speech_of
from ordcorpus.language.counting_forms import counting_form
from ordcorpus.model.document import Document, Media
from tests.formats.speech.test_chat import HEAD, TALK
from tests.formats.speech.test_subtitles import KETTLE, WHISPERX, cues, srt
from tests.formats.speech.test_utterance_formats import TRS
from tests.support.helpers import eaf, rows, textgrid, tokens

SPEECH = {
    "Ann": [(0, 1.5, "We went [laughs] home, I think."), (4, 5, "Fish & <i>chips</i>?")],
    "Bob Lee": [(1, 3, "So did we!")],
    "comments": [(0, 5, "a door slams")],
}
TEMPLATE = """<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT AUTHOR="Field team" DATE="2020-01-01T00:00:00Z" FORMAT="3.0" VERSION="3.0"
 xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="EAFv3.0.xsd">
<HEADER MEDIA_FILE="" TIME_UNITS="milliseconds"/>
<TIME_ORDER/>
<TIER LINGUISTIC_TYPE_REF="ref" PARTICIPANT="A" TIER_ID="ref@A"/>
<TIER LINGUISTIC_TYPE_REF="line" PARENT_REF="ref@A" PARTICIPANT="A" TIER_ID="tx@A"/>
<TIER LINGUISTIC_TYPE_REF="line" PARENT_REF="tx@A" PARTICIPANT="A" TIER_ID="ft@A"/>
<TIER LINGUISTIC_TYPE_REF="code" TIER_ID="gesture"/>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="ref" TIME_ALIGNABLE="true"/>
<LINGUISTIC_TYPE CONSTRAINTS="Symbolic_Association" LINGUISTIC_TYPE_ID="line"
 TIME_ALIGNABLE="false"/>
<LINGUISTIC_TYPE CONTROLLED_VOCABULARY_REF="hands" LINGUISTIC_TYPE_ID="code" TIME_ALIGNABLE="true"/>
<CONTROLLED_VOCABULARY CV_ID="hands"/>
</ANNOTATION_DOCUMENT>
"""


def said(corpus):
    found = tokens(corpus, "kind", "lc", "speaker")
    return [(lc, speaker) for kind, lc, speaker in found if kind == "word"]


def converted(path, name, **options):
    [row] = ordcorpus.convert(path, path.parent / "new" / name, **options)
    assert row["status"] == "written", row
    return path.parent / "new" / name, row["message"]


def test_subtitles_are_read_by_pysubs2_and_say_what_is_lost(write):
    path, message = converted(write("a.eaf", eaf(SPEECH)), "a.srt")
    assert [(cue.start, cue.end, cue.text) for cue in pysubs2.load(str(path))][:2] == [
        (0, 1500, "[Ann]: We went [laughs] home, I think."),
        (1000, 3000, "[Bob Lee]: So did we!"),
    ]
    assert "tiers not kept: comments" in message


@pytest.mark.parametrize("name", ["a.srt", "a.vtt"])
def test_any_label_stays_text_in_subtitles(write, name):
    chance = random.Random(4)
    parts = ["so", "<i>", "&amp;", "-->", "1", "{\\an8}", "\\N", "<v X>", "NOTE", "Bo:", "<br>"]
    parts += ["00:00:01,000", "<00:01.000>", "&"]
    labels = [" ".join(["a", *chance.choices(parts, k=4)]) for _ in range(150)]
    source = eaf({"text Ann": [(n, n + 1, label) for n, label in enumerate(labels)]})
    path, _ = converted(write("a.eaf", source), name)
    assert [cue[2:] for cue in cues(path.read_bytes(), name)] == [("Ann", text) for text in labels]


def test_chat_is_valid_for_pylangacq(write):
    path, message = converted(write("a.eaf", eaf(SPEECH)), "a.cha")
    utterances = pylangacq.read_chat(str(path)).utterances()
    assert [(u.participant, u.time_marks, [t.word for t in u.tokens]) for u in utterances][:2] == [
        ("Ann", (0, 1500), ["We", "went", "home", ",", "I", "think", "."]),
        ("SP1", (1000, 3000), ["So", "did", "we", "!"]),
    ]
    assert "Bob Lee is SP1" in message
    assert "not kept: 1 on comments" in message


def test_chat_comes_back_from_elan_with_its_lines(write):
    path, message = converted(write("tea.cha", TALK), "tea.eaf")
    assert "metadata not kept: languages" in message
    back = converted(path, "tea.cha")[0].read_text("utf-8")
    lines = TALK.replace("\n\t", " ").splitlines()
    body = [line for line in lines if line.startswith(("*", "%mor", "%com", "@Bg", "@Eg"))]
    assert [line for line in back.splitlines() if line in body] == body


def test_chat_loses_its_codes_in_subtitles(write):
    path, _ = converted(write("tea.cha", TALK), "tea.vtt")
    assert [cue[2:] for cue in cues(path.read_bytes(), "tea.vtt")] == [
        ("CHI", "I want to eat cookies."),
        ("MOT", "it's ice+cream, dear."),
        ("CHI", "the doggie going [unintelligible]."),
    ]


@pytest.mark.parametrize("name", ["a.eaf", "a.TextGrid"])
def test_speech_without_times_keeps_its_order(corpus, write, name):
    lines = "*MOT:\tone of them .\n*CHI:\ttwo .\n*CHI:\tthree .\n*MOT:\tfour .\n"
    path, message = converted(write("a.cha", f"{HEAD}{lines}@End\n"), name)
    assert "spread evenly" in message
    corpus.add(path)
    assert said(corpus)[2:] == [("them", "MOT"), ("two", "CHI"), ("three", "CHI"), ("four", "MOT")]


@pytest.mark.parametrize("name", ["a.eaf", "a.TextGrid"])
def test_converted_chat_is_counted_as_before(corpus, write, name):
    line = "*MOT:\tgonna [: going to] go . \x150_900\x15\n"
    corpus.add(converted(write("a.cha", f"{HEAD}{line}@End\n"), name)[0])
    assert said(corpus) == [("going", "MOT"), ("to", "MOT"), ("go", "MOT")]


def test_speech_without_times_gives_no_subtitles(write, tmp_path):
    report = ordcorpus.convert(write("a.cha", f"{HEAD}*MOT:\tso .\n@End\n"), tmp_path / "a.srt")
    assert not report.ok
    assert rows(report, "message") == ["its speech has no times, which subtitles need"]


def test_cues_that_stay_under_the_next_share_one_tier(write):
    path, _ = converted(write("a.srt", KETTLE.replace("03,000", "05,000")), "a.TextGrid")
    [tier] = praatio.openTextgrid(str(path), includeEmptyIntervals=False).tiers
    assert [(entry.start, entry.end) for entry in tier.entries] == [(1, 4), (4, 6)]


def test_an_aligners_words_become_sentences(write):
    words = textgrid({"words": [(0, 1, "we"), (1, 2, "went"), (3, 4, "so")]})
    path, _ = converted(write("a.TextGrid", words), "a.srt")
    assert cues(path.read_bytes()) == [(0, 2, None, "we went"), (3, 4, None, "so")]


def record(path, seconds=8):
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16_000 * seconds))


@pytest.mark.parametrize(
    ("name", "text", "word", "seconds"),
    [
        ("talk.cha", TALK, "dear", 0.3),
        ("tea.en.srt", KETTLE, "Then light the stove", 2),
        ("tea.wav.json", json.dumps(WHISPERX), "yes", 0.4),
    ],
    ids=["chat", "srt", "whisper"],
)
def test_clips_are_cut_from_the_recording(corpus, write, tmp_path, name, text, word, seconds):
    record(tmp_path / "tea.wav")
    corpus.add(write(name, text))
    assert corpus.search(word).export(tmp_path / "clips", to="wav", padding=0).ok
    [clip] = (tmp_path / "clips").glob("*.wav")
    with wave.open(str(clip)) as sound:
        assert sound.getnframes() == pytest.approx(8000 * seconds, abs=1)


def test_an_export_of_subtitles_with_hits_is_an_elan_file(corpus, write, tmp_path):
    corpus.add(write("a.srt", KETTLE))
    assert corpus.search("Then light the stove").export(tmp_path / "out").ok
    assert len(pympi.Eaf(str(tmp_path / "out" / "a.eaf")).tiers) == 2
    assert corpus.export(tmp_path / "out", to="vtt").ok
    assert cues((tmp_path / "out" / "a.vtt").read_bytes(), "a.vtt") == cues(KETTLE)


def test_a_template_gets_the_speech_and_a_further_speaker_gets_its_tiers(write, tmp_path):
    record(tmp_path / "talk.wav")
    source, template = write("talk.json", json.dumps(WHISPERX)), write("team.etf", TEMPLATE)
    path, message = converted(source, "talk.eaf", template=template)
    file = pympi.Eaf(str(path))
    assert file.get_annotation_data_for_tier("tx@A") == [(500, 2000, "In 1990, yes.", "")]
    assert file.get_annotation_data_for_tier("tx@SPEAKER_01") == [(2500, 3000, "Good.", "")]
    assert file.get_parameters_for_tier("ft@SPEAKER_01")["PARENT_REF"] == "tx@SPEAKER_01"
    assert not file.get_annotation_data_for_tier("gesture")
    assert (file.adocument["AUTHOR"], list(file.controlled_vocabularies)) == (
        "Field team",
        ["hands"],
    )
    assert file.media_descriptors[0]["RELATIVE_MEDIA_URL"] == "../talk.wav"
    assert "SPEAKER_00 on tx@A" in message
    assert "no place for: words@SPEAKER_00" in message


def test_a_finished_file_serves_as_a_template_with_a_shared_tier(write):
    finished = {
        "Phrase": [(0, 9, "old talk of others")],
        "Speaker": [(0, 9, "X")],
        "Words": [(0, 2, "old"), (2, 4, "talk"), (4, 5, "of"), (5, 9, "others")],
    }
    schema = re.search(r"xmlns:xsi[^>]+", TEMPLATE)[0]
    old = eaf(finished).replace("<ANNOTATION_DOCUMENT", f"<ANNOTATION_DOCUMENT {schema}")
    source, template = write("a.json", json.dumps(WHISPERX)), write("old.eaf", old)
    file = pympi.Eaf(str(converted(source, "a.eaf", template=template)[0]))
    assert {name: sorted(file.get_annotation_data_for_tier(name)) for name in file.tiers} == {
        "Phrase": [(500, 2000, "In 1990, yes."), (2500, 3000, "Good.")],
        "Speaker": [(500, 2000, "SPEAKER_00"), (2500, 3000, "SPEAKER_01")],
        "Words": [(500, 700, "In"), (1600, 2000, "yes.")],
    }


def test_a_template_that_does_not_tell_its_speech_tier_asks_for_it(write):
    source, template = write("a.srt", KETTLE), write("t.etf", TEMPLATE.replace("tx@", "zz@"))
    with pytest.raises(UsageError, match="template_tier"):
        converted(source, "a.eaf", template=template)
    path, _ = converted(source, "a.eaf", template=template, template_tier="zz@*")
    assert len(pympi.Eaf(str(path)).get_annotation_data_for_tier("zz@A")) == 2


def test_a_folder_keeps_its_subfolders_and_nothing_is_overwritten_unasked(run, write, tmp_path):
    write("in/day1/a.srt", KETTLE)
    write("in/day1/a.vtt", "WEBVTT\n\n" + KETTLE)
    write("in/bad.srt", srt("so").replace("02,000", "x"))
    source, target = tmp_path / "in", tmp_path / "in" / "out"

    def statuses(**options):
        return sorted(rows(ordcorpus.convert(source, target, **options), "status"))

    assert statuses() == ["refused", "written"]
    assert statuses() == ["refused", "unchanged"]
    (corrected := target / "day1" / "a.eaf").write_bytes(b"corrected")
    outcome = run("convert", source, target, "--format", "csv")
    assert (outcome.exit_code, corrected.read_bytes()) == (1, b"corrected")
    assert outcome.stdout.startswith("file,status,message")
    assert "--replace overwrites it" in outcome.stdout
    assert statuses(replace=True) == ["refused", "replaced"]


def test_a_source_or_template_is_never_overwritten(write):
    template = write("old.eaf", content := eaf(SPEECH))
    report = ordcorpus.convert(write("a.srt", KETTLE), template, template=template, replace=True)
    assert (rows(report, "status"), template.read_text("utf-8")) == (["refused"], content)


@pytest.mark.parametrize("name", ["a.docx", "a.json"])
def test_a_format_that_cannot_be_written_is_refused(write, tmp_path, name):
    with pytest.raises(UsageError, match="no transcript can be written"):
        ordcorpus.convert(write("a.srt", KETTLE), tmp_path / name)


def test_a_recognisers_text_is_not_counted_beside_the_converted_file(corpus, write, tmp_path):
    subtitles = write("talks/a.srt", "1\n00:00:00,000 --> 00:00:01,000\nwe went home\n")
    write("talks/a.txt", "we went home")
    assert ordcorpus.convert(subtitles, subtitles.with_suffix(".eaf")).ok
    corpus.add(tmp_path / "talks")
    assert [word for word, _ in said(corpus)] == ["we", "went", "home"]


def counted_words(path):
    document = read_annotations(path.read_bytes(), path)
    spoken = (token for line in speech_of(document).lines for token in line.tokens)
    return [counting_form(token.plain) for token in spoken if token.kind == "word"]


def test_numbers_and_words_like_chats_codes_come_back_from_chat(corpus, write):
    words = "0 0.5 007 1.5 1,5 10:30 xx www ma˥˩ ka=ni"
    path, message = converted(write("a.eaf", eaf({"Ann": [(0, 1, f"so {words} then")]})), "a.cha")
    corpus.add(path)
    assert " ".join(word for word, _ in said(corpus)) == f"so {words} then"
    assert "0 as ０" in message


def test_a_word_comes_back_from_chat_or_the_report_names_it(write):
    chance = random.Random(2)
    pieces = [*"abя本019.,:=+~#_-'’´·&/@%˥ˈº", "xx", "yyy", "www", "ka", "0"]
    for number in range(150):
        word = "".join(chance.choices(pieces, k=chance.randint(1, 5)))
        source = write("a.eaf", eaf({"text Ann": [(0, 1, f"well {word} then")]}))
        path, message = converted(source, f"{number}.cha")
        before, after = counted_words(source), counted_words(path)
        unnamed = [
            lost for lost in before if lost not in after and lost not in counting_form(message)
        ]
        assert not unnamed, (word, message)
        assert len(before) == len(after) or "not counted" in message, word


def test_a_respelled_word_is_named_and_explained(write):
    path, message = converted(write("a.eaf", eaf({"Ann": [(0, 1, "in the U.S. now")]})), "a.cha")
    assert "*Ann:\tin the U_S [= U.S.] now ." in path.read_text("utf-8")
    assert "respelled: U.S. as U_S" in message


def test_chats_headers_hold_only_what_clan_allows():
    fields = {"date": "spring 1990", "transcriber": '"Ann"', "location": "Leeds"}
    people = {
        "A": {"sex": "2", "role": "target child", "age": "3.0"},
        "B": {"sex": "m", "role": "uncle", "age": "about 40", "ses": "poor"},
    }
    media = [Media(None, "./tea, again.wav", None, 0.0)]
    document = Document([], media=media, fields=fields, speaker_fields=people)
    content = writer_of(".cha").write(document, ConversionLosses())
    assert content.decode().splitlines()[3:-1] == [
        "@Participants:\tA Target_Child, B Participant",
        "@ID:\tund|corpus|A|3;|female|||Target_Child|||",
        "@ID:\tund|corpus|B||male|||Participant|||",
        '@Media:\t"tea, again", audio, unlinked',
        "@Location:\tLeeds",
        "@Comment:\tdate: spring 1990",
        '@Comment:\ttranscriber: "Ann"',
        "@Comment:\trole of B: uncle",
        "@Comment:\tage of B: about 40",
        "@Comment:\tses of B: poor",
    ]
    assert read_annotations(content, Path("a.cha")).media[0].relative_url == "./tea, again.wav"


@pytest.mark.parametrize("name", ["a.eaf", "a.TextGrid"])
@pytest.mark.parametrize("who", ["ann@example.org", "Ann (2)", "POS", "Ann - words", "a@b@c", "7"])
def test_a_speakers_name_and_a_word_like_an_aligners_mark_come_back(corpus, write, name, who):
    source = write("a.vtt", f"WEBVTT\n\n00:01.000 --> 00:02.000\n<v {who}>nasum sil tok\n")
    corpus.add(converted(source, name)[0])
    assert said(corpus) == [("nasum", who), ("sil", who), ("tok", who)]


def test_two_speakers_on_one_grid_without_times_come_back_from_a_textgrid(corpus, write):
    source = """<basic-transcription><head><speakertable><speaker id="s"><abbreviation>Bo
    </abbreviation></speaker></speakertable></head><basic-body><common-timeline><tli id="a"/>
    <tli id="b"/><tli id="c"/></common-timeline><tier id="1" category="word" type="t">
    <event start="a" end="b">one</event><event start="b" end="c">two</event></tier>
    <tier id="2" speaker="s" category="v" type="t"><event start="a" end="b">hello</event></tier>
    </basic-body></basic-transcription>"""
    corpus.add(converted(write("a.exb", source), "a.TextGrid")[0])
    assert sorted(said(corpus)) == [("hello", "Bo"), ("one", None), ("two", None)]


def test_two_speakers_of_one_name_come_back_from_a_textgrid(corpus, write):
    source = write("a.trs", TRS.replace('name="Bob"', 'name="Ann Lee"'))
    corpus.add(converted(source, "a.TextGrid")[0])
    assert {("ah", "Ann Lee 2"), ("oui", "Ann Lee")} <= set(said(corpus))
