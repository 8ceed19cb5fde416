"""Planted faults are found, each in its place, and nothing else is."""

import re
from random import Random

import numpy as np
import pytest
import soundfile

from ordcorpus.checks.checking import check
from ordcorpus.checks.findings import RULES
from ordcorpus.errors import UsageError
from tests.support.faulty_episodes import LINKED, PLACE, change, episode
from tests.support.helpers import eaf, rows, textgrid
from tests.support.paths import ROOT
from tests.support.speech_helpers import Speech, damaged, elan, tier


def remove(tiers, name, at):
    tiers[name] = [item for item in tiers[name] if item[0] != at]


def reword(label):
    return lambda tiers, t: change(tiers, "Frase", t + 10, label=label)


def outside(tiers, t):
    change(tiers, "Words", t + 1, end=0.3)
    for name in ("Morphems", "Morphems-orth"):
        change(tiers, name, t + 1.5, end=0.3)


def short_morpheme(tiers, t):
    for name in ("Morphems", "Morphems-orth"):
        change(tiers, name, t + 1.5, end=-0.1)


# How to plant a fault, given the start of a divided phrase; and its tier, offset and rule.
PLANTS = [
    (reword("да (:) {}"), "Frase", 10, "mistyped-mark"),
    (reword("Маша % {}"), "Frase", 10, "mistyped-mark"),
    (reword("да | {}"), "Frase", 10, "mistyped-mark"),
    (lambda x, t: change(x, "Speaker", t, label="?"), "Speaker", 0, "vocabulary"),
    (lambda x, t: change(x, "Speaker", t, label="S01,F1"), "Speaker", 0, "vocabulary"),
    (lambda x, t: x["Voice"].append((t + 1, t + 4, "*Л")), "Voice", 1, "overlap"),
    (lambda x, t: change(x, "Frase", t, start=2, end=-2), "Frase", 2, "reversed-interval"),
    (lambda x, t: change(x, "Voice", t, end=-2), "Voice", 0, "empty-interval"),
    (outside, "Words", 1, "outside-parent"),
    (lambda x, t: x["Words"].append((t + 5, t + 6, "ну")), "Words", 5, "outside-parent"),
    (lambda x, t: change(x, "Speaker", t, end=0.05), "Speaker", 0, "edge-mismatch"),
    (short_morpheme, "Morphems", 1.5, "edge-mismatch"),
    (lambda x, t: change(x, "Voice", t, label="тихо"), "Voice", 0, "vocabulary"),
    (reword("*C {}"), "Frase", 10, "unknown-mark"),
    (reword("* {}"), "Frase", 10, "unknown-mark"),
    (reword("*Ж {}"), "Frase", 10, "unknown-mark"),
    (reword("да /// {}"), "Frase", 10, "mistyped-mark"),
    (reword("да.. {}"), "Frase", 10, "mistyped-mark"),
    (reword("вoт {}"), "Frase", 10, "look-alike"),
    (reword("a ?"), "Frase", 10, "look-alike"),
    (reword("да a {}"), "Frase", 10, "look-alike"),
    (reword("да  {}"), "Frase", 10, "white-space"),
    (reword("да\xa0{}"), "Frase", 10, "white-space"),
    (lambda x, t: change(x, "Speaker", t, label="{} "), "Speaker", 0, "white-space"),
    (reword("{} (смеётся"), "Frase", 10, "brackets"),
    (reword("да] {}"), "Frase", 10, "brackets"),
    (lambda x, t: remove(x, "Speaker", t), "Speaker", 0, "missing-speaker"),
    (reword("да # {}"), "Speaker", 10, "speaker-change"),
    (lambda x, t: change(x, "Speaker", t, label="S01@F1"), "Speaker", 0, "speaker-change"),
    (lambda x, t: change(x, "Frase", t, label="да {}"), "Words", 0, "word-spelling"),
    (
        lambda x, t: change(x, "Morphems-orth", t, label="ъ"),
        "Morphems-orth",
        0,
        "morpheme-spelling",
    ),
]


