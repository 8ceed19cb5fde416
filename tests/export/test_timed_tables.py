"""Tables with times in `check`, `convert`, `edit` and `export`."""

import csv
import random
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pympi
import pytest
import xlsxwriter

import ordcorpus
from tests.support.dataset_helpers import write_tone
from tests.support.helpers import eaf, rows

HEADINGS = ["file", "speaker", "start", "end", "text", "act"]
ROWS = [
    ["walk", "Bob", 1.5, 2.5, "so did we", "answer"],
    ["walk", "Ann", 0.0, 1.5, "we went home, I think", "inform"],
    ["walk", "Ann", 3.0, 4.0, "it rained", "complain"],
    ["ride", "Eve", 0.0, 1.0, "hello", "greet"],
]
KINDS = ["csv", "tsv", "xlsx", "parquet"]


def saved(folder, kind, body=ROWS, headings=HEADINGS):
    path = folder / f"talks.{kind}"
    if kind == "parquet":
        pq.write_table(pa.table(list(zip(*body, strict=True)), headings), path)
    elif kind == "xlsx":
        book = openpyxl.Workbook()
        book.active["A1"] = "About this study"
        sheet = book.create_sheet("speech")
        for row in [[], headings, *body]:
            sheet.append([None, *row])
        book.save(path)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, "excel" if kind == "csv" else "excel-tab").writerows([headings, *body])
    return path


def cells_of(path):
    """By each format's own library."""
    if path.suffix == ".parquet":
        table = pq.read_table(path)
        return [table.column_names, *(list(row.values()) for row in table.to_pylist())]
    if path.suffix == ".xlsx":
        headings, *body = openpyxl.load_workbook(path)["speech"].iter_rows(2, values_only=True)
        return [[c for c, h in zip(r, headings, strict=True) if h] for r in [headings, *body]]
    with path.open(encoding="utf-8", newline="") as file:
        headings, *body = csv.reader(file, "excel" if path.suffix == ".csv" else "excel-tab")
    return [headings, *([*r[:2], float(r[2]), float(r[3]), *r[4:]] for r in body)]


def assert_is_the_walk(path):
    opened = pympi.Eaf(path)
    assert opened.get_annotation_data_for_tier("text@Ann") == [
        (0, 1500, "we went home, I think"),
        (3000, 4000, "it rained"),
    ]
    assert opened.get_annotation_data_for_tier("act@Bob") == [(1500, 2500, "answer", "so did we")]
    return opened


@pytest.mark.parametrize("kind", KINDS)
def test_check_finds_each_faulty_row(tmp_path, kind):
    assert list(ordcorpus.check(saved(tmp_path, kind))) == []
    faulty = [
        *ROWS,
        ["walk", "Ann", 3.5, 5.0, "a [lot", ""],
        ["ride", "Eve", 3.0, 2.0, "back", ""],
        ["ride", "Eve", 5.0, 4.0, "again", ""],
    ]
    report = ordcorpus.check(saved(tmp_path, kind, faulty))
    assert sorted(rows(report, "file", "rule")) == [
        (f"talks#ride.{kind}", "malformed"),
        (f"talks#ride.{kind}", "malformed"),
        (f"talks#walk.{kind}", "brackets"),
        (f"talks#walk.{kind}", "overlap"),
    ]
    assert not report.ok


def test_a_folder_gives_its_tables_only_without_other_transcripts(write, tmp_path):
    saved(tmp_path, "csv", [*ROWS, ["ride", "Eve", 0.5, 2, "hello", ""]])
    write("people.csv", "speaker,age\nAnn,3\n")
    assert rows(ordcorpus.check(tmp_path), "rule") == ["overlap"]
    assert rows(ordcorpus.check(tmp_path / "*.csv"), "rule") == ["overlap"]
    write("a.eaf", eaf({"Ann": [(0, 1, "hello")]}))
    assert list(ordcorpus.check(tmp_path)) == []


def test_a_table_that_is_no_transcript_is_told_what_it_lacks(write, tmp_path):
    path = saved(tmp_path, "csv", headings=[*HEADINGS[:4], "Said", "act"])
    [row] = ordcorpus.check(path)
    assert "name the speech with `text_column`" in row["message"]
    assert ordcorpus.check(path, text_column="said").ok
    [row] = ordcorpus.convert(write("b.csv", "text,year\nhello,1999\n"), tmp_path / "b.eaf")
    assert "no columns of times" in row["message"]


