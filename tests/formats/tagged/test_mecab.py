"""Ready output of MeCab and ChaSen."""

from importlib.metadata import version

import pytest

from tests.support.helpers import rows
from tests.support.paths import TEST_DATA
from tests.support.text_helpers import read

IPADIC = """\
\u3000\t記号,空白,*,*,*,*,\u3000,\u3000,\u3000
猫\t名詞,一般,*,*,*,*,猫,ネコ,ネコ
見\t動詞,自立,*,*,一段,連用形,見る,ミ,ミ
。\t記号,句点,*,*,*,*,。,。,。
EOS\t名詞,固有名詞,組織,*,*,*,*
,\t名詞,サ変接続,*,*,*,*,*
EOS
EOS
"""
CHASEN = """\
\u3000\t\u3000\t\u3000\t記号-空白\t\t
猫\tネコ\t猫\t名詞-一般\t\t
見\tミ\t見る\t動詞-自立\t一段\t連用形
。\t。\t。\t記号-句点
EOS\t\t\t名詞-固有名詞-組織\t\t
,\t,\t,\t名詞-サ変接続\t\t
EOS
EOS
"""


@pytest.mark.parametrize("name", ["a.mecab", "a.chasen", "a.txt"])
@pytest.mark.parametrize("text", [IPADIC, CHASEN, IPADIC.replace("\n", "\r\n")], ids=range(3))
def test_either_layout_under_any_name(write, name, text):
    reading = read(write(name, text))
    assert reading.document.text == "\u3000猫見。EOS,\n\n"
    assert reading.sentences == ["猫見。", "EOS,"]
    assert reading.values("lemma") == ["猫", "見る", "。", "EOS", ","]
    assert reading.values("subpos") == ["一般", "自立", "句点", "固有名詞-組織", "サ変接続"]
    verb = reading.document.tokens[1]
    assert [verb[key] for key in ("pos", "conjugation", "form", "reading")] == [
        *("動詞", "一段", "連用形", "ミ")
    ]
    assert reading.document.row["language"] == "ja"
    assert ("output of MeCab" in reading.notes) == (name == "a.txt")


@pytest.mark.parametrize(
    "features",
    [
        '代名詞,,,,,,ワタクシ,私-代名詞,私,ワタクシ,私,ワタクシ,和,"a,b","","","","","",体,'
        'ワタクシ,ワタクシ,ワタクシ,ワタクシ,"0,1","","",1,2',
        "ワタクシ\tワタクシ\t私-代名詞\t代名詞\t\t\t0,1",
    ],
    ids=["quoted commas", "tabs"],
)
def test_unidic(write, features):
    [token] = read(write("a.mecab", f"私\t{features}\nEOS\n")).document.tokens
    assert (token["lemma"], token["pos"], token["reading"]) == ("私", "代名詞", "ワタクシ")


def test_unidic_s_own_layout_with_unknown_words():
    document = read(TEST_DATA / "files" / "unidic-unknown-word.mecab").document
    assert " ".join(document.values("lemma")) == "私 は 2020 年 に iPhone を 買う た 。"
    assert (document.tokens[5]["pos"], document.values("reading")[5]) == ("名詞", None)


def test_the_juman_dictionary_has_its_lemma_in_another_place(write):
    text = (
        "見た\t動詞,*,母音動詞,タ形,見る,みた,代表表記:見る/みる\n"
        "が\t助詞,接続助詞,*,*,が,が,*\nズヴォ\t名詞,人名,*,*,*,*,*\nEOS\n"
    )
    reading = read(write("a.txt", text))
    assert reading.values("lemma") == ["見る", "が", "ズヴォ"]
    assert reading.values("reading") == ["みた", "が", None]
    assert reading.values("subpos") == [None, "接続助詞", "人名"]
    assert reading.values("form") == ["タ形", None, None]


def test_the_simple_layout(write):
    reading = read(write("a.txt", "猫\t名詞-一般\nが\t助詞-格助詞-一般\nいる\t動詞-自立\nEOS\n"))
    assert reading.values() == ["猫", "が", "いる"]
    assert reading.values("subpos") == ["一般", "格助詞-一般", "自立"]


def test_wakati_keeps_the_given_words_and_drops_its_spaces(write):
    reading = read(write("a.wakati", "\u3000 すもももも も 。 雨 だ \n次 \n"))
    assert reading.values() == ["すもももも", "も", "。", "雨", "だ", "次"]
    assert reading.sentences == ["すももももも。", "雨だ", "次"]


@pytest.mark.parametrize("block_bytes", [20, 1 << 20])
@pytest.mark.parametrize("line", ["猫 が いる", "猫\tnoun", "\t名詞,一般"])
def test_another_line_is_refused(write, line, block_bytes):
    refusal = read(write("a.mecab", IPADIC * 2 + line), block_bytes=block_bytes).refusal
    assert refusal.startswith("line 17: not the output of MeCab")


@pytest.mark.parametrize("block_bytes", [1, 50, 300, 1 << 20])
def test_blocks_and_cuts_lose_nothing(write, block_bytes):
    path = write("a.mecab", "EOS\n" + IPADIC * 4)
    reading = read(path, block_bytes=block_bytes, document_tokens=9)
    assert [len(document.tokens) for document in reading.documents] == [8, 7, 5]
    assert "".join(d.text for d in reading.documents) == "\n" + "\u3000猫見。EOS,\n\n" * 4
    assert reading.sentences == ["猫見。", "EOS,"] * 4
    assert "cut at sentence ends" in reading.notes


@pytest.mark.parametrize("text", ["", "EOS\n"])
def test_a_file_without_words_is_an_empty_document(write, text):
    assert read(write("a.mecab", text)).values() == []


def test_the_corpus_says_which_analyser_found_its_words(make_corpus):
    corpus = make_corpus("猫が好きです。", "I like cats.")
    analyser = dict(rows(corpus.info(), "property", "value"))["analyser"]
    assert analyser.startswith("MeCab")
    assert f"fugashi {version('fugashi')}" in analyser
    assert f"IPAdic (ipadic {version('ipadic')}, 392,126 entries)" in analyser
    assert corpus.search("猫").count().provenance["analyser"] == analyser
    assert "analyser" not in corpus.where(document="text2").freq().provenance


def test_mecab_loses_no_character_of_any_script(write):
    characters = [chr(code) for code in range(1, 0x20100) if not 0xD800 <= code < 0xE000]
    text = "あ" + "".join(c for c in characters if c not in "\u3099\u309a") + "\u3000!\u3000!"
    assert read(write("a.txt", text), lang="ja", encoding="utf-8").document.text == text