@pytest.mark.parametrize("form", [eaf, textgrid])
@pytest.mark.parametrize(("plant", "name", "offset", "rule"), PLANTS)
def test_a_planted_fault_is_the_only_finding(write, form, plant, name, offset, rule):
    plant(tiers := episode(Random(1)), 21)
    path = write("talk.eaf" if form is eaf else "talk.TextGrid", form(tiers))
    report = check(path, importer="ord")
    assert rows(report, "file", *PLACE) == [(path.name, name, 21 + offset, rule)]
    assert report.ok == (rows(report, "severity") == ["warning"])


def test_random_plantings_are_all_found_and_clean_files_stay_silent(write, tmp_path):
    chance, expected = Random(7), []
    for number in range(30):
        tiers = episode(chance, phrases=14)
        for start in chance.sample(range(1, 140, 20), chance.choice([0, 0, 2, 5])):
            plant, name, offset, rule = chance.choice(PLANTS)
            plant(tiers, start)
            expected.append((f"{number:02}.eaf", name, start + offset, rule))
        write(f"{number:02}.eaf", eaf(tiers))
    assert len(expected) > 30
    assert sorted(rows(check(tmp_path, importer="ord"), "file", *PLACE)) == sorted(expected)


def test_the_samples_are_clean():
    folder = ROOT / "sample_data" / "ord"
    report = check(folder, importer="ord", speakers=folder / "speakers.csv")
    assert (len(report), report.ok, report.notes) == (0, True, ("No findings in 9 files.",))


def test_the_tolerance_is_inclusive(write):
    change(tiers := episode(Random(1)), "Speaker", 21, end=0.02)
    path = write("talk.eaf", eaf(tiers))
    assert len(check(path, importer="ord")) == 0
    assert rows(check(path, importer="ord", tolerance=0.019), "rule") == ["edge-mismatch"]
    with pytest.raises(UsageError, match="in seconds"):
        check(path, tolerance=20)


SPACES = ("Frase", 4, "white-space")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('REF2="ts2"', 'REF2="ts99"', [("Frase", 1, "dangling-reference")]),
        (
            'ANNOTATION_REF="a3"',
            'ANNOTATION_REF="a99"',
            [("Speaker", None, "dangling-reference"), ("Speaker", 7, "missing-speaker")],
        ),
        ('TYPE_ID="lt-one"', 'TYPE_ID="other"', [("Speaker", None, "undeclared-type")]),
        (
            '"Words" PARENT_REF="Frase"',
            '"Words" PARENT_REF="F"',
            [("Words", None, "dangling-reference")],
        ),
        ('"ts6" TIME_VALUE="8000"', '"ts6"', [("Frase", 7, "unaligned")]),
        (">всё //<", "><", [("Frase", 7, "empty-label")]),
        (">F1<", ">F1<b/><", [("Speaker", None, "malformed")]),
        ('TIER_ID="Speaker"', 'TIER_ID="Who"', [("Speaker", None, "missing-tier")]),
        ('TIER_ID="Words"', 'TIER_ID="Wrods"', [("Wrods", None, "tier-name")]),
        ('TIER_ID="Speaker"', 'TIER_ID="speaker"', [("speaker", None, "tier-name")]),
        ('"ts10" TIME_VALUE="3000"', '"ts10" TIME_VALUE="3400"', [("Words", 2, "outside-parent")]),
    ],
)
def test_a_fault_in_the_structure_does_not_stop_the_other_rules(write, old, new, expected):
    assert LINKED.count(old) == 1
    report = check(write("talk.eaf", LINKED.replace(old, new)), importer="ord")
    assert sorted(rows(report, *PLACE), key=str) == sorted([*expected, SPACES], key=str)


