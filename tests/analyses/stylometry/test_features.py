"""Tables of features, against counts made in plain Python and by hand."""

import random
import re
from collections import Counter

import numpy as np
import pytest
from pytest import approx

import ordcorpus
from ordcorpus.analyses.stylometry.inputs import feature_table
from ordcorpus.errors import SourceError, UsageError
from ordcorpus.ingest.readers.reading import Sizes
from tests.support.helpers import eaf, rows
from tests.support.text_corpora import imported

WORDS = ["the", "of", "a", "author", "words", "year", "и", "не", "то", "есть", "x", "yz"]


def invented(chance):
    def sentence():
        words = chance.choices(WORDS, range(len(WORDS), 0, -1), k=chance.randint(2, 9))
        return " ".join(word + "," * (chance.random() < 0.1) for word in words).capitalize() + "!"

    return " ".join(sentence() for _ in range(chance.randint(5, 20)))


TEXTS = {f"text{number}": invented(random.Random(number)) for number in range(7)}
AUTHORS = {name: "AB"[number % 2] for number, name in enumerate(TEXTS)}


def words_of(text):
    return re.findall(r"\w+", text.lower())


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    """In several segments, and in another order than that of their names."""
    folder = tmp_path_factory.mktemp("features")
    sheet = folder / "sheet.csv"
    lines = (f"{name},{author},190{name[-1]}\n" for name, author in AUTHORS.items())
    sheet.write_text("document,author,year\n" + "".join(lines))
    corpus = imported(folder, dict(list(TEXTS.items())[3:]), sizes=Sizes(partition_tokens=150))
    imported(
        folder, dict(list(TEXTS.items())[:3]), sizes=Sizes(partition_tokens=150), metadata=sheet
    )
    assert len(corpus._subject().scopes) > 1
    return corpus


def counts_in(result):
    return [
        Counter({name.partition(":")[2]: n for name, n in row.items() if ":" in name and n})
        for row in result
    ]


def test_rows_have_percentages_sizes_and_metadata(texts):
    for row, (name, text) in zip(texts.features(), TEXTS.items(), strict=True):
        words = words_of(text)
        assert (row["document"], row["author"]) == (name, AUTHORS[name])
        assert (row["letters"], row["words"]) == (len("".join(words)), len(words))
        assert row["sentences"] == text.count("!")
        assert row["lc:author"] == approx(100 * words.count("author") / len(words))


@pytest.mark.parametrize("length", [1, 2, 3, 5])
def test_word_ngrams_stop_at_punctuation(texts, length):
    def counted(text):
        runs = map(words_of, re.split("[,!]", text))
        return Counter(
            " ".join(r[i : i + length]) for r in runs for i in range(len(r) - length + 1)
        )

    found = texts.features(length=length, top=5000, culling=0, counts=True)
    assert counts_in(found) == list(map(counted, TEXTS.values()))


@pytest.mark.parametrize("length", [1, 3, 10])
def test_character_ngrams_run_over_single_spaces(texts, length):
    lines = ("_".join(words_of(text)) for text in TEXTS.values())
    expected = [Counter(s[i : i + length] for i in range(len(s) - length + 1)) for s in lines]
    assert counts_in(texts.features(characters=length, top=9000, counts=True)) == expected


@pytest.mark.parametrize("size", [1, 7, 60])
def test_an_authors_fragments_run_on_through_documents_in_order_of_name(texts, size):
    expected = []
    for author in "AB":
        line = [
            w for name, text in TEXTS.items() if AUTHORS[name] == author for w in words_of(text)
        ]
        expected += [line[at : at + size] for at in range(0, len(line) - size + 1, size)]
    options = {"per": "author", "fragment": size, "counts": True}
    assert counts_in(texts.features(**options, culling=0)) == list(map(Counter, expected))
    hits = texts.features(**options, feature='[lc="the|of"]')
    assert rows(hits, 'cql:[lc="the|of"]') == [w.count("the") + w.count("of") for w in expected]
    letters = [Counter("_".join(words)) for words in expected]
    assert counts_in(texts.features(**options, characters=1, culling=0)) == letters


