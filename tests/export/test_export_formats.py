"""What we write is read by Praat, praatio and pympi-ling with the same labels and times."""

import random
from collections import Counter

import parselmouth
import pympi
import pytest
from lxml import etree
from parselmouth.praat import call
from praatio import textgrid as praatio

from ordcorpus.errors import SourceError, UsageError
from ordcorpus.export.speech.documents import (
    from_praatio,
    from_pympi,
    save_document,
    to_praatio,
    to_pympi,
)
from ordcorpus.formats.speech.eaf import read_eaf
from ordcorpus.formats.speech.eaf_writing import eaf_with_tiers, write_eaf
from ordcorpus.formats.speech.praatio_objects import write_textgrid
from ordcorpus.formats.speech.textgrid import read_textgrid, read_whole_textgrid
from ordcorpus.formats.speech.tier_writing import ConversionLosses
from ordcorpus.model.document import Annotation, Document, Tier
from tests.support.helpers import textgrid
from tests.support.paths import TEST_DATA

DATA = TEST_DATA / "speech"


def read(path):
    data = path.read_bytes()
    return read_eaf(data, path) if path.suffix == ".eaf" else read_whole_textgrid(data, path)


def readable(folder, pattern):
    for path in sorted(folder.rglob(pattern)):
        try:
            (read_eaf if path.suffix == ".eaf" else read_textgrid)(path.read_bytes(), path)
        except SourceError:
            continue
        yield path


@pytest.fixture(params=["own", "shared"])
def folder(request):
    return DATA if request.param == "own" else request.getfixturevalue("real_corpora") / "speech"


def in_praat(path):
    """Each tier's labelled (start, end, label), as Praat writes them out again."""
    call(parselmouth.read(str(path)), "Save as binary file", str(copy := path.with_suffix(".bin")))
    return {
        tier.name: [(a.start, a.end, a.value) for a in tier.annotations if a.value]
        for tier in read_textgrid(copy.read_bytes(), copy).tiers
    }


def in_praatio(path):
    grid = praatio.openTextgrid(str(path), includeEmptyIntervals=False)
    return {tier.name: [(e[0], e[-2], e[-1]) for e in tier.entries] for tier in grid.tiers}


def in_pympi(path):
    eaf = pympi.Eaf(str(path))
    return {name: sorted(eaf.get_annotation_data_for_tier(name)) for name in eaf.get_tier_names()}


def tally(tiers):
    return Counter((round(s, 8), round(e, 8), v) for items in tiers.values() for s, e, v in items)


def as_textgrid(document, tmp_path):
    (path := tmp_path / "out.TextGrid").write_bytes(
        write_textgrid(document, changes := ConversionLosses())
    )
    return path, "; ".join(changes.messages())


def as_eaf(document, tmp_path):
    (path := tmp_path / "out.eaf").write_bytes(write_eaf(document, changes := ConversionLosses()))
    return path, "; ".join(changes.messages())


def check_textgrid(document, tmp_path):
    path, _ = as_textgrid(document, tmp_path)
    found = in_praat(path)
    assert found == in_praatio(path)
    labelled = [a for tier in document.tiers for a in tier.labelled()]
    written = Counter(label for items in found.values() for _, _, label in items)
    assert written == Counter(a.value.strip() for a in labelled)
    measured = [a for a in labelled if a.start_measured and a.end_measured]
    expected = tally({"": [(*sorted((a.start, a.end)), a.value.strip()) for a in measured]})
    assert not expected - tally(found)


def check_eaf(document, tmp_path):
    path, _ = as_eaf(document, tmp_path)
    found, expected = in_pympi(path), []
    for a in (a for tier in document.tiers for a in tier.annotations):
        start, end = sorted(max(round(time * 1000), 0) for time in (a.start, a.end))
        expected.append((start, max(end, start + 1), a.value))
    assert tally(found) == Counter(expected)
    for items in found.values():
        assert all(items[n - 1][1] <= items[n][0] for n in range(1, len(items)))


def outline(document):
    places = {a: (t.name, n) for t in document.tiers for n, a in enumerate(t.annotations)}
    tiers = [
        (
            (t.name, t.kind, t.parent and t.parent.name, t.participant, t.annotator or None),
            (t.type, t.language, t.vocabulary),
            [
                (a.value, a.start, a.end, a.start_measured, a.end_measured, places.get(a.parent))
                for a in t.annotations
            ],
        )
        for t in document.tiers
    ]
    entries = [
        (e.vocabulary, e.value, e.description, e.external_url) for e in document.vocabularies
    ]
    return tiers, document.media, entries


def test_textgrids_are_written_in_both_formats(folder, tmp_path):
    paths = list(readable(folder, "*.TextGrid"))
    assert len(paths) >= 5
    for path in paths:
        check_textgrid(read(path), tmp_path)
        check_eaf(read(path), tmp_path)


def test_elan_files_become_textgrids_and_survive_pympi(folder, tmp_path):
    paths = list(readable(folder, "*.eaf"))
    assert len(paths) >= 4
    for path in paths:
        document = read(path)
        check_textgrid(document, tmp_path)
        assert outline(from_pympi(to_pympi(document))) == outline(document), path.name


