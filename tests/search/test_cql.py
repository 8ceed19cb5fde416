"""CQP's and Sketch Engine's spellings, and what can be done with hits, on texts counted by eye."""

import json

import pytest

import ordcorpus
from ordcorpus import QueryError, UsageError
from ordcorpus.search.match import captures
from tests.support.helpers import one_after_another, rows, textgrid

TALK = """<doc id="talk" genre="talk" year="2009">
<s>
<np type="outer">
big/big/A
<np>
old/old/A
cats/cat/N
</np>
</np>
and/and/C
cats/cat/N
sleep/sleep/V
</s>
<s>
day/day/N
by/by/P
day/day/N
</s>
</doc>
<doc id="tale" genre="tale" year="1850">
<s>
a/a/X
a/a/X
a/a/X
b/b/X
</s>
<s>
big/big/A
cat/cat/N
</s>
</doc>
"""


@pytest.fixture(scope="module")
def place(new_target):
    return new_target()


@pytest.fixture(scope="module")
def small(place, tmp_path_factory):
    path = tmp_path_factory.mktemp("cql") / "small.vrt"
    lines = (line if line[0] == "<" else line.replace("/", "\t") for line in TALK.splitlines())
    path.write_text("\n".join(lines), encoding="utf-8")
    corpus = ordcorpus.open(place, create=True)
    assert corpus.add(path, columns="word,lemma,pos").ok
    return corpus


def matches(hits):
    return rows(hits.concordance(), "match")


@pytest.mark.parametrize(
    ("query", "standard", "shortest", "longest", "every"),
    [
        ('"a"+ "b"', ["aaab"], ["ab"], ["aaab"], ["aaab", "aab", "ab"]),
        ('"a"+', ["a"] * 3, ["a"] * 3, ["aaa"], ["a", "aa", "aaa", "a", "aa", "a"]),
        ('"a" "a"', ["aa"] * 2, ["aa"] * 2, ["aa"] * 2, ["aa"] * 2),
    ],
)
def test_the_strategies_on_a_a_a_b(small, query, standard, shortest, longest, every):
    wanted = {"standard": standard, "shortest": shortest, "longest": longest, "all": every}
    for strategy, expected in wanted.items():
        for hits in (small.search(query, strategy=strategy), small.search(f"(?{strategy}){query}")):
            assert [match.replace(" ", "") for match in matches(hits)] == expected
            assert hits.count().provenance["strategy"] == strategy


