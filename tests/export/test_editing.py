"""`edit`: the expected files are made by plain replacements in the sources' text."""

import random
from pathlib import Path

import pytest

import ordcorpus
from ordcorpus.errors import UsageError
from ordcorpus.ingest.readers.transcripts import read_annotations
from tests.support.helpers import eaf, rows, textgrid, tokens
from tests.support.speech_helpers import Speech
from tests.system.test_fuzzing import fuzz

ELAN = """<?xml version='1.0' encoding='ENCODING'?>
<!-- a colour <TIER TIER_ID="tx"> -->
<ANNOTATION_DOCUMENT AUTHOR = 'colour' FORMAT="3.0">
\t<HEADER><PROPERTY NAME="lastUsedAnnotationId">7</PROPERTY></HEADER>
\t<TIME_ORDER>
\t\t<TIME_SLOT TIME_SLOT_ID="ts1" TIME_VALUE="0" />
\t\t<TIME_SLOT TIME_SLOT_ID="ts2" TIME_VALUE="900" />
\t</TIME_ORDER>
\t<TIER TIER_ID='tx' LINGUISTIC_TYPE_REF="tx">
\t\t<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a1" TIME_SLOT_REF1="ts1" TIME_SLOT_REF2="ts2">
\t\t\t<ANNOTATION_VALUE>the colour of café colours</ANNOTATION_VALUE>
\t\t</ALIGNABLE_ANNOTATION></ANNOTATION>
\t</TIER>
\t<TIER TIER_ID="act" PARENT_REF='tx' LINGUISTIC_TYPE_REF="act">
\t\t<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="a2" ANNOTATION_REF="a1" CVE_REF="e1">
\t\t\t<ANNOTATION_VALUE>&#97;sk</ANNOTATION_VALUE>
\t\t</REF_ANNOTATION></ANNOTATION>
\t</TIER>
\t<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="tx" TIME_ALIGNABLE="true"/>
\t<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="act" CONSTRAINTS="Symbolic_Association"
\t\tCONTROLLED_VOCABULARY_REF="acts"/>
\t<CONTROLLED_VOCABULARY CV_ID="acts">
\t\t<CV_ENTRY_ML CVE_ID="e1"><CVE_VALUE LANG_REF="und">ask</CVE_VALUE></CV_ENTRY_ML>
\t\t<CV_ENTRY_ML CVE_ID="e2"><CVE_VALUE LANG_REF="und">tell</CVE_VALUE></CV_ENTRY_ML>
\t</CONTROLLED_VOCABULARY>
</ANNOTATION_DOCUMENT>""".replace("ENCODING", "UTF-8")
TIERS = {"tx": [(0, 1, "the colour of café colours")], "act": [(0, 1, "ask")], "n": [(0, 1, "x")]}


def edited(path, **options):
    [row] = ordcorpus.edit(path, into=path.parent / "new", overwrite=True, **options)
    assert row["status"] != "refused", row
    return (path.parent / "new" / path.name).read_bytes()


def labels(content, name):
    document = read_annotations(content, Path(name))
    return {tier.name: [a.value for a in tier.annotations] for tier in document.tiers}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-be", "utf-16-le", "latin-1"])
def test_every_other_byte_stays(write, encoding, line_end):
    def saved(text):
        declared = {"latin-1": "ISO-8859-1"}.get(encoding, encoding[:6].strip("-").upper())
        text = text.replace("UTF-8", declared).replace("\n", line_end)
        return ("\ufeff" * ("16" in encoding) + text).encode(encoding)

    options = {"replace": {"colour": '<"hue">'}, "rename_tier": "tx=Ann's"}
    expected = ELAN.replace("the colour", 'the &lt;"hue"&gt;').replace("'tx'", "'Ann&#x27;s'")
    assert edited(write("a.eaf", saved(ELAN)), **options) == saved(expected)
    grid = textgrid(TIERS)
    expected = grid.replace("the colour", 'the <""hue"">').replace('"tx"', '"Ann\'s"')
    assert edited(write("a.TextGrid", saved(grid)), **options) == saved(expected)


