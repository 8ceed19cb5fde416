"""Merging edits to other people's files, against the same edits made one after the other."""

import random
from collections import defaultdict
from copy import deepcopy
from itertools import permutations
from pathlib import Path

import parselmouth
from lxml import etree
from parselmouth.praat import call

from ordcorpus.errors import SourceError
from ordcorpus.formats.speech.eaf import read_eaf
from ordcorpus.formats.speech.textgrid import read_whole_textgrid
from ordcorpus.ingest.readers.snapshots import snapshot_of
from ordcorpus.merging import is_equivalent, loss, merge
from tests.support.paths import SAMPLE_DATA

SAMPLES = SAMPLE_DATA / "ord"
EDGES = ("TIME_SLOT_REF1", "TIME_SLOT_REF2")


def readable(paths):
    for path in sorted(paths):
        snapshot = snapshot_of(path.read_bytes(), path)
        try:
            tracks = snapshot.outline.tracks
        except SourceError:
            continue
        if any(track.items for track in tracks):
            yield snapshot


def edited_eaf(data, seed, sides):
    """Side 0 works on the even annotations of parentless tiers, side 1 on the odd ones."""
    document, root = read_eaf(data, Path("x.eaf")), etree.fromstring(data)
    tiers = {tier.get("TIER_ID"): tier for tier in root.iterfind("TIER")}
    elements = {(n, a.get("ANNOTATION_ID")): a for n, t in tiers.items() for a in t.iterfind("*/*")}
    slots = {slot.get("TIME_SLOT_ID"): slot for slot in root.iter("TIME_SLOT")}
    families, users = defaultdict(list), defaultdict(int)
    for tier in document.tiers:
        for annotation in tier.annotations:
            head, element = annotation, elements[tier.name, annotation.id]
            while head.parent:
                head = head.parent
            families[head].append(element)
            for edge in EDGES:
                users[element.get(edge)] += 1
    heads = [(t, a) for t in document.tiers if not t.parent for a in t.annotations]
    latest = max(int(slot.get("TIME_VALUE", 0)) for slot in slots.values())
    for side in sides:
        chooser, allowed = random.Random(f"{seed} {side}"), heads[side::2]
        for number, (tier, head) in enumerate(chooser.sample(allowed, min(len(allowed), 8))):
            family, element = families[head], elements[tier.name, head.id]
            end = slots[element.get(EDGES[1])]
            if number % 4 == 1 and head.timing == "aligned":
                for member in family:
                    member.getparent().getparent().remove(member.getparent())
            elif number % 4 == 2 and len(family) == 1 and users[element.get(EDGES[1])] == 1:
                if head.timing == "aligned" and head.end - head.start > 0.002:
                    end.set("TIME_VALUE", str(int(end.get("TIME_VALUE")) - 1))
            else:
                member = chooser.choice(family)
                member[0].text = f"{member[0].text or ''} <{side}>"
                member.attrib.pop("CVE_REF", None)
        # Alone, both sides give their new annotation and its slots the same ids.
        new = f"new{sides.index(side)}"
        for n, edge in enumerate(EDGES):
            time = str(latest + 1000 * (2 * side + n + 1))
            etree.SubElement(
                root.find("TIME_ORDER"), "TIME_SLOT", TIME_SLOT_ID=new + edge, TIME_VALUE=time
            )
        wrapper = etree.SubElement(tiers[heads[0][0].name], "ANNOTATION")
        added = etree.SubElement(wrapper, "ALIGNABLE_ANNOTATION", {e: new + e for e in EDGES})
        added.set("ANNOTATION_ID", new)
        etree.SubElement(added, "ANNOTATION_VALUE").text = f"added by {side}"
    return etree.tostring(root.getroottree(), encoding="UTF-8")


def annotations(data):
    def row(a):
        measured = a.start_measured, a.end_measured
        return a.value, a.start, a.end, measured, a.vocabulary_entry, a.parent and row(a.parent)

    return [(t.name, list(map(row, t.annotations))) for t in read_eaf(data, Path("x.eaf")).tiers]


def declarations(data):
    """Every element outside the tiers and the time slots."""
    root = etree.fromstring(data)
    return sorted(
        (element.tag, sorted(element.items()), (element.text or "").strip())
        for section in root.xpath("*[not(self::TIER or self::TIME_ORDER)]")
        for element in section.iter("*")
        if element.get("NAME") != "lastUsedAnnotationId"
    )


