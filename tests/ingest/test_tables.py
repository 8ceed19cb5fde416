"""Tables of texts, from files and from a program's memory."""

import csv
import gzip
import io
import random
from datetime import datetime

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import soundfile

import ordcorpus
from ordcorpus.errors import UsageError
from tests.support.dataset_helpers import write_tone
from tests.support.helpers import rows, tokens

HEADINGS = ["id", "Review", "Stars", "Posted"]
REVIEWS = [
    ["r1", 'It was "fine", I think; really.', 4.5, datetime(2009, 3, 21)],
    ["r2", "Too cold.\nNever again.", 1e-05, datetime(2011, 2, 1)],
    ["r3", "", 3, datetime(2012, 1, 1)],
]
TALK = (
    "file,speaker,gender,start,end,text,act,place\n"
    "walk.wav,Bob,m,1.5,2.5,so did we,answer,Leeds\n"
    "walk.wav,Ann,f,0,1.5,we went home,inform,Leeds\n"
    "walk.wav,Ann,f,00:00:03.0,0:04,it rained,complain,Leeds\n"
    "ride.wav,Eve,f,0,1,hello,greet,York\n"
)


@pytest.fixture
def new_corpus(corpus):
    def add(path, **options):
        assert corpus.add(path, **options).ok
        return corpus

    return add


def delimited(table, delimiter=",", **options):
    csv.writer(text := io.StringIO(), delimiter=delimiter, **options).writerows(table)
    return text.getvalue()


def as_text(row, date="%Y-%m-%d", point="."):
    return [*row[:2], str(row[2]).replace(".", point), row[3].strftime(date)]


def workbook(path):
    book = openpyxl.Workbook()
    for row in (["Reviews of 2012"], [], HEADINGS, *REVIEWS):
        book.active.append(row)
    book.save(path)


PLAIN = delimited([HEADINGS, *map(as_text, REVIEWS)])
RUSSIAN_EXCEL = delimited([HEADINGS, *(as_text(r, "%d.%m.%Y", ",") for r in REVIEWS)], ";")
SAVED = {
    "plain.csv": lambda path: path.write_bytes(PLAIN.encode()),
    "titled.CSV": lambda path: path.write_bytes(
        f"Reviews, 2012\n\n{PLAIN},,,\n".encode("utf-8-sig")
    ),
    "excel.csv": lambda path: path.write_bytes(f"sep=;\n{RUSSIAN_EXCEL}".encode()),
    "wide.tsv": lambda path: path.write_bytes(
        delimited([HEADINGS, *(as_text(r, "%d/%m/%Y") for r in REVIEWS)], "\t").encode("utf-16")
    ),
    "packed.csv.gz": lambda path: path.write_bytes(gzip.compress(PLAIN.encode())),
    "book.xlsx": workbook,
    "arrow.parquet": lambda path: pd.DataFrame(
        REVIEWS, columns=HEADINGS, index=[7, 3, 5]
    ).to_parquet(path),
}


def assert_has_the_reviews(corpus):
    assert rows(corpus.documents(), "document", "words") == [("r1", 6), ("r2", 4)]
    assert rows(corpus.where("stars<0.001").documents(), "document") == ["r2"]
    assert rows(corpus.where("posted<2010-01-01").documents(), "document") == ["r1"]


@pytest.mark.parametrize("name", SAVED)
def test_a_table_gives_the_same_however_it_is_saved(name, tmp_path):
    SAVED[name](tmp_path / name)
    corpus = ordcorpus.open(tmp_path / "c.ordc", create=True)
    report = corpus.add(tmp_path / name, text_column="review")
    assert "1 without text" in rows(report, "message")[0]
    assert_has_the_reviews(corpus)


@pytest.mark.parametrize(
    "data",
    [
        lambda: pd.DataFrame(REVIEWS, columns=HEADINGS),
        lambda: pd.DataFrame(REVIEWS, columns=HEADINGS).set_index("id"),
        lambda: pa.table(list(map(list, zip(*REVIEWS, strict=True))), HEADINGS),
        lambda: [dict(zip(HEADINGS, row, strict=True)) for row in REVIEWS],
        lambda: (dict(zip(HEADINGS, row, strict=True)) for row in REVIEWS),
    ],
)
def test_so_do_data_in_memory_and_only_once(data, target):
    corpus = ordcorpus.open(target, create=True)
    assert corpus.add(data(), text_column="Review").ok
    assert rows(corpus.add(data(), text_column="Review"), "status") == ["unchanged"]
    assert_has_the_reviews(corpus)


