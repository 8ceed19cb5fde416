"""Every row of a list leads to exactly the lines that it counted."""

import random
from urllib.parse import parse_qsl, urlsplit

import pytest

import ordcorpus
from ordcorpus.errors import UsageError
from ordcorpus.service.pages.address import Address
from ordcorpus.service.pages.catalogue import offers
from ordcorpus.service.pages.results import outcome
from ordcorpus.service.pages.subjects import PageCall
from tests.support.serving import SAMPLES, speech_corpus

RUNS = "analyses/sequences"
ODD_WORDS = ['"', "'", "\\", ".", ".*", "a|b", "[", "(", "c++", "%c", "a&b=", "#", "<b>", "ß", "Ёж"]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    corpus = ordcorpus.open(speech_corpus(tmp_path_factory.mktemp("lines")))
    assert corpus.add(SAMPLES / "ja", lang="ja").ok
    return corpus


def tagged(folder, *sentences):
    """A corpus in which every space parts two tokens, whatever signs they are made of."""
    escaped = (s.replace("&", "&amp;").replace("<", "&lt;").replace(" ", "\n") for s in sentences)
    path = folder / "text.vrt"
    path.write_text("".join(f"<s>\n{own}\n</s>\n" for own in escaped), "utf-8")
    corpus = ordcorpus.open(folder / "own.ordc", create=True)
    assert corpus.add(path, columns="word").ok
    return corpus


def through_a_browser(address):
    pairs = parse_qsl(urlsplit(str(address)).query)
    return Address.of(address.corpus, address.view, pairs)


def call(address):
    return PageCall.for_view(offers()[address.view], through_a_browser(address), None)


def lines(corpus, link):
    return call(link).result(corpus).table["match"].to_pylist()


def rows(corpus, address, page=1):
    """Each row's cells, and the address of its lines."""
    shown = outcome(corpus, call(address), page)
    return [
        (dict(zip((c.name for c in table.columns), row.cells, strict=True)), row.links[""])
        for table in [table for _, table in shown.groups] or [shown.table]
        for row in table.rows
    ]


def view(name, options):
    return Address("own", name).set(options)


def assert_counts_agree(corpus, address, page=1):
    found = rows(corpus, address, page)
    assert found
    counted = [(row, len(call(link).subject(corpus))) for row, link in found]
    assert counted == [(row, int(row["frequency"])) for row, _ in found]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("frequencies", {}),
        ("frequencies", {"by": "pos", "in.speaker.gender": "F"}),
        ("frequencies", {"all_tokens": "true", "per": "age:20", "top": 5}),
        ("frequencies", {"per": "s.type", "top": 5}),
        ("frequencies", {"query": "ну", "by": "lc@+1", "per": "gender", "hits.sample": 30}),
        ("frequencies", {"query": "<Morphems/>", "by": "Morphems-gram", "per": "speaker"}),
        ("frequencies", {"query": "<Events/>", "per": "gender"}),
        ("analyses/ngrams", {"length": 3, "where": "gender=F", "run": 1}),
        ("analyses/dispersion", {"by": "lemma", "run": 1}),
        ("keywords", {"where": "gender=F", "by": "lemma"}),
        ("keywords", {"where": "gender=F", "against": "gender=M", "negative": "true"}),
        ("keywords", {"where": "gender=F", "by": "lemma", "pos": "NOUN"}),
        ("frequencies", {"pos": "VERB", "per": "gender"}),
        ("analyses/word-lengths", {"where": "language=ru", "run": 1}),
        (
            "analyses/word-lengths",
            {"where": "language=ru", "types": "true", "per": "gender", "run": 1},
        ),
        ("analyses/word-lengths", {"query": '"ну" []', "by": "lemma", "per": "age:20", "run": 1}),
        ("analyses/sentence-lengths", {"per": "gender", "run": 1}),
        ("analyses/sentence-lengths", {"query": "ну", "of": "turn", "unit": "syllables", "run": 1}),
        ("analyses/word-lengths", {"where": "language=ru", "per": "gender, age:20", "run": 1}),
        ("analyses/ngrams", {"pos": "ADJF NOUN", "run": 1}),
        ("collocates", {"query": "ну"}),
        ("collocates", {"query": "я", "hits.near": "не", "by": "lemma", "pos": "VERB"}),
        ("collocates", {"query": "<Voice/>", "boundary": "turn", "where": "age>30"}),
        ("circumcollocates", {"query": "尽きる", "min_frequency": 1}),
        ("circumcollocates", {"query": "не", "min_frequency": 1, "distinct": "true"}),
        ("circumcollocates", {"query": "не", "raw": "true", "post_pos": "VERB", "length": 2}),
        (RUNS, {"query": "尽きる", "side": "left", "group": "true", "min_frequency": 1}),
        (RUNS, {"query": "尽きる", "lemmatise": "true"}),
        (RUNS, {"query": "尽きる", "raw": "true", "side": "left", "first": 'pos="名詞"'}),
        (RUNS, {"query": "尽きる", "characters": "true", "side": "left", "maximal": "true"}),
        (RUNS, {"query": "не", "pos": "VERB", "distinct": "true", "min_frequency": 1}),
        (RUNS, {"query": "ну", "raw": "true", "pos": "NOUN", "by": "lemma", "where": "gender=F"}),
    ],
)
def test_a_row_has_as_many_lines_as_its_frequency(samples, name, options):
    assert_counts_agree(samples, view(name, options))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("analyses/count", {}),
        ("analyses/count", {"by": "lc@+1", "per": "gender", "confidence": 95}),
        ("analyses/dispersion", {"parts": "speaker", "table": "parts"}),
    ],
)
def test_a_row_has_as_many_lines_as_its_hits(samples, name, options):
    listed = rows(samples, view(name, {"query": "ну", **options}))
    assert listed
    assert [len(call(link).subject(samples)) for _, link in listed] == [
        int(row["hits"]) for row, _ in listed
    ]


