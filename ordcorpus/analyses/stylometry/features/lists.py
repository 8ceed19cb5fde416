"""Users' files that say what to count: a set of features, and words to replace."""

from pathlib import Path

from ordcorpus.analyses.framework.definition import Source
from ordcorpus.analyses.stylometry.features.feature_names import Feature
from ordcorpus.analyses.stylometry.features.feature_table import SIZES
from ordcorpus.errors import SourceError, UsageError, listing
from ordcorpus.formats.io.decoding import TextFile, encoding_note
from ordcorpus.formats.tables.sheet import SPREADSHEETS, Row, delimited_rows, spreadsheet_rows
from ordcorpus.formats.tables.word_lists import read_word_list
from ordcorpus.model.values import field_name
from ordcorpus.util.paths import user_path

_HEADING_WITHIN = 10
_FROM = ("word", "from", "form", "lemma", "item", "old", "слово", "форма", "лемма", "単語")
_TO = ("replacement", "to", "new", "root", "stem", "lemma", "замена", "корень", "основа", "лемма")


def read_feature_set(source: Source, notes: list[str]) -> list[str]:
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
    rows = _rows(path, []) if path.suffix.lower() in (*SPREADSHEETS, ".csv", ".tsv") else []
    for number, (_, cells) in enumerate(rows[:_HEADING_WITHIN]):
        names = list(map(field_name, cells))
        if set(SIZES) <= set(names):
            return list(filter(Feature.of, cells))
        if "feature" in names:
            column = names.index("feature")
            below = (row[column : column + 1] for _, row in rows[number + 1 :] if row != cells)
            return [cell for row in below for cell in row if cell]
    words, said = read_word_list(path)
    notes += (f"{path.name}: {note}." for note in said)
    return words


def read_replacements(source: Source, notes: list[str]) -> dict[str, str]:
    """Read two columns: a word, and what to count it as. An empty second cell drops the word."""
    path, said = _path(source, "replace"), list[str]()
    rows = _rows(path, said)
    for number, (line, cells) in enumerate(rows[:_HEADING_WITHIN]):
        is_first = not any(any(row[1:]) for _, row in rows[:number])
        names = list(map(field_name, cells))
        if is_first and any(cells[1:]) and (old := [names.index(n) for n in _FROM if n in names]):
            others = [at for at, name in enumerate(names) if name and at != old[0]]
            new = [*(at for at in others if names[at] in _TO), *others]
            if new and (old[0] == 0 or names[new[0]] in _TO):
                said.append(f'took line {line} as the heading, to replace by "{cells[new[0]]}"')
                below = (
                    (at, row + [""] * len(cells)) for at, row in rows[number + 1 :] if row != cells
                )
                rows = [(at, [row[old[0]], row[new[0]]]) for at, row in below]
                break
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
    notes += (f"{path.name}: {note}." for note in said)
    return replacements


def _path(source: Source, option: str) -> Path:
    try:
        path = user_path(source)  # type: ignore[arg-type]
    except TypeError:
        raise UsageError(f"{option} must be the path of a file") from None
    if not path.is_file():
        raise SourceError(path, "there is no such file")
    return path


def _rows(path: Path, notes: list[str]) -> list[Row]:
    if path.suffix.lower() in SPREADSHEETS:
        return spreadsheet_rows(path, (), notes)
    file = TextFile(path, None)
    rows = delimited_rows(file.read(), path)
    notes += encoding_note(file.encoding)
    return rows