def test_values_outside_a_files_own_vocabulary(write):
    text = elan(tier("hand", [(1, 2, "stroke"), (3, 4, "strok"), (5, 6, "")], type="phase"))
    text = text.replace('_ID="phase"', '_ID="phase" CONTROLLED_VOCABULARY_REF="cv"')
    assert rows(check(write("a.eaf", text)), "rule") == ["undeclared-type"]
    entries = (
        '<CONTROLLED_VOCABULARY CV_ID="cv"><CV_ENTRY>stroke</CV_ENTRY></CONTROLLED_VOCABULARY>'
    )
    report = check(write("a.eaf", text.replace("</ANNOTATION_DOC", entries + "</ANNOTATION_DOC")))
    assert rows(report, *PLACE) == [("hand", 3, "vocabulary")]


def with_media(attributes):
    link = f"><MEDIA_DESCRIPTOR {attributes}/></HEADER>"
    return elan(tier("Ann", [(0, 1, "good morning"), (1, 2.5, "and you")])).replace("/>", link, 1)


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ('MEDIA_URL="file:///C:/gone/x.wav" RELATIVE_MEDIA_URL="../sound/a%20b.wav"', [1]),
        ('MEDIA_URL="file://FOLDER/sound/a b.wav"', [1]),
        ('MEDIA_URL="file:///C:\\gone\\beside.wav"', [1]),
        ('MEDIA_URL="beside.wav" TIME_ORIGIN="1500"', [0, 1]),
        ('MEDIA_URL="https://example.invalid/a.wav"', []),
        ('MEDIA_URL="file:///C:/gone/x.wav"', [None]),
    ],
)
def test_the_recording_is_found_as_elan_finds_it(write, tmp_path, link, expected):
    path = write("texts/talk.eaf", with_media(link.replace("FOLDER", tmp_path.as_posix())))
    for name in ("sound/a b.wav", "texts/beside.wav"):
        soundfile.write(write(name, b""), np.zeros(16000), 8000)
    rule = "missing-media" if expected == [None] else "past-end"
    assert rows(check(path), "start", "rule") == [(start, rule) for start in expected]


@pytest.mark.parametrize("name", ["a.ogg", "a.aif", "a.FLAC", "a.wav"])
@pytest.mark.parametrize(("form", "suffix"), [(eaf, "eaf"), (textgrid, "TextGrid")])
def test_any_recording_that_clips_are_cut_from_is_measured(write, name, form, suffix):
    path = write(f"a.{suffix}", form({"Ann": [(0, 1, "so it is"), (1, 5, "well then")]}))
    format = "AIFF" if name == "a.aif" else None
    soundfile.write(path.with_name(name), np.zeros(16000), 8000, format=format)
    assert rows(check(path), "start", "rule") == [(1, "past-end")]


def test_a_renamed_recording_is_measured_and_the_link_reported(write):
    path = write("talk.eaf", with_media('MEDIA_URL="file:///C:/gone/x.wav"'))
    soundfile.write(path.with_suffix(".wav"), np.zeros(16000), 8000)
    assert rows(check(path), "start", "rule") == [(None, "missing-media"), (1, "past-end")]


def test_a_textgrid_is_held_to_its_own_end_and_its_gaps_are_intervals(write):
    grid = textgrid({"Ann": [(0, 1.2, ""), (1, 2, "so it is"), (2, 3, "well then")]})
    report = check(write("a.TextGrid", grid.replace("0 3 <", "0 2.5 <")))
    assert rows(report, "start", "rule") == [(1, "overlap"), (2, "past-end")]


def test_partners_are_checked_together(write, tmp_path):
    tiers = episode(Random(1))
    write("talk.eaf", eaf({name: tiers[name] for name in ("Frase", "Speaker", "Voice")}))
    change(tiers, "Frase", 11, label="да {}")
    change(tiers, "Frase", 31, end=0.2)
    remove(tiers, "Words", 42)
    remove(tiers, "Voice", 51)
    write("talk.TextGrid", textgrid({name: tiers[name] for name in ("Frase", "Words", "Voice")}))
    report = check(tmp_path / "talk.eaf", importer="ord")
    assert set(rows(report, "file")) == {"talk.TextGrid"}
    assert rows(report, *PLACE) == [
        ("Frase", 11, "partner-mismatch"),
        ("Frase", 31, "partner-mismatch"),
        ("Words", 41, "word-spelling"),
        ("Voice", 51, "partner-mismatch"),
    ]