def test_an_added_tier_leaves_the_rest_of_an_elan_file(folder, tmp_path):
    def contents(data):
        return Counter(
            (e.tag, (e.text or "").strip(), *sorted(e.attrib.items()))
            for e in etree.fromstring(data).iterdescendants("*")
            if e.get("NAME") != "lastUsedAnnotationId"
        )

    for path in readable(folder, "*.eaf"):
        added = [Tier("found", annotations=[Annotation("<ну>", 0.25, 0.5)])]
        data = eaf_with_tiers(path.read_bytes(), added, ConversionLosses())
        (copy := tmp_path / "copy.eaf").write_bytes(data)
        assert not contents(path.read_bytes()) - contents(data)
        assert outline(read(copy))[0][:-1] == outline(read(path))[0], path.name
        eaf = pympi.Eaf(str(copy), suppress_version_warning=True)
        assert eaf.get_annotation_data_for_tier("found") == [(250, 500, "<ну>")]


@pytest.mark.parametrize("seed", range(25))
def test_random_tiers_lose_no_label(seed, tmp_path):
    chance = random.Random(seed)
    labels = ["ну", 'он "да"', "a\nb", " 日本 ", "<&>", "!", "𠮷", "1"]
    times = [chance.choice([n / 4, chance.uniform(-0.5, 9), 5e-5]) for n in range(30)]
    tiers = []
    for _ in range(chance.randint(1, 4)):
        tier = Tier(chance.choice(["A", "A (2)", "Б"]), chance.choice(["interval", "point"]))
        for _ in range(chance.randrange(12)):
            start = chance.choice(times)
            end = start if tier.kind == "point" else chance.choice(times)
            tier.annotations.append(Annotation(chance.choice(labels), start, end))
        tiers.append(tier)
    check_textgrid(Document(tiers), tmp_path)
    check_eaf(Document(tiers), tmp_path)


def test_what_elan_cannot_hold_is_named(tmp_path):
    words = [Annotation("до", -2, -1), Annotation("a\x0bb", 0, 1.0004), Annotation("c", 0.5, 2)]
    tiers = [Tier("W", annotations=words), Tier("W", "point", [Annotation("H*", 1, 1)])]
    path, said = as_eaf(Document(tiers), tmp_path)
    assert in_pympi(path) == {
        "W": [(0, 1000, "a\ufffdb")],
        "W (3)": [(0, 1, "до"), (500, 2000, "c")],
        "W (2)": [(1000, 1001, "H*")],
    }
    for change in ("renamed", "negative", "rounded", "extra tier", "points", "forbids"):
        assert change in said


def test_estimated_times_are_named_in_the_textgrid_itself(tmp_path):
    path, said = as_textgrid(read(DATA / "unaligned-time-slots.eaf"), tmp_path)
    words = in_praat(path)["Words (estimated times)"]
    assert words == [(1, 2, "мы"), (2, 3, "уже"), (3, 4, "дома")]
    assert "spread evenly" in said
    assert "parents not kept: Words under" in said


def test_a_label_on_a_measured_word_needs_no_estimate(tmp_path):
    path, _ = as_textgrid(read(DATA / "association-under-included-in.eaf"), tmp_path)
    assert (0.7, 1.4, "3sg") in in_praat(path)["Gram"]


def test_a_textgrid_keeps_its_length_and_unlabelled_boundaries(write, tmp_path):
    source = write("a.TextGrid", textgrid({"A": [(0, 1, ""), (1, 2, ""), (2, 3, "x"), (3, 9, "")]}))
    grid = parselmouth.read(str(as_textgrid(read(source), tmp_path)[0]))
    assert (call(grid, "Get number of intervals", 1), grid.xmax) == (4, 9)


def test_rounding_error_is_no_overlap(tmp_path):
    tier = Tier("A", annotations=[Annotation("a", 0, 0.1 + 0.2), Annotation("b", 0.3, 1)])
    assert list(in_praat(as_textgrid(Document([tier]), tmp_path)[0])) == ["A"]


def test_a_saved_elan_file_keeps_its_links_to_vocabulary_entries(tmp_path):
    saved = save_document(read(DATA / "external-vocabulary-absent.eaf"), tmp_path / "a.eaf")
    assert etree.parse(saved).xpath("//*[@CVE_REF='v7']/*/text()") == ["шёпот"]


def test_praatio_objects_go_both_ways(tmp_path):
    grid = praatio.Textgrid(0, 5)
    grid.addTier(praatio.IntervalTier("words", [(0.5, 1.25, "ну")], 0, 5))
    grid.addTier(praatio.PointTier("tones", [(0.75, "H*")], 0, 5))
    document = from_praatio(grid)
    assert to_praatio(document) == grid
    path = save_document(document, tmp_path / "a.TextGrid")
    assert in_praat(path) == {"words": [(0.5, 1.25, "ну")], "tones": [(0.75, 0.75, "H*")]}
    with pytest.raises(UsageError, match="replace=True"):
        save_document(Document(document.tiers[:1]), path)


def test_a_tier_without_its_parent_is_refused():
    document = read(DATA / "unaligned-time-slots.eaf")
    with pytest.raises(UsageError, match="not in the document"):
        to_pympi(Document(document.tiers[1:]))
