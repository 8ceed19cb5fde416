"""The ELAN reader."""

import random
from pathlib import Path

import pytest

from ordcorpus.errors import SourceError
from ordcorpus.formats.speech.eaf import read_eaf
from ordcorpus.model.document import Media, VocabularyEntry
from tests.support.speech_helpers import Speech, damaged, elan, tier

FIVE_TYPES = elan(
    tier("text", [(1, 3, "cats sleep"), (4, 5, "yes")], who=" Ann "),
    tier("words", [(1, 2, "cats"), (2, 3, "sleep"), (4, 5, "yes")], "text", "time"),
    tier("stress", [(2.25, 2.5, "ee")], "text", "in"),
    tier("morphs", ["cat -s", "sleep", "yes"], "words", "parts"),
    tier("gloss", ["CAT", "PL", "SLEEP", "YES"], "morphs", "one"),
)


def read(text):
    return read_eaf(text.encode(), Path("a.eaf"))


def tiers(text):
    return {tier.name: tier for tier in read(text).tiers}


def spans(tier):
    return [(a.value, a.start, a.end, a.start_measured, a.end_measured) for a in tier.annotations]


def with_slots(times, *chain):
    """Tiers that each subdivide the one before, from (label, first slot, last slot)."""
    text = "<ANNOTATION_DOCUMENT><TIME_ORDER>"
    for slot, time in times.items():
        value = "" if time is None else f'TIME_VALUE="{time}"'
        text += f'<TIME_SLOT TIME_SLOT_ID="{slot}" {value}/>'
    text += "</TIME_ORDER>"
    for depth, annotations in enumerate(chain):
        parent = f'PARENT_REF="t{depth - 1}"' if depth else ""
        text += f'<TIER TIER_ID="t{depth}" {parent}>'
        text += "".join(
            f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="{label}" TIME_SLOT_REF1="{first}" '
            f'TIME_SLOT_REF2="{last}"><ANNOTATION_VALUE>{label}</ANNOTATION_VALUE>'
            "</ALIGNABLE_ANNOTATION></ANNOTATION>"
            for label, first, last in annotations
        )
        text += "</TIER>"
    return text + "</ANNOTATION_DOCUMENT>"


def test_all_five_tier_types_and_their_parents():
    assert [
        (t.kind, t.participant, [a.parent and a.parent.value for a in t.annotations])
        for t in read(FIVE_TYPES).tiers
    ] == [
        ("interval", "Ann", [None, None]),
        ("time_subdivision", None, ["cats sleep", "cats sleep", "yes"]),
        ("included_in", None, ["cats sleep"]),
        ("symbolic_subdivision", None, ["cats", "cats", "sleep", "yes"]),
        ("symbolic_association", None, ["cat", "-s", "sleep", "yes"]),
    ]


def test_a_chain_of_references_takes_the_nearest_aligned_time():
    gloss = tiers(FIVE_TYPES)["gloss"]
    assert spans(gloss)[:3] == [
        ("CAT", 1, 2, True, False),
        ("PL", 1, 2, False, True),
        ("SLEEP", 2, 3, True, True),
    ]
    assert {a.timing for a in gloss.annotations} == {"inherited"}


@pytest.mark.parametrize("seed", range(10))
def test_the_order_of_tiers_and_annotations_in_the_file_does_not_matter(seed):
    chance = random.Random(seed)
    head, _, rest = FIVE_TYPES.partition("<TIER ")
    body, _, tail = f"<TIER {rest}".rpartition("</TIER>")
    blocks = [block.strip().split("\n") for block in body.split("</TIER>")]
    chance.shuffle(blocks)
    body = "".join(h + "".join(chance.sample(a, len(a))) + "</TIER>" for h, *a in blocks)
    shuffled = {name: spans(tier) for name, tier in tiers(head + body + tail).items()}
    assert shuffled == {name: spans(tier) for name, tier in tiers(FIVE_TYPES).items()}


@pytest.mark.parametrize("order", ["apbqcde", "acdebpq"])
def test_nested_unaligned_slots_get_no_invented_times(order):
    times = {"a": 1000, "c": 4000, "d": 6000, "e": 7000}
    found = tiers(
        with_slots(
            {slot: times.get(slot) for slot in order},
            [("phrase", "a", "c"), ("later", "d", "e")],
            [("two", "b", "c"), ("one", "a", "b")],
            [("wo", "q", "c"), ("t", "b", "q"), ("o", "a", "p"), ("ne", "p", "b")],
        )
    )
    assert spans(found["t1"]) == [("one", 1, 4, True, False), ("two", 1, 4, False, True)]
    assert spans(found["t2"]) == [
        ("o", 1, 4, True, False),
        ("ne", 1, 4, False, False),
        ("t", 1, 4, False, False),
        ("wo", 1, 4, False, True),
    ]
    assert [a.parent.value for a in found["t2"].annotations] == ["one", "one", "two", "two"]
    assert {a.timing for a in found["t2"].annotations} == {"unaligned"}