@pytest.mark.parametrize(
    ("name", "options", "columns"),
    [
        ("graphemes", {"query": "ну", "per": "gender"}, ["frequency"]),
        ("phonemes", {"tier": "Phones"}, ["frequency"]),
        ("syllable-types", {}, ["tokens"]),
        ("syllable-types", {"table": "syllables", "order": "-syllable"}, ["frequency"]),
        ("menzerath", {"construct": "sentence"}, ["frequency"]),
        ("motifs", {"table": "lengths"}, ["frequency"]),
        ("spectrum", {"per": "gender"}, ["Vm"]),
        ("utility", {"alpha": 1.5}, ["types"]),
        ("durations", {"tier": "Morphems", "beside": "Morphems-gram"}, ["count"]),
        ("morphemes", {}, ["frequency"]),
        ("similar", {"word": "ну"}, ["frequency"]),
        ("headwords", {"words": ["ну", "я"]}, ["frequency"]),
        ("terms", {"per": "gender"}, ["terms"]),
        ("terms", {"table": "terms"}, ["frequency"]),
        (
            "compare-words",
            {"first": "знать", "second": "говорить", "min_frequency": 1},
            ["first", "second"],
        ),
    ],
)
def test_only_the_numbers_that_count_lines_lead_to_them(samples, name, options, columns):
    address = view(f"analyses/{name}", {"where": "language=ru", "run": 1, **options})
    table = outcome(samples, call(address), 1).table
    assert table.rows
    for row in table.rows[:4]:
        cells = dict(zip((column.name for column in table.columns), row.cells, strict=True))
        found = {n: len(call(link).subject(samples)) for n, link in row.links.items() if n}
        assert found == {column: int(cells[column]) for column in columns}


def test_what_is_made_of_a_pasted_table_leads_to_no_lines(samples, tmp_path):
    address = view("analyses/spectrum", {"pasted": "item\tfrequency\na\t2\nb\t1\n"})
    table = outcome(samples, PageCall.for_view(offers()[address.view], address, tmp_path), 1).table
    assert [row.links for row in table.rows] == [{}, {}]


def test_rows_of_a_later_page_and_of_lines_behind_a_row_agree_too(samples):
    assert_counts_agree(samples, view("frequencies", {}), page=3)
    _, link = rows(samples, view("collocates", {"query": "ну", "hits.sample": 60}))[0]
    assert_counts_agree(samples, link.at("collocates").set({"hits.sample": 8}))


@pytest.mark.parametrize(
    "options",
    [
        {"expressions": "尽きる", "min_frequency": 1},
        {"expressions": ["год", "気"], "distinct": "true", "min_frequency": 1},
        {"expressions": "ну", "raw": "true", "where": "gender=F"},
    ],
)
def test_every_number_of_an_entry_is_the_number_of_its_lines(samples, options):
    for entry in outcome(samples, call(view("entry", options)), 1).entries:
        article = entry.article
        assert article.collocations
        expected = [article.hits, *(row.frequency for row in article.collocations)]
        expected += [count for _, count in article.forms[:12] + article.longer[:12]]
        links = [entry.lines, *entry.collocations, *entry.forms, *entry.longer]
        assert [len(call(link).subject(samples)) for link in links] == expected


def test_words_that_are_quotes_or_patterns_find_themselves_alone(tmp_path):
    sentences = [f"{word} x {word}" for n, word in enumerate(ODD_WORDS, 1) for _ in range(n)]
    corpus = tagged(tmp_path, *sentences)
    options = {"by": "word", "all_tokens": "true"}
    listed = {
        r["item"]: lines(corpus, own) for r, own in rows(corpus, view("frequencies", options))
    }
    del listed["x"]
    assert listed == {word: [word] * 2 * n for n, word in enumerate(ODD_WORDS, 1)}
    near = rows(corpus, view("collocates", {"query": "x", **options}))
    assert {row["collocate"]: lines(corpus, link) for row, link in near} == {
        word: [f"{word} x", f"x {word}"] * n for n, word in enumerate(ODD_WORDS, 1)
    }
    assert_counts_agree(corpus, view("circumcollocates", {"query": "x"}))
    assert_counts_agree(corpus, view("frequencies", {"query": "[]"}))


