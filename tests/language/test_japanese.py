"""Japanese running text, segmented by MeCab."""

import random

from ordcorpus.ingest.readers import text_blocks
from ordcorpus.language import mecab
from tests.support.text_helpers import read


def test_words_get_the_dictionary_attributes(write):
    reading = read(write("a.txt", "猫を見た。"))
    assert reading.values() == ["猫", "を", "見", "た", "。"]
    assert reading.values("lemma") == ["猫", "を", "見る", "た", "。"]
    assert reading.values("pos") == ["名詞", "助詞", "動詞", "助動詞", "記号"]
    assert reading.values("reading")[:3] == ["ネコ", "ヲ", "ミ"]
    assert reading.values("kind") == ["word"] * 4 + ["punctuation"]


def test_an_unknown_word_is_its_own_lemma(write):
    first = read(write("a.txt", "ズヴォグラが来た")).document.tokens[0]
    assert (first["word"], first["lemma"], first["reading"]) == ("ズヴォグラ", "ズヴォグラ", None)


def test_white_space_is_kept_and_is_no_token(write):
    document = read(write("a.txt", "\u3000猫 と\u3000\u3000New  York\t犬\r\n")).document
    assert document.row["leading_space"] == "\u3000"
    assert document.values() == ["猫", "と", "New", "York", "犬"]
    assert document.values("space") == [" ", "\u3000\u3000", "  ", "\t", "\r\n"]


def test_kana_are_joined_with_their_voicing_marks(write):
    assert read(write("a.txt", "猫か\u3099いる")).values() == ["猫", "が", "いる"]


def test_a_megabyte_without_a_break_or_punctuation(write):
    text = "猫が魚を食べた" * 50_000
    assert read(write("a.txt", text)).document.text == text


def test_a_long_line_is_segmented_alike_in_any_blocks(write, monkeypatch):
    monkeypatch.setattr(text_blocks, "LONG_STRETCH", 100)
    words = ["猫が", "東京都", "に行った", "すもも", "も", "、", " "]
    path = write("a.txt", "".join(random.Random(1).choices(words, k=6000)))
    assert read(path, block_bytes=1000).document.tokens == read(path).document.tokens


def test_segmentation_equals_that_of_the_mecab_program(real_corpora):
    ours = read(real_corpora / "ja/aozora_utf8/akutagawa_rashomon.txt")
    lines = (real_corpora / "ja/tagged/rashomon.ipadic.mecab").read_text("utf-8").splitlines()
    theirs = [tuple(line.split("\t")) for line in lines if line != "EOS" and line[0] != "\u3000"]
    assert list(zip(ours.values(), ours.values("features"), strict=True)) == theirs


def test_mecab_writes_the_same_through_fugashi_as_directly(monkeypatch):
    lines = ["猫が好きだ。", "", " 𠮷野家でＡＢＣ \u3000", "EOS"]
    direct = mecab.analyse(lines)
    monkeypatch.setattr(mecab, "_direct_parser", lambda: None)
    assert direct == mecab.analyse(lines)
    assert direct.decode().startswith("猫\t名詞,一般,")