def test_tier_names_are_compared_between_files_but_people_are_not(write, tmp_path):
    names = [("Maria", "comment"), ("Maria", "comment"), ("Marta", "Comment"), ("A1", "commnet")]
    for number, (who, notes) in enumerate([*names, ("A2", "comment")]):
        write(f"{number}.eaf", eaf({who: [(0, 1, "so it is")], notes: [(0, 1, "loud")]}))
    assert rows(check(tmp_path), "file", "tier", "rule") == [
        ("2.eaf", "Comment", "tier-name"),
        ("3.eaf", "commnet", "tier-name"),
    ]


def test_speakers_without_a_row(write):
    sheet = "speaker,age\nS01,\nM9,3\n"
    path = write("talk.eaf", eaf(episode(Random(1))))
    report = check(path, importer="ord", speakers=write("people.csv", sheet))
    assert rows(report, *PLACE) == [("Speaker", 11, "unknown-speaker")]


def test_a_code_in_the_wrong_alphabet_is_found_without_a_sheet(write):
    tiers = episode(Random(1))
    for at, code in ((11, "M1"), (31, "M1"), (51, "М1")):
        change(tiers, "Speaker", at, label=code)
    report = check(write("talk.eaf", eaf(tiers)), importer="ord")
    assert rows(report, *PLACE) == [("Speaker", 51, "unknown-speaker")]


def test_check_and_import_agree_on_every_overlap(write):
    chance, tiers = Random(3), {"Frase": [], "Speaker": []}
    for n in range(150):
        for name, item in (("Frase", " да "), ("Speaker", "S{}")):
            signs = chance.choices("#@", k=chance.randrange(3))
            tiers[name].append((n, n + 1, item.join(["", *signs, ""]).strip().format(1, 2, 3)))
    unknown = {
        row["start"] for row in Speech(eaf(tiers), importer="ord").rows if not row["speaker"]
    }
    report = check(write("talk.eaf", eaf(tiers)), importer="ord")
    assert 0 < len(unknown) < 150
    assert rows(report, "start", "rule") == [(t, "speaker-change") for t in sorted(unknown)]


def phrase_findings(write, label, speaker="S01", *columns):
    tiers = {"Frase": [(0, 2, label)], "Speaker": [(0, 2, speaker)]}
    return rows(check(write("a.eaf", eaf(tiers)), importer="ord"), "rule", *columns)


@pytest.mark.parametrize(
    ("label", "count"), [("S01#S01#F1", 1), ("S01@F1@F1", 1), ("S01#F1#S01", 0), ("S01@F1", 0)]
)
def test_a_change_to_the_same_speaker(write, label, count):
    phrase = "ну {0} да {0} вот //".format(label[3])
    assert phrase_findings(write, phrase, label) == ["speaker-change"] * count


@pytest.mark.parametrize(
    ("label", "meant"),
    [
        ("(a-a) да //", "а-а"),
        ("(э-a) да //", "э-а"),
        ("[a] да //", "а"),
        ("да (c другом) //", "с"),
        ("«a ты» //", "а"),
        ("a(:) да //", "а"),
    ],
)
def test_look_alikes_beside_brackets_and_hyphens(write, label, meant):
    expected = ("look-alike", f'Type it again as "{meant}".')
    assert phrase_findings(write, label, "S01", "mend") == [expected]


@pytest.mark.parametrize("name", ["Morphems-orth", "Morphems-gram"])
def test_morphemes_are_held_to_their_word_without_the_tier_between(write, name):
    tiers = {"Frase": [(0, 3, "ну вот //")], "Speaker": [(0, 3, "S01")]}
    tiers["Words"] = [(0, 1, "ну"), (1, 2, "вот")]
    tiers[name] = [(0, 1, "ну"), (1, 1.5, "во"), (1.5, 2.4, "т")]
    report = check(write("a.eaf", eaf(tiers)), importer="ord")
    assert rows(report, *PLACE) == [(name, 1.5, "outside-parent")]
    assert "400 ms" in rows(report, "message")[0]