@pytest.mark.parametrize(
    ("spellings", "expected"),
    [
        (["<s/> containing 'by'", "'by' expand to s", "<s> []* 'by' []* </s>"], ["day by day"]),
        (
            ['<s/> !containing [pos="N"]', '<s/> not containing [pos="N"]', '<s> [pos!="N"]+ </s>'],
            ["a a a b"],
        ),
        (
            ['"cats" !within <np/>', '[word="cats" & !np]', '"cats" within ! <np/>'],
            ["cats"],
        ),
        (
            [
                '[lemma="cat"] :: match.text_genre="tale"',
                '[lemma="cat"] :: match.doc_id="tale"',
                '[lemma="cat"] :: int(match.text_year) < 1900',
                '[lemma="cat"] :: match.text_year < "1900"',
                '[lemma="cat"] :: genre="tale"',
                '[lemma="cat" & _.doc_genre="tale"]',
                '[lemma="cat"] within <doc genre="tale"/>',
                '[lemma="cat"] within <doc id="tale">',
                '[lemma="cat"] within <doc (genre="x" | year<="1900") & !(genre="talk")/>',
                '[lemma="cat"] within <text_genre="tale">',
            ],
            ["cat"],
        ),
        (
            [
                'a:[] "by|and" b:[] :: a.word = b.word',
                '1:[] "by|and" 2:[] & 1.word = 2.word',
                'a:[] "by|and" [word=a.word] within s',
                '[] "by|and" [] :: match.lemma = matchend.lemma',
                '(1:[] "by|and" 2:[] within <s/>) & 1.word = 2.word & f(1.word) > 1',
            ],
            ["cats and cats", "day by day"],
        ),
        (
            [
                '(meet "day" "by" -1 -1)',
                'MU(meet "day" not "by" 0 3)',
                "(meet 'day' (union 'by' 'x') -1 0)",
                '"day" </s>',
                '[word="day" & rbound(s)]',
            ],
            ["day"],
        ),
        (["(?all) <np> []* </np>", "<np/>", "<np>"], ["big old cats", "old cats"]),
        (['<np type="outer"/> "and"', '<np_type="outer"> []+ </np> "and"'], ["big old cats and"]),
        (['<doc genre="tale"> []', '<text_genre "tale"> []', '"a" cut 1'], ["a"]),
        (['"cat" <s>', '"cat" [::]', '</s> "a"', '"day" []+ "a"', '(meet "day" "a" -9 9)'], []),
        (['"sleep" []* "by" within 2 s', '"sleep" []* "by" within 2'], ["sleep day by"]),
        (['"sleep" []* "by" within 1 s', '"sleep" []* "by" within 1 word'], []),
        (["[word != lemma]", "[strlen(word) = 4]"], ["cats", "cats"]),
    ],
)
def test_spellings_of_one_question(small, spellings, expected):
    for query in spellings:
        found = matches(small.search(query))
        assert sorted(found) == sorted(expected), query


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('a:"day" [] b:"day" :: dist(a, b) = 2', ["day by day"]),
        ('a:"day" [] b:"day" :: distance(b, a) = 2', []),
        ('"a" cut 2 expand to s', ["a a a b"]),
        ('"b" expand to 2 s', ["a a a b big cat"]),
        ('"by" expand to 2', ["sleep day by day"]),
        ('"b" expand right to 9 words', ["b big cat"]),
        ('"by" @[::]', ["by"]),
        ('[normalize(pos, "c")="v"]', ["sleep"]),
        ('(((((a:"a")+)+)+)+)+ b:[] :: a.word!=b.word', ["a a a b"]),
    ],
)
def test_rarer_cqp(small, query, expected):
    assert matches(small.search(query)) == expected


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ('[word<="b"]', "words have no order"),
        ('A = "day"', "named queries are not supported"),
        ('"day" within left 3', '"within left" is not supported'),
        ("[#3]", '"#" is not supported'),
        ("[is_prefix(lemma, word)]", '"is_prefix" is not supported'),
        ('[normalize(word)="a"]', "normalize takes an attribute and flags"),
        ("((((a:[] []?)+ []?)+ []?)+ []?)+ b:[] :: a.word=b.word", "nested more than 3 deep"),
    ],
)
def test_what_is_not_supported_says_so(small, query, said):
    with pytest.raises(QueryError, match=said):
        len(small.search(query))


def test_a_sample_estimates_the_rate_of_all_hits(make_corpus):
    corpus = make_corpus("x a y. " * 30, "x a y. " * 10)
    every = corpus.search("a")
    some = every.sample(8)
    [row] = some.count(confidence=95)
    assert (row["hits"], row["per_million"]) == (8, pytest.approx(1e6 / 3))
    assert row["low"] < 1e6 / 3 < row["high"]
    for result in (some.sample(2).count(), some.near("x").count(), some.freq()):
        assert rows(result, "per_million") == [pytest.approx(1e6 / 3)]
    # x is beside every hit and nowhere else, which is the most that logDice can be.
    assert rows(some.collocates(window=1), "score") == [pytest.approx(14)] * 2
    assert rows(some.sequences(raw=True), "score") == [pytest.approx(14)]
    parts = some.dispersion().side("parts")
    assert sum(row["per_million"] * row["words"] for row in parts) == pytest.approx(40e6)
    for hits in (corpus.search('"a" cut 8'), some | "x", every - some):
        assert rows(hits.count(), "per_million") == [None]


def test_a_default_attribute(small):
    assert matches(small.search('"cat"', default_attribute="lemma")) == ["cat", "cats", "cats"]