def test_only_a_name_lets_data_replace_others(tmp_path):
    texts = [{"text": f"This is the long text number {n} of ours."} for n in range(10)]
    corpus = ordcorpus.open(tmp_path / "c.ordc", create=True)
    corpus.add(texts)
    corpus.add(texts[:8])
    corpus.add(texts[:4], name="some")
    assert len(corpus.documents()) == 22
    (tmp_path / "c.ordc").rename(tmp_path / "moved.ordc")
    corpus = ordcorpus.open(tmp_path / "moved.ordc")
    assert rows(corpus.add(texts[:5], name="some"), "status") == ["replaced"]
    assert len(corpus.documents()) == 23
    with pytest.raises(UsageError, match="cannot be a name"):
        corpus.add(texts, name="../up")
    with pytest.raises(UsageError, match="cannot add int"):
        corpus.add([1, 2])


def test_spacy_documents_keep_their_tokens_tags_and_parse(tmp_path):
    spacy = pytest.importorskip("spacy")
    vocabulary = spacy.blank("en").vocab
    parsed = spacy.tokens.Doc(
        vocabulary,
        words=["Cats", "do", "n't", "\n", "purr", "."],
        spaces=[True, False, False, False, False, False],
        lemmas=["cat", "do", "not", "\n", "purr", "."],
        pos=["NOUN", "AUX", "PART", "SPACE", "VERB", "PUNCT"],
        heads=[4, 4, 4, 2, 4, 4],
        deps=["nsubj", "aux", "neg", "dep", "ROOT", "punct"],
        user_data={"id": "cats", "year": 2009},
    )
    corpus = ordcorpus.open(tmp_path / "c.ordc", create=True)
    assert corpus.add([parsed]).ok
    assert tokens(corpus, "lemma") == ["cat", "do", "not", "purr", "."]
    lines = corpus.where("year=2009", language="en").search('"purr" -nsubj-> "Cats"').concordance()
    assert rows(lines, "document", "left") == [("cats", "Cats don't")]


def test_rows_with_times_are_speech(new_corpus, write):
    corpus = new_corpus(write("talk.csv", TALK), text_column="text")
    assert rows(corpus.documents(), "document", "place") == [("ride", "York"), ("walk", "Leeds")]
    lines = corpus.search("we").concordance()
    assert rows(lines, "speaker", "start", "end") == [("Ann", 0, 1.5), ("Bob", 1.5, 2.5)]
    assert len(corpus.where(gender="f").search("[]")) == 3 + 2 + 1
    assert rows(corpus.search('[act="complain"]').concordance(), "match") == ["it", "rained"]


def test_a_corrected_table_of_speech_is_a_new_version(new_corpus, write):
    corpus = new_corpus(write("talk.csv", TALK), text_column="text")
    assert corpus.add(write("talk.csv", TALK.replace("3.0", "3.5").replace("hello", "hi"))).ok
    assert rows(corpus.search("rained").concordance(), "start") == [3.5]
    assert rows(corpus.history("ride"), "version") == [1, 2]
    assert corpus.add(write("talk.csv", TALK.replace("Bob", "Tom"))).ok
    assert rows(corpus.search("so").concordance(), "speaker") == ["Tom"]


def test_whole_milliseconds_are_told_by_the_pace(new_corpus, write):
    path = write("a.tsv", 'start\tend\ttext\n0\t1500\t"We went," he said\n1500\t2500\tso did we\n')
    corpus = new_corpus(path, text_column="text")
    assert rows(corpus.search("so").concordance(), "start", "end") == [(1.5, 2.5)]


