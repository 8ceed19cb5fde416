"""Random edits on two sides, against a model in which every annotation knows who it is."""

import random
import re
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count, pairwise
from pathlib import Path

import pytest
from lxml import etree

from ordcorpus.ingest.readers.snapshots import snapshot_of
from ordcorpus.ingest.readers.transcripts import read_annotations
from ordcorpus.merging import changes, distance, is_equivalent, merge
from tests.support import helpers

# Each tier's parent and constraint.
TIERS = {
    "phrase": (None, None),
    "word": ("phrase", "Time_Subdivision"),
    "syllable": ("word", "Time_Subdivision"),
    "morph": ("word", "Symbolic_Subdivision"),
    "gloss": ("morph", "Symbolic_Association"),
    "noise": ("phrase", "Included_In"),
    "free": ("phrase", "Symbolic_Association"),
}
SEEDS = range(60)


@dataclass
class Note:
    """Times are in milliseconds. A time subdivision has only its start, if that is aligned."""

    tier: str
    label: str
    number: int
    start: int | None = None
    end: int | None = None
    children: list = field(default_factory=list)

    def on(self, tier):
        return [child for child in self.children if child.tier == tier]

    def family(self):
        return [self, *(member for child in self.children for member in child.family())]


class Annotator:
    def __init__(self, seed, first_number, is_flat):
        self.random, self.numbers, self.is_flat = random.Random(seed), count(first_number), is_flat

    def label(self):
        return "".join(self.random.choices("абвгдежзиклмнопрстуфхцчшэюя", k=8))

    def note(self, tier, start=None, end=None):
        note = Note(tier, self.label(), next(self.numbers), start, end)
        for child, (parent, constraint) in TIERS.items():
            if parent == tier and not self.is_flat and constraint != "Included_In":
                most = 1 if constraint == "Symbolic_Association" else 3
                note.children += [self.note(child) for _ in range(self.random.randint(0, most))]
        if tier == "phrase" and not self.is_flat and self.random.random() < 0.5:
            note.children.append(self.note("noise", start + 100, end - 100))
            for word in note.on("word")[1:2]:
                word.start = (start + end) // 2
        return note

    def edit(self, phrases, cell):
        """Change something within one ten-second cell of the recording."""
        choose, low = self.random.choice, cell * 10_000
        here = [phrase for phrase in phrases if low <= phrase.start < low + 10_000]
        action = choose(["label", "label", "start", "end", "delete", "add", "insert", "drop"])
        if action == "add" or not here:
            start = low + self.random.randrange(5_000, 9_000)
            if all(phrase.end <= start or start + 900 <= phrase.start for phrase in here):
                phrases.append(self.note("phrase", start, start + 900))
                phrases.sort(key=lambda phrase: phrase.start)
            return
        phrase = choose(here)
        note = choose(phrase.family())
        if action == "label":
            note.label = self.label()
        elif action == "start" and phrase is here[0]:
            phrase.start = self.random.randint(low, phrase.start)
        elif action == "end" and phrase is here[-1]:
            phrase.end = self.random.randint(phrase.end, low + 9_999)
        elif action == "delete":
            phrases.remove(phrase)
        elif action == "drop" and note.children:
            note.children.remove(choose(note.children))
            for first in note.on("word")[:1]:
                first.start = None
        elif action == "insert" and not self.is_flat:
            for tier in {"phrase": ["word"], "word": [choose(["morph", "syllable"])]}.get(
                note.tier, []
            ):
                note.children.insert(self.random.randint(0, len(note.children)), self.note(tier))