def test_what_only_looks_like_a_slip(write):
    labels = ["SMS-ка и iPhoneом", "витамин C в XX веке", "это a priori ясно", "famly[f{mli] so"]
    labels += ["X-лучи и витамин (C)"]
    labels += ["quoi\xa0? non", "one line\nand another", "5 < 6 and more", "ну ok" + " ладно" * 20]
    path = write("a.eaf", eaf({"Ann": [(n, n + 1, label) for n, label in enumerate(labels)]}))
    assert rows(check(path), "message") == []


def test_units_fillers_and_zero_endings_still_spell(write):
    words = [(0, 1, "Как"), (1, 2, "бы"), (2, 3, "э-э"), (3, 4, "кот")]
    tiers = {"Frase": [(0, 4, "как_бы(:) (э-э) по... кот //")], "Speaker": [(0, 4, "S1")]}
    tiers |= {"Words": words, "Morphems-orth": [(3, 3.9, "кот-"), (3.9, 4, "Ø")]}
    assert rows(check(write("a.eaf", eaf(tiers)), importer="ord"), "message") == []


def test_a_habit_of_a_whole_tier_is_one_finding(write):
    path = write("a.eaf", eaf({"Ann": [(n, n + 1, "so it is ") for n in range(30)]}))
    [message] = rows(check(path), "message")
    assert "likewise in 29 more" in message


def test_unreadable_and_absent_files_are_findings(write, tmp_path):
    write("cut.eaf", LINKED[:300]), write("empty.TextGrid", ""), write("good.eaf", LINKED)
    report = check(tmp_path, tmp_path / "absent.eaf", importer="ord")
    unreadable = [(name, "unreadable") for name in ("absent.eaf", "cut.eaf", "empty.TextGrid")]
    assert rows(report, "file", "rule") == [*unreadable, ("good.eaf", "white-space")]
    assert not report.ok


def test_no_damage_crashes_the_check_or_the_copies(write, tmp_path):
    chance, grid = Random(5), textgrid(episode(Random(1), 3)).encode()
    for number in range(60):
        write(f"in/{number}.TextGrid", damaged(grid, chance))
        attribute = chance.choice(list(re.finditer(r' \w+="([^"]*)"', LINKED)))
        start, end = attribute.span(chance.randrange(2))
        filling = chance.choice(["", "a1", "ts3", "Words", "-5"]) * (start > attribute.start())
        write(f"in/e{number}.eaf", LINKED[:start] + filling + LINKED[end:])
    report = check(tmp_path / "in", importer="ord", annotate=tmp_path / "out")
    unreadable = rows(report, "rule").count("unreadable")
    assert 0 < unreadable == 120 - len(list((tmp_path / "out").glob("[!.]*")))


def test_an_importer_sets_rules_and_severities(write):
    rules = """extends = "ord"
        [checks.severity]
        white-space = "off"
        vocabulary = "warning"
        [checks.values]
        Speaker = ["S01"]"""
    report = check(write("a.eaf", LINKED), importer=write("mine.toml", rules))
    assert rows(report, *PLACE, "severity") == [("Speaker", 4, "vocabulary", "warning")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("tolerence = 1", 'Did you mean "tolerance"'),
        ('severity = { overlaps = "off" }', 'Did you mean "overlap"'),
        ('severity = { overlap = "fatal" }', "severity.overlap"),
        ('severity = "off"', "checks.severity"),
        ('required_tiers = "Frase"', "square brackets"),
        ('brackets = ["("]', "opening and a closing"),
        ('patterns = { Voice = "(" }', "the pattern"),
    ],
)
def test_a_wrong_checks_table_is_refused(write, line, cause):
    with pytest.raises(UsageError, match=cause):
        check("a.eaf", importer=write("mine.toml", f'extends = "speech"\n[checks]\n{line}'))


def test_the_manual_lists_every_rule():
    manual = (ROOT / "docs" / "checks.md").read_text("utf-8")
    assert [rule for rule in RULES if f"| `{rule}` |" not in manual] == []
