"""Counts, places and keys are right for 45 billion tokens in ten million documents."""

from collections import Counter
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import ordcorpus
from ordcorpus.analyses.counting import spill
from ordcorpus.analyses.counting.hit_tallies import HitCounts
from ordcorpus.analyses.counting.ranking import best_and_commonest, best_first
from ordcorpus.analyses.dictionary.examples import MOST_FAULTS, example_keys
from ordcorpus.analyses.frequency.corpus_parts import CorpusParts
from ordcorpus.index.catalogue import Catalogue
from ordcorpus.index.segment import Segment
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.stats import association, dispersion
from ordcorpus.util.tally import Packing, group_numbers, stable_order, tally
from tests.support import counting, oracle
from tests.support.helpers import rows

TOKENS, DOCUMENTS = 45 * 10**9, 10**7
DOUBLINGS = 27
TIMES = 2**DOUBLINGS


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    return folder / "c.ordc", counting.fill(folder / "c.ordc", folder)


def repeat_every_segment(monkeypatch):
    """Each share is merged with itself again and again, as if its segment had many copies."""
    merged = Subcorpus._merged

    def doubling(self, shares, merge, *rest):
        def repeated(share):
            for _ in range(DOUBLINGS):
                share = merge([share, share])
            return share

        return merged(self, map(repeated, shares), merge, *rest)

    monkeypatch.setattr(Subcorpus, "_merged", doubling)


def test_word_lists_and_hits_count_past_32_bits(world, monkeypatch):
    place, tokens = world
    words = Counter(t.lc for t in tokens if t.counts)
    spread = Counter(word for word, _ in {(t.lc, t.document) for t in tokens if t.counts})
    assert TIMES * words.total() > TOKENS
    repeat_every_segment(monkeypatch)
    corpus, wanted = ordcorpus.open(place), ("item", "frequency", "documents")
    expected = [(word, TIMES * n, TIMES * spread[word]) for word, n in words.most_common(3)]
    assert rows(corpus.freq(limit=3), *wanted) == expected
    assert rows(corpus.search('[kind="word"]').freq(limit=3), *wanted) == expected


@pytest.mark.parametrize("measure", ["log_dice", "mi", "log_likelihood"])
def test_collocates_scale_as_their_formulas_say(world, monkeypatch, measure):
    def table():
        found = ordcorpus.open(world[0]).search("вот").collocates(measure=measure)
        return rows(found, "frequency", "corpus_frequency", "left", "o22", "score")

    factor = TIMES if measure == "log_likelihood" else 1
    expected = [(*(TIMES * n for n in row[:4]), pytest.approx(factor * row[4])) for row in table()]
    repeat_every_segment(monkeypatch)
    assert table() == expected
    assert expected[0][1] > 2**32


def test_piles_count_past_32_bits(world, monkeypatch):
    place, tokens = world
    columns = ("pre", "post", "frequency", "score")
    options = {"raw": True, "measure": "mi", "limit": 9}
    pairs = rows(ordcorpus.open(place).search("вот").circumcollocates(**options), *columns)
    monkeypatch.setattr(spill, "_WORTH_A_SORT", 0)
    monkeypatch.setattr(
        spill.SpillFolder, "kept", lambda _, t, among=1: replace(t, counts=t.counts << 32)
    )
    corpus = ordcorpus.open(place)
    counts = oracle.ngrams(tokens, length=2, boundary="sentence", skip_marks=False)
    assert dict(rows(corpus.ngrams())) == {" ".join(w): n << 32 for w, n in counts.items()}
    words = Counter(t.lc for t in tokens if t.counts)
    assert dict(rows(corpus.freq(), "item", "frequency")) == {w: n << 32 for w, n in words.items()}
    assert rows(corpus.search("вот").circumcollocates(**options), *columns) == [
        (pre, post, n << 32, pytest.approx(score)) for pre, post, n, score in pairs
    ]


