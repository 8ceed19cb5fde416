"""Keywords against subcorpora, corpora and frequency lists."""

import json
from math import log2

import pytest
from openpyxl import Workbook

import ordcorpus
from ordcorpus.errors import SourceError, UsageError
from ordcorpus.formats.tables.frequency_list import read_frequency_list
from tests.support.helpers import rows

COUNTS = ("keyword", "frequency", "reference_frequency")


@pytest.fixture
def pets(make_corpus):
    return make_corpus("The cat, the cat, a cat.", "The dog saw the cat and the bird.")


@pytest.fixture
def cats(pets):
    """the 2, cat 3 and a 1, of 6 words."""
    return pets.where(document="text1")


def test_the_reference_is_the_rest_by_default(cats):
    found = cats.keywords(measure="log_ratio")
    assert rows(found, *COUNTS, "score") == [
        ("cat", 3, 1, pytest.approx(log2((3 / 6) / (1 / 8)))),
        ("a", 1, 0, pytest.approx(log2((1 / 6) / (0.5 / 8)))),
        ("the", 2, 3, pytest.approx(log2((2 / 6) / (3 / 8)))),
    ]
    assert (found.provenance["counted"], found.provenance["reference_size"]) == (6, 8)
    underused = rows(cats.keywords(negative=True), "keyword")
    assert underused == ["and", "bird", "dog", "saw", "the", "cat"]


@pytest.fixture
def mixed(make_corpus, write):
    sheet = """file,gender,language,genre
text1,F,ru,blog
text2,M,ru,blog
text3,,ru,blog
text4,M,en,blog
text5,F,en,news
text6,X,ru,
"""
    texts = "я я да", "я нет", "он он он он", "the the the the the", "the cat", "я"
    return make_corpus(*texts, metadata=write("sheet.csv", sheet))


def test_the_default_reference_has_another_value_and_the_same_language(mixed):
    found = mixed.where(gender="F", language="ru").keywords(min_frequency=0)
    assert sorted(rows(found, *COUNTS)) == [("да", 1, 0), ("нет", 0, 1), ("я", 2, 2)]
    assert found.notes == (
        "Target: gender=F, language=ru (3 words). Reference: gender=M, X, in ru (3 words).",
    )


@pytest.mark.parametrize(
    ("where", "against", "size"),
    [
        ({"gender": "X"}, (), 3 + 2),
        ({"document": "text1"}, (), 2 + 4 + 1),
        ({"gender": "F", "genre": "blog"}, (), 2),
        ({"gender": "X"}, "gender=M", 2),
        ({"gender": "X"}, "document=text4", 5),
        ({"gender": "X"}, ["gender=M", "language=*"], 2 + 5),
        ({"gender": "F", "language": ["ru", "en"]}, (), 2 + 5 + 1),
    ],
)
def test_the_size_of_the_reference(mixed, where, against, size):
    assert mixed.where(**where).keywords(against=against).provenance["reference_size"] == size


def test_the_corpus_itself_stands_for_all_the_rest(mixed):
    assert mixed.where(gender="F").keywords(reference=mixed).provenance["reference_size"] == 12


def test_languages_are_not_compared_unasked(mixed):
    with pytest.raises(UsageError, match=r"ru is 60% of the target and 38% of .*language=ru"):
        mixed.where(gender="F").keywords()
    with pytest.raises(UsageError, match=r"in the same language \(ru\)"):
        mixed.where(language="ru").keywords()


def test_every_way_to_name_the_same_reference_agrees(pets, cats, target, run, write, tmp_path):
    other = ordcorpus.open(tmp_path / "other.ordc", create=True)
    other.add(write("other.txt", "Bird, the cat, the dog and the saw."))
    for extension in "csv", "tsv", "xlsx":
        other.freq().save(tmp_path / f"list.{extension}")
    expected = rows(cats.keywords())
    lists = tmp_path.glob("list.*")
    references = [
        pets,
        pets.where(document="text2"),
        target,
        other,
        tmp_path / "other.ordc",
        *lists,
    ]
    for reference in references:
        assert rows(cats.keywords(reference=reference)) == expected, reference
    for words in ["--against", "document=text2"], ["--reference", tmp_path / "list.csv"]:
        printed = run("keywords", target, "--where", "document=text1", *words, "--format", "json")
        assert rows(json.loads(printed.stdout)) == expected