@pytest.mark.parametrize("kind", KINDS)
def test_convert_gives_a_file_for_each_recording(tmp_path, kind):
    write_tone(tmp_path / "walk.wav", 5)
    report = ordcorpus.convert(saved(tmp_path, kind), tmp_path / "new")
    assert rows(report, "document", "status") == [("walk", "written"), ("ride", "written")]
    [link] = assert_is_the_walk(tmp_path / "new" / "walk.eaf").media_descriptors
    assert link["RELATIVE_MEDIA_URL"] == "../walk.wav"


def test_a_corpus_checks_and_exports_a_table_that_is_gone(corpus, tmp_path):
    path = saved(tmp_path, "csv", [*ROWS, ["ride", "Eve", 0.5, 2, "again", ""]])
    corpus.add(path, text_column="text")
    path.unlink()
    assert rows(corpus.check(), "file", "rule") == [("talks#ride.csv", "overlap")]
    assert corpus.where(document="walk").check().ok
    assert corpus.export(tmp_path / "all", to="eaf").ok
    assert_is_the_walk(tmp_path / "all" / "walk.eaf")
    assert corpus.search('"rained"').export(tmp_path / "hits", to="eaf", enclosing=True).ok
    assert "hits" in "".join(assert_is_the_walk(tmp_path / "hits" / "walk.eaf").tiers)
    corpus.add(saved(tmp_path, "tsv", [["swim", "Cy", 0, 1, "cold", "moan"]]), text_column="text")
    assert [tier.name for tier in corpus.document("swim").tiers] == ["text@Cy"]
    assert [tier.name for tier in corpus.document("ride").tiers] == ["text@Eve", "act@Eve"]
    [row] = corpus.where(document="walk").edit(replace={"we": "they"})
    assert "edit the table itself" in row["message"]


def edited(path, **options):
    [row] = ordcorpus.edit(path, into=path.parent / "new", overwrite=True, **options)
    assert row["status"] != "refused", row
    return path.parent / "new" / path.name


