"""Aozora Bunko's and Project Gutenberg's files, of which only the work itself is counted."""

import random
import re

import pytest

from ordcorpus.formats.text.aozora import plain_text
from tests.support.helpers import rows
from tests.support.text_helpers import JAPANESE, read

RULE = "-" * 55
LEGEND = f"{RULE}\n【テキスト中に現れる記号について】\n\n《》：ルビ\n（例）猫《ねこ》\n{RULE}\n"
COLOPHON = """

底本：「猫の全集」架空書房
　　　1970（昭和45）年1月1日初版
初出：「猫」
　　　1915（大正4）年11月
入力：甲野
校正：乙野
青空文庫作成ファイル：
このファイルは、青空文庫で作られました。
"""
MARKED = "［＃３字下げ］一［＃「一」は中見出し］\n　一｜疋《ぴき》の猫《ねこ》が鳴いた。\n"
PLAIN = "一\n　一疋の猫が鳴いた。\n"
WORK = f"猫の話\n上\n山田太郎\n鈴木花子訳\n\n{LEGEND}\n{MARKED}{COLOPHON}"

HEADER = """The Project Gutenberg eBook of Cats

Terms of use stand here.

Title: Cats
       and Their Ways

Author: Ann Example
        Bob Example

Release Date: June 5, 2008 [EBook #11]

Language: English

"""
START = "*** START OF THE PROJECT GUTENBERG EBOOK CATS ***\n"
STORY = "The cat sat.\n\nThen it slept.\n"
END = "\n\n*** END OF THE PROJECT GUTENBERG EBOOK CATS ***\n\nA long licence follows.\n"
SMALL_PRINT = "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*\n"
BOOK = HEADER + START + STORY + END


@pytest.mark.parametrize("importer", [None, "aozora"])
@pytest.mark.parametrize(
    ("encoding", "line_end"), [("cp932", "\r\n"), ("cp932", "\r"), ("utf-8-sig", "\n")]
)
def test_a_work_loses_its_ruby_and_keeps_its_credits(write, importer, encoding, line_end):
    path = write("a.txt", WORK.replace("\n", line_end), encoding)
    document = read(path, importer=importer).document
    assert document.text == PLAIN
    fields = document.fields
    assert fields.pop("analyser").startswith("MeCab")
    assert fields == {
        "title": "猫の話",
        "subtitle": "上",
        "author": "山田太郎",
        "translator": "鈴木花子",
        "edition": "「猫の全集」架空書房 1970（昭和45）年1月1日初版",
        "first_published": "「猫」 1915（大正4）年11月",
        "year": "1915",
        "input_by": "甲野",
        "proofread_by": "乙野",
    }


def test_a_work_without_ruby_is_known_by_its_colophon(write):
    document = read(write("a.txt", f"猫の話\n山田太郎\n\n{PLAIN}{COLOPHON}")).document
    assert (document.text, document.fields["author"]) == (PLAIN, "山田太郎")


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ("※［＃「てへん＋丑」、第4水準2-12-93］《ね》じ", "扭じ"),
        ("※［＃「特のへん＋廴＋聿」、第3水準1-87-71］陀多", "犍陀多"),
        ("※［＃「口＋世」、U+546D、135-7］", "呭"),
        ("※［＃「土へん＋竒」、135-7］", "〓"),
        ("※［＃始め二重山括弧、1-1-52］猫※［＃終わり二重山括弧、1-1-53］", "《猫》"),
        ("猫［＃「※［＃「木＋世」、第3水準1-85-56］」に傍点］だ", "猫だ"),
        ("［＃割り注］小さな字［＃割り注終わり］", "小さな字"),
        ("〔Ho^tel de la varie'te'〕と〔注〕と〔sic〕", "Hôtel de la variétéと〔注〕と〔sic〕"),
        ("［ただの括弧］と※", "［ただの括弧］と※"),
    ],
)
def test_notes_and_described_characters(marked, plain):
    assert plain_text(marked) == plain


@pytest.mark.parametrize("seed", range(20))
def test_markup_leaves_no_trace_wherever_it_stands(seed):
    rng = random.Random(seed)
    markup = ["{}", "{}《よみ》", "｜{}《よみ》", "{}［＃「{}」に傍点］", "［＃改ページ］{}"]
    marked = "".join(rng.choice(markup).format(c, c) if c != "\n" else c for c in JAPANESE)
    assert plain_text(marked) == JAPANESE