def test_lrc_records_alpha_and_every_word_of_both_sides(cats):
    provenance = cats.keywords(measure="lrc", alpha=0.01, min_frequency=3, limit=1).provenance
    assert (provenance["alpha"], provenance["comparisons"]) == (0.01, 7)


def test_two_corpora_with_the_same_document_are_pointed_out(cats, tmp_path):
    other = ordcorpus.open(tmp_path / "other.ordc", create=True)
    other.add(tmp_path / "text1.txt", tmp_path / "text2.txt")
    assert "1 document of the same name" in cats.keywords(reference=other).notes[1]
    assert cats.keywords(reference=other, against="document!=text1").notes == (
        "Target: document=text1 (6 words). Reference: other.ordc with document!=text1 (8 words).",
    )


def test_wrong_comparisons_are_refused(pets, cats, write):
    listed = write("list.csv", "lemma,frequency\ncat,1\n")
    for subject, options, message in [
        (pets, {}, r"Choose the target with where\(\)"),
        (cats, {"against": "document=text1"}, "no words that are not the target's"),
        (pets.where(document="x"), {}, "Nothing has document=x"),
        (cats, {"reference": "genre=news"}, "use `against`"),
        (cats, {"reference": 5}, "must be a corpus or a path"),
        (cats, {"reference_size": 100}, "only for a frequency list"),
        (cats, {"reference": listed, "against": "a=b"}, "has no fields"),
        (cats, {"alpha": 1}, "above 0 and below 1"),
        (cats, {"smoothing": float("nan")}, "above 0"),
    ]:
        with pytest.raises(UsageError, match=message):
            subject.keywords(**options)
    with pytest.raises(SourceError, match='by="lemma"'):
        cats.keywords(reference=listed)
    with pytest.raises(SourceError, match="none of its items"):
        cats.keywords(reference=write("russian.csv", "word,frequency\nкот,1\n"))


def test_a_word_that_a_top_list_lacks_gets_its_least_possible_score(cats, write):
    top = write("top.txt", "THE 60\nA 30\n, 100\nOF 20\n")
    found = cats.keywords(reference=top, reference_size=1100, measure="log_ratio")
    assert rows(found, *COUNTS, "score")[0] == ("cat", 3, None, pytest.approx(log2(0.5 / 0.02)))
    assert found.provenance["reference_size"] == 1000
    assert "20 times" in found.notes[-1]


def test_a_spelling_that_one_side_lacks_makes_no_keyword(make_corpus, write):
    corpus = make_corpus("Ещё ещё еще раз")
    listed = write("list.csv", "Слово;Частота\nЕЩЕ;7\nРАЗ;1\n")
    for by in "lc", "word":
        found = corpus.keywords(reference=listed, by=by)
        assert sorted(rows(found, *COUNTS)) == [("еще", 3, 7), ("раз", 1, 1)]


def test_the_list_is_never_overwritten(cats, target, run, write):
    listed = write("list.csv", "word,frequency\ncat,1\n")
    assert run("keywords", target, "--reference", listed, "-o", listed).exit_code == 2


def test_the_command_passes_the_lists_encoding_on(make_corpus, target, run, write):
    make_corpus("да да нет")
    listed = write("list.csv", "word,frequency\nда,1\nнет,7\n", "mac_cyrillic")
    command = ["keywords", target, "--reference", listed, "--encoding"]
    assert run(*command, "mac_cyrillic").exit_code == 0
    assert "is not utf-8 text" in run(*command, "utf-8").stderr


TOP = {"the": 6000, "total": 1500, "-то": 250}


