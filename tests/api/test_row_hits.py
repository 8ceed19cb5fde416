"""`result.hits(row)` gives exactly what a row counts."""

import pickle
import re
from random import Random

import pytest

import ordcorpus
from ordcorpus import UsageError
from ordcorpus.analyses.framework.registry import every_analysis
from tests.support import counting
from tests.support.helpers import rows
from tests.support.serving import SAMPLES, speech_corpus

ROWS_A_TABLE = 3
ENOUGH_ROWS = 20
"""Many draws give an empty table, or a row without hits."""


def run_options(*choices):
    return {
        "raw": [False, True],
        "distinct": [False, False, True],
        "min_frequency": [1],
        **dict(choices),
    }


def option_choices(fields, forms, tiers=()):
    """For each analysis, the values to draw its options from."""
    lists = {"by": ["lc", "word", "lemma", "pos", *tiers], "all_tokens": [False, True]}
    parts = [{}, *({"parts": field} for field in fields), {"chunks": 7}]
    pair = ", ".join(fields[:2])
    grouped = {"per": [None, *fields, pair]}
    russian = grouped | {"lang": ["ru"]}
    by_frequency = grouped | {"by": ["lc", "word", "lemma"]}
    spectra = [{}, {}, {"cut": 9}, {"errors": 20}, {"all_tokens": True}]
    variants = [{"variant": variant, "by": "lc"} for variant in ("raw", "normalised")]
    of_words = {
        "graphemes": grouped,
        "phonemes": russian,
        "syllable_types": russian | {"onsets": ["sonority", "initial"]},
        "menzerath": russian
        | {
            "": [
                {},
                {"tokens": True},
                {"construct": "sentence"},
                {"construct": "turn", "constituent": "sentence", "unit": "words"},
            ]
        },
        "motifs": russian
        | {
            "of": ["length", "frequency", "corpus_frequency"],
            "second": [None, None, "length", "frequency"],
            "direction": ["forward", "backward"],
            "boundary": ["none", "punctuation"],
        },
        "utility": by_frequency | {"alpha": [2, 1.5]},
        "spectrum": by_frequency | {"": spectra},
    }
    return {
        **of_words,
        **{f"hits.{name}": choices for name, choices in of_words.items()},
        "spectrum": by_frequency | {"": [*spectra, *variants]},
        "terms": {"per": [None, *fields[:1]], "pos": ["NOUN", "NOUN|VERB"], "min_words": [1, 2]},
        "similar": {"word": ["ну", "вот"], "by": ["lc", "word"], "min_frequency": [1]},
        "headwords": {"words": [["Ну", "всё 2", "дом", "ну вот"]], "pos": [None, "NOUN"]},
        "freq": lists | {"per": [None, *fields], "top": [None, 3]},
        "ngrams": lists
        | {
            "length": [1, 2, 3, 5],
            "boundary": ["sentence", "turn"],
            "skip_marks": [False, True],
            "pos": [None, None, "NOUN|VERB"],
        },
        "keywords": lists | {"negative": [False, True]},
        "dispersion": lists | {"": parts, "pos": [None, "NOUN"]},
        "word_lengths": {"unit": ["letters"], "per": [None, *fields, pair], "types": [False, True]},
        "sentence_lengths": {"of": ["sentence", "turn"], "per": [None, *fields]},
        "entry": run_options(("expressions", [["ну"], ["вот", "дом"]])),
        "hits.freq": {"by": forms, "per": [None, *fields]},
        "hits.count": {"by": [None, *forms], "per": [None, *fields], "confidence": [None, 95]},
        "hits.dispersion": {"": parts, "all_tokens": [False, True]},
        "hits.collocates": lists
        | {
            "windows": ["surface", "per_hit", "once_per_hit"],
            "window": [1, 3, 20],
            "left": [None, 0, 2],
            "boundary": [None, "sentence", "turn"],
            "pos": [None, "NOUN"],
        },
        "hits.circumcollocates": run_options(("length", [1, 2, 3]), ("post_pos", [None, "NOUN"])),
        "hits.sequences": run_options(
            ("side", ["left", "right"]),
            ("length", [1, 2, 4]),
            ("window", [None, 2]),
            ("adjacent", [False, True]),
            ("maximal", [False, True]),
            ("", [{}, {"characters": True}, {"lemmatise": True}, {"group": True, "raw": False}]),
        ),
    }