@pytest.mark.parametrize(
    ("windows", "expected"),
    [
        ("surface", ["x b", "x c b"]),
        ("per_hit", ["x b", "b x", "x c b"]),
        ("once_per_hit", ["x b", "b x"]),
    ],
)
def test_a_collocate_between_two_hits_has_a_line_whenever_it_counts(tmp_path, windows, expected):
    corpus = tagged(tmp_path, "x b x c b", "b")
    found = rows(corpus, view("collocates", {"query": "x", "window": 2, "windows": windows}))
    assert [lines(corpus, link) for row, link in found if row["collocate"] == "b"] == [expected]


@pytest.mark.parametrize(
    ("options", "sequence", "expected"),
    [
        ({}, "b", ["x b", "x c b"]),
        ({"adjacent": "true"}, "b", ["x b"]),
        ({"side": "left"}, "b", ["b x"]),
        ({}, "c b", ["x c b"]),
        ({"characters": "true"}, "ef", ["x def"]),
        ({"characters": "true", "side": "left"}, "g", ["ggh x", "ggh x"]),
    ],
)
def test_a_sequence_s_lines_reach_from_it_to_the_nearest_hit(tmp_path, options, sequence, expected):
    corpus = tagged(tmp_path, "x b x c b", "b", "ggh x def")
    found = rows(corpus, view(RUNS, {"query": "x", **options}))
    assert [lines(corpus, link) for row, link in found if row["sequence"] == sequence] == [expected]


def test_sequences_that_are_spelled_alike_keep_their_own_lines(tmp_path):
    corpus = tagged(tmp_path, "甲 ので", "乙 の で", "の で")
    found = rows(corpus, view(RUNS, {"query": '"甲|乙"'}))
    firsts = {r["tokens"]: lines(corpus, own)[0][0] for r, own in found if r["sequence"] == "ので"}
    assert firsts == {"1": "甲", "2": "乙"}


def test_counts_agree_in_random_text_with_overlapping_hits(tmp_path):
    draw = random.Random(9)
    sentences = [" ".join(draw.choices("aabbcd,", k=draw.randint(1, 12))) for _ in range(60)]
    corpus = tagged(tmp_path, *sentences)
    for _ in range(40):
        options = {
            "query": draw.choice(['"a"', '"a" []? "b"', '"a"+ "c"?', '"b" []{1,3}']),
            "hits.strategy": draw.choice(["standard", "all", "longest"]),
        }
        windows = {
            "windows": draw.choice(["surface", "per_hit", "once_per_hit"]),
            "left": draw.randint(0, 4),
            "right": draw.randint(1, 4),
            "boundary": draw.choice(["sentence", "turn"]),
        }
        assert_counts_agree(corpus, view("collocates", options | windows))
    for _ in range(8):
        options = {
            "query": draw.choice(['"a"', '"a" []? "b"', '"b" []{1,3}']),
            "hits.strategy": draw.choice(["standard", "all"]),
            "side": draw.choice(["left", "right"]),
            "length": draw.randint(1, 2),
            "window": draw.randint(1, 4),
            **dict.fromkeys(draw.sample(["adjacent", "maximal", "characters"], 1), "true"),
        }
        assert_counts_agree(corpus, view(RUNS, options))
    assert_counts_agree(corpus, view("circumcollocates", {"query": '"a"+', "length": 2}))


@pytest.mark.parametrize(
    "row",
    [
        '["durations",{},{}]',
        "[",
        "[1,2,3]",
        '["sql",{},{}]',
        '["collocates",{},{}]',
        "[" * 5000,
        '{"a":1}',
    ],
)
def test_a_damaged_address_is_refused(samples, row):
    with pytest.raises(UsageError, match="was all of it copied"):
        call(view("search", {"row": row})).subject(samples)


def test_a_length_leads_to_the_words_and_sentences_that_have_it(tmp_path):
    corpus = tagged(tmp_path, "a bb Bb , cc", "bb a")
    for analysis, options, expected in [
        ("word", {"unit": "letters"}, {"1": ["a", "a"], "2": ["bb", "Bb", "cc", "bb"]}),
        ("word", {"unit": "letters", "types": "true"}, {"1": ["a"], "2": ["bb", "cc"]}),
        ("sentence", {}, {"2": ["bb a"], "4": ["a bb Bb , cc"]}),
    ]:
        found = rows(corpus, view(f"analyses/{analysis}-lengths", {**options, "run": 1}))
        shown = {row["length"]: own for row, link in found if (own := lines(corpus, link))}
        assert {
            n: [line.replace("b,", "b ,") for line in own] for n, own in shown.items()
        } == expected
