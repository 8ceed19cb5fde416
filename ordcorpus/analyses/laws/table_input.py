"""The tables that users bring: their columns, checked."""

import os
from pathlib import Path

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.framework.definition import Source
from ordcorpus.analyses.framework.table_input import GivenTable
from ordcorpus.errors import UsageError, listing
from ordcorpus.language.rule_files import Spelling
from ordcorpus.model.values import composed, field_name
from ordcorpus.results.result import Result
from ordcorpus.util.arrays import Floats, Ints, as_numpy, encode, flat
from ordcorpus.util.paths import user_path


class Columns:
    """Finds columns by any of their names, and says where a value is wrong."""

    def __init__(self, given: GivenTable) -> None:
        self.table, self._origin = given.table, given.provenance()
        self.called = self._origin.get("file", "the table")
        if not len(self.table):
            raise UsageError(f"{self.called} has no rows")

    def find(self, *names: str) -> str | None:
        headings = {field_name(name): name for name in self.table.column_names}
        return next((headings[name] for name in map(field_name, names) if name in headings), None)

    def needed(self, *names: str) -> str:
        if heading := self.find(*names):
            return heading
        raise UsageError(
            f'{self.called} needs a column headed "{names[0]}". '
            f"It has: {listing(self.table.column_names)}."
        )

    def texts(self, name: str, *, filled: bool = True) -> list[str]:
        cells = self.table[name].to_pylist()
        texts = ["" if cell is None else composed(str(cell)).strip() for cell in cells]
        if filled and "" in texts:
            raise self.wrong(texts.index(""), name, "is empty")
        return texts

    def numbers(self, name: str, *, empty: float | None = None) -> Floats:
        """A column of numbers, none negative.

        An empty cell is an error unless `empty` says what it means.
        """
        if self.table[name].type == pa.int64() and not self.table[name].null_count:
            whole = as_numpy(self.table[name])
            if whole.min() >= 0 and whole.max() < 2**53:
                return whole.astype(float)
        numbers = np.empty(len(self.table))
        for row, cell in enumerate(self.table[name].to_pylist()):
            if cell is None and empty is not None:
                numbers[row] = empty
                continue
            try:
                numbers[row] = float(cell)
            except (TypeError, ValueError):
                numbers[row] = -1
            if not 0 <= numbers[row] < 2**53:
                cause = "is empty" if cell is None else f'is "{cell}", not a number of 0 or more'
                raise self.wrong(row, name, cause)
        return numbers

    def counts(self, name: str, *, empty: int | None = None) -> Ints:
        numbers = self.numbers(name, empty=empty)
        if len(fractional := np.flatnonzero(numbers % 1)):
            row = int(fractional[0])
            raise self.wrong(row, name, f"is {numbers[row]:g}, not a whole number")
        return numbers.astype(np.int64)

    def groups(self, per: str | None) -> tuple[Ints, dict[str, pa.Array]]:
        """Each row's group, and the column of the groups' names. A result keeps its own groups."""
        saved_per = self._origin.get("per")
        name = (
            self.needed(per)
            if per
            else saved_per and self.find(f"per_{saved_per}", saved_per, *saved_per.split(":"))
        )
        if not name:
            return np.zeros(len(self.table), np.int64), {}
        labels, numbers = encode(flat(self.table[name]))
        if (numbers < 0).any():
            numbers = np.where(numbers < 0, len(labels), numbers)
            labels = pa.concat_arrays([labels, pa.nulls(1, labels.type)])
        return numbers, {name: labels}

    def wrong(self, row: int, name: str, cause: str) -> UsageError:
        return UsageError(f"{self.called}: row {row + 1} under the headings: {name} {cause}")


def path_of(source: Source) -> Path:
    if not isinstance(source, str | os.PathLike):
        raise UsageError("rules, spellings and lexicons are files; give a path")
    path = user_path(source)
    if not path.is_file():
        raise UsageError(f"{path}: there is no such file")
    return path


def read_columns(path: Path) -> Columns:
    from ordcorpus.formats.tables.sheet import read_sheet

    # As text, so that a phoneme such as NA is not taken for a missing value.
    sheet = read_sheet(path, ("letters", "word", "verb"))
    cells = {name: [cell or None for cell in column] for name, column in sheet.columns.items()}
    return Columns(GivenTable(Result(pa.table(cells), provenance={"file": str(path)})))


def read_spellings(path: Path) -> list[Spelling] | dict[str, list[str]]:
    """Rules for letters or, if the table lists words, a pronouncing dictionary."""
    columns = read_columns(path)
    spoken = columns.texts(columns.needed("phonemes", "phoneme"), filled=False)
    if not any(spoken):
        raise UsageError(f"{path} names no phonemes")
    if words := columns.find("word"):
        # Of several pronunciations, the first counts.
        pairs = reversed(list(zip(columns.texts(words), spoken, strict=True)))
        return {word.lower(): sounds.split() for word, sounds in pairs}

    def context(name: str) -> list[str]:
        heading = columns.find(name)
        return columns.texts(heading, filled=False) if heading else [""] * len(spoken)

    spelled = columns.texts(columns.needed("letters", "letter", "grapheme", "graphemes"))
    rows = zip(spelled, spoken, context("after"), context("before"), strict=True)
    return [
        Spelling(letters.lower(), tuple(sounds.split()), after.lower(), before.lower())
        for letters, sounds, after, before in rows
    ]