def test_a_transcript_with_no_times_at_all_keeps_its_order():
    text = with_slots(dict.fromkeys("abcd"), [("then left", "c", "d"), ("we came", "a", "b")])
    speech = Speech(text, speech_tiers=["t0"])
    assert speech.sentences == ["we came", "then left"]
    assert set(speech.tokens("start", "end", "measured")) == {(None, None, (False, False))}


def test_an_empty_id_loses_no_part():
    morphs = tiers(
        FIVE_TYPES.replace('ANNOTATION_ID="a8"', 'ANNOTATION_ID=""').replace(
            'ANNOTATION_REF="a8"', 'ANNOTATION_REF=""'
        )
    )["morphs"]
    assert [a.value for a in morphs.annotations] == ["cat", "-s", "sleep", "yes"]


def test_media_links_and_vocabularies():
    document = read("""<ANNOTATION_DOCUMENT><HEADER><MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/a.wav"
        RELATIVE_MEDIA_URL="./a.wav" MIME_TYPE="audio/x-wav" TIME_ORIGIN="1500"/></HEADER>
        <TIER TIER_ID="Voice" LINGUISTIC_TYPE_REF="v"/>
        <LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="v" CONTROLLED_VOCABULARY_REF="new"/>
        <CONTROLLED_VOCABULARY CV_ID="old"><CV_ENTRY DESCRIPTION="noun">n</CV_ENTRY>
        </CONTROLLED_VOCABULARY>
        <CONTROLLED_VOCABULARY CV_ID="new"><CV_ENTRY_ML CVE_ID="v1">
          <CVE_VALUE LANG_REF="rus">шёпот</CVE_VALUE><CVE_VALUE LANG_REF="eng">whisper</CVE_VALUE>
        </CV_ENTRY_ML></CONTROLLED_VOCABULARY>
        <CONTROLLED_VOCABULARY CV_ID="far" EXT_REF="e1"/>
        <EXTERNAL_REF EXT_REF_ID="e1" VALUE="file:///C:/far.ecv"/></ANNOTATION_DOCUMENT>""")
    assert document.media == [Media("file:///C:/a.wav", "./a.wav", "audio/x-wav", 1.5)]
    assert document.tiers[0].vocabulary == "new"
    assert document.vocabularies == [
        VocabularyEntry("old", value="n", description="noun"),
        VocabularyEntry("new", "v1", "rus", "шёпот"),
        VocabularyEntry("new", "v1", "eng", "whisper"),
        VocabularyEntry("far", external_url="file:///C:/far.ecv"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("</ANNOTATION_DOCUMENT>", "", "not well-formed XML"),
        ("ANNOTATION_DOCUMENT", "html", "line 1: not an ELAN file"),
        ('"milliseconds"', '"seconds"', "times are in seconds"),
        ('REF1="ts1"', 'REF1="ts99"', 'a1 on "text" names the missing time slot ts99'),
        ('ANNOTATION_REF="a3"', 'ANNOTATION_REF="a99"', 'refers to a99, which is not on "words"'),
        ('TIME_SLOT_ID="ts2"', 'TIME_SLOT_ID="ts1"', "two time slots are named ts1"),
        ('TIER_ID="stress"', 'TIER_ID="words"', 'two tiers are named "words"'),
        ('TIER_ID="text"', 'TIER_ID="text" PARENT_REF="words"', "is its own ancestor"),
        ("cats sleep", "cats <b>sleep</b>", "a1 holds markup"),
    ],
)
def test_refusals_name_the_place_and_the_cause(old, new, cause):
    with pytest.raises(SourceError, match=cause) as caught:
        read(FIVE_TYPES.replace(old, new))
    assert caught.value.line


def test_a_damaged_file_is_imported_or_refused_but_never_crashes():
    chance, refused = random.Random(1), 0
    for _ in range(300):
        try:
            Speech(damaged(FIVE_TYPES.encode(), chance))
        except SourceError:
            refused += 1
    assert 0 < refused < 300


def test_an_entity_cannot_pull_in_another_file(write):
    other = write("other.txt", "private")
    doctype = f'<!DOCTYPE ANNOTATION_DOCUMENT [<!ENTITY e SYSTEM "{other.as_uri()}">]>'
    with pytest.raises(SourceError, match="not well-formed XML"):
        read(doctype + FIVE_TYPES.replace("cats sleep", "&e;"))
