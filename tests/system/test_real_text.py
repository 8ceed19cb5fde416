"""The shared Russian, Japanese, English and vertical files, against counts made another way."""

import gzip
import re
import unicodedata

import pytest

import ordcorpus
from tests.support.helpers import rows
from tests.support.text_helpers import read

FOLDERS = ("ru", "ja", "en", "vertical")


@pytest.fixture(scope="module")
def corpora(new_target, real_corpora):
    made = {}
    for folder in FOLDERS:
        made[folder] = ordcorpus.open(new_target(), create=True)
        report = made[folder].add(real_corpora / folder)
        assert report.ok, report
        files = [
            p for p in (real_corpora / folder).rglob("*.*") if p.suffix not in (".csv", ".tsv")
        ]
        assert rows(report, "status") == ["imported"] * len(files)
    return made


def by_file(corpus, total):
    """A total over each file's tokens, by the file's folder and name."""
    statement = f"""
        SELECT f.path, {total} AS total FROM token t
        JOIN documents d ON d.id = t.document_id JOIN files f ON f.source_id = d.source_id
        GROUP BY f.path"""
    return dict(rows(corpus.sql(statement), "path", "total"))


def text_of(path):
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    legacy = {
        "aozora_sjis": "cp932",
        "pushkin_ruslan_cp1251": "cp1251",
        "anna_karenina_nl": "cp1252",
    }
    return data.decode(legacy.get(path.stem) or legacy.get(path.parent.name, "utf-8-sig"))


@pytest.mark.parametrize("folder", FOLDERS)
def test_every_character_and_every_token_line_is_there(corpora, real_corpora, folder):
    characters = by_file(corpora[folder], "sum(length(t.word))")
    counts = by_file(corpora[folder], "count(*)")
    token_lines = {
        **dict.fromkeys((".conllu", ".gz"), r"^\d+\t"),
        **dict.fromkeys((".mecab", ".chasen", ".vrt", ".vert"), r"^[^\s<][^\t\n]*\t"),
    }
    for path in (real_corpora / folder).resolve().rglob("*.*"):
        if path.parent.name in ("en", "aozora_sjis"):
            continue  # Their licences and ruby are left out, as test_ebooks.py checks.
        if path.suffix in (".txt", ".wakati"):
            assert characters[str(path)] == len("".join(text_of(path).split())), path
        elif path.suffix in token_lines:
            lines = re.findall(token_lines[path.suffix], text_of(path), re.MULTILINE)
            assert counts[str(path)] == len(lines), path


@pytest.mark.parametrize(
    ("folder", "file", "word"),
    [("ru", "prose/gogol_nos.txt", "нос"), ("en", "moby_dick.txt", "harpoon")],
)
def test_a_word_is_counted_as_a_plain_search_counts_it(corpora, real_corpora, folder, file, word):
    path = real_corpora / folder / file
    text = unicodedata.normalize("NFC", text_of(path)).lower()
    expected = len(re.findall(rf"(?<![^\W_])(?<!\w[-'’_]){word}(?![-'’_]?[^\W_])", text))
    assert len(corpora[folder].where(document=path.stem).search(word)) == expected > 50


@pytest.mark.parametrize(
    ("folder", "word"), [("ru", "глаза"), ("ja", "顔"), ("en", "whale"), ("vertical", "und")]
)
def test_every_query_answers(corpora, folder, word):
    corpus = corpora[folder]
    hits = corpus.search(word)
    frequencies = dict(rows(corpus.freq(), "item", "frequency"))
    assert rows(hits.count(), "hits") == [frequencies[word]] == [len(rows(hits.kwic()))]
    assert sum(frequencies.values()) == sum(rows(corpus.documents(), "words"))
    results = [corpus.info(), hits.collocates(), hits.sequences(), hits.circumcollocates()]
    for result in [*results, corpus.ngrams()]:
        assert len(result.to_arrow())


@pytest.mark.parametrize("file", ["ru/ru_gsd-ud-test.conllu", "ja/ja_gsd-ud-test.conllu.gz"])
def test_a_treebank_gives_back_the_sentences_that_its_comments_quote(real_corpora, file):
    quoted = re.findall("^# text = (.*)", text_of(real_corpora / file), re.MULTILINE)
    assert read(real_corpora / file).sentences == quoted


@pytest.mark.parametrize("name", ["alice", "federalist", "moby_dick"])
def test_wrapped_lines_do_not_end_sentences(real_corpora, name):
    sentences = read(real_corpora / "en" / f"{name}.txt").sentences
    assert sum(sentence[0].islower() for sentence in sentences) < len(sentences) / 100


@pytest.mark.parametrize(
    ("file", "columns"),
    [
        ("germaparl_BT_18_001.vrt", {"pos": 1, "lemma": 2}),
        ("emagyardemo.vert", {"lemma": 3, "pos": 5}),
    ],
)
def test_real_columns_are_guessed(real_corpora, file, columns):
    names = re.search(r"taken as (\S+)", read(real_corpora / "vertical" / file).notes)[1].split(",")
    assert {name: names.index(name) for name in columns} == columns