def test_hits_are_grouped_and_sorted_by_any_token(small):
    hits = small.search('@[pos="A"]? noun:[pos="N"]')

    def counts(by):
        return dict(rows(hits.freq(by=by), "item", "frequency"))

    assert counts("word@target") == {"": 3, "big": 1, "old": 1}
    assert counts("lemma@noun") == counts("lemma@matchend") == {"cat": 3, "day": 2}
    assert counts("word@-1") == {"and": 1, "b": 1, "big": 1, "by": 1, "sleep": 1}
    assert counts("pos@+1") == counts("pos@noun+1") == {"": 2, "C": 1, "P": 1, "V": 1}
    assert counts("pos@target, lemma@noun") == {"A | cat": 2, " | cat": 1, " | day": 2}
    assert rows(hits.concordance(sort="target"), "target") == ["", "", "", "big", "old"]
    assert rows(hits.concordance(sort="word@-1"), "position") == [4, 4, 1, 8, 6]
    for wrong, said in [("word@1", "has a sign"), ("lema@-1", '"lemma"'), ("genre", 'per="genre"')]:
        with pytest.raises(UsageError, match=said):
            hits.freq(by=wrong)


def test_the_command_line_filters_combines_and_samples(small, place, run):
    def found(*options):
        printed = run("kwic", place, *options, "--format", "json")
        return [row["position"] for row in json.loads(printed.stdout)]

    assert found("cats", "--near", "big") == [2, 4]
    assert found("cats", "--near", "big", "--near-window", "2,0") == [2]
    assert found("cats", "--not-near", "sleep", "--near-window", "1") == [2]
    assert found("cats", "--or", "by", "--except", '"cats" [: pos="V" :]') == [2, 7]
    assert found('"a"+', "--strategy", "longest", "--and", '"a"{3}') == [0]
    assert len(found("[]", "--sample", "4", "--seed", "3")) == 4
    assert run("freq", place, "--near", "big").exit_code == 2


def test_every_step_is_recorded(small):
    hits = (small.search("cats") | "day").not_near("by", window=1).sample(1, seed=4)
    assert hits.count().provenance["steps"] == [
        "or day",
        "not near by, 1 left and 1 right in the sentence",
        "sample of 1 with seed 4",
    ]


def test_hits_without_a_common_base_are_not_combined(small):
    with pytest.raises(UsageError, match="same subcorpus"):
        small.search("big") | small.where(genre="tale").search("cat")


def test_annotations_are_combined_as_annotations(make_corpus):
    tiers = {"Ann": one_after_another("да", "нет"), "Voice": one_after_another("x", "y")}
    corpus = make_corpus(textgrid(tiers), extension="TextGrid", speech_tier="Ann")
    x, both = corpus.search('<Voice value="x"/>'), corpus.search("<Voice/>")
    assert (matches(both - x), matches(x | both), matches(x & both)) == (["y"], ["x", "y"], ["x"])
    with pytest.raises(UsageError, match="different kinds"):
        x | "да"


def test_labels_put_no_cap_on_a_match(make_corpus):
    corpus = make_corpus("first " + "x y " * 3000 + "first")
    [match] = matches(corpus.search('a:"first" []* b:[] :: a.word = b.word'))
    assert len(match.split()) == 6002


def test_a_query_that_matches_in_too_many_ways_is_refused(make_corpus, monkeypatch):
    monkeypatch.setattr(captures, "MOST_PATHS", 10_000)
    corpus = make_corpus(" ".join(f"w{n}" for n in range(300)))
    for query in ("(?all) []+", "a:[] []* [word=a.word]", "a:[] ([] [])* [word=a.word]"):
        with pytest.raises(QueryError, match="too many ways"):
            len(corpus.search(query))


def test_a_japanese_phrase_is_found_however_it_was_split(make_corpus):
    lines = "<s>\n気がつく\n</s>\n<s>\n気\n<g/>\nが\n<g/>\nつく\n</s>\n"
    corpus = make_corpus(lines, extension="vrt")
    assert matches(corpus.search("気がつく")) == ["気がつく", "気がつく"]
    assert "without quotes" in corpus.search('"がつく"').count().notes[0]
