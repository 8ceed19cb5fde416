"""The samples are clean. Expected values are read from the files without ordcorpus."""

import csv
import re
import wave
from collections import Counter
from typing import NamedTuple
from xml.etree import ElementTree

import parselmouth
import pytest
from parselmouth.praat import call

import ordcorpus
from tests.support.helpers import rows, tokens
from tests.support.paths import ROOT

SAMPLES = ROOT / "sample_data"
ORD = SAMPLES / "ord"
EPISODES = sorted(ORD.glob("*.eaf"))
RECORDED = ORD / "ordS03-02.eaf"

each_episode = pytest.mark.parametrize("episode", EPISODES, ids=lambda path: path.stem)


class Label(NamedTuple):
    start: int
    end: int
    text: str


def read_tiers(path):
    root = ElementTree.parse(path).getroot()
    times = {s.get("TIME_SLOT_ID"): int(s.get("TIME_VALUE")) for s in root.iter("TIME_SLOT")}
    spans = {
        a.get("ANNOTATION_ID"): (times[a.get("TIME_SLOT_REF1")], times[a.get("TIME_SLOT_REF2")])
        for a in root.iter("ALIGNABLE_ANNOTATION")
    }
    return {
        tier.get("TIER_ID"): [
            Label(*spans[a.get("ANNOTATION_REF") or a.get("ANNOTATION_ID")], a[0].text)
            for a in tier.iterfind("ANNOTATION/*")
        ]
        for tier in root.iter("TIER")
    }


def inside(outer, labels):
    return [label.text for label in labels if outer.start <= label.start < label.end <= outer.end]


def spoken_words(phrase):
    """Words and filled pauses. The samples put a space around every mark."""
    pieces = phrase.replace("(:)", "").split()
    return [p for p in pieces if re.search(r"\w", p) and p[0] != "*" and not p.endswith("...")]