@pytest.mark.parametrize(
    ("label", "replace", "match", "expected"),
    [
        ("can can't scan can.", {"can": "X"}, "word", "X can't scan X."),
        ("can scan", {"can": "X"}, "part", "X sX"),
        ("a can", {"can": "X", "a can": "Y"}, "label", "Y"),
        ("a b a", {"a": "b", "b": "a"}, "word", "b a b"),
        ("cafe\u0301 cafe", {"café": "X"}, "word", "X cafe"),
        ("cafe\u0301 cafe", {"e": "X"}, "part", "cafe\u0301 cafX"),
        ("猫がいる", {"猫": "犬"}, "word", "犬がいる"),
        ("so(.) a.b", {"(.)": r"\1"}, "word", r"so\1 a.b"),
    ],
)
def test_what_is_matched(write, label, replace, match, expected):
    path = write("a.eaf", eaf({"tx": [(0, 1, label)]}))
    assert labels(edited(path, replace=replace, match=match), "a.eaf") == {"tx": [expected]}


def test_a_link_to_a_vocabulary_follows_the_label(write):
    path, plain = write("a.eaf", ELAN), ELAN.replace("&#97;sk", "{}")
    expected = plain.format("tell").replace('CVE_REF="e1"', 'CVE_REF="e2"')
    assert edited(path, replace={"ask": "tell"}).decode() == expected
    expected = plain.format("beg").replace(' CVE_REF="e1"', "")
    assert edited(path, replace={"ask": "beg"}).decode() == expected


def test_a_copy_has_its_own_ids_and_slots_and_dropping_it_leaves_no_trace(write):
    content = edited(write("a.eaf", ELAN), copy_tier="tx=n", replace={"of": "in"}, tier="n")
    assert labels(content, "a.eaf")["n"] == ["the colour in café colours"]
    assert labels(content, "a.eaf")["tx"] == ["the colour of café colours"]
    assert b'ANNOTATION_ID="a8" TIME_SLOT_REF1="ts3" TIME_SLOT_REF2="ts4"' in content
    assert edited(write("b.eaf", content), drop_tier="n").decode() == ELAN.replace(">7<", ">8<")


def test_a_textgrids_tiers_are_as_if_it_had_been_written_with_them(write):
    chance = random.Random(5)
    for _ in range(20):
        copied, dropped = (
            chance.choice(list(TIERS)),
            chance.sample(list(TIERS), chance.randint(0, 3)),
        )
        expected = {}
        for name, intervals in TIERS.items():
            expected |= {} if name in dropped else {name: intervals}
            expected |= {"copy": intervals} if name == copied else {}
        path = write("a.TextGrid", textgrid(TIERS))
        assert edited(path, copy_tier=f"{copied}=copy", drop_tier=dropped).decode() == textgrid(
            expected
        )


def test_the_long_form_is_numbered_anew(write, tmp_path):
    def long_form(*names):
        tiers = [
            ordcorpus.Tier(name, annotations=[ordcorpus.Annotation("so", 0, 1)]) for name in names
        ]
        return ordcorpus.save_document(ordcorpus.Document(tiers), tmp_path / f"{names[0]}.TextGrid")

    assert (
        edited(long_form("a", "b"), copy_tier="a=c", drop_tier="a")
        == long_form("c", "b").read_bytes()
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"drop_tier": "tx"}, "drop them too: act"),
        ({"rename_tier": "tx=act"}, 'two tiers named "act"'),
        ({"copy_tier": "tx=act"}, 'two tiers named "act"'),
    ],
)
def test_an_edit_that_would_break_a_file_is_refused(write, tmp_path, options, cause):
    [row] = ordcorpus.edit(write("a.eaf", ELAN), into=tmp_path / "new", **options)
    assert row["status"] == "refused"
    assert cause in row["message"]
    assert not (tmp_path / "new").exists()


def test_it_shows_the_changes_and_writes_only_into_another_folder(run, write, tmp_path):
    path = write("in/day/a.eaf", ELAN)
    write("in/b.TextGrid", textgrid({"tx": [(0, 1, "no")]}))
    command = ["edit", tmp_path / "in", "--replace", "colour", "color"]
    assert "the color of café colours" in run(*command).stdout
    assert [entry.name for entry in tmp_path.iterdir()] == ["in"]
    assert run(*command, "--into", tmp_path / "in", "--overwrite").exit_code == 2
    assert run(*command, "--into", tmp_path / "out").exit_code == 0
    assert path.read_text("utf-8") == ELAN
    assert (tmp_path / "out/b.TextGrid").read_bytes() == (tmp_path / "in/b.TextGrid").read_bytes()
    other = run(*command[:-1], "hue", "--into", tmp_path / "out", "--format", "csv")
    assert "--overwrite overwrites it" in other.stdout
    assert b"the color of" in (tmp_path / "out/day/a.eaf").read_bytes()


