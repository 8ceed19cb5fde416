"""Comparing and merging versions, on cases that can be counted by eye."""

from pathlib import Path

import parselmouth
import pytest
from lxml import etree
from parselmouth.praat import call

from ordcorpus.errors import SourceError
from ordcorpus.ingest.readers.snapshots import snapshot_of
from ordcorpus.ingest.readers.transcripts import read_annotations
from ordcorpus.merging import Change, changes, distance, is_equivalent, loss, merge
from tests.support.helpers import eaf, textgrid
from tests.support.speech_helpers import elan, tier

A, B, C = (0, 1, "ну вот"), (1, 2, "да"), (5, 6, "пока")
both_formats = pytest.mark.parametrize("save", [eaf, textgrid])


def snapshot(text, encoding=None):
    data = text if isinstance(text, bytes) else text.encode()
    return snapshot_of(data, Path("x.eaf" if data.startswith(b"<") else "x.TextGrid"), encoding)


def file(save, tiers):
    """All TextGrids end at 100 s, with the annotation on a last tier."""
    tiers = tiers if isinstance(tiers, dict) else {"A": tiers}
    return snapshot(save(tiers | {"end": [(99, 100, "end")]}))


def read(content):
    tiers = read_annotations(content, snapshot(content).path).tiers
    return {
        t.name: [(a.start, a.end, a.value) for a in t.annotations] for t in tiers if t.name != "end"
    }


def merged(*versions, prefer=None):
    return merge(*map(snapshot, versions), prefer)


@both_formats
@pytest.mark.parametrize(
    ("stored", "incoming", "expected"),
    [
        ([(0, 1, "ну"), B, C], [A, B, (5, 6, "всё")], [(0, 1, "ну"), B, (5, 6, "всё")]),
        ([A, (1, 2, "нет"), C], [A, (1, 3, "да"), C], [A, (1, 3, "нет"), C]),
        ([A, C], [A, B, (3, 4, "э"), C], [A, (3, 4, "э"), C]),
        ([A, B, (2, 3, "а"), C], [A, B, (3, 4, "б"), C], [A, B, (2, 3, "а"), (3, 4, "б"), C]),
        ([A, B, (3, 4, "э")], [B, (3, 4, "э"), C], [B, (3, 4, "э")]),
        ([A, B, (4, 6, "пока")], [A, B, (5, 7, "пока")], [A, B, (4, 7, "пока")]),
        ([(0, 0.5, "ну"), (0.5, 1, "вот"), B, C], [A, B], [(0, 0.5, "ну"), (0.5, 1, "вот"), B]),
        (
            [(10, 11, "ну вот"), (11, 12, "да"), (15, 16, "пока")],
            [A, (1, 2, "нет"), C],
            [(10, 11, "ну вот"), (11, 12, "нет"), (15, 16, "пока")],
        ),
    ],
)
def test_different_changes_are_both_kept(save, stored, incoming, expected):
    for sides in ((stored, incoming), (incoming, stored)):
        content, clashes = merge(*(file(save, version) for version in ([A, B, C], *sides)))
        assert (read(content), clashes) == ({"A": expected}, [])


@both_formats
@pytest.mark.parametrize(
    ("stored", "incoming", "cause"),
    [
        ([(0, 1, "но вот"), B], [(0, 1, "ну вон"), B], "changed the label"),
        ([A, (1, 3, "да")], [A, (1, 4, "да")], "same boundary"),
        ([A], [A, (1, 2, "нет")], "deleted it"),
        ([A], [A, (1, 3, "да")], "deleted it"),
        ([A, (1, 3, "да")], [A, B, (2.5, 4, "э")], "overlap"),
        ([A, B, (3, 4, "а")], [A, B, (3, 4, "б")], "added"),
        ([A, B, (3, 4, "а")], [A, B, (3.5, 4.5, "а")], "overlap"),
        ([A, (1.6, 2, "да")], [A, (1, 1.4, "да")], "no time"),
    ],
)
def test_a_clash_is_held_back_or_won(save, stored, incoming, cause):
    # Each side has a further change, which is kept whoever wins.
    first, second = (8, 9, "один"), (10, 11, "два")
    versions = [file(save, v) for v in ([A, B], [*stored, first], [*incoming, second])]
    content, [clash] = merge(*versions)
    assert content is None
    assert (clash.tier, cause in clash.cause) == ("A", True)
    assert read(merge(*versions, "stored").content) == {"A": [*stored, first, second]}
    assert read(merge(*versions, "incoming").content) == {"A": [*incoming, first, second]}