def test_a_screen_shows_the_first_features_and_says_so(texts, run):
    shown = repr(texts.features())
    assert (shown.count("lc:"), "Not shown: 4 features." in shown) == (8, True)
    assert run("features", texts._location.name, "--format", "csv").stdout.count("lc:") == 12


def test_a_group_keeps_only_the_metadata_that_its_texts_share(texts):
    assert "year" not in texts.features(per="author").table.column_names
    assert rows(texts.where("year<1903").features(per="author"), "year") == [None, 1901]


def test_culling_keeps_names_out_unless_too_little_is_left(tmp_path):
    corpus = imported(tmp_path, {"a": "Ann Ann Ann Ann to be", "b": "to be or", "c": "to or not"})

    def chosen(**options):
        return [name[3:] for name in rows(corpus.features(**options).side("set"), "feature")]

    assert chosen(top=3) == ["to", "be", "or"]
    assert chosen(top=3, culling=0) == ["ann", "to", "be"]
    assert chosen(top=3, culling=100) == ["to"]
    assert chosen(top=4) == ["ann", "to", "be", "or"]


def test_the_russian_function_words(tmp_path):
    corpus = imported(tmp_path, {"a": "То есть кто-нибудь, то есть мы. То, есть из-за"})
    found = corpus.features(feature="russian-function-words", counts=True)
    assert len(found.side("set")) == 55
    assert counts_in(found) == [{"то": 3, "то есть": 2, "*нибудь": 1, "из-за": 1}]


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet"])
def test_a_saved_table_is_read_back_and_is_a_feature_set(texts, tmp_path, extension):
    named = ["то есть", '[lc="a"] [lc="of"]', "characters:e_", "measure:yules_k", "word:The"]
    found, path = texts.features(top=8, feature=[*named, "word:the"]), tmp_path / f"t.{extension}"
    expected = feature_table(found._subject())
    assert len(expected.features) == 14
    for saved in (found, texts.features(top=8, feature=[*named, "word:the"], counts=True)):
        saved.save(path)
        again = feature_table(ordcorpus.table(path)._subject())
        assert (again.features, again.texts.names) == (expected.features, list(TEXTS))
        assert again.values == approx(expected.values)
    assert texts.features(feature_set=path).table == found.table
    found.side("set").save(path)
    assert texts.features(feature_set=path).table == found.table


@pytest.mark.parametrize("counts", [False, True])
@pytest.mark.parametrize("size", [4, 10, 30, 50, 100, 200])
def test_percentages_that_are_whole_numbers_are_not_taken_for_counts(tmp_path, size, counts):
    corpus = imported(tmp_path, {"a": "yes " * 3 + "no " * (size - 3), "b": "yes " + "no " * size})
    table = corpus.features(fragment=size, feature="yes", counts=counts).table
    found = own_table(table.to_pydict())
    assert found.values[:, 0] == pytest.approx([300 / size, 100 / size])


def test_a_list_of_words_may_name_what_the_texts_lack(texts, write):
    found = texts.features(feature_set=write("list.txt", "Of\r\nrichness\r\nof\r\n"))
    assert rows(found.side("set"), "feature") == ["lc:of", "lc:richness"]
    assert "Never found: lc:richness." in found.notes


@pytest.mark.parametrize(
    "sheet", ["Ran,run\nruns,run\nBob,\n", "root;n;word\nrun;1;ran\nrun;1;runs\n;1;bob"]
)
def test_words_are_replaced_before_they_are_counted(tmp_path, write, sheet):
    corpus = imported(tmp_path, {"a": "Bob ran, runs and will run a word"})
    found = corpus.features(replace=write("roots.csv", sheet), counts=True)
    assert counts_in(found) == [{"run": 3, "and": 1, "will": 1, "a": 1, "word": 1}]
    with pytest.raises(SourceError, match=r'line 2: "a" already becomes "b"'):
        corpus.features(replace=write("bad.csv", "a,b\na,c\n"))


