"""Strategies, labels, tags and meet against brute force, across documents, turns and parts."""

import pytest

from ordcorpus.index import regions
from ordcorpus.search import ordering
from ordcorpus.search.match import captures, fixed_length, nfa, probes
from tests.support import oracle
from tests.support.helpers import rows
from tests.support.random_corpora import cases, world  # noqa: F401

STRATEGIES = ["standard", "shortest", "longest", "traditional", "all"]


def chosen(spans, strategy):
    """The strategies, straight from their definitions."""
    if strategy == "all":
        return sorted(spans)
    best = max if strategy == "longest" else min
    spans = {(start, best(e for s, e in spans if s == start)) for start, _ in spans}
    ousts = {
        "standard": lambda own, other: other[1] == own[1] and other[0] < own[0],
        "shortest": lambda own, other: own[0] <= other[0] and other[1] <= own[1],
        "longest": lambda own, other: other[0] <= own[0] and own[1] <= other[1],
        "traditional": lambda own, other: False,
    }[strategy]
    return sorted(own for own in spans if not any(ousts(own, o) for o in spans - {own}))


def opens(run, place):
    return place < len(run) and (place == 0 or run[place - 1].sentence != run[place].sentence)


def closes(run, place):
    return place > 0 and (place == len(run) or run[place - 1].sentence != run[place].sentence)


def random_query(random, script):
    """A query, and a function from a turn and a start to the ends of its matches."""
    (a, first), (b, second) = (oracle.random_pattern(random, script, 1) for _ in "ab")
    (c, test), (d, other) = (oracle.random_condition(random, script) for _ in "cd")
    low = random.randint(-3, 2)
    high = low + random.randint(0, 3)

    def only(check, run, places):
        return {place for place in places if check(run, place)}

    def window(run, place):
        return [run[p] for p in range(place + low, place + high + 1) if 0 <= p < len(run)]

    def agreeing(run, start):
        return {
            end + 1
            for label in first(run, {start})
            if label < len(run)
            for end in second(run, {label + 1})
            if end < len(run) and run[end].lemma == run[label].lemma
        }

    def meeting(partner):
        return lambda run, start: second(
            run, {p + 1 for p in first(run, {start}) if p < len(run) and partner(run, p)}
        )

    return random.choice(
        [
            (f"{a} {b}", lambda run, s: second(run, first(run, {s}))),
            (f"{a} {b}", lambda run, s: second(run, first(run, {s}))),
            (f"{a} <s> {b}", lambda run, s: second(run, only(opens, run, first(run, {s})))),
            (f"{a} </s> {b}", lambda run, s: second(run, only(closes, run, first(run, {s})))),
            (
                f"(<s> | {a}){{2}} {b}",
                lambda run, s: second(
                    run,
                    (step := lambda p: only(opens, run, p) | first(run, p))(step({s})),
                ),
            ),
            (
                f"<s> {a} </s> {b}",
                lambda run, s: second(
                    run,
                    {
                        end
                        for end in only(closes, run, first(run, only(opens, run, {s})))
                        if end > s and run[end - 1].sentence == run[s].sentence
                    },
                ),
            ),
            (
                f"{a} [: {c} :] {b}",
                lambda run, s: second(
                    run, {p for p in first(run, {s}) if p < len(run) and test(run[p])}
                ),
            ),
            (f"{a} x:[] {b} y:[] :: x.lemma = y.lemma", agreeing),
            (f"{a} x:[] {b} [lemma = x.lemma]", agreeing),
            (f"{a} 1:[] {b} 2:[] within <turn/> & 1.lemma = 2.lemma", agreeing),
            (
                f"{a} (meet [{c}] [{d}] {low} {high}) {b}",
                meeting(lambda run, p: test(run[p]) and any(map(other, window(run, p)))),
            ),
            (
                f"{a} (meet [{c}] not [{d}] {low} {high}) {b}",
                meeting(lambda run, p: test(run[p]) and not any(map(other, window(run, p)))),
            ),
            (
                f"{a} (meet 1:[] 2:[{d}] {low} {high}) {b} & 1.pos != 2.pos",
                meeting(lambda r, p: any(other(t) and t.pos != r[p].pos for t in window(r, p))),
            ),
            (
                f"{a} (<s/> containing [{c}])",
                lambda run, s: {
                    p + len(sentence)
                    for p in only(opens, run, first(run, {s}))
                    if any(map(test, sentence := [t for t in run if t.sentence == run[p].sentence]))
                },
            ),
        ]
    )