@pytest.mark.parametrize("kind", KINDS)
def test_edit_takes_columns_for_tiers(tmp_path, kind):
    path = saved(tmp_path, kind)
    options = {"copy_tier": "text=norm", "replace": {"we": 'we, "all"'}, "tier": "norm"}
    assert cells_of(edited(path, **options, rename_tier="speaker=who", drop_tier="act")) == [
        ["file", "who", "start", "end", "text", "norm"],
        [*ROWS[0][:5], 'so did we, "all"'],
        [*ROWS[1][:5], 'we, "all" went home, I think'],
        [*ROWS[2][:5], "it rained"],
        [*ROWS[3][:5], "hello"],
    ]
    changes = ordcorpus.edit(path, replace={"rained": "poured"}).side("changes")
    assert rows(changes, "tier", "start", "end", "after") == [("text", 3, 4, "it poured")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_edit_leaves_every_other_byte_of_a_csv_file(tmp_path, encoding):
    text = (
        'sep=;\r\nA colour study\r\nstart;end;"text"; note\r\n\r\n0;1,5; the colour ;"café"\r\n'
        '2;3;"one\r\ncolour; ""two"""\r\n4;5;colours;colour'
    )
    (path := tmp_path / "a.csv").write_bytes(text.encode(encoding))
    expected = text.replace("colour ;", "hue ;").replace("colour; ", "hue; ")
    new = edited(path, replace={"colour": "hue"}, tier="text")
    assert new.read_bytes() == expected.encode(encoding)


@pytest.mark.parametrize("kind", KINDS)
def test_any_label_stays_in_its_cell(tmp_path, kind):
    chance = random.Random(5)
    pieces = ["a", '"', ",", ";", "\n", " b", "x", " x ", "<t>", "&", "я"]
    for _ in range(8):
        texts = ["a" + "".join(chance.choices(pieces, k=6)) + "a" for _ in range(6)]
        body = [["walk", "Ann", float(n), n + 1.0, text] for n, text in enumerate(texts)]
        new = "".join(chance.choices(pieces, k=3))
        path = edited(saved(tmp_path, kind, body, HEADINGS[:5]), replace={"x": new}, match="part")
        assert cells_of(path)[1:] == [[*row[:4], row[4].replace("x", new)] for row in body]


def test_a_cell_that_cannot_be_changed_is_refused(tmp_path):
    (path := tmp_path / "a.tsv").write_text('start\tend\ttext\n0\t1\t"so" we said\n', "utf-8")
    [row] = ordcorpus.edit(path, replace={"we": "a\tb"})
    assert "would not read back" in row["message"]


def test_times_as_r_and_pandas_write_them(write, tmp_path):
    for name, times, expected in (
        ("r", "99000,1e+05", (99000, 100000)),
        ("p", "1e-05,1.5", (0, 1500)),
    ):
        ordcorpus.convert(write(f"{name}.csv", f"start,end,text\n{times},hi\n"), tmp_path / "new")
        opened = pympi.Eaf(tmp_path / "new" / f"{name}.eaf")
        assert opened.get_annotation_data_for_tier("text") == [(*expected, "hi")]


@pytest.mark.parametrize("kind", ["csv", "tsv"])
def test_a_column_without_a_heading_hides_no_other(tmp_path, kind):
    """R and pandas write their row names so."""
    sign = "," if kind == "csv" else "\t"
    lines = [["", "start", "end", "text", "act"], ["1", "0", "1", "we went", "we ask"]]
    (path := tmp_path / f"a.{kind}").write_text("\n".join(map(sign.join, lines)), "utf-8")
    new = edited(path, copy_tier="text=norm", replace={"we": "I"}).read_text("utf-8")
    assert [line.split(sign) for line in new.split("\n")] == [
        ["", "start", "end", "text", "act", "norm"],
        ["1", "0", "1", "I went", "I ask", "I went"],
    ]


@pytest.mark.parametrize("options", [{"replace": {"Bob": "S1"}}, {"drop_tier": "speaker"}])
def test_a_workbook_keeps_no_text_that_was_taken_out(tmp_path, options):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([HEADINGS, *ROWS]):
            sheet.write_row(number, 0, row)
        book.add_worksheet("people").write_row(0, 0, ["Ann", "speaker"])
    with zipfile.ZipFile(new := edited(path, **options)) as parts:
        assert [name for name in parts.namelist() if b"Bob" in parts.read(name)] == []
    opened = openpyxl.load_workbook(new)
    assert list(opened["people"].values) == [("Ann", "speaker")]
    assert [row[4] for row in opened.worksheets[0].values][1:] == [row[4] for row in ROWS]


@pytest.mark.parametrize("index", [list("abcd"), None])
def test_pandas_gets_its_index_and_types_back(tmp_path, index):
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(ROWS, index, HEADINGS)
    frame["age"] = frame["take"] = pd.array([3, None, 5, 6], "Int64")
    frame.to_parquet(path := tmp_path / "a.parquet")
    options = {"copy_tier": "text=norm", "rename_tier": "age=years", "drop_tier": "act"}
    new = pd.read_parquet(edited(path, **options, replace={"3": "three"}, tier="take"))
    expected = frame.rename(columns={"age": "years"}).drop(columns="act").assign(norm=frame["text"])
    assert new.pop("take").dropna().tolist() == ["three", "5", "6"]
    pd.testing.assert_frame_equal(new, expected.drop(columns="take"))


def test_a_changed_cell_does_not_become_a_formula(write):
    path = write("a.csv", "start,end,text\n0,1,um -ka\n1,2,um =yes\n2,3,-ka um so\n3,4,um -1\n")
    new = edited(path, replace={"um ": ""}, match="part")
    assert new.read_text("utf-8").split()[1:] == [
        "0,1,'-ka",
        "1,2,'=yes",
        "2,3,-ka",
        "so",
        "3,4,-1",
    ]
    ordcorpus.convert(new, elan := new.with_suffix(".eaf"))
    labels = [label for *_, label in pympi.Eaf(elan).get_annotation_data_for_tier("text")]
    assert labels == ["-ka", "=yes", "-ka so", "-1"]