def sheet(name):
    with (ORD / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def imported(new_target):
    corpus = ordcorpus.open(new_target(), create=True)
    report = corpus.add(
        ORD, importer="ord", speakers=ORD / "speakers.csv", metadata=ORD / "episodes.csv"
    )
    assert report.ok, report
    return corpus, report


def test_each_speaker_gets_the_words_of_their_own_stretches(imported):
    expected = Counter()
    for episode in EPISODES:
        tiers = read_tiers(episode)
        for phrase, label in zip(tiers["Frase"], tiers["Speaker"], strict=True):
            stretches, codes = re.split("[#@]", phrase.text), re.split("[#@]", label.text)
            if label.text.count("@") == 1:
                codes.append(codes[0])
            for code, stretch in zip(codes, stretches, strict=True):
                expected[episode.stem, code] += len(spoken_words(stretch))
    found = tokens(imported[0], "document", "speaker", "kind")
    assert Counter((d, who) for d, who, kind in found if kind in ("word", "filler")) == expected
    assert {who for _, who, _ in found} == {row["speaker"] for row in sheet("speakers.csv")}


def test_every_mark_occurs_and_none_is_unknown(imported):
    phrases = " ".join(label.text for path in EPISODES for label in read_tiers(path)["Frase"])
    pieces = Counter(phrases.split())
    marks = {
        "sentence_end": ["//", "?", "!", "..."],
        "syntagma_end": ["/"],
        "pause": ["*П"],
        "unintelligible": ["*Н"],
        "noise": ["*С", "*В", "*К", "*Ш", "*Ц", "*О", "*Г"],
        "hesitation": ["()", "(...)"],
        "doubt": ["(?)"],
        "overlap": ["#", "@"],
        "filler": ["(э-э)", "(м-м)", "(м)"],
        "fragment": [piece for piece in pieces if re.fullmatch(r"\w+\.\.\.", piece)],
    }
    assert all(pieces[sign] for signs in marks.values() for sign in signs)
    assert all(sign in phrases for sign in ("(:)", "%", "$", "_"))
    found = Counter(kind for kind in tokens(imported[0], "kind") if kind != "word")
    assert found == {kind: sum(pieces[sign] for sign in signs) for kind, signs in marks.items()}


def test_every_annotation_is_kept(imported):
    expected = {path.stem: sum(map(len, read_tiers(path).values())) for path in EPISODES}
    expected[RECORDED.stem] += sum(map(len, praat_tiers().values()))
    assert dict(rows(imported[0].documents(), "document", "annotations")) == expected


def test_every_sheet_row_finds_its_owner(imported):
    corpus, report = imported
    assert "unmatched" not in report.tables
    episodes = sheet("episodes.csv")
    assert rows(corpus.documents(), *episodes[0]) == [tuple(row.values()) for row in episodes]
    ages = {row["speaker"]: int(row["age"]) for row in sheet("speakers.csv")}
    assert dict(rows(corpus.info().side("speakers"), "speaker", "age")) == ages


def test_the_texts_are_imported_whole(corpus):
    expected = {}
    for language in ("ja", "en"):
        assert corpus.add(SAMPLES / language, lang=language).ok
        for path in (SAMPLES / language).iterdir():
            expected[path.stem] = "".join(path.read_text("utf-8").split())
    found = dict.fromkeys(expected, "")
    for document, word in tokens(corpus, "document", "word"):
        found[document] += word
    assert found == expected


@each_episode
def test_words_spell_their_phrase_and_morphemes_their_word(episode):
    tiers = read_tiers(episode)
    cut = [(p, words) for p in tiers["Frase"] if (words := inside(p, tiers["Words"]))]
    assert sum(len(words) for _, words in cut) == len(tiers["Words"]) > 0
    for phrase, words in cut:
        assert words == spoken_words(phrase.text)
    for word in tiers["Words"]:
        assert "".join(inside(word, tiers["Morphems-orth"])) == word.text
        assert "root" in inside(word, tiers["Morphems-gram"])


@each_episode
def test_labels_on_a_tier_do_not_overlap(episode):
    for labels in read_tiers(episode).values():
        edges = [edge for label in labels for edge in (label.start, label.end)]
        assert edges == sorted(edges)


def test_the_only_media_link_is_relative_and_leads_to_the_recording():
    links = [
        (path, media.get("MEDIA_URL"), media.get("RELATIVE_MEDIA_URL"))
        for path in EPISODES
        for media in ElementTree.parse(path).iter("MEDIA_DESCRIPTOR")
    ]
    assert links == [(RECORDED, "./ordS03-02.wav", "./ordS03-02.wav")]
    with wave.open(str(ORD / links[0][2])) as recording:
        assert recording.getnchannels() == 1


def praat_tiers():
    grid = parselmouth.read(str(RECORDED.with_suffix(".TextGrid")))
    return {
        call(grid, "Get tier name", tier): [
            Label(
                round(1000 * call(grid, "Get start time of interval", tier, number)),
                round(1000 * call(grid, "Get end time of interval", tier, number)),
                text,
            )
            for number in range(1, call(grid, "Get number of intervals", tier) + 1)
            if (text := call(grid, "Get label of interval", tier, number))
        ]
        for tier in range(1, call(grid, "Get number of tiers") + 1)
    }


def test_praat_reads_the_same_words_and_sounds_as_the_elan_file_holds():
    praat, elan = praat_tiers(), read_tiers(RECORDED)
    assert praat["Words"] == elan["Words"]
    for morpheme in elan["Morphems"]:
        assert "".join(inside(morpheme, praat["Phones"])) == morpheme.text


def test_the_recording_sounds_in_words_and_is_silent_between_phrases():
    sound = parselmouth.Sound(str(RECORDED.with_suffix(".wav")))
    tiers = read_tiers(RECORDED)
    for word in tiers["Words"]:
        assert sound.get_rms(word.start / 1000, word.end / 1000) > 0.01
    for before, after in zip(tiers["Frase"], tiers["Frase"][1:], strict=False):
        assert sound.get_rms(before.end / 1000, after.start / 1000) < 0.001


def test_every_sample_lies_where_packaging_finds_it():
    files = [path for path in SAMPLES.rglob("*") if path.is_file()]
    unpackaged = {path.name for path in files if path.parent.parent != SAMPLES}
    assert unpackaged == {"README.md", "__init__.py"}