def test_a_mistyped_tier_is_an_error(write):
    with pytest.raises(UsageError, match='no file has a tier "acts"'):
        ordcorpus.edit(write("a.eaf", ELAN), drop_tier="acts")


def test_a_corpus_gets_new_versions_that_outlast_an_import(corpus, write):
    corpus.add(path := write("a.eaf", ELAN))
    assert rows(corpus.edit(replace={"colour": "hue"}), "status") == ["to change"]
    assert "hue" not in tokens(corpus, "lc")
    assert rows(corpus.edit(replace={"colour": "hue"}, apply=True), "status") == ["edited"]
    corpus.add(path)
    assert len(corpus.search("the hue")) == 1
    assert sorted(rows(corpus.history("a"), "version", "action")) == [
        (1, "imported"),
        (2, "edited"),
    ]
    corpus.add(write("a.eaf", ELAN.replace("&#97;sk", "tell")))
    assert len(corpus.search('"hue" within <act="tell"/>')) == 1
    corpus.restore("a", 1)
    assert len(corpus.search("the colour")) == 1


@pytest.mark.parametrize(
    ("name", "text"), [("a.eaf", ELAN), ("a.TextGrid", textgrid(TIERS))], ids="ep"
)
def test_damaged_files_raise_only_our_errors(write, name, text):
    options = {
        "replace": {"of": "in"},
        "copy_tier": "tx=c",
        "drop_tier": "act",
        "rename_tier": "c=d",
    }
    fuzz(lambda damaged: ordcorpus.edit(write(name, damaged), **options), [text], 150)


@pytest.mark.parametrize("kind", [eaf, textgrid])
def test_a_copy_never_changes_what_is_counted(write, kind):
    chance = random.Random(19)
    names = ["Ann", "Ann - words", "text", "tx@Ann", "words", "Speaker 1", "comments", "gloss"]
    copies = ["backup", "Bob", "Bob - words", "norm", "tx@old", "Ann 2", "old words", "Ann text"]
    for _ in range(40):
        name, copy = chance.choice(names), chance.choice(copies)
        labels = chance.choices(["yes", "no", "oh yes", "we went to town"], k=chance.randint(1, 6))
        tiers = {name: [(n, n + 1, label) for n, label in enumerate(labels)]}
        if name in ("comments", "gloss"):
            tiers["Cy"], copy = [(7, 9, "what a pity")], chance.choice(["backup", "Bob", "norm"])
        path = write("a.eaf" if kind is eaf else "a.TextGrid", kind(tiers))
        changed = {"replace": {"yes": "yeah"}, "tier": copy} if chance.random() < 0.5 else {}
        content = edited(path, copy_tier=f"{name}={copy}", **changed)
        assert Speech(content).said == Speech(path.read_bytes()).said, (name, copy, labels)


def test_a_copy_is_marked_only_where_it_would_be_counted(write):
    path = write("a.TextGrid", textgrid({"Ann": [(0, 1, "yes")], "ft": [(0, 1, "ja")]}))
    [row] = ordcorpus.edit(path, copy_tier="Ann=norm")
    assert row["message"] == "1 tier copied, 1 tier marked (not speech)"
    assert "norm (not speech)" in labels(edited(path, copy_tier="Ann=norm"), path.name)
    assert "notes" in labels(edited(path, copy_tier="Ann=notes"), path.name)
    assert Speech(edited(path, copy_tier="Ann=Bob", drop_tier="Ann")).said == {"Bob": "yes"}


def test_a_named_file_of_another_format_gets_its_row(write):
    [row] = ordcorpus.edit(write("a.cha", "@UTF8\n@Begin\n*A:\tso .\n@End\n"), replace={"so": "oh"})
    assert (row["status"], row["message"]) == (
        "refused",
        "a CHAT file is not edited; convert it to ELAN first",
    )
