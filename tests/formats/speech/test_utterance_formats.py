"""EXMARaLDA, Transcriber, TEI, FLEx and Toolbox. The transcripts here are model-written."""

import random
import re
import wave
from itertools import pairwise
from pathlib import Path

import pytest

import ordcorpus
from ordcorpus.errors import SourceError
from ordcorpus.formats.speech import tier_building
from ordcorpus.formats.speech.interlinear_lines import cells_of
from ordcorpus.ingest.readers.by_format.tei_speech import READER as TEI_SPEECH
from ordcorpus.ingest.readers.by_format.toolbox import READER as TOOLBOX_READER
from ordcorpus.ingest.readers.transcripts import TranscriptFile
from tests.support.helpers import rows
from tests.support.speech_helpers import Speech
from tests.system.test_fuzzing import fuzz


def exb(tiers, times=(0, 1, 2, 3, 4, 5), convention=""):
    """Tiers are (speaker, category, type, events), and events (first point, last point, text)."""
    points = "".join(
        f'<tli id="T{n}"/>' if time is None else f'<tli id="T{n}" time="{time}"/>'
        for n, time in enumerate(times)
    )
    body = "".join(
        f'<tier id="TIE{n}" speaker="{who}" category="{category}" type="{kind}">\n'
        + "".join(f'<event start="T{a}" end="T{b}">{text}</event>\n' for a, b, text in events)
        + "</tier>"
        for n, (who, category, kind, events) in enumerate(tiers)
    )
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<basic-transcription><head><meta-information><transcription-name>Walk</transcription-name>
<referenced-file url="walk.wav"/><transcription-convention>{convention}</transcription-convention>
<ud-meta-information><ud-information attribute-name="Place">Kiel</ud-information>
</ud-meta-information></meta-information><speakertable>
<speaker id="S0"><abbreviation>ANN</abbreviation><sex value="f"/><l1><language lang="deu"/></l1>
</speaker><speaker id="S1"><abbreviation>BOB</abbreviation><sex value="u"/></speaker>
</speakertable></head><basic-body><common-timeline>{points}</common-timeline>
{body}</basic-body></basic-transcription>"""


WALK = [
    ("S0", "v", "t", [(0, 1, "Wir gehen zu"), (1, 2, "sammen. "), (3, 4, "((lacht)) Gut˙ ")]),
    ("S0", "en", "a", [(3, 4, "Fine.")]),
    ("S0", "nv", "d", [(0, 4, "waves her hand")]),
    ("S1", "v", "t", [(1, 3, "Wo/ • (wohin) denn? ")]),
]
EXB = exb(WALK, convention="HIAT")
TRS = """<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE Trans SYSTEM "trans-14.dtd">
<Trans scribe="Eve" audio_filename="radio"><Topics><Topic id="t" desc="weather"/></Topics>
<Speakers><Speaker id="a" name="Ann Lee" type="female"/><Speaker id="b" name="Bob"/></Speakers>
<Episode program="News"><Section type="report" topic="t" startTime="0" endTime="9">
<Turn speaker="a" startTime="0" endTime="4" mode="planned"><Sync time="0"/>
il pleut <Event desc="rire [fort]" extent="begin"/> déjà
<Sync time="2"/>
<Background time="2" type="music" level="low"/>
<Sync time="3"/>
et <Comment desc="said twice over"/> fort
</Turn><Turn speaker="b a" startTime="4" endTime="6"><Sync time="4"/>
<Who nb="1"/>ah bon<Who nb="2"/>oui
</Turn><Turn startTime="6" endTime="9"><Sync time="6"/><Event desc="jingle"/>
<Background time="7" type="other" level="off"/></Turn></Section></Episode></Trans>"""


def tei(body, timeline=""):
    return f"""<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt>