def test_a_clash_shows_the_three_labels():
    [clash] = merge(*(file(eaf, [A, (1, 2, label)]) for label in ("да", "нет", "ага"))).clashes
    assert clash == ("A", 1, 2, "да", "нет", "ага", "both sides changed the label")


@both_formats
def test_an_addition_in_the_old_time_clashes_with_a_shift_of_everything(save):
    shifted = [(start + 10, end + 10, label) for start, end, label in (A, B, C)]
    [clash] = merge(*(file(save, v) for v in ([A, B, C], shifted, [A, B, (3, 4, "э"), C]))).clashes
    assert "shifted all by 10.0 s" in clash.cause


@both_formats
def test_a_repeated_label_elsewhere_is_not_the_deleted_one(save):
    base, stored = [A, B, C, (7, 8, "так")], [A, C, (7, 8, "так"), (20, 21, "да")]
    incoming = [A, (1, 2, "нет"), C, (7, 8, "так")]
    [clash] = merge(*(file(save, version) for version in (base, stored, incoming))).clashes
    assert (clash.stored, clash.incoming) == (None, "нет [1–2]")


@both_formats
def test_tiers_are_renamed_added_deleted_and_swapped(save):
    base = file(save, {"A": [A, B], "B": [C], "C": [B]})
    incoming = file(save, {"A": [A, B, (3, 4, "э")], "B": [C], "C": [B], "D": [C]})
    renamed = file(save, {"Аня": [A, B], "B": [C], "E": [A]})
    expected = {"Аня": [A, B, (3, 4, "э")], "B": [C], "E": [A], "D": [C]}
    assert read(merge(base, renamed, incoming).content) == expected
    swapped = file(save, {"B": [A, B], "A": [C], "C": [B]})
    expected = {"B": [A, B, (3, 4, "э")], "A": [C], "C": [B], "D": [C]}
    assert read(merge(base, swapped, incoming).content) == expected


@both_formats
@pytest.mark.parametrize(
    ("stored", "incoming"),
    [
        ({}, {"A": [A, B, C]}),
        ({"X": [A, B]}, {"Y": [A, B]}),
        ({"X": [A, B]}, {"A": [A, B], "X": [C]}),
    ],
)
def test_tiers_clash(save, stored, incoming):
    versions = [file(save, version) for version in ({"A": [A, B]}, stored, incoming)]
    assert len(merge(*versions).clashes) == 1
    assert read(merge(*versions, "stored").content) == stored
    assert read(merge(*versions, "incoming").content) == incoming


def glossed(phrases, words, glosses):
    return elan(
        tier("A", phrases),
        tier("words", words, "A", "parts"),
        tier("gloss", glosses, "words", "one"),
    )


def test_chains_merge_although_every_id_has_changed():
    content, _ = merged(
        glossed([A, B], ["ну вот", "да"], ["well", "so", "yes"]),
        glossed([A, B], ["э ну вот", "да"], ["er", "well", "so", "yes"]),
        glossed([A, B], ["ну вот так", "да"], ["well", "here", "thus", "yes"]),
    )
    glosses = read_annotations(content, Path("x.eaf")).tiers[2].annotations
    assert [(gloss.parent.value, gloss.value) for gloss in glosses] == [
        ("э", "er"),
        ("ну", "well"),
        ("вот", "here"),
        ("так", "thus"),
        ("да", "yes"),
    ]