@pytest.mark.parametrize(
    "text",
    [
        "# 100000 tokens\nthe 6000\ntotal 1500\n-то 250\n",
        "Top 3 words\nCorpus size: 100 000\n\n   6000 the\n   1500 total\n    250 -то\n",
        "Total: 100,000 words\nthe 6,000\ntotal 1,500\n-то 250\n",
        "Total tokens\t100000\nthe\t6000\ntotal\t1500\n-то\t250\n",
        "#Word Types: 9000\n#Word Tokens: 100000\n"
        "1\t6000\tthe\t\n2\t1500\ttotal\t\n3\t250\t-то\t\n",
        "Слово;Частота\r\nthe;6 000\r\n;\r\ntotal;1 500\r\n-то;250\r\nИтого;100 000\r\n",
        "Wort;Anzahl\nthe;6.000\ntotal;1.500\n-то;250\nSource: 100.000 tokens;\n",
        "rank,item,frequency,per_million\n1,the,6000,60000\n2,total,1500,15000\n3,'-то,250,2500\n",
        '"corpus","x"\n"subcorpus","-"\n"Item","Frequency","Relative frequency"\n'
        '"the",6000,60000.0\n"total",1500,15000.0\n"-то",250,2500.0\n',
        "N\tWord\tFreq.\t%\tTexts\n1\tthe\t6,000\t6.00\t9\n2\ttotal\t1,500\t1.50\t8\n"
        "3\t-то\t250\t0.25\t2\n",
        "Объём: 100000\nWord\tPoS\tFreq(ipm)\tR\nthe\tx\t60000,0\t9\ntotal\ty\t15000,0\t8\n"
        "-то\tz\t2500,0\t7\n",
    ],
)
def test_lists_as_tools_and_people_save_them(write, text):
    found = read_frequency_list(write("list.txt", text))
    assert dict(zip(found.items, found.counts, strict=True)) == TOP
    # Percentages with two decimals tell the size to a thousandth.
    assert found.size == pytest.approx(100_000, rel=1e-3 if "%" in text else 0)


@pytest.mark.parametrize("header", ["", "word,frequency\n"])
def test_an_alphabetical_list_may_start_with_signs_and_numbers(write, header):
    counts = {"!": 7, "#": 2, ",": 90} | {str(n): 1 for n in range(100, 190)}
    counts |= {a + b: 3 for a in "abcde" for b in "abcdefghijklmnopqrstuvwxyz"}
    lines = "".join(f'"{w}",{n}\n' if w == "," else f"{w},{n}\n" for w, n in counts.items())
    found = read_frequency_list(write("list.csv", header + lines))
    assert dict(zip(found.items, found.counts, strict=True)) == counts


@pytest.mark.parametrize(
    "line", ["{}. {} {}", "{}) {} {}", "{}.\t{}\t{}", "{}. {}\t{}", "{}. {},{}", "{}. {} – {}"]
)
def test_a_numbered_list(write, line):
    text = "\n".join(line.format(n, *row) for n, row in enumerate(TOP.items(), 1))
    found = read_frequency_list(write("list.txt", text), size=100_000)
    assert dict(zip(found.items, found.counts, strict=True)) == TOP


def test_lemmas_and_word_forms_are_not_compared(make_corpus, write):
    lemmas = [a + b for a in "abcdef" for b in "abcdefghij"]
    lines = "".join(f"{lemma}\t{lemma}\n{lemma}_s\t{lemma}\n" for lemma in lemmas)
    corpus = make_corpus(lines, extension="vrt", columns="word,lemma")
    of_lemmas = "".join(f"{lemma},1\n" for lemma in lemmas)
    of_forms = of_lemmas + of_lemmas.replace(",", "_s,")
    for text, by, other in ((of_lemmas, "lemma", "lc"), (of_forms, "lc", "lemma")):
        listed = write("list.csv", "item,frequency\n" + text)
        assert set(rows(corpus.keywords(reference=listed, by=by), "log_ratio")) == {0}
        with pytest.raises(SourceError, match=f'seems to hold .* by="{by}"'):
            corpus.keywords(reference=listed, by=other)
    assert len(corpus.keywords(reference=write("list.csv", "form,freq\n" + of_lemmas))) == 120