<title>Walk</title></titleStmt><sourceDesc><recordingStmt><recording><media url="walk.wav"/>
<date when="2009-03-21"/></recording></recordingStmt></sourceDesc></fileDesc><profileDesc>
<particDesc><person xml:id="S0" n="ANN" sex="2"><age value="34"/></person><person xml:id="bob"/>
</particDesc></profileDesc></teiHeader><text>{timeline}<body>{body}</body></text></TEI>"""


TIMELINE = """<timeline unit="ms" origin="#T0"><when xml:id="T0" absolute="11:30:00"/>
<when xml:id="T1" interval="500" since="#T0"/><when xml:id="T2" interval="1500" since="#T1"/>
<when xml:id="T3" interval="3000" since="#T0"/><when xml:id="T4" interval="4000" since="#T0"/>
</timeline>"""
TEI = tei(
    """<annotationBlock who="#S0" start="#T0" end="#T2"><u><seg type="utterance" xml:id="s1">
<w xml:id="w1">We</w><anchor synch="#T1"/><pause dur="PT0.4S"/><pc>(</pc><w xml:id="w2">we<anchor
synch="#T1"/>nt</w><pc>)</pc><vocal><desc>clears her throat</desc></vocal>
<w xml:id="w3" pos="X">a lot</w><pc>.</pc></seg></u>
<spanGrp type="lemma"><span from="#w1" to="#w1">we</span><span from="#w2">go</span></spanGrp>
<spanGrp type="de"><span from="#s1" to="#s1">Wir gingen oft.</span></spanGrp>
<spanGrp type="mb"><span from="#w2"><span xml:id="m1">wen</span><span xml:id="m2">t</span></span>
</spanGrp><spanGrp type="ge"><span from="#w2"><span from="#m1">go</span><span from="#m2">PST</span>
</span></spanGrp></annotationBlock><incident start="#T2" end="#T3"><desc>door</desc></incident>
<u who="#bob" start="#T2" end="#T4">did <note>a sly tone</note> you <anchor synch="#T3"/>
<choice><reg>really</reg><orig>rilly</orig></choice> <gap reason="noise"/> <unclear>go</unclear></u>
""",
    TIMELINE,
)


def flex_text(title, attributes=""):
    def item(kind, label, language="en"):
        return f'<item type="{kind}" lang="{language}">{label}</item>'

    morphs = "".join(
        f'<morph type="{kind}">{item("txt", form, "x")}{item("gls", gloss)}</morph>'
        for kind, form, gloss in [("stem", "mira", "girl"), ("suffix", "-k", "ERG")]
    )
    words = [
        f"{item('txt', 'mirak', 'x')}<morphemes>{morphs}</morphemes>{item('pos', 'n')}",
        item("punct", "(", "x"),
        item("txt", "sil", "x"),
        item("punct", ")", "x"),
        item("txt", "to?lu", "x") + item("gls", "fish"),
        item("punct", ".", "x"),
    ]
    return f"""<interlinear-text>{item("title", title)}{item("source", "Eve")}
<paragraphs><paragraph><phrases><phrase {attributes}><words>
{"".join(f"<word>{word}</word>" for word in words)}</words>
{item("gls", "The girl and the fish.")}{item("note", "one")}{item("note", "two")}</phrase>
<phrase speaker="Bob">{item("txt", "'ama ma:", "x")}</phrase></phrases></paragraph></paragraphs>
</interlinear-text>"""


TIMED = 'speaker="Ann" begin-time-offset="500" end-time-offset="2000"'
FLEX = f'<document version="2">{flex_text("Fish", TIMED)}</document>'
TOOLBOX = r"""\_sh v3.0  400  Text

\id Fish
\dt 2009

\ref t.001
\ELANBegin 00:00:01.500
\ELANEnd 3.25
\ELANParticipant Ann
\tx miräk    tolu
\mb mirä k   tolu
\ge girl  ERG big fish

\tx nasip.
\mb na-  sip
\ge 3SG- eat
\ft The girl eats
the fish.

\ref t.002
\ELANParticipant Bob
\tx o 'ama
\nt not glossed