def test_work_under_a_deleted_parent_clashes():
    base = glossed([A, B], ["ну вот", "да"], ["well", "so", "yes"])
    deleted = glossed([B], ["да"], ["yes"])
    for worked in (
        glossed([A, B], ["ну вот", "да"], ["well", "here", "yes"]),
        glossed([A, B], ["ну вот так", "да"], ["well", "so", "thus", "yes"]),
    ):
        assert merged(base, deleted, worked).content is None
        assert merged(base, deleted, worked, prefer="stored").content == deleted.encode()
        assert read(merged(base, deleted, worked, prefer="incoming").content) == read(
            worked.encode()
        )


def test_a_child_may_not_end_up_outside_its_parent():
    def version(end, children):
        return elan(tier("A", [(0, end, "фраза")]), tier("noise", children, "A", "in"))

    [clash] = merged(version(9, []), version(5, []), version(9, [(6, 7, "стук")])).clashes
    assert (clash.tier, clash.cause) == ("noise", "it would lie outside its parent")


RICH = """<?xml version="1.0" encoding="UTF-8"?><!-- first --><!-- second -->
<ANNOTATION_DOCUMENT AUTHOR="Аня" DATE="2020" VERSION="3.0" xmlns:x="urn:x" x:origin="field">
<LICENSE LICENSE_URL="cc-by">free</LICENSE>
<HEADER><MEDIA_DESCRIPTOR MEDIA_URL="file:///home/a/talk.wav"/>
<PROPERTY NAME="place">Тверь</PROPERTY>
</HEADER><TIME_ORDER><!-- slots -->
<TIME_SLOT TIME_SLOT_ID="t1" TIME_VALUE="0" x:sure="no"/>
<TIME_SLOT TIME_SLOT_ID="t2" TIME_VALUE="9"/>
<TIME_SLOT TIME_SLOT_ID="t3" TIME_VALUE="20"/></TIME_ORDER>
<TIER TIER_ID="A" LINGUISTIC_TYPE_REF="tag" x:colour="red"><!-- check this -->
<ANNOTATION x:seen="1"><ALIGNABLE_ANNOTATION ANNOTATION_ID="a1" TIME_SLOT_REF1="t1"
TIME_SLOT_REF2="t2" CVE_REF="c1">
<ANNOTATION_VALUE>noun</ANNOTATION_VALUE><x:note>hm</x:note></ALIGNABLE_ANNOTATION>
</ANNOTATION><ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a2" TIME_SLOT_REF1="t2"
TIME_SLOT_REF2="t3"><ANNOTATION_VALUE>two</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="tag" CONTROLLED_VOCABULARY_REF="pos" LEXICON_REF="lr1"/>
<CONTROLLED_VOCABULARY CV_ID="pos">
<CV_ENTRY_ML CVE_ID="c1"><CVE_VALUE LANG_REF="en">noun</CVE_VALUE></CV_ENTRY_ML>
<CV_ENTRY_ML CVE_ID="c2"><CVE_VALUE LANG_REF="en">verb</CVE_VALUE></CV_ENTRY_ML>
</CONTROLLED_VOCABULARY><LEXICON_REF LEX_REF_ID="lr1" NAME="words"/>
<REF_LINK_SET LINK_SET_ID="s"><CROSS_REF_LINK REF_LINK_ID="l1" REF1="a1" REF2="a2"/></REF_LINK_SET>
</ANNOTATION_DOCUMENT><!-- last -->"""
END = "</ANNOTATION_DOCUMENT>"


def rich(*replacements):
    text = RICH
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def test_a_merged_elan_file_keeps_what_we_do_not_interpret():
    stored = ("Тверь", "Псков", "/home/a", "/C:/b", "2020", "2021", ">two<", ">2<")
    incoming = (">free<", ">libre<", '"a1"', '"a7"', '"a2"', '"a1"', "check this", "checked")
    content, clashes = merged(RICH, rich(*stored), rich(*incoming, "/home/a", "/c", "2020", "2022"))
    assert clashes == []
    assert is_equivalent(snapshot(content), snapshot(rich(*stored, *incoming)))
    text = content.decode()
    for kept in (
        *("<!-- first -->", "<!-- slots -->", "<!-- checked -->", "<!-- last -->", ">libre<"),
        *('x:origin="field"', 'x:sure="no"', 'x:colour="red"', 'x:seen="1"', ">hm</x:note>"),
        *('CVE_REF="c1"', 'LEXICON_REF="lr1"', 'LEX_REF_ID="lr1"', 'REF1="a1" REF2="a2"', "Псков"),
    ):
        assert text.count(kept) == 1, kept
    assert text.index("first") < text.index("second")