@pytest.fixture(scope="module")
def worlds(tmp_path_factory):
    """A corpus, with the conditions, queries, fields and forms to try on it."""
    folder = tmp_path_factory.mktemp("rows")
    counting.fill(folder / "random.ordc", folder)
    return {
        "random text": (
            ordcorpus.open(folder / "random.ordc"),
            ["genre=talk", "speaker=A", "speaker!=B"],
            ["ну", '"вот" []? [pos="NOUN"]', '[lc="ну"]+', '<s/> containing "дома"'],
            option_choices(["speaker", "genre", "document"], ["lc", "pos", "word@+1"]),
        ),
        "recordings": (
            ordcorpus.open(speech_corpus(folder)),
            ["gender=F", "age>30"],
            ["ну", '"не" []', "<Events/>", "<Voice/>"],
            option_choices(
                ["gender", "age:20", "s.type"], ["lc", "value", "Morphems-gram"], ["Words"]
            ),
        ),
    }


def test_every_analysis_that_leads_to_hits_is_tried():
    tried = {name.removeprefix("hits.") for name in option_choices([], [])}
    # These take conversations or parses, which their own tests have.
    tried |= {"transitions", "collexemes"}
    # These take special annotation or files, and are tried in test_unit_hits.
    tried |= {"valency", "senses", "durations", "morphemes", "compare_words"}
    tried |= {"phonosemantics", "quality"}
    assert tried == {name for name, analysis in every_analysis().items() if analysis.drilldown}


@pytest.mark.parametrize("world", ["random text", "recordings"])
@pytest.mark.parametrize("name", option_choices([], []))
def test_a_row_has_as_many_hits_as_it_counts(worlds, world, name):
    corpus, conditions, queries, choices = worlds[world]
    random, tried = Random(name), 0
    for _ in range(200):
        subject, method = corpus, name.removeprefix("hits.")
        if name == "keywords" or random.random() < 0.5:
            subject = corpus.where(random.choice(conditions))
        if method != name:
            strategy = random.choice(["standard", "longest", "all"])
            subject = subject.search(random.choice(queries), strategy=strategy)
            subject = subject.sample(9) if random.random() < 0.25 else subject
        options = {option: random.choice(values) for option, values in choices[name].items()}
        options |= options.pop("", {})
        try:
            result = getattr(subject, method)(**options)
        except UsageError as error:
            # Hits such as coughs have no words to measure.
            assert re.search("no words|no text has|can be measured", str(error))
            continue
        drilldown = every_analysis()[method].drilldown
        for table in (result, *map(result.side, sorted(set(drilldown.sides) & set(result.tables)))):
            listed = list(table)
            for number in random.sample(range(len(listed)), min(len(listed), ROWS_A_TABLE)):
                row = listed[number]
                hits = table.hits(random.choice([number, row]))
                assert len(hits) == next(row[name] for name in drilldown.counts if name in row), (
                    subject,
                    options,
                    row,
                )
                assert len(hits.concordance()) == len(hits)
                tried += len(hits) > 0
        if tried >= ENOUGH_ROWS:
            break
    assert tried >= ENOUGH_ROWS


def matches(hits):
    return rows(hits.concordance(), "match")


