"""Users' files that say what to count: a set of features, and words to replace."""

from pathlib import Path

from ordcorpus.analyses.framework.definition import InputSource
from ordcorpus.analyses.stylometry.features.feature_names import Feature
from ordcorpus.analyses.stylometry.features.feature_table import SIZES
from ordcorpus.errors import SourceError, UsageError, listing
from ordcorpus.formats.tables.grid import read_rows, under_header
from ordcorpus.formats.tables.headings import find_column
from ordcorpus.formats.tables.rows import NumberedRow, find_header, has_heading
from ordcorpus.formats.tables.word_lists import read_word_list
from ordcorpus.formats.tables.workbook import is_workbook
from ordcorpus.model.values import field_name
from ordcorpus.util.paths import user_path

_FROM = ("word", "from", "form", "lemma", "item", "old", "слово", "форма", "лемма", "単語")
_TO = ("replacement", "to", "new", "root", "stem", "lemma", "замена", "корень", "основа", "лемма")


def read_feature_set(source: InputSource, notes: list[str]) -> list[str]:
    """A list of words or features, or the features of a table that `features` saved."""
    path = _path(source, "feature_set")
    if not (names := _features_in(path, notes)):
        raise SourceError(path, "there are no features in it")
    return names


def _features_in(path: Path, notes: list[str]) -> list[str]:
    if path.suffix.lower() == ".parquet":
        from ordcorpus.formats.tables.user_table import read_table

        table = read_table(path)[0]
        names = table.column_names
        listed = table["feature"].to_pylist() if "feature" in names else None
        return listed or list(filter(Feature.of, names))
    is_sheet = is_workbook(path) or path.suffix.lower() in (".csv", ".tsv")
    rows = read_rows(path, None, []) if is_sheet else []
    if (
        header := find_header(rows, lambda row: set(SIZES) <= set(map(field_name, row)))
    ) is not None:
        return list(filter(Feature.of, rows[header][1]))
    grid = under_header(rows, find_header(rows, has_heading(["feature"])), path)
    if (column := find_column(grid.headings, ["feature"])) is not None:
        return list(filter(None, grid.columns[column]))
    words, said = read_word_list(path)
    notes += (f"{path.name}: " + note + "." for note in said)
    return words


def read_replacements(source: InputSource, notes: list[str]) -> dict[str, str]:
    """Read two columns: a word, and what to count it as. An empty second cell drops the word."""
    path, said = _path(source, "replace"), list[str]()
    rows = _below_heading(read_rows(path, None, said), path, said)
    replacements: dict[str, str] = {}
    for line, cells in rows:
        word, replacement, *rest = [*cells, ""]
        if not word or any(rest):
            raise SourceError(path, "a row must hold a word, and then its replacement", line)
        if replacements.setdefault(word, replacement) != replacement:
            raise SourceError(path, f'"{word}" already becomes "{replacements[word]}"', line)
    if not replacements:
        raise SourceError(path, "there are no words in it")
    if dropped := [word for word, replacement in replacements.items() if not replacement]:
        said.append(f"dropped, since nothing replaces them: {listing(dropped)}")
    notes += (f"{path.name}: " + note + "." for note in said)
    return replacements


def _below_heading(rows: list[NumberedRow], path: Path, notes: list[str]) -> list[NumberedRow]:
    """The word and replacement of each row, if the first row of several cells heads them."""
    first = next((at for at, (_, cells) in enumerate(rows) if any(cells[1:])), None)
    grid = under_header(rows, first, path)
    if grid.header is None or (old := find_column(grid.headings, _FROM)) is None:
        return rows
    others = [at for at, heading in enumerate(grid.headings) if heading and at != old]
    headed = [at for at in others if field_name(grid.headings[at]) in _TO]
    if not (headed or (others and old == 0)):
        return rows
    new = (headed or others)[0]
    notes.append(f'took line {grid.header[0]} as the heading, to replace by "{grid.headings[new]}"')
    pairs = zip(grid.lines, grid.columns[old], grid.columns[new], strict=True)
    return [(line, [word, replacement]) for line, word, replacement in pairs]


def _path(source: InputSource, option: str) -> Path:
    try:
        path = user_path(source)  # type: ignore[arg-type]
    except TypeError:
        raise UsageError(f"{option} must be the path of a file") from None
    if not path.is_file():
        raise SourceError(path, "there is no such file")
    return path