def test_years_are_no_times_and_a_speaker_needs_none(new_corpus, write):
    path = write("a.csv", "speaker,start,end,text\nAnn,1990,1994,we won\nBob,1994,1998,we lost\n")
    corpus = new_corpus(path, text_column="text")
    assert rows(corpus.where("start>1992").search("we").concordance(), "speaker") == ["Bob"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,body\n1,so\n", "no column is headed text; it has id, body"),
        ("id,text\n1,so\n2,so, then\n", "line 3: this row has 3 cells, and the header 2"),
        ('id,text\n1,"so\n2,"no" then\n', "line 2: a quote opens a cell here"),
        ("text,Text\na,b\n", 'two columns are headed "text"'),
        ("start,end,text\n0,1,a\n1,2,b\n2,soon,c\n", 'line 4: "soon" is not a time'),
        ("start,end,text\n2,1,a\n", "line 2: it ends at 1, before it starts at 2"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(text, cause, tmp_path, write):
    report = ordcorpus.open(tmp_path / "c", create=True).add(
        write("a.csv", text), text_column="text"
    )
    assert cause in rows(report, "message")[0]
    assert not report.ok


def test_a_folder_remembers_its_text_column(new_corpus, write):
    corpus = new_corpus(write("in/a.csv", "n,said\n1,one\n").parent, text_column="said")
    write("in/a.csv", "n,said\n1,one\n2,two\n")
    assert corpus.add(write("in/b.csv", "said\nthree, four\n").parent).ok
    assert sorted(tokens(corpus, "word")) == [",", "four", "one", "three", "two"]
    [message] = rows(corpus.add(write("elsewhere.csv", "n,said\n1,five\n")), "message")
    assert message.startswith("it seems to be a table with the columns n, said; name the one")


def test_any_texts_come_back_from_any_separator(tmp_path):
    chance = random.Random(0)
    pieces = ["so", " no", ",", ";", "\t", '"', "\n", "|", " text", "кот"]
    corpus = ordcorpus.open(tmp_path / "c", create=True)
    expected = 0
    for number in range(30):
        texts = ["".join(chance.choices(pieces, k=8)) + f" w{number}" for _ in range(5)]
        texts = [text.replace("\t", " ") if "\n" in text else text for text in texts]
        table = [["n", "text"], *enumerate(texts)]
        (tmp_path / f"{number}.csv").write_text(delimited(table, chance.choice(",;\t|")), "utf-8")
        expected += sum(text.count('"') for text in texts)
    assert corpus.add(tmp_path / "*.csv", text_column="text", tagger="none").ok
    assert len(corpus.documents()) == 150
    assert "".join(tokens(corpus, "word")).count('"') == expected


def test_damaged_tables_raise_nothing(tmp_path):
    chance = random.Random(0)
    pq.write_table(pa.table({"text": ["so it is"], "n": [1]}), tmp_path / "sound.parquet")
    workbook(tmp_path / "sound.xlsx")
    sound = {".csv": TALK.encode(), ".tsv": PLAIN.replace("Review", "text").encode()}
    sound |= {kind: (tmp_path / f"sound{kind}").read_bytes() for kind in (".parquet", ".xlsx")}
    (folder := tmp_path / "in").mkdir()
    for number in range(40):
        for kind, content in sound.items():
            damaged = bytearray(content)
            for _ in range(chance.randint(1, 3)):
                damaged[chance.randrange(len(damaged))] = chance.choice(b'",\n\t:0-x\0\xff')
            (folder / f"{number}{kind}").write_bytes(damaged)
    report = ordcorpus.open(tmp_path / "c", create=True).add(folder, text_column="text")
    assert {"imported", "refused"} <= set(rows(report, "status"))
    assert len(report) == 160


def test_headings_may_be_repeated_or_absent(new_corpus, write):
    corpus = new_corpus(write("a.csv", "n,text,N\n1,so,2\n"), text_column="text")
    new_corpus(write("b.tsv", 'ham\t"Go, now\nspam\tWin\n'), text_column="column_2")
    assert rows(corpus.where("n.2=2").search("[]").concordance(), "match") == ["so"]
    assert rows(corpus.where(column_1="spam").search("[]").concordance(), "match") == ["Win"]


def test_html_in_a_cell_is_not_counted(corpus):
    text = 'Fish &amp; <a href="x.org">chips</a>&#8230;<br />I &lt;3 them &#128514; <sigh>'
    corpus.add([{"text": text}])
    words = [lc for kind, lc in tokens(corpus, "kind", "lc") if kind == "word"]
    assert [word for word in words if word != "3"] == ["fish", "chips", "i", "them", "sigh"]


def test_a_column_of_paths_names_files(corpus, write):
    assert corpus.add(pd.Series([str(write("a.txt", "So.")), write("b.txt", "No.")])).ok
    assert rows(corpus.documents(), "document") == ["a", "b"]


def test_rows_with_times_give_clips_of_their_own_recordings(corpus, write, tmp_path):
    write_tone(tmp_path / "walk.wav", 5)
    write_tone(tmp_path / "talk.wav", 5)
    corpus.add(write("talk.csv", TALK), text_column="text")
    report = corpus.search('"rained|hello"').export(tmp_path / "c", to="wav", enclosing=True)
    assert {("ride", "refused"), ("walk", "cut")} <= set(rows(report, "document", "status"))
    assert [soundfile.info(clip).duration for clip in (tmp_path / "c").rglob("*.wav")] == [1]
    corpus.export(tmp_path / "audio", to="audio")
    clips = (tmp_path / "audio").rglob("*.wav")
    assert sorted(soundfile.info(clip).duration for clip in clips) == [1, 1, 1.5]
