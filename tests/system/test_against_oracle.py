"""Every count equals a brute-force oracle's, in three scripts, however the corpus is split."""

# ruff: noqa: F811

from collections import Counter
from math import log2

import pytest

from tests.support import oracle
from tests.support.helpers import rows
from tests.support.random_corpora import cases, searches, world  # noqa: F401


def test_hits_and_their_context(world):
    total = 0
    for _, tokens, expected, hits in searches(world, 80):
        lines = rows(
            hits.concordance(context=2), "document", "position", "speaker", "left", "match", "right"
        )
        wanted = []
        for hit in expected:
            before, after = oracle.beside(tokens, hit, "turn")
            texts = (" ".join(t.word for t in run) for run in (before[-2:], hit, after[:2]))
            wanted.append((hit[0].document, hit[0].position, hit[0].speaker, *texts))
        assert lines == wanted, hits
        total += len(lines)
    assert total > 1000


def test_counts(world):
    for _, tokens, expected, hits in searches(world, 12):
        words = sum(token.counts for token in tokens)
        rate = pytest.approx(len(expected) * 1e6 / words) if words else None
        assert rows(hits.count()) == [
            (len(expected), rate, len({hit[0].document for hit in expected}))
        ]
        forms = Counter((hit[0].speaker, " ".join(t.lemma for t in hit)) for hit in expected)
        found = rows(hits.count(by="lemma", per="speaker"), "speaker", "item", "hits")
        assert found == sorted(
            ((*k, n) for k, n in forms.items()), key=lambda r: (r[0], -r[2], r[1])
        )


def test_plain_words_step_over_marks(world):
    for random, script, tokens, corpus in cases(world, 12):
        words = random.choices(oracle.WORDS[script][:3], k=random.randint(1, 3))
        spoken = oracle.stretches([token for token in tokens if token.kind != "pause"], "turn")
        expected = [
            (run[0].document, run[0].position)
            for turn in spoken
            for run in oracle.runs(turn, len(words))
            if oracle.words_of(run) == tuple(word.casefold() for word in words)
        ]
        assert (
            rows(corpus.search(" ".join(words)).concordance(), "document", "position") == expected
        )


def test_frequency_lists(world):
    for random, _, tokens, corpus in cases(world, 12):
        by, all_tokens = random.choice(["lc", "word", "lemma", "pos"]), random.random() < 0.3
        per = random.choice([None, "speaker", "genre", "document"])
        counted = [token for token in tokens if token.counts or all_tokens]
        expected = []
        for group in sorted({getattr(token, per) for token in counted}) if per else [None]:
            own = [token for token in counted if not per or getattr(token, per) == group]
            listed = sorted(oracle.frequencies(own, by).items(), key=lambda i: (-i[1][0], i[0]))
            expected += [
                (rank, item, n, pytest.approx(n * 1e6 / len(own)), documents, *[group] * bool(per))
                for rank, (item, (n, documents)) in enumerate(listed, 1)
            ]
        assert rows(corpus.freq(by=by, per=per, all_tokens=all_tokens)) == expected


def test_document_sizes(world):
    for _, _, tokens, corpus in cases(world, 8):
        expected = [
            (own[0].document, len({t.sentence for t in own}), len(own), sum(t.counts for t in own))
            for own in oracle.stretches(tokens, "document")
        ]
        found = rows(corpus.documents(), "document", "sentences", "tokens", "words")
        assert [row for row in found if row[2]] == expected


def test_collocates(world):
    for random, tokens, expected, hits in searches(world, 16):
        left, right, boundary = (
            random.randint(0, 4),
            random.randint(0, 4),
            random.choice(["sentence", "turn"]),
        )
        wanted = {
            word: (
                o,
                pytest.approx(14 + log2(2 * o / (len(expected) + f))),
                pytest.approx(r1 * c1 / n),
                f,
            )
            for word, (o, r1, c1, n, f) in oracle.collocates(
                tokens, expected, left, right, boundary
            ).items()
        }
        result = hits.collocates(left=left, right=right, boundary=boundary)
        found = rows(result, "collocate", "frequency", "score", "expected", "corpus_frequency")
        assert {row[0]: row[1:] for row in found} == wanted, hits
        assert found == sorted(found, key=lambda row: (-row[2], -row[1], row[0]))
        first = hits.collocates(left=left, right=right, boundary=boundary, limit=2)
        assert rows(first) == rows(result)[:2]


def test_collocates_of_one_part_of_speech(world):
    for _, tokens, expected, hits in searches(world, 8):
        inside = {token for hit in expected for token in hit}
        sides = (oracle.beside(tokens, hit, "sentence") for hit in expected)
        near = {t for left, right in sides for t in (*left[-5:], *right[:5]) if t.counts} - inside
        pairs = Counter(t.lc for t in near if t.pos == "V")
        verbs = Counter(t.lc for t in tokens if t.counts and t.pos == "V")
        result = hits.collocates(pos="v")
        found = rows(result, "collocate", "frequency", "corpus_frequency", "o12")
        assert sorted(found) == [(w, n, verbs[w], len(near) - n) for w, n in sorted(pairs.items())]
        assert result.provenance["N"] == sum(t.counts and t not in inside for t in tokens)


def test_ngrams(world):
    for random, _, tokens, corpus in cases(world, 12):
        options = {
            "length": random.choice([1, 2, 3, 4, 18]),
            "boundary": random.choice(["sentence", "turn"]),
            "skip_marks": random.random() < 0.5,
        }
        least, limit = random.choice([1, 2]), random.choice([None, 5])
        listed = sorted(oracle.ngrams(tokens, **options).items(), key=lambda i: (-i[1], i[0]))
        expected = [(oracle.phrase(words), n) for words, n in listed if n >= least]
        found = corpus.ngrams(**options, min_frequency=least, limit=limit)
        assert (rows(found), found.total) == (expected[:limit], len(expected))


def test_sequences(world):
    for random, tokens, expected, hits in searches(world, 12):
        options = {
            "side": random.choice(["left", "right"]),
            "length": random.randint(1, 3),
            "window": random.randint(1, 5),
            "adjacent": random.random() < 0.3,
        }
        overall = sum((oracle.ngrams(tokens, length) for length in (1, 2, 3)), Counter())
        wanted = sorted(
            (
                oracle.phrase(run),
                o,
                overall[run],
                pytest.approx(14 + log2(2 * o / (len(expected) + overall[run]))),
            )
            for run, o in oracle.sequences(tokens, expected, **options).items()
        )
        found = rows(
            hits.sequences(**options), "sequence", "frequency", "corpus_frequency", "score"
        )
        assert sorted(found) == wanted, hits
        assert rows(hits.sequences(**options, limit=3), "sequence") == [row[0] for row in found[:3]]


def test_circumcollocates(world):
    for random, tokens, expected, hits in searches(world, 12):
        length = random.randint(1, 3)
        wanted = {
            (oracle.phrase(pre), oracle.phrase(post)): (observed, pytest.approx(chance))
            for (pre, post), (observed, chance) in oracle.circumcollocates(
                tokens, expected, length
            ).items()
        }
        found = rows(hits.circumcollocates(length=length), "pre", "post", "frequency", "expected")
        assert (len(found), {row[:2]: row[2:] for row in found}) == (len(wanted), wanted), hits
        assert rows(hits.circumcollocates(length=length, limit=3), "pre", "post") == [
            r[:2] for r in found[:3]
        ]