def test_dialogue_is_dropped(tmp_path):
    """Each x is speech, and each n is narration."""
    pages = {
        "dashes": "N — n.\n— X — x, — n n. — X!\nN, — n.\n– X?\n- X.\nN",
        "english": 'N, “X. X,” n. "X x!" N n\'s n.\n\n“X x.\n\n“X.” N',
        "german": "N: „X x“, n »x« n.",
        "russian": "N: «X x», — n.",
        "single": "N 'X x,' n. The boys' n 'tis n.",
        "wrapped": 'N~\nn~ "x\nx#\nx#.\nX#"\nn.\n\nN~\nn~\n- n~\nn.\n\n"X#\nx.\n\nN.',
    }
    pages = {
        name: text.replace("~", " n" * 33).replace("#", " x" * 33) for name, text in pages.items()
    }
    found = counts_in(imported(tmp_path, pages).features(drop_dialogue=True, counts=True))
    expected = [(words_of(text.replace("n's", "")).count("n"), 0) for text in pages.values()]
    assert [(own["n"], own["x"]) for own in found] == expected


def test_speakers_are_rows_with_their_tiers_labels(tmp_path, write):
    tiers = {
        "A": [(0, 2, "ну вот ну"), (4, 6, "да")],
        "B": [(2, 4, "вот так")],
        "Voice": [(0, 2, "loud"), (4, 6, "soft"), (6, 7, "loud")],
    }
    talk = eaf(tiers, {"A": "Ann", "B": "Bob", "Voice": "Ann"})
    sheet = write("people.csv", "speaker,gender\nAnn,F\nBob,M\n")
    corpus = imported(tmp_path, {"talk": talk}, "eaf", speakers=sheet, speech_tier=["A", "B"])
    found = corpus.features(per="speaker", feature=["ну", "tier:Voice"], counts=True)
    columns = "speaker", "gender", "words", "lc:ну", "tier:Voice=loud", "tier:Voice=soft"
    assert rows(found, *columns) == [("Ann", "F", 4, 2, 2, 1), ("Bob", "M", 2, 0, 0, 0)]
    cut = corpus.features(per="speaker", fragment=2, feature="tier:Voice=soft", counts=True)
    assert rows(cut, "fragment", "tier:Voice=soft") == [(1, 0), (2, 1), (1, 0)]
    with pytest.raises(UsageError, match='per="speaker"'):
        corpus.classify(label="gender")


def test_measures_of_a_text_counted_by_hand(tmp_path):
    corpus = imported(tmp_path, {"a": "Мама мыла раму. Мама в доме пела долго."})
    [row] = corpus.features(feature=["lengths", "syllables", "measure:ttr", "measure:A1"])
    assert (row["measure:letters_per_word"], row["measure:words_per_sentence"]) == (30 / 8, 4)
    assert (row["measure:m1"], row["measure:m2"], row["measure:ttr"]) == (2, 0, 7 / 8)


@pytest.mark.parametrize("at_a_time", [1, 10**6])
def test_motif_features_are_those_of_motif_attributes(tmp_path, at_a_time, monkeypatch):
    monkeypatch.setattr("ordcorpus.analyses.laws.motif_attributes._TOKENS_AT_A_TIME", at_a_time)
    chance, words = random.Random(1), ["в", "да", "мама", "молоко", "он", "окно", "10", "деревня"]
    corpus = imported(tmp_path, {name: " ".join(chance.choices(words, k=300)) for name in "ab"})
    for ours, theirs in zip(
        corpus.features(feature="motifs"), corpus.motif_attributes(), strict=True
    ):
        names = [f"A{number}" for number in range(1, 12)]
        assert [ours[f"measure:{name}"] for name in names] == approx([theirs[n] for n in names])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fragment": 10_000}, "no text has the 10,000 words"),
        ({"feature": "lema:x"}, "unknown kind of feature"),
        ({"feature": "measure:tr"}, 'Did you mean "ttr"'),
        ({"characters": 2, "by": "kind"}, "not of kind"),
        ({"length": 8, "culling": 100}, "lower the culling"),
    ],
)
def test_wrong_calls_name_their_cause(texts, options, message):
    with pytest.raises(UsageError, match=message):
        texts.features(**options)