def test_both_sides_number_their_external_references_alike():
    def version(name, url):
        declared = f'<EXTERNAL_REF EXT_REF_ID="er1" TYPE="resource_url" VALUE="{url}"/>'
        return rich(f'ID="{name}"', f'ID="{name}" EXT_REF="er1"', END, declared + END)

    root = etree.fromstring(merged(RICH, version("a1", "one"), version("a2", "two")).content)
    urls = {link.get("EXT_REF_ID"): link.get("VALUE") for link in root.iter("EXTERNAL_REF")}
    assert [urls[a.get("EXT_REF")] for a in root.iter("ALIGNABLE_ANNOTATION")] == ["one", "two"]


def test_an_entry_that_both_sides_added_is_one_entry():
    def version(name, *more):
        entry = f'<CV_ENTRY_ML CVE_ID="{name}"><CVE_VALUE>two</CVE_VALUE></CV_ENTRY_ML>'
        return rich(
            "</CONTROLLED", entry + "</CONTROLLED", 'ID="a2"', f'ID="a2" CVE_REF="{name}"', *more
        )

    content, _ = merged(RICH, version("x1"), version("y1", "Тверь", "Псков"))
    assert is_equivalent(snapshot(content), snapshot(version("x1", "Тверь", "Псков")))


@pytest.mark.parametrize(
    ("stored", "incoming"),
    [
        (("Тверь", "Псков"), ("Тверь", "Омск")),
        (('CVE_ID="c2"', 'CVE_ID="c3"', "verb", "adverb"), ('ID="a2"', 'ID="a2" CVE_REF="c2"')),
        (('"tag"', '"label"'), ("</TIER>", '</TIER><TIER TIER_ID="B" LINGUISTIC_TYPE_REF="tag"/>')),
        (('"red"', '"blue"'), ('"red"', '"green"')),
    ],
)
def test_settings_clash(stored, incoming):
    content, clashes = merged(RICH, rich(*stored), rich(*incoming))
    assert (content, len(clashes)) == (None, 1)


def test_a_side_without_changes_leaves_the_others_very_bytes():
    resaved = rich("2020", "2021", "/home/a", "/b", '"t1"', '"ts9"', '"a1"', '"a3"')
    edited, further = rich(">two<", ">2<"), rich(">two<", ">2<", "Тверь", "Псков")
    assert merged(RICH, resaved, edited) == (edited.encode(), [])
    assert merged(RICH, edited, resaved) == (edited.encode(), [])
    assert merged(RICH, further, edited) == (further.encode(), [])
    assert distance(snapshot(RICH), snapshot(resaved)) == (0, 0)
    assert not is_equivalent(snapshot(RICH), snapshot(rich("verb", "Verb")))


GRID = """"ooTextFile" "TextGrid" 0 10 <exists> 3
"IntervalTier" "A" 0 10 4  0 1 "caf\\e'"  1 2 ""  2 3 ""  3 10 ""
"IntervalTier" "A" 0 10 1  0 10 "два"
"TextTier" "tone" 0.5 9 1  4 "H"
"""