def eaf(phrases, renumber=False):
    root = etree.Element(
        "ANNOTATION_DOCUMENT", AUTHOR="", DATE="2024-01-01T00:00:00Z", VERSION="3.0"
    )
    etree.SubElement(root, "HEADER", TIME_UNITS="milliseconds")
    order, tiers, numbers, slots = etree.SubElement(root, "TIME_ORDER"), {}, count(1), []
    for name, (parent, _) in TIERS.items():
        tiers[name] = etree.SubElement(root, "TIER", TIER_ID=name, LINGUISTIC_TYPE_REF=name)
        tiers[name].attrib.update({"PARENT_REF": parent} if parent else {})
    for name, (_, constraint) in TIERS.items():
        declared = etree.SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=name)
        declared.set("TIME_ALIGNABLE", str("Symbolic" not in (constraint or "")).lower())
        declared.attrib.update({"CONSTRAINTS": constraint} if constraint else {})

    def slot(time):
        element = etree.Element("TIME_SLOT", TIME_SLOT_ID=f"ts{len(slots)}")
        element.attrib.update({} if time is None else {"TIME_VALUE": str(time)})
        slots.append(element)
        return element

    def write(note, first=None, last=None, **references):
        name = f"a{next(numbers) if renumber else note.number}"
        if first is not None:
            references = {
                "TIME_SLOT_REF1": first.get("TIME_SLOT_ID"),
                "TIME_SLOT_REF2": last.get("TIME_SLOT_ID"),
            }
        tag = "REF_ANNOTATION" if first is None else "ALIGNABLE_ANNOTATION"
        wrapper = etree.SubElement(tiers[note.tier], "ANNOTATION")
        element = etree.SubElement(wrapper, tag, ANNOTATION_ID=name, **references)
        etree.SubElement(element, "ANNOTATION_VALUE").text = note.label
        for tier, (_, constraint) in TIERS.items():
            children, previous = note.on(tier), {}
            if constraint == "Time_Subdivision" and children:
                edges = [first, *(slot(child.start) for child in children[1:]), last]
                for child, (opening, closing) in zip(children, pairwise(edges), strict=True):
                    order.extend([] if opening is first else [opening])
                    write(child, opening, closing)
            elif constraint == "Included_In":
                for child in children:
                    order.extend(edges := [slot(child.start), slot(child.end)])
                    write(child, *edges)
            else:
                for child in children:
                    previous = {
                        "PREVIOUS_ANNOTATION": write(child, ANNOTATION_REF=name, **previous)
                    }
        return name

    for phrase in phrases:
        first, last = slot(phrase.start), slot(phrase.end)
        order.append(first)
        write(phrase, first, last)
        order.append(last)
    return snapshot_of(etree.tostring(root, encoding="UTF-8"), Path("talk.eaf"))


def textgrid(phrases, renumber=False):
    edges = sorted({0, 100_000, *(time for p in phrases for time in (p.start, p.end))})
    labels = {phrase.start: phrase.label for phrase in phrases}
    rows = [f'{a / 1000} {b / 1000} "{labels.get(a, "")}"' for a, b in pairwise(edges)]
    head = f'"ooTextFile" "TextGrid" 0 100 <exists> 1 "IntervalTier" "phrase" 0 100 {len(rows)}'
    text = "\n".join([head, *rows, ""])
    return snapshot_of(text.encode("utf-16" if renumber else "utf-8"), Path("talk.TextGrid"))


def as_read(content, path):
    """What an import sees, by the reader alone."""
    return {
        tier.name: [
            (a.value, a.start, a.end, a.start_measured, a.end_measured, a.parent and a.parent.value)
            for a in tier.annotations
        ]
        for tier in read_annotations(content, path).tiers
    }


def story(seed, is_flat, cells):
    """A base, each side's version, and the base with both sides' edits, one after the other."""
    first = Annotator(seed, 1, is_flat)
    base = [
        first.note("phrase", n * 10_000 + first.random.randint(900, 2_000), n * 10_000 + 4_000)
        for n in range(6)
    ]
    sides = []
    for side, allowed in enumerate(cells):
        # Both sides hand out the same new ids.
        annotator, phrases = Annotator(f"{seed} {side}", 5_000, is_flat), deepcopy(base)
        for _ in range(annotator.random.randint(1, 7)):
            annotator.edit(phrases, annotator.random.choice(allowed))
        sides.append(phrases)
    return base, *sides


def labels(phrases):
    return {note.label for phrase in phrases for note in phrase.family()}


@pytest.mark.parametrize("save", [eaf, textgrid])
@pytest.mark.parametrize("seed", SEEDS)
def test_edits_at_different_places_are_all_kept(save, seed):
    cells = [(0, 2, 3), (1, 4, 5)]
    base, *sides = story(seed, save is textgrid, cells)
    both = [
        p
        for side, allowed in zip(sides, cells, strict=True)
        for p in side
        if p.start // 10_000 in allowed
    ]
    expected = save(sorted(both, key=lambda phrase: phrase.start), renumber=True)
    versions = save(base), save(sides[0], seed % 2), save(sides[1], seed % 3)
    content, clashes = merge(*versions)
    assert clashes == []
    assert as_read(content, expected.path) == as_read(expected.content, expected.path)
    merged = snapshot_of(content, expected.path)
    assert distance(merged, expected) == (0, 0)
    for side in versions[1:]:
        assert is_equivalent(
            merged, snapshot_of(merge(versions[0], merged, side).content, side.path)
        )


