"""A copy with the findings tier, handed back: that tier is never data."""

import re
from pathlib import Path

import pytest
from lxml import etree

from ordcorpus.checks.findings import Finding
from ordcorpus.checks.findings_tier import with_findings
from ordcorpus.errors import SourceError
from ordcorpus.formats.speech.recordings import NO_ACCESS
from ordcorpus.ingest.readers.snapshots import snapshot_of
from ordcorpus.ingest.readers.transcripts import TranscriptFile, read_annotations, without_findings
from ordcorpus.merging import is_equivalent
from tests.support.helpers import eaf, textgrid

TIERS = {"A": [(0, 1, "ну"), (1, 4, "ordcorpus findings")]}
FINDINGS = [Finding("x", "A", 2, 3, "overlap", "error", "it overlaps", "Move it.")]
EAF, GRID = Path("x.eaf"), Path("x.TextGrid")


def copy_saved_in_elan():
    copy = with_findings(FINDINGS, TranscriptFile(eaf(TIERS).encode(), EAF), NO_ACCESS)
    return re.sub(rb"findings-ts(\d)", rb"ts10\1", copy)


def copy_saved_in_praat():
    file = TranscriptFile(textgrid(TIERS).encode(), GRID)
    return with_findings(FINDINGS, file, NO_ACCESS).decode().encode("utf-16")


@pytest.mark.parametrize(
    ("save", "copy", "path"),
    [(eaf, copy_saved_in_elan, EAF), (textgrid, copy_saved_in_praat, GRID)],
)
def test_the_findings_tier_is_left_out(save, copy, path):
    original = save(TIERS).encode()
    assert without_findings(original, path, None) is original
    assert [tier.name for tier in read_annotations(copy(), path, "cp1251").tiers] == ["A"]
    cleaned = without_findings(copy(), path, "cp1251")
    assert cleaned.count(b"ordcorpus findings") == 1
    assert cleaned.count(b"<TIME_SLOT ") == original.count(b"<TIME_SLOT ")
    assert is_equivalent(snapshot_of(cleaned, path), snapshot_of(original, path))


def test_a_users_tier_keeps_the_type_and_is_never_dropped_with_the_findings():
    root = etree.fromstring(copy_saved_in_elan())
    notes = etree.SubElement(
        root, "TIER", TIER_ID="notes", LINGUISTIC_TYPE_REF="ordcorpus findings"
    )
    assert not read_annotations(without_findings(etree.tostring(root), EAF, None), EAF).faults
    notes.set("PARENT_REF", "ordcorpus findings")
    with pytest.raises(SourceError, match='tier "notes" depends on'):
        without_findings(etree.tostring(root), EAF, None)


@pytest.mark.parametrize("saved_as", ["cp1251", "utf-8", "utf-8-sig", "utf-16"])
def test_unicode_comes_before_the_given_encoding(saved_as):
    [tier] = read_annotations(textgrid(TIERS).encode(saved_as), GRID, "cp1251").tiers
    assert tier.annotations[0].value == "ну"