def test_a_merged_textgrid_keeps_trigraphs_points_namesakes_spans_and_bare_boundaries(tmp_path):
    stored = GRID.replace('1 2 ""', '1 2 "раз"').replace('1  4 "H"', '2  4 "H" 5 "L"')
    incoming = GRID.replace("два", "три").replace('3 ""  3 10', '3.5 ""  3.5 10')
    versions = GRID.encode("cp1251"), stored.encode("utf-16"), incoming.encode()
    content, _ = merge(*(snapshot(data, "cp1251") for data in versions))
    (tmp_path / "x.TextGrid").write_bytes(content)
    grid = parselmouth.read(str(tmp_path / "x.TextGrid"))
    assert [call(grid, "Get tier name", n) for n in (1, 2, 3)] == ["A", "A", "tone"]
    assert [call(grid, "Get label of interval", 1, n) for n in (1, 2)] == ["caf\\e'", "раз"]
    assert [call(grid, "Get end time of interval", 1, n) for n in (1, 2, 3, 4)] == [1, 2, 3.5, 10]
    assert [call(grid, "Get label of point", 3, n) for n in (1, 2)] == ["H", "L"]
    tiers = read_annotations(content, Path("x.TextGrid"), "cp1251").tiers
    assert (tiers[1].annotations[0].value, tiers[2].span) == ("три", (0.5, 9))


def test_a_textgrid_is_not_cut_short_of_the_other_sides_annotation():
    versions = GRID, GRID.replace("0.5 9 1", "0.5 6 1"), GRID.replace('1  4 "H"', '2  4 "H" 8 "L"')
    assert merged(*versions).content is None
    assert read(merged(*versions, prefer="stored").content)["tone"] == [(4, 4, "H")]
    assert is_equivalent(
        snapshot(merged(*versions, prefer="incoming").content), snapshot(versions[2])
    )


@both_formats
def test_changes_and_distance(save):
    before = file(save, {"A": [A, B, C], "B": [B]})
    after = file(save, {"A": [(0, 1.001, "ну вон"), (3, 4, "э э"), C], "Боря": [B]})
    assert changes(before, after) == [
        Change("Боря", None, None, "B", "Боря", "tier renamed"),
        Change("A", 0, 1.001, "ну вот", "ну вон", "label"),
        Change("A", 0, 1.001, "ну вот [0–1]", "ну вон [0–1.001]", "boundary"),
        Change("A", 1, 2, "да", None, "deleted"),
        Change("A", 3, 4, None, "э э", "added"),
    ]
    assert distance(before, after) == (4, 4)
    assert [c.kind for c in changes(None, before)] == ["tier added"] * 3 + ["added"] * 5
    assert [c.kind for c in changes(before, None)] == ["tier deleted"] * 3 + ["deleted"] * 5


def test_a_bad_file_is_refused_when_it_is_first_needed():
    bad = snapshot("<ANNOTATION_DOCUMENT>")
    with pytest.raises(SourceError, match="not well-formed"):
        is_equivalent(bad, bad)


WORDS = ["привет", "как", "дела", "хорошо", "спасибо", "пока"]
TALK = [(n * n, n * n + 0.8, word) for n, word in enumerate(WORDS, 1)]
EVEN = [(n, n + 1, word) for n, word in enumerate(WORDS)]


@pytest.mark.parametrize(
    ("before", "after", "lost"),
    [
        (TALK, TALK[:3], None),
        (TALK, TALK[:2], "4 of its 6 annotations would be lost (A 4)"),
        (TALK, [], "all its 6 annotations would be lost (A 6)"),
        (TALK, [(a, b, "") for a, b, _ in TALK], "all its 6 annotations would be lost (A 6)"),
        (TALK, [(a, b, f"word {a}") for a, b, _ in TALK], None),
        (TALK, [(a + 50, b + 50, word) for a, b, word in TALK], None),
        (TALK, [(a + a / 200, b + 0.1, word) for a, b, word in TALK], None),
        (EVEN, [(a, b, word.upper()) for a, b, word in EVEN], None),
        (
            EVEN,
            [(a, b, f"word {a}") for a, b, _ in EVEN],
            "all its 6 annotations would be lost (A 6)",
        ),
        ([], TALK, None),
        ([A], [(0, 1, "hello")], None),
        ([A], [C], "its 1 annotation would be lost (A 1)"),
    ],
)
@both_formats
def test_loss(save, before, after, lost):
    assert loss(snapshot(save({"A": before})), snapshot(save({"A": after}))) == lost