def test_a_bare_excerpt_loses_ruby_but_not_quotations_or_its_first_line(write):
    text = "猫《ねこ》と犬《いぬ》と｜大鳥《とり》が\n\n映画《東京物語》を見た。\n"
    assert (
        read(write("a.txt", text)).document.text == "猫と犬と大鳥が\n\n映画《東京物語》を見た。\n"
    )


@pytest.mark.parametrize(
    "text",
    [
        "映画《東京物語》と絵《麗子像》と曲《春の海》。\n",
        "青空文庫を調べた。\n底本：という行がある。\nそれで終わりだ。\n",
        "I read it at Project Gutenberg.\nEnd of the Project Gutenberg story.\nMore.\n",
    ],
)
def test_ordinary_text_stays_whole(write, text):
    assert read(write("a.txt", text)).document.text == text


@pytest.mark.parametrize("text", [WORK, BOOK])
def test_verbatim_counts_everything(write, text):
    assert read(write("a.txt", text), importer="verbatim").document.text == text


@pytest.mark.parametrize("sizes", [{}, {"block_bytes": 100}])
@pytest.mark.parametrize(("work", "text"), [(WORK, PLAIN), (BOOK, STORY)])
def test_files_joined_end_to_end_are_several_documents(write, work, text, sizes):
    documents = read(write("all.txt", work * 3), **sizes).documents
    assert [document.text for document in documents] == [text] * 3
    assert len({document.fields["title"] for document in documents}) == 1


def test_a_book_s_header_is_its_metadata(corpus, write):
    credited = BOOK.replace(STORY, f"\n\nProduced by Carl Example and\nfriends\n\n\n{STORY}")
    corpus.add(write("cats.txt", credited.replace("\n", "\r\n")))
    [row] = corpus.documents().to_arrow().to_pylist()
    assert (row["document"], row["words"], row["title"]) == ("cats", 6, "Cats and Their Ways")
    assert (row["author"], row["ebook"]) == ("Ann Example; Bob Example", 11)
    assert (str(row["released"]), row["credits"]) == (
        "2008-06-05",
        "Produced by Carl Example and friends",
    )


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "***START OF THIS PROJECT GUTENBERG EBOOK CATS AND\nTHEIR WAYS***\n" + STORY + END,
        HEADER + START + STORY + "\nEnd of Project Gutenberg's Cats, by\nAnn Example\n" + END,
        HEADER + SMALL_PRINT + STORY + "End of the Project Gutenberg Etext of Cats\n",
        HEADER + SMALL_PRINT + STORY,
        "Terms.\n" + SMALL_PRINT + BOOK,
        BOOK + SMALL_PRINT,
        (HEADER + START).replace(" ", "\xa0") + STORY + END.replace(" ", "\xa0"),
        HEADER + START + STORY,
        STORY + END,
    ],
)
def test_the_markers_of_every_period(write, text):
    assert read(write("a.txt", text)).document.text == STORY


def test_other_text_after_a_licence_is_not_lost_in_silence(write):
    refusal = read(write("a.txt", BOOK + "More of my own text.\n" * 5000)).refusal
    assert re.match(r'line 21: .* too many for a licence.* importer="verbatim"', refusal)


def test_a_long_book_is_cut_and_each_piece_has_the_metadata(write):
    documents = read(write("a.txt", BOOK), document_tokens=4).documents
    assert [(d.text.strip(), d.fields["ebook"]) for d in documents] == [
        ("The cat sat.", "11"),
        ("Then it slept.", "11"),
    ]


@pytest.mark.parametrize("name", ["akutagawa_rashomon", "dazai_hashire_merosu", "natsume_botchan"])
def test_real_works_equal_copies_that_were_cleaned_elsewhere(real_corpora, name):
    ours = read(real_corpora / f"ja/aozora_sjis/{name}.txt").document.text
    theirs = (real_corpora / f"ja/aozora_utf8/{name}.txt").read_text("utf-8")
    # Those copies have ※ for the characters that Shift_JIS lacks.
    assert re.sub("[扭眶]", "※", ours).split() == theirs.split()


def test_real_books_lose_their_licences(corpus, real_corpora):
    corpus.add(real_corpora / "en/alice.txt", real_corpora / "en/moby_dick.txt")
    assert len(corpus.search("gutenberg")) == 0
    assert rows(corpus.documents(), "author") == ["Lewis Carroll", "Herman Melville"]