def test_a_workbook_with_a_title(tmp_path):
    workbook = Workbook()
    for row in ["Our list of 2024"], [], ["Word", "Count"], *TOP.items(), ["TOTAL", 100_000]:
        workbook.active.append(row)
    workbook.save(tmp_path / "list.xlsx")
    found = read_frequency_list(tmp_path / "list.xlsx")
    assert (dict(zip(found.items, found.counts, strict=True)), found.size) == (TOP, 100_000)


def test_words_that_look_like_something_else(write):
    text = 'frequency\t9\n"\t5\n1990\t4\nword\t3\nnull\t2\ntotal\t1\n'
    found = read_frequency_list(write("list.tsv", text))
    assert (found.items, found.size) == (["frequency", '"', "1990", "word", "null", "total"], 24)


@pytest.mark.parametrize(
    ("text", "size", "message"),
    [
        ("the 60\nof 30\n", None, "leave rare words out.*`reference_size`.*it is 90"),
        ("Top 5000 words of 1.5 million tokens\nthe 60\nof 30\n", None, "`reference_size`"),
        ("Total: 100 million\nthe 60\nof 30\n", None, "`reference_size`"),
        ("word,freq\nthe,60\nof,30\nTotal,90\n", None, "`reference_size`"),
        ("the\tNaN\nof\t30\nin\t1\n", None, 'line 1: "NaN"'),
        ("the 60\nof 30\n", 80, "add up to 90, more than"),
        ("word,ipm\nthe,60.5\nof,30\n", None, "only relative frequencies"),
        ("word,ipm\nthe,600000\nof,600000\n", 100, "120%"),
        ("word,freq\nthe,60.5\nof,1\n", None, 'line 2: "60.5" is not a count'),
        ("word,freq\nthe,6\nof,\nin,1\nat,1\n", None, "line 3: no frequency"),
        ("word,freq\nthe,6\nof,-1\nin,1\n", None, 'line 3: "-1"'),
        ("word,freq\nthe,6\n1,5,3\nin,1\n", None, "line 3: this row has more"),
        ("the 60 9\nof 30 8\n", None, r"which column.*\(2, 3\)"),
        ("Just some text.\nAnd more.\n", None, "not a frequency list"),
        ("", None, "not a frequency list"),
    ],
)
def test_a_list_that_could_mislead_is_refused(write, text, size, message):
    with pytest.raises(SourceError, match=message):
        read_frequency_list(write("list.txt", text), size=size)


def test_lists_of_one_part_of_speech(tmp_path):
    texts = {
        "a": "run/VERB run/NOUN run/NOUN dog/NOUN the/DET",
        "b": "run/VERB run/NOUN cat/NOUN a/X",
    }
    for name, text in texts.items():
        tokens = enumerate((token.split("/") for token in text.split()), 1)
        lines = [f"{n}\t{form}\t{form}\t{pos}" + "\t_" * 6 + "\n" for n, (form, pos) in tokens]
        (tmp_path / f"{name}.conllu").write_text("".join(lines) + "\n")
    corpus = ordcorpus.open(tmp_path / "c.ordc", create=True)
    corpus.add([tmp_path / "a.conllu", tmp_path / "b.conllu"])
    target = corpus.where(document="a")
    found = target.keywords(pos="noun")
    assert sorted(rows(found, *COUNTS, "per_million", "reference_per_million")) == [
        ("dog", 1, 0, 2e5, 0),
        ("run", 2, 1, 4e5, 2.5e5),
    ]
    assert len(found.hits({"keyword": "run"})) == 2
    assert sorted(rows(target.keywords(pos="NOUN", negative=True), "keyword")) == ["cat", "run"]
    nouns = target.freq(pos="NOUN")
    assert rows(nouns, "item", "frequency", "per_million") == [("run", 2, 4e5), ("dog", 1, 2e5)]
    assert len(nouns.hits(0)) == 2
    with pytest.raises(UsageError, match="both sides in one corpus"):
        target.keywords(pos="NOUN", reference=corpus)