def check_eafs(paths):
    checked = 0
    for base in readable(paths):
        stored, incoming, both = (edited_eaf(base.content, 1, s) for s in ([0], [1], [0, 1]))
        content, clashes = merge(
            base, snapshot_of(stored, base.path), snapshot_of(incoming, base.path)
        )
        assert clashes == [], base.path
        assert annotations(content) == annotations(both), base.path
        assert declarations(content) == declarations(base.content), base.path
        checked += 1
    return checked


def test_the_sample_recordings_merge():
    assert check_eafs(SAMPLES.glob("*.eaf")) == 8


def test_real_elan_files_merge(real_corpora):
    assert check_eafs((real_corpora / "speech" / "elan").glob("*.eaf")) >= 15


def edited_in_praat(grid, side):
    """Side 0 works on the first interval of each tier, side 1 on the last."""
    grid = deepcopy(grid)
    for tier in range(1, call(grid, "Get number of tiers") + 1):
        unit = "interval" if call(grid, "Is interval tier", tier) else "point"
        size = call(grid, f"Get number of {unit}s", tier)
        if size > 1:
            call(grid, f"Set {unit} text", tier, size if side else 1, f'ж "{side}" \\sh')
    return grid


def has_holes(tier):
    ends = [tier.span[0], *(interval.end for interval in tier.annotations)]
    return ends != [*(interval.start for interval in tier.annotations), tier.span[1]]


def saved(grid, path, form="text"):
    call(grid, f"Save as {form} file", str(path))
    return snapshot_of(path.read_bytes(), path)


def test_real_textgrids_edited_in_praat_merge(real_corpora, tmp_path):
    path, checked = tmp_path / "x.TextGrid", 0
    for base in readable((real_corpora / "speech" / "praat").glob("*.TextGrid")):
        try:
            grid = parselmouth.read(str(base.path))
        except parselmouth.PraatError:
            continue
        if len(base.content) > 300_000 or not is_equivalent(base, saved(grid, path)):
            continue  # Praat takes every legacy encoding for Latin-1.
        whole = read_whole_textgrid(base.content, base.path)
        if any(has_holes(tier) for tier in whole.tiers if tier.kind == "interval"):
            continue  # Praat keeps holes between intervals, which a merge fills.
        stored = saved(edited_in_praat(grid, 0), path, "short text")
        incoming = saved(edited_in_praat(grid, 1), path, "binary")
        content, clashes = merge(base, stored, incoming)
        assert clashes == [], base.path
        both = saved(edited_in_praat(edited_in_praat(grid, 0), 1), path)
        path.write_bytes(content)
        assert saved(parselmouth.read(str(path)), path).content == both.content, base.path
        checked += 1
    assert checked >= 15


def test_no_sample_episode_passes_for_another():
    snapshots = readable([*SAMPLES.glob("*.eaf"), *SAMPLES.glob("*.TextGrid")])
    pairs = [(a, b) for a, b in permutations(snapshots, 2) if a.path.stem != b.path.stem]
    assert len(pairs) == 70
    assert [(a.path.name, b.path.name) for a, b in pairs if loss(a, b) is None] == []


def test_real_files_may_be_shifted_realigned_or_respelled(real_corpora):
    chooser = random.Random(1)
    paths = [*SAMPLES.glob("*.eaf"), *(real_corpora / "speech" / "elan").glob("*.eaf")]
    for before in readable(path for path in paths if path.stat().st_size < 400_000):
        for shift, jitter, suffix in ((61_003, 0, ""), (0, 20, ""), (0, 0, "ъ"), (2_500, 20, "")):
            root = etree.fromstring(before.content)
            moves = defaultdict(lambda jitter=jitter: chooser.randint(0, jitter))
            for slot in root.iterfind("TIME_ORDER/*[@TIME_VALUE]"):
                time = int(slot.get("TIME_VALUE"))
                slot.set("TIME_VALUE", str(time + shift + moves[time]))
            for value in root.iter("ANNOTATION_VALUE"):
                value.text = value.text and value.text + suffix
            for element in root.iter("TIER"):
                for name in {"TIER_ID", "PARENT_REF"} & set(element.attrib):
                    element.set(name, element.get(name) + " 2")
            after = snapshot_of(etree.tostring(root), before.path)
            assert loss(before, after) is None, (before.path, shift, jitter, suffix)