@pytest.mark.parametrize("crowded", [False, True])
def test_every_strategy(world, crowded, monkeypatch):  # noqa: F811
    """Crowded, a small corpus is searched in the ways that are meant for a large one."""
    if crowded:
        monkeypatch.setattr(captures, "PATHS_AT_A_TIME", 20_000)
        monkeypatch.setattr(captures, "_STARTS_AT_A_TIME", 7)
        monkeypatch.setattr(probes, "_BLOCKS_AT_A_TIME", 2)
        monkeypatch.setattr(fixed_length, "_FEW_PLACES", 0)
        monkeypatch.setattr(nfa, "_WORTH_A_ROW", 0)
        monkeypatch.setattr(regions, "_WORTH_A_BITMAP", 0)
        monkeypatch.setattr(ordering, "_FIRST_TOKENS", 1)
        monkeypatch.setattr(ordering, "_WORTH_PIECES", 0)
    total = 0
    for random, script, tokens, corpus in cases(world, 20):
        query, ends = random_query(random, script)
        strategy, most = random.choice(STRATEGIES), random.choice([99, 99, 3])
        expected = []
        for run in oracle.stretches(tokens, "turn"):
            spans = {(s, e) for s in range(len(run)) for e in ends(run, s) if s < e <= s + most + 1}
            expected += [
                (run[s].document, run[s].position, " ".join(t.word for t in run[s:e]))
                for s, e in chosen(spans, strategy)
            ]
        query += f" within {most}" * (most == 3)
        found = corpus.search(query, strategy=strategy).concordance()
        assert rows(found, "document", "position", "match") == expected, (strategy, query)
        page = corpus.search(query, strategy=strategy).concordance(page=2, limit=3)
        assert rows(page, "document", "position", "match") == expected[3:6], (strategy, query)
        assert page.total == len(corpus.search(query, strategy=strategy)) == len(expected)
        total += len(expected)
    assert total > 20


def test_context_filters_and_combinations(world):  # noqa: F811
    def places(hits):
        return rows(hits.concordance(), "document", "position", "match")

    for random, script, tokens, corpus in cases(world, 10):
        (a, first), (b, second) = (oracle.random_pattern(random, script, 1) for _ in "ab")
        own, theirs = (oracle.hits(tokens, pattern) for pattern in (first, second))
        left, right = random.randint(0, 3), random.randint(0, 3)
        partners = {token for hit in theirs for token in hit}

        def is_near(hit, left=left, right=right, partners=partners, tokens=tokens):
            before, after = oracle.beside(tokens, hit)
            return bool(partners & {*before[::-1][:left], *after[:right]})

        hits, others = corpus.search(a), corpus.search(b)
        for found, expected in [
            (hits.near(b, left=left, right=right), filter(is_near, own)),
            (hits.not_near(others, left=left, right=right), (h for h in own if not is_near(h))),
            (hits | others, own + [hit for hit in theirs if hit not in own]),
            (hits & others, (hit for hit in own if hit in theirs)),
            (hits - b, (hit for hit in own if hit not in theirs)),
        ]:
            expected = sorted(expected, key=lambda h: (h[0].document, h[0].position, len(h)))
            assert places(found) == [
                (hit[0].document, hit[0].position, " ".join(t.word for t in hit))
                for hit in expected
            ]