def own_table(columns, **options):
    return feature_table(ordcorpus.table(columns)._subject(), **options)


def test_a_users_numbers_that_describe_a_row_are_no_features():
    columns = {
        "n": [1, 2],
        "Year": [1817, 1819],
        "Form": [1, 2],
        "rhyme": [0.5, 3],
        "by": ["K", "K"],
    }
    found = own_table(columns, fields=["form"])
    assert (found.features, found.texts.names) == (["rhyme"], ["1", "2"])
    assert own_table(columns, only=["year", "rh*"]).features == ["Year", "rhyme"]
    assert own_table({"x": [0.5, 0.1], "y": [1, 5]}).features == ["x", "y"]


def test_rows_are_named_wherever_the_names_stand_and_a_total_is_no_row():
    columns = {"form": ["ode", "ode", "sonnet", None], "rhyme": [3, 1, 5, 9]}
    found = own_table(columns | {"poem": ["a", "b", "c", "d"]}, fields=["form"])
    assert found.texts.names == ["a", "b", "c", "d"]
    found = own_table(columns | {"poem": ["a", "b", "c", "Итого:"]}, fields=["form"])
    assert found.values.tolist() == [[3], [1], [5]]


def test_a_repeated_first_column_names_works_unless_it_names_their_authors():
    columns = {"part": list("abcd"), "x": [3, 1, 5, 9], "y": [1, 1, 2, 7]}
    assert own_table({"source": list("KKLL"), **columns}).texts.works.tolist() == [0, 0, 1, 1]
    assert own_table({"Author": list("KKLL"), **columns}).texts.names == list("abcd")
    with_labels = {"source": list("KKLL"), "part": list("abcd"), "form": list("oosx"), "x": [3] * 4}
    assert own_table(with_labels, fields=["form"]).texts.works.tolist() == [0, 0, 1, 1]


def test_an_atlas_gets_a_column_for_each_variant():
    found = own_table({"place": list("abc"), "egg": ["ou", "oua", None]}, allow_missing=True)
    assert found.features == ["egg=ou", "egg=oua"]
    np.testing.assert_equal(found.values, [[1, 0], [0, 1], [np.nan, np.nan]])


def test_a_gap_or_a_typo_among_numbers_is_named():
    with pytest.raises(UsageError, match='"b" has no number for "x"'):
        own_table({"poem": list("abc"), "x": [1, None, 2]})
    with pytest.raises(UsageError, match='"x" holds numbers, but "2o" in row 3'):
        own_table({"poem": list("abc"), "x": ["1", "2", "2o"], "y": [1, 2, 3]})


def test_an_editors_dots_and_apostrophes_make_no_other_word(tmp_path):
    corpus = imported(tmp_path, {"old": "Все еще don't, все.", "new": "Всё ещё don’t, все."})
    expected = Counter({"все": 2, "еще": 1, "don't": 1})
    assert counts_in(corpus.features(counts=True)) == [expected, expected]
    named = corpus.features(feature=["всё", "*ё", "ещё don’t"], counts=True)
    assert counts_in(named) == [{"все": 2, "*е": 3, "еще don't": 1}] * 2
    assert any("ё is read as е" in note for note in named.notes)
    first, second = counts_in(corpus.features(characters=2, counts=True))
    assert first == second
    assert counts_in(corpus.features(by="word", culling=0, counts=True))[0]["Всё"] == 1