def test_the_line_of_words_is_longer_than_32_bits(world, monkeypatch):
    """Every word is made as long as many, which moves nothing in proportion to the whole."""
    place, tokens = world
    words_in = Segment.words_in
    monkeypatch.setattr(Segment, "words_in", lambda *own: words_in(*own).astype(np.int64) * TIMES)
    line = [t.lc for t in tokens if t.counts]
    places = [place for place, word in enumerate(line) if word == "вот"]
    mean = Fraction(len(line), len(places))
    gaps = np.diff(places, prepend=places[-1] - len(line)).tolist()
    found = ordcorpus.open(place).search("вот").dispersion(chunks=1000)
    assert rows(found, "arf") == [pytest.approx(float(sum(min(g, mean) for g in gaps) / mean))]
    chunks = Counter(place * 1000 // len(line) for place in places)
    assert rows(found.side("parts"), "hits") == [chunks[number] for number in range(1000)]
    assert sum(rows(found.side("parts"), "words")) == TIMES * len(line) > TOKENS


def test_a_million_chunks_end_where_the_line_does():
    parts = object.__new__(CorpusParts)
    parts.total, parts.sizes = TOKENS, np.zeros(10**6)
    places = np.array([44_999, 45_000, TOKENS - 45_001, TOKENS - 1, TOKENS])
    assert parts.chunk_at(places).tolist() == [0, 1, 999_998, 999_999, 999_999]


def test_example_keys_order_ten_million_documents(world, monkeypatch):
    hits = ordcorpus.open(world[0]).search("вот")._subject()
    scope = hits.subcorpus.scopes[0]
    spans, keys = hits.spans(scope), []
    # Fewer faults win over any document, and then the earlier document does.
    ranked = [(0, 0), (0, DOCUMENTS - 1), (0, DOCUMENTS), (1, 0), (MOST_FAULTS, DOCUMENTS)]
    for faults, row in ranked:
        monkeypatch.setattr(Catalogue, "document_rows", lambda _, ids, n=row: np.full(len(ids), n))
        keys += example_keys(hits.subcorpus, scope, spans, 0 * spans.starts + faults).tolist()
    assert 0 <= keys[0] < keys[-1]
    assert keys == sorted(set(keys))


def test_evenness_of_a_word_with_billions_of_tokens():
    sizes, counts = np.array([1, 2, 2]) * 9 * 10**9, np.array([3, 1, 0]) * 10**9
    frequency = counts.sum(keepdims=True)
    sums = dispersion.part_sums(np.zeros(2, int), counts[:2], sizes[:2], frequency, TOKENS)
    # Half of |.75 − .2| + |.25 − .4| + |0 − .4|.
    assert dispersion.evenness(sums, frequency, sizes).dp.tolist() == [pytest.approx(0.55)]


@pytest.mark.parametrize(
    ("o11", "r1", "c1"), [(3, 200, 5 * 10**8), (1, 7, 9), (10**8, 10**10, 10**9)]
)
def test_log_likelihood_keeps_its_digits(o11, r1, c1):
    r2, c2 = TOKENS - r1, TOKENS - c1
    cells = [(o11, r1 * c1), (r1 - o11, r1 * c2), (c1 - o11, r2 * c1), (r2 - c1 + o11, r2 * c2)]
    exact = 2 * sum(o * (Decimal(o * TOKENS) / margins).ln() for o, margins in cells)
    found = association.score("log_likelihood", association.Contingency.of([o11], r1, [c1], TOKENS))
    assert abs(found[0]) == pytest.approx(float(exact), rel=1e-11)


def test_mirrored_tables_tie_exactly_so_that_spelling_orders_them():
    one, other = np.random.default_rng(1).integers(9, 10**6, (2, 500))
    tables = (association.Contingency.of(2, *m, TOKENS) for m in ((one, other), (other, one)))
    plain, mirrored = (association.score("log_likelihood", table).tolist() for table in tables)
    assert plain == mirrored


def test_rankings_take_any_count_in_any_group():
    counts = np.array([2**31, TOKENS, 2**32 + 1, 1] * 200)
    groups = np.repeat([0, DOCUMENTS], 400)
    by_count = sorted(range(800), key=lambda row: -counts[row])
    assert best_first(counts, None).tolist() == by_count
    assert best_and_commonest(np.zeros(800), counts, None).tolist() == by_count
    ranking = HitCounts(groups, groups, counts, counts).ranking(1)
    assert ranking.tolist() == sorted(by_count, key=groups.__getitem__)


@pytest.mark.parametrize("seed", range(40))
def test_tallies_of_any_width_equal_a_counter(seed):
    random = np.random.default_rng(seed)
    base, width = (
        2 ** int(random.choice([3, 20, 27, 31, 36, 53, 54, 63])),
        int(random.integers(1, 5)),
    )
    values = np.append(random.integers(0, base, random.choice([3, 300])), [0, base - 1])
    columns = list(random.choice(values, (width, 900)))
    counts = np.where(random.random(900) < random.choice([0.1, 0.9]), TOKENS, 1)
    tuples, expected = list(zip(*(c.tolist() for c in columns), strict=True)), Counter()
    for own, count in zip(tuples, counts.tolist(), strict=True):
        expected[own] += count
    packing = Packing(base, width)
    found = tally(packing.pack(columns), counts)
    listed = list(zip(*(c.tolist() for c in packing.unpack(found.keys)), strict=True))
    assert list(zip(listed, found.counts.tolist(), strict=True)) == sorted(expected.items())
    assert [listed[n] for n in group_numbers(packing.pack(columns))] == tuples
    assert stable_order(columns[0]).tolist() == sorted(range(900), key=columns[0].__getitem__)