\ELANMediaURL file:///C:/talks/fish.wav
"""
SAMPLES = {
    "exmaralda": ("a.exb", EXB),
    "transcriber": ("a.trs", TRS),
    "tei_speech": ("a.xml", TEI),
    "flextext": ("a.flextext", FLEX),
    "toolbox": ("a.txt", TOOLBOX),
}
SAID = {
    "exmaralda": {"ANN": "Wir gehen zusammen Gut", "BOB": "Wo/ (wohin) denn"},
    "transcriber": {"Ann Lee": "il pleut déjà et fort oui", "Bob": "ah bon"},
    "tei_speech": {"ANN": "We went a lot", "bob": "did you rilly go"},
    "flextext": {"Ann": "mirak sil to?lu", "Bob": "'ama ma:"},
    "toolbox": {"Ann": "miräk tolu nasip", "Bob": "o 'ama"},
}


def read(text):
    return TranscriptFile(text.encode(), Path("talk.txt")).document()


def labels(document, name):
    [tier] = [tier for tier in document.tiers if tier.name == name]
    return tier.annotations


def timed(document, name):
    return [(a.value, a.start, a.end) for a in labels(document, name)]


def linked(document, name):
    return [(a.parent.value, a.value) for a in labels(document, name)]


@pytest.mark.parametrize("importer", SAMPLES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_only_speech_is_counted(importer, encoding, line_end):
    data = SAMPLES[importer][1].replace("\n", line_end).encode(encoding)
    speech = Speech(data, importer=importer)
    assert speech.said == SAID[importer]
    assert not [note for note in speech.notes if "not counted" in note]


@pytest.mark.parametrize("importer", SAMPLES)
def test_an_exported_elan_file_has_the_same_speech(importer, corpus, write, tmp_path):
    corpus.add(write(*SAMPLES[importer]), importer=importer)
    corpus.export(tmp_path / "out", to="eaf")
    [exported] = (tmp_path / "out").glob("*.eaf")
    assert Speech(exported.read_bytes()).said == SAID[importer]


@pytest.mark.parametrize("importer", SAMPLES)
def test_damaged_files_are_read_or_refused(importer):
    fuzz(lambda text: Speech(text, importer=importer), [SAMPLES[importer][1]], 150)


def test_exmaralda_header_and_tiers():
    document = read(EXB)
    assert document.fields == {"title": "Walk", "convention": "HIAT", "Place": "Kiel"}
    assert document.speaker_fields == {"ANN": {"sex": "f", "l1": "deu"}, "BOB": {}}
    assert [link.url for link in document.media] == ["walk.wav"]
    assert timed(document, "v@ANN")[0] == ("Wir gehen zusammen.", 0, 2)
    assert linked(document, "en@ANN") == [("((lacht)) Gut˙", "Fine.")]
    assert timed(document, "nv@ANN") == [("waves her hand", 0, 4)]


def test_a_word_may_be_spelled_as_an_aligner_spells_silence():
    assert Speech(TRS.replace("ah bon", "i sil")).said["Bob"] == "i sil"
    assert Speech(TRS.replace("ah bon", "sil")).said["Bob"] == "sil"
    assert Speech(TOOLBOX.replace("o 'ama", "i sil"), importer="toolbox").said["Bob"] == "i sil"


def test_hiat():
    speech = Speech(EXB)
    assert speech.structures("s") == [
        ("Wir gehen zusammen .", "declarative"),
        ("Wo/ • (wohin) denn ?", "interrogative"),
        ("((lacht)) Gut ˙", "modeless"),
    ]
    assert speech.tokens("lc", "kind", "cut_off", "doubtful")[4:7] == [
        ("wo", "word", "yes", None),
        ("•", "pause", None, None),
        ("wohin", "word", None, "yes"),
    ]


def test_the_header_names_the_notation():
    tiers = [("S0", "v", "t", [(0, 1, "gibt_s (das) ")])]
    assert Speech(exb(tiers, convention="cGAT")).said == {"ANN": "gibt_ s (das)"}
    assert Speech(exb(tiers)).said == {"ANN": "gibt_s"}
    assert any("as the file says" in note for note in Speech(EXB).notes)


@pytest.mark.parametrize("seed", range(20))
def test_events_may_end_anywhere_and_need_no_times(seed):
    chance = random.Random(seed)
    turns = [
        (f"S{n % 2}", " ".join(chance.choices(["so", "gehen", "zusammen", "da"], k=5)) + " ")
        for n in range(6)
    ]
    events, point = {"S0": [], "S1": []}, 0
    for who, text in turns:
        for start, end in pairwise([0, chance.randrange(1, len(text) - 1), len(text)]):
            events[who].append((point, point + 1, text[start:end]))
            point += 1
    times = [n if chance.random() < seed % 3 / 3 else None for n in range(point + 1)]
    speech = Speech(exb([(who, "v", "t", own) for who, own in events.items()], times))
    assert speech.turns == [({"S0": "ANN", "S1": "BOB"}[who], t.strip()) for who, t in turns]


def test_tokens_in_events_stay_apart_and_a_second_layer_is_not_counted():
    def layer(*words):
        return [(n, n + 1, word) for n, word in enumerate(words)]

    tiers = [
        ("dipl", "dipl", "t", layer("ick", "jeh", "ma")),
        ("norm", "norm", "t", layer("ich", "gehe", "mal")),
        ("norm", "lemma", "a", layer("ich", "gehen", "mal")),
    ]
    assert Speech(exb(tiers, [None] * 4)).tokens("word", "lemma", "speaker") == [
        ("ick", "ich", None),
        ("jeh", "gehen", None),
        ("ma", "mal", None),
    ]


def test_an_interpolated_time_is_not_measured():
    [said] = labels(read(EXB.replace('time="3"', 'time="3" type="intp"')), "v@BOB")
    assert (said.start, said.end, said.start_measured, said.end_measured) == (1, 4, True, False)


def test_two_of_transcribers_speakers_with_one_name_stay_two():
    document = read(TRS.replace('name="Bob"', 'name="Ann Lee"'))
    assert timed(document, "speech@Ann Lee 2") == [("ah bon", 4, 6)]
    assert document.speaker_fields["Ann Lee 2"] == {}


def test_transcriber():
    document = read(TRS)
    assert timed(document, "speech@Ann Lee") == [
        ("il pleut [noise: rire (fort)-] déjà", 0, 2),
        ("et [comment: said twice over] fort", 3, 4),
        ("oui", 4, 6),
    ]
    assert timed(document, "speech@Bob") == [("ah bon", 4, 6)]
    assert timed(document, "speech") == [("[noise: jingle]", 6, 9)]
    assert timed(document, "topic") == [("weather", 0, 9)]
    assert timed(document, "mode") == [("planned", 0, 4)]
    assert timed(document, "background") == [("music", 2, 7)]
    assert document.fields == {"transcriber": "Eve", "program": "News"}
    assert document.speaker_fields["Ann Lee"] == {"sex": "female"}
    assert [link.url for link in document.media] == ["radio.wav"]


def test_tei_tiers():
    document = read(TEI)
    phrase = "We (0.4) (went) [vocal: clears her throat] a lot."
    assert timed(document, "utterance@ANN") == [(phrase, 0, 2)]
    assert timed(document, "utterance@bob") == [
        ("did [note: a sly tone] you", 2, 3),
        ("rilly [gap: noise] go", 3, 4),
    ]
    assert timed(document, "event") == [("[incident: door]", 2, 3)]
    assert linked(document, "de@ANN") == [(phrase, "Wir gingen oft.")]
    assert linked(document, "mb@ANN") == [("went", "wen"), ("went", "t")]
    assert linked(document, "ge@ANN") == [("wen", "go"), ("t", "PST")]
    assert (document.fields["title"], document.fields["date"]) == ("Walk", "2009-03-21")
    assert document.speaker_fields["ANN"] == {"sex": "2", "age": "34"}


def test_tei_words_have_their_tags_and_times():
    speech = Speech(TEI, importer="tei_speech")
    words = [row for row in speech.rows if row["kind"] == "word"][:3]
    assert [
        (w["word"], w["lemma"], w["pos"], w["start"], w["end"], w["measured"]) for w in words
    ] == [
        ("We", "we", "", 0, 0.5, (True, True)),
        ("went", "go", "", 0.5, 2, (False, False)),
        ("a lot", "", "X", 0.5, 2, (False, False)),
    ]


def test_plain_tei_keeps_its_turns_and_sentences():
    body = """<head>Day one</head><u who="#S0"><s>We went.</s><s>It rained.</s></u>
        <u who="#bob">Where?</u><p>They part.</p><u who="#S0">Home.</u><u who="#S0 #bob">Bye.</u>"""
    speech = Speech(tei(body), importer="tei_speech")
    assert speech.turns == [
        ("ANN", "We went . It rained ."),
        ("bob", "Where ?"),
        ("ANN", "Home ."),
        ("ANN+bob", "Bye ."),
    ]
    assert speech.sentences[:2] == ["We went .", "It rained ."]
    assert "2 words outside every <u> not counted" in speech.notes


@pytest.mark.parametrize(
    ("body", "is_speech"),
    [
        ('<div><note>9 am</note><u who="#a">so</u></div>', True),
        ("<p>Present: all.</p>" + '<u who="#a">so</u>' * 5, True),
        ('<p>She said:</p><u who="#a">so</u><p>and left.</p>', False),
        ("<p>a <u>word</u></p>", False),
        ("<sp><speaker>Ann</speaker><l>so</l></sp>", False),
    ],
)
def test_written_tei_is_left_to_its_own_reader(body, is_speech):
    assert TEI_SPEECH.recognises(tei(body)) == is_speech


def test_flex():
    document = read(FLEX)
    assert timed(document, "phrase@Ann") == [("mirak (sil) to?lu.", 0.5, 2)]
    assert linked(document, "morph-txt@Ann") == [("mirak", "mira"), ("mirak", "-k")]
    assert linked(document, "morph-gls-en@Ann") == [("mira", "girl"), ("-k", "ERG")]
    assert linked(document, "word-gls-en@Ann") == [("to?lu", "fish")]
    assert [a.value for a in labels(document, "phrase-note-en@Ann")] == ["one; two"]
    assert document.fields == {"title": "Fish", "source": "Eve"}
    assert Speech(FLEX, importer="flextext").tokens("word", "pos")[0] == ("mirak", "n")


def test_several_texts_in_a_file_keep_their_order_and_titles(corpus, write):
    texts = f"<document>{flex_text('Fish', TIMED)}{flex_text('Bird', TIMED)}</document>"
    speech = Speech(texts, importer="flextext")
    assert [who for who, _ in speech.turns] == ["Ann", "Bob", "Ann", "Bob"]
    assert speech.fields == {"source": "Eve"}
    assert {row["start"] for row in speech.rows} == {None}
    corpus.add(write("two.flextext", texts))
    assert len(corpus.search('"mirak"')) == 2
    assert len(corpus.search('"mirak" within <title value="Bird"/>')) == 1


@pytest.mark.parametrize("change", [("", ""), ("  ", "\xa0 "), ("\n\\ge", "\n \\ge")])
def test_toolbox(change):
    document = read(TOOLBOX.replace(*change))
    assert timed(document, "phrase@Ann") == [("miräk tolu nasip.", 1.5, 3.25)]
    assert linked(document, "mb@Ann") == [
        *(("miräk", "mirä"), ("miräk", "k"), ("tolu", "tolu")),
        *(("nasip.", "na-"), ("nasip.", "sip")),
    ]
    assert [gloss for _, gloss in linked(document, "ge@Ann")] == [
        *("girl", "ERG", "big fish", "3SG-", "eat")
    ]
    assert linked(document, "ft@Ann") == [("miräk tolu nasip.", "The girl eats the fish.")]
    assert linked(document, "nt@Bob") == [("o 'ama", "not glossed")]
    assert document.fields == {"title": "Fish", "dt": "2009"}
    assert [link.url for link in document.media] == ["file:///C:/talks/fish.wav"]


def test_a_toolbox_text_typed_without_columns():
    text = "\\_sh v3.0  400  Text\n\n\\ref 1\n\\tx mirak tolu\n\\mb mira -k tolu\n"
    text += "\\ge girl -ERG fish\n\\ft The girl and the fish.\n"
    assert Speech(text, importer="toolbox").said == {None: "mirak tolu"}
    assert linked(read(text), "ge") == [("mira", "girl"), ("-k", "-ERG"), ("tolu", "fish")]


def test_a_line_that_fits_nowhere_is_kept_and_reported():
    document = read("\\ref 1\n\\tx mirak tolu\n\\mb mira k tolu\n")
    assert linked(document, "misaligned") == [("mirak tolu", "\\mb mira k tolu")]
    assert [fault.line for fault in document.faults] == [3]


def test_without_references_a_translation_ends_a_phrase():
    text = "\\id Tale\n\\tx a b\n\\mb a b\n\\tx c\n\\ft One.\n\\tx d e\n\\ft Two.\n"
    assert linked(read(text), "ft") == [("a b c", "One."), ("d e", "Two.")]


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("width", [len, lambda text: len(text.encode())], ids=["letters", "bytes"])
def test_columns_are_found_again(seed, width):
    chance = random.Random(seed)

    def item():
        return "".join(chance.choices("aŋkəшʔ猫", k=chance.randint(1, 5)))

    words = [(item(), [item() for _ in range(chance.randint(1, 3))]) for _ in range(8)]
    upper = lower = ""
    for word, morphemes in words:
        cell = " ".join(morphemes)
        room = max(width(word), width(cell)) + 1
        upper += word + " " * (room - width(word))
        lower += cell + " " * (room - width(cell))
    assert cells_of(upper, lower) == [morphemes for _, morphemes in words]


@pytest.mark.parametrize(
    "text", ["\\documentclass{book}\n\\t x", "\\id GEN\n\\c 1\n\\v 1 In", "\\tx"]
)
def test_other_backslashes_are_not_toolbox(text):
    assert not TOOLBOX_READER.recognises(text)


@pytest.mark.parametrize("importer", ["flextext", "toolbox"])
def test_glosses_are_searched_and_shown(importer, corpus, write):
    name, text = SAMPLES[importer]
    untimed = re.sub(r'(begin|end)-time-offset="\d+"|\\ELAN(Begin|End).*', "", text)
    corpus.add(write(name, untimed), importer=importer)
    gloss = "ge" if importer == "toolbox" else "morph-gls-en"
    hits = corpus.search(f'[] containing <{gloss} value="ERG"/>')
    [example] = hits.concordance(interlinear="auto").to_arrow().to_pylist()
    assert example["match"] == SAID[importer]["Ann"].split()[0]
    assert any("girl-ERG" in str(value) for value in example.values())
    assert example["translation"].startswith("The girl")


@pytest.mark.parametrize(
    ("importer", "word", "seconds"),
    [
        ("exmaralda", "zusammen", 2),
        ("transcriber", "fort", 1),
        ("tei_speech", "rilly", 1),
        ("flextext", "mirak", 1.5),
        ("toolbox", "tolu", 1.75),
    ],
)
def test_a_clip_holds_the_phrase(importer, word, seconds, corpus, write, tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(160_000))
    corpus.add(write(*SAMPLES[importer]))
    corpus.search(f'"{word}"').export(tmp_path / "clips", to="wav", enclosing=True)
    [clip] = (tmp_path / "clips").rglob("*.wav")
    with wave.open(str(clip)) as sound:
        assert sound.getnframes() == 8000 * seconds


def test_check_is_brief_about_missing_times(write):
    tiers = [("S0", "v", "t", [(n, n + 1, "so it is ") for n in range(0, 12, 2)])]

    def rules(times):
        path = write("a.exb", exb(tiers, times).replace("walk.wav", ""))
        return rows(ordcorpus.check(path), "rule")

    assert rules([None] * 12) == []
    assert rules([n if n % 2 else None for n in range(12)]) == ["unaligned"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (EXB.replace('end="T2"', 'end="T9"'), 'line 11: an event names the point "T9"'),
        (TRS.replace('time="3"', 'time="3 s"'), 'line 9: "3 s" is not a time'),
        (TRS.replace(' endTime="4"', ""), "line 5: <Turn> lacks endTime"),
        (TOOLBOX.replace("3.25", "nan"), 'line 8: "nan" is not a time'),
        ("\\_sh v3.0  400  MDF\n\\lx mira\n\\ge girl\n", "a Toolbox dictionary"),
        ("\\_sh v3.0  400  Text\n\\ref 1\n\\abc mirak\n", r"it has \\ref.* \\abc"),
    ],
    ids=range(6),
)
def test_refusals_name_the_place_and_the_cause(text, message):
    with pytest.raises(SourceError, match=message):
        read(text)


def test_too_many_tiers_are_refused():
    body = "".join(f'<u who="#s{n}">so</u>' for n in range(tier_building.MOST_TIERS + 1))
    with pytest.raises(SourceError, match="over 3,000 tiers"):
        read(tei(body))


def test_too_many_annotations_are_refused(monkeypatch):
    monkeypatch.setattr(tier_building, "MOST_ANNOTATIONS", 10)
    with pytest.raises(SourceError, match="over 10 annotations"):
        read(TOOLBOX)


def test_gestures_that_came_from_elan_are_no_speech():
    tiers = [
        ("LIN", "ortho", "Lin", "so we all went home"),
        ("BRI", "ortho", "Bri", "did you"),
        ("L brows", "brows", "Lin", "both brows up"),
        ("gaze", "gaze", "", "at the door"),
    ]
    notes = people = body = ""
    for code, kind, name, text in tiers:
        notes += f'<note><note type="code">{code}</note><note type="subtype">{kind}</note></note>'
        people += f'<person><altGrp><alt type="{code}"/></altGrp>'
        people += f"<persName>{name}</persName></person>"
        body += f'<annotationBlock who="{code}"><u><seg>{text}</seg></u></annotationBlock>'
    header = f'{people}</particDesc><note type="TEMPLATE_DESC">{notes}</note>'
    text = tei(body).replace("</particDesc>", header)
    assert Speech(text, importer="tei_speech").said == {"LIN": tiers[0][3], "BRI": "did you"}
    assert [a.value for a in labels(read(text), "L brows@LIN")] == ["both brows up"]


LETTERS = [("S0", "v", "t", [(0, 1, "a "), (1, 2, "b ")]), ("S1", "v", "t", [(2, 3, "no ")])]
INSTANT = [("S0", "v", "t", [(0, 1, "1 "), (1, 1, "2 ")]), ("S1", "v", "t", [(2, 3, "no ")])]
NOBODYS = [("", "dipl", "t", [(0, 1, "so "), (1, 2, "we ")])]


@pytest.mark.parametrize(
    ("name", "text", "to", "said"),
    [
        ("a.exb", exb(LETTERS), ".eaf", {"ANN": "a b", "BOB": "no"}),
        ("a.exb", exb(INSTANT), ".TextGrid", {"ANN": "1 2", "BOB": "no"}),
        ("a.exb", exb(NOBODYS), ".eaf", {None: "so we"}),
        ("a.exb", exb(NOBODYS), ".TextGrid", {None: "so we"}),
        (*SAMPLES["flextext"], ".TextGrid", SAID["flextext"]),
        ("a.srt", "1\n00:00:00,000 --> 00:00:01,000\ni sil\n", ".eaf", {None: "i sil"}),
        (
            "a.exb",
            exb([("S0", "v", "t", [(0, 1, "[it wo:rks] ((laughs)) ")])], convention="GAT"),
            ".vtt",
            {"ANN": "it works"},
        ),
    ],
)
def test_a_converted_file_has_the_same_words_and_speakers(name, text, to, said, write, tmp_path):
    assert ordcorpus.convert(write(name, text), new := tmp_path / f"new{to}").ok
    assert Speech(new.read_bytes()).said == said


def test_a_shoebox_database_is_found_in_a_folder(corpus, write, tmp_path):
    write("texts/stories.db", TOOLBOX)
    write("texts/other.db", b"SQLite format 3\0")
    assert rows(corpus.add(tmp_path / "texts"), "status") == ["imported"]
