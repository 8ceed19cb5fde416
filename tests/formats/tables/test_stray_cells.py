"""Worksheets with a value far outside their table."""

import zipfile

import pytest
import xlsxwriter

from ordcorpus.errors import SourceError
from ordcorpus.formats.tables import stray_cells
from ordcorpus.formats.tables.user_table import read_table

TABLE = {(row, column): row + 1 for row in range(300) for column in range(10)}
SPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "table", "manifest")
)


def xlsx(folder, cells):
    """None is a cell with a colour and no value."""
    with xlsxwriter.Workbook(folder / "a.xlsx") as book:
        sheet, red = book.add_worksheet("Лист1"), book.add_format({"bg_color": "red"})
        for place, value in cells.items():
            sheet.write(*place, value, red)
    return folder / "a.xlsx"


def ods(folder, cells):
    def gap(kind, repeated, size, inner=""):
        tag = f'<table:table-{kind} table:number-{repeated}-repeated="{size}">'
        return f"{tag}{inner}</table:table-{kind}>" if size else ""

    rows, body, next_row = {}, "", 0
    for (row, column), value in sorted(cells.items()):
        rows.setdefault(row, {})[column] = value
    for row, values in rows.items():
        body += gap("row", "rows", row - next_row, "<table:table-cell/>") + "<table:table-row>"
        next_row, next_column = row + 1, 0
        for column, value in values.items():
            filled = f' office:value-type="float" office:value="{value}"' if value else ""
            body += gap("cell", "columns", column - next_column) + f"<table:table-cell{filled}/>"
            next_column = column + 1
        body += "</table:table-row>"
    with zipfile.ZipFile(folder / "a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", f"<manifest:manifest {SPACES}/>")
        book.writestr(
            "content.xml",
            f"<office:document-content {SPACES}><office:body><office:spreadsheet>"
            f'<table:table table:name="Лист1">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return folder / "a.ods"


@pytest.mark.parametrize("saved", [xlsx, ods])
@pytest.mark.parametrize(
    ("stray", "place"),
    [((1_048_575, 0), "row 1048576"), ((5, 16_383), "column XFD"), ((99_999, 51), "row 100000")],
)
def test_a_stray_value_is_refused_with_its_place(tmp_path, monkeypatch, saved, stray, place):
    monkeypatch.setattr(stray_cells, "_BLOCK_BYTES", 1001)
    with pytest.raises(SourceError, match=f'"Лист1" has a value in {place}, far outside'):
        read_table(saved(tmp_path, TABLE | {stray: 1}))


@pytest.mark.parametrize("saved", [xlsx, ods])
def test_a_far_cell_without_a_value_does_no_harm(tmp_path, saved):
    table, _ = read_table(saved(tmp_path, TABLE | {(1_048_575, 50): None}))
    assert table.shape == (300, 10)


@pytest.mark.parametrize("saved", [xlsx, ods])
def test_a_table_with_many_blanks_has_no_stray_value(tmp_path, monkeypatch, saved):
    monkeypatch.setattr(stray_cells, "SPARE_CELLS", 0)
    with zipfile.ZipFile(path := saved(tmp_path, {(n, n): 1 for n in range(99)})) as book:
        stray_cells.refuse_stray_cells(book, path)
    with pytest.raises(SourceError, match="row 99"):
        read_table(saved(tmp_path, {(0, 0): 1, (98, 0): 1}))
