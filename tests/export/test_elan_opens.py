"""What the reader of ELAN 7.0 needs of a file, beyond the schema."""

import random
import shutil
from itertools import pairwise
from math import inf
from pathlib import Path

import pytest
from lxml import etree

import ordcorpus
from ordcorpus.formats.speech.eaf import read_eaf
from ordcorpus.formats.speech.eaf_writing import eaf_with_tiers, write_eaf
from ordcorpus.formats.speech.tier_writing import ConversionLosses
from ordcorpus.model.document import Annotation, Document, Tier, VocabularyEntry
from tests.support.helpers import rows
from tests.support.paths import TEST_DATA

CASES = TEST_DATA / "elan"


def slot_times(data):
    values = (slot.get("TIME_VALUE") for slot in etree.fromstring(data).iter("TIME_SLOT"))
    return [value and int(value) for value in values]


def assert_sortable(data):
    """ELAN compares two slots by time if both have one, and otherwise by their places."""
    times = slot_times(data)
    for place in (place for place, time in enumerate(times) if time is None):
        before, after = ([t for t in s if t is not None] for s in (times[:place], times[place:]))
        assert max(before, default=-inf) <= min(after, default=inf)


def imported(tmp_path, name, **options):
    corpus = ordcorpus.open(tmp_path / "c.ordc", create=True)
    assert corpus.add(shutil.copy(CASES / name, tmp_path), **options).ok
    return corpus


def test_the_slots_of_hits_stand_in_order_of_time_among_unaligned_ones(tmp_path):
    corpus = imported(tmp_path, "unaligned-slots.eaf", speech_tier="Ann")
    assert corpus.search("well").export(tmp_path / "out", enclosing=True).ok
    times = slot_times((tmp_path / "out" / "unaligned-slots.eaf").read_bytes())
    assert len(times) > len(slot_times((CASES / "unaligned-slots.eaf").read_bytes()))
    timed = [time for time in times if time is not None]
    assert timed == sorted(timed)


@pytest.mark.parametrize("seed", range(30))
def test_added_slots_can_be_sorted_and_narrow_no_unaligned_annotation(seed):
    draw, spoken = random.Random(seed), Tier("Ann")
    for start in range(0, 40, 2):
        edges = [draw.random() < 0.6, *[False] * draw.randrange(3), draw.random() < 0.6]
        for first, last in pairwise(edges):
            timing = "aligned" if first and last else "unaligned"
            spoken.annotations.append(Annotation("a", start, start + 1, timing, first, last))
    data = write_eaf(Document([spoken]), ConversionLosses())
    starts = sorted(draw.sample(range(400), 30))
    hits = Tier("hits", annotations=[Annotation("h", s / 10, s / 10 + 0.05) for s in starts])
    grown = eaf_with_tiers(data, [hits], ConversionLosses())
    assert_sortable(grown)
    before, after = (
        {a.id: a for a in read_eaf(d, Path("a.eaf")).tiers[0].annotations} for d in (data, grown)
    )
    for name, old in before.items():
        new = after[name]
        assert new.end is None if old.end is None else new.end >= old.end
        assert (new.start or 0) <= (old.start or 0) or old.start is None


def test_each_language_of_a_vocabulary_has_its_description():
    document = read_eaf((CASES / "vocabulary.eaf").read_bytes(), Path("a.eaf"))
    document.vocabularies += [
        VocabularyEntry("tags", "c2", "rus", "глагол"),
        VocabularyEntry("tags", "c2", "eng", "verb"),
        VocabularyEntry("before 2.8", value="n"),
    ]
    root = etree.fromstring(write_eaf(document, ConversionLosses()))
    described = [v.xpath("DESCRIPTION/@LANG_REF") for v in root.iter("CONTROLLED_VOCABULARY")]
    assert described == [["eng", "rus"], ["und"]]


def test_a_control_character_outside_a_label_leaves_the_xml_sound():
    tier = Tier("Ann", annotations=[Annotation("a", 0, 1)], annotator="B\1", type="t\2")
    [back] = read_eaf(write_eaf(Document([tier]), ConversionLosses()), Path("a.eaf")).tiers
    assert (back.annotator, back.type) == ("B\ufffd", "t\ufffd")


@pytest.mark.parametrize(("units", "times"), [("PAL", (1, 2)), ("NTSC", (0.834, 1.668))])
def test_frames_are_read_as_seconds(units, times):
    data = (CASES / "pal-frames.eaf").read_bytes().replace(b"PAL", units.encode())
    [annotation] = read_eaf(data, Path("a.eaf")).tiers[0].annotations
    assert (annotation.start, annotation.end) == times


def test_copies_of_a_file_in_frames_are_in_milliseconds(tmp_path):
    hits = imported(tmp_path, "pal-frames.eaf").search("hello")
    assert rows(hits.kwic(), "start", "end") == [(1, 2)]
    hits.export(tmp_path / "hits")
    ordcorpus.check(tmp_path / "pal-frames.eaf", annotate=tmp_path / "findings")
    for folder in ("hits", "findings"):
        data = (tmp_path / folder / "pal-frames.eaf").read_bytes()
        assert set(slot_times(data)) == {1000, 2000}
        assert b'TIME_UNITS="milliseconds"' in data