@pytest.mark.parametrize("save", [eaf, textgrid])
@pytest.mark.parametrize("seed", SEEDS)
def test_edits_at_the_same_places_are_kept_or_clash(save, seed):
    base, stored, incoming = story(seed, save is textgrid, [(1, 2), (1, 2)])
    versions = save(base), save(stored, seed % 2), save(incoming, seed % 3)
    content, clashes = merge(*versions)
    assert (content is None) == bool(clashes)
    assert bool(clashes) == bool(merge(versions[0], versions[2], versions[1]).clashes)
    typed = (labels(stored) | labels(incoming)) - labels(base)
    untouched = labels(base) & labels(stored) & labels(incoming)
    for prefer, winner in (("stored", stored), ("incoming", incoming)):
        content, clashes = merge(*versions, prefer)
        assert all(clash.tier for clash in clashes)
        read = as_read(content, versions[0].path)
        written = [row[0] for rows in read.values() for row in rows]
        assert len(written) == len(set(written))
        shown = " ".join(f"{clash.stored} {clash.incoming}" for clash in clashes)
        assert set(written) >= labels(winner) - labels(base)
        assert all(label in shown for label in untouched - set(written))
        assert clashes or set(written) == typed | untouched
        for name in ("phrase", "noise"):
            edges = [time for row in read.get(name, []) for time in row[1:3]]
            assert edges == sorted(edges)
        assert all(row[5] for name, rows in read.items() if name != "phrase" for row in rows)
        if not clashes:
            notes = [n for side in (base, stored, incoming) for p in side for n in p.family()]
            parents = {c.label: n.number for n in notes for c in n.children}
            numbers = {note.label: note.number for note in notes}
            for row in (row for rows in read.values() for row in rows if row[5]):
                assert numbers[row[5]] == parents[row[0]]


@pytest.mark.parametrize("save", [eaf, textgrid])
@pytest.mark.parametrize("seed", SEEDS[:20])
def test_changes_name_every_label_that_came_or_went(save, seed):
    base, edited, _ = story(seed, save is textgrid, [range(6)] * 2)
    listed = changes(save(base), save(edited, renumber=True))
    worded = [change for change in listed if change.kind != "boundary"]
    came, went = ({getattr(c, end) for c in worded} - {None} for end in ("after", "before"))
    assert came - went == labels(edited) - labels(base)
    assert went - came == labels(base) - labels(edited)
    assert [change.start for change in listed] == sorted(change.start for change in listed)


def recut(chooser, intervals, side):
    """Praat's own operations on a tier without holes: label, blank, move, split and join."""
    intervals = list(intervals)
    for step in range(chooser.randint(1, 4)):
        n, action = chooser.randrange(len(intervals)), chooser.choice("lbmsj")
        start, end, label = intervals[n]
        if action in "lb":
            intervals[n] = (start, end, f"{side}{step}" if action == "l" else "")
        elif action == "s" and end - start > 1:
            cut = chooser.randrange(start + 1, end)
            intervals[n : n + 1] = [(start, cut, label), (cut, end, chooser.choice(["", "да"]))]
        elif n + 1 < len(intervals):
            _, last, following = intervals[n + 1]
            cut = chooser.randrange(start + 1, last)
            moved = [(start, cut, label), (cut, last, following)]
            intervals[n : n + 2] = moved if action == "m" else [(start, last, label + following)]
    return intervals


@pytest.mark.parametrize("seed", SEEDS)
def test_recurring_labels_on_a_tier_without_holes(seed):
    chooser = random.Random(seed)
    for _ in range(10):
        edges = [0, *sorted(chooser.sample(range(1, 200), 9)), 200]
        base = [(a, b, chooser.choice(["", "", "да", "да", "нет"])) for a, b in pairwise(edges)]
        versions = base, recut(chooser, base, "s"), recut(chooser, base, "i")
        path = Path("talk.TextGrid")
        snapshots = [snapshot_of(helpers.textgrid({"A": v}).encode(), path) for v in versions]
        for prefer, winner in (("stored", 1), ("incoming", 2)):
            content, clashes = merge(*snapshots, prefer)
            assert all(clash.tier for clash in clashes)
            [tier] = read_annotations(content, path, as_it_stands=True).tiers
            rows = [(a.start, a.end, a.value) for a in tier.annotations]
            assert [0, *(row[1] for row in rows)] == [*(row[0] for row in rows), 200]
            assert all(start < end for start, end, _ in rows)
            common = set(versions[1]) & set(versions[2])
            assert {row for row in common if row[2]} <= set(rows)
            for side in [winner] if clashes else [1, 2]:
                typed = {label for *_, label in versions[side] if re.search("[si]", label)}
                assert typed <= {label for *_, label in rows}