def test_the_hits_are_the_row_s_own_and_can_be_asked_more(make_corpus):
    corpus = make_corpus("The cat saw the dog. The cat ran, cat ran.")
    words = corpus.freq()
    assert isinstance(words.hits(0), ordcorpus.Hits)
    assert matches(words.hits({"item": "the"})) == ["The", "the", "The"]
    assert matches(words.hits(-1)) == ["saw"]
    assert matches(corpus.ngrams().hits({"ngram": "cat ran"})) == ["cat ran"] * 2
    after_the = words.head(2).hits({"item": "the"}).collocates(left=0, right=1)
    assert matches(after_the.hits({"collocate": "dog"})) == ["the dog"]
    assert after_the.provenance["steps"] == ["lines behind the word “the” in freq"]


def test_an_ngram_that_bridges_a_mark_holds_it(tmp_path):
    corpus = vertical(tmp_path, "ну\tword\n*П\tpause\nвот\tword", columns="word,kind")
    assert matches(corpus.ngrams(skip_marks=True).hits(0)) == ["ну *П вот"]


def vertical(folder, *sentences, columns="word"):
    (folder / "a.vrt").write_text("".join(f"<s>\n{s}\n</s>\n" for s in sentences), "utf-8")
    corpus = ordcorpus.open(folder / "a.ordc", create=True)
    assert corpus.add(folder / "a.vrt", columns=columns).ok
    return corpus


def test_ngrams_that_are_spelled_alike_keep_their_own_hits(tmp_path):
    corpus = vertical(tmp_path, "東\n京都大", "東京\n都大", "東京都\n大", "東京都\n大")
    ngrams = corpus.ngrams()
    assert rows(ngrams, "ngram", "frequency") == [("東京都大", 2), ("東京都大", 1), ("東京都大", 1)]
    positions = [rows(ngrams.hits(row).concordance(), "position") for row in range(3)]
    assert positions == [[4, 6], [0], [2]]


def test_japanese_ngrams_have_their_hits(corpus):
    assert corpus.add(SAMPLES / "ja", lang="ja").ok
    ngrams = corpus.ngrams(length=3, limit=15)
    assert [matches(ngrams.hits(row)) for row in ngrams] == [
        [row["ngram"]] * row["frequency"] for row in ngrams
    ]


def test_a_keyword_has_every_spelling_that_a_list_made_one(make_corpus, write):
    corpus = make_corpus("Всё все ВСЕ всё дом")
    keywords = corpus.keywords(by="word", reference=write("list.tsv", "все\t1\nдом\t90\n"))
    assert matches(keywords.hits({"keyword": "все"})) == ["Всё", "все", "ВСЕ", "всё"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (3, "no row 3: the table has 3 rows"),
        (-4, "no row -4"),
        ("a", "a row's number, or the row as a dictionary"),
        (True, "a row's number"),
        ({}, "a row's number"),
        ({"itm": "a"}, 'no column "itm". Did you mean "item"'),
        ({"item": "z"}, "no such row"),
        ({"frequency": "two"}, 'the column "frequency" cannot hold'),
        ({"frequency": 1}, "2 rows have"),
    ],
)
def test_a_bad_row_is_refused(make_corpus, row, message):
    with pytest.raises(UsageError, match=message):
        make_corpus("a a b c").freq().hits(row)


def test_tables_that_lead_to_no_hits_say_so(make_corpus):
    corpus = make_corpus("a a b c")
    with pytest.raises(AttributeError, match="do not lead to hits"):
        corpus.vocabulary().hits(0)
    with pytest.raises(AttributeError, match="do not lead to hits"):
        corpus.freq().spectrum().hits(0)
    with pytest.raises(UsageError, match="main table do not lead to hits; those of suspects do"):
        corpus.quality().hits(0)
    with pytest.raises(UsageError, match='"groups" do not lead to hits'):
        corpus.entry("a").side("groups").hits(0)
    with pytest.raises(UsageError, match="run the analysis again"):
        pickle.loads(pickle.dumps(corpus.freq())).hits(0)
