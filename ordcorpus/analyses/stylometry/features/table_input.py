"""A user's table: which column names the rows, which describe them, and which are features."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.framework.columns import is_numeric
from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.analyses.stylometry.features.choosing import chosen
from ordcorpus.analyses.stylometry.features.feature_names import Feature
from ordcorpus.analyses.stylometry.features.feature_table import (
    FRAGMENT,
    SIZES,
    FeatureTable,
    TextMetadata,
    heading_among,
    strings_of,
)
from ordcorpus.errors import UsageError, listing
from ordcorpus.messages import advise
from ordcorpus.model.values import as_number, field_name
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.arrays import Floats, as_numpy, encode, flat

_NAMING = re.compile(r"id|no|nr|number|№|#|row|document|text|speaker|номер|番号")
_SUMMING = re.compile(r"total|sum|mean|average|итого|всего|сумма|среднее|合計|平均")
_TITLING = re.compile(
    "name|(place|location|locality|site|village|town|title|work|poem|document|text|file)(.?name)?"
    "|название|(насел[её]нный.)?пункт|село|деревня|город|текст|произведение|地点名?|地名|作品名?"
)
_GROUPING = re.compile(
    "author|genre|period|region|district|county|province|country|dialect"
    "|автор|жанр|период|регион|область|район|говор|作者|著者|地域|都道府県"
)
# Columns under these headings describe a text, and would give its class away.
_DESCRIBING = re.compile(
    f"{_NAMING.pattern}|{_GROUPING.pattern}|fragment|year|date|century|age|tokens|words|letters"
    "|sentences|lat|latitude|lon|lng|longitude|год|дата|век|возраст|широта|долгота|年|年齢|緯度|経度"
)
_REMARKING = re.compile("(note|comment|remark)s?|примечани[ея]|комментари[йи]|備考")
_NO_ANSWER = r"^(\?+|NA|#?N/A|n/a)$"
_MOST_VARIANTS = 1000
_FEW_ROWS = 9
"""In no more rows, a feature may well count up by one, or differ in every row."""
_FEW_TEXT_COLUMNS = 4


def origin_of(subject: Subcorpus | InputTable) -> str:
    file = isinstance(subject, InputTable) and subject.provenance().get("file")
    return f"{file}: " if file else ""


class InputFeatures:
    """Tells a table's features from the columns that describe its rows."""

    def __init__(
        self, given: InputTable, fields: list[str], only: Sequence[str], ignore: Sequence[str]
    ) -> None:
        self._origin, names = origin_of(given), given.table.column_names
        if twice := [name for name, times in Counter(names).items() if times > 1]:
            raise UsageError(f'{self._origin}two columns are headed "{twice[0]}"')
        if not len(given.table):
            raise UsageError(f"{self._origin}the table has no rows")
        self._columns = {name: _plain(given.table[name]) for name in names}
        self._notes: list[str] = []
        self._is_ours = all(size in names for size in SIZES) and any(map(Feature.of, names))
        self._drop_totals()
        spared = {heading_among(name, names) for name in fields}
        self._heading = self._name_column(spared)
        spared.add(self._heading)
        if self._heading and not self._is_ours and not _tells_apart(self._columns[self._heading]):
            self._notes.append(f'Rows with the same "{self._heading}" are taken as one work.')
        named = set(chosen(names, only, ignore))
        free = [name for name in names if name in named and name not in spared]
        if only:
            self._features = free
        elif self._is_ours:
            self._features = [name for name in free if Feature.of(name)]
        else:
            self._features = self._guessed(free)

    def _name_column(self, fields: set[str | None]) -> str | None:
        """The first, unless it holds measurements, classes or answers and another has the names."""
        first, column = next(iter(self._columns.items()))
        if self._is_ours:
            return first
        filled = {
            name: column
            for name, column in self._columns.items()
            if column.null_count < len(column)
        }
        texts = [name for name, column in filled.items() if not _is_numeric(column)]
        titled = [name for name in texts if _headed(name, _TITLING) and name not in fields]
        distinct = [name for name in texts if _tells_apart(filled[name])]
        other = next(iter([*titled, *distinct]), None)
        if _is_count_of_rows(column):
            return other if other in distinct else first
        may_name = first in texts or (first in filled and _headed(first, _NAMING))
        if not may_name or (first in fields and not _tells_apart(column)):
            return other
        # Among numbers, a repeated name is a work in several rows; among answers, it is an answer.
        measured = [name for name in filled if name not in (*texts, *fields)]
        has_answers = all(map(self._describes, measured)) and not _headed(first, _NAMING)
        return other if other and (has_answers or _headed(first, _GROUPING)) else first

    def _drop_totals(self) -> None:
        size, texts = len(next(iter(self._columns.values()))), self._columns.values()
        last = (column[-1].as_py() for column in texts if pa.types.is_string(column.type))
        word = next(filter(None, last), "")
        if size > 2 and not self._is_ours and _SUMMING.fullmatch(field_name(word)):
            self._columns = {name: column[:-1] for name, column in self._columns.items()}
            self._notes.append(f'Left out the last row, "{word}".')

    def _guessed(self, free: list[str]) -> list[str]:
        filled = [name for name in free if self._columns[name].drop_null()]
        for name in filled:
            if not _is_numeric(self._columns[name]) and not _headed(name, _DESCRIBING):
                self._refuse_mistyped(name)
        candidates = [name for name in filled if not self._describes(name)]
        numbers = [name for name in candidates if _is_numeric(self._columns[name])]
        if numbers and (texts := len(candidates) - len(numbers)) > max(
            2 * len(numbers), _FEW_TEXT_COLUMNS
        ):
            raise UsageError(
                f"{self._origin}{texts:,} columns hold text, as an atlas's answers do, but there "
                f"are numbers in {listing(numbers)}. "
                + advise("Leave those out with {ignore}, or name the features with {only}.")
            )
        # An atlas may hold nothing but variants.
        features = numbers or candidates
        self._notes.append(f"Features: {listing(features)}.")
        if others := [name for name in filled if name not in features]:
            self._notes.append(
                f"Not features: {listing(others)}. " + advise("{only} names those to use.")
            )
        return features

    def _describes(self, name: str) -> bool:
        column = self._columns[name]
        is_long = len(column) > _FEW_ROWS
        if _is_numeric(column):
            return _headed(name, _DESCRIBING) or (is_long and _is_count_of_rows(column))
        return _headed(name, _DESCRIBING, _TITLING, _REMARKING) or (
            is_long and _tells_apart(column)
        )

    def _refuse_mistyped(self, name: str) -> None:
        cells = strings_of(self._columns[name]).to_pylist()
        odd = [row for row, cell in enumerate(cells) if cell and as_number(cell) is None]
        if 0 < 2 * len(odd) < sum(map(bool, cells)):
            raise UsageError(
                f'{self._origin}"{name}" holds numbers, but "{cells[odd[0]]}" in row '
                f"{odd[0] + 1} below the header. "
                + advise("Correct it, or give {ignore:quoted}.", ignore=name)
            )

    def table(self) -> FeatureTable:
        size, features = len(next(iter(self._columns.values()))), set(self._features)
        described = {name: column for name, column in self._columns.items() if name not in features}
        heading = self._heading or ("row_number" if "row" in described else "row")
        described = {heading: pa.array(np.arange(1, size + 1)), **described}
        if fragment := heading_among(FRAGMENT, described):
            described = {
                FRAGMENT if n == fragment else n: column for n, column in described.items()
            }
        columns = [pair for name in self._features for pair in self._as_numbers(name)]
        values = np.array([column for _, column in columns], float).reshape(-1, size).T
        table = FeatureTable(TextMetadata(described), [name for name, _ in columns], values)
        return replace(self._in_percent(table), notes=tuple(self._notes))

    def _as_numbers(self, name: str) -> Iterator[tuple[str, Floats]]:
        """A column of variants becomes a column of 0 and 1 for each."""
        column = self._columns[name]
        if _is_numeric(column):
            yield name, as_numpy(column.cast(pa.float64(), safe=False))
            return
        self._refuse_mistyped(name)
        cells = pc.utf8_trim_whitespace(strings_of(column))
        unanswered = pc.match_substring_regex(cells, _NO_ANSWER)
        variants, numbers = encode(pc.if_else(unanswered, None, cells))
        if len(variants) > _MOST_VARIANTS:
            raise UsageError(
                f'{self._origin}"{name}" has {len(variants):,} different texts, and a feature '
                f"may have {_MOST_VARIANTS:,}. " + advise("Give {ignore:quoted}.", ignore=name)
            )
        for number, variant in enumerate(variants.to_pylist()):
            yield f"{name}={variant}", np.where(numbers < 0, np.nan, numbers == number)

    def _in_percent(self, table: FeatureTable) -> FeatureTable:
        """A table from `features --counts` would otherwise tell long texts from short ones."""
        if not self._is_ours:
            return table
        units = [(feature := Feature.of(name)) and feature.unit for name in table.features]
        columns = np.flatnonzero([bool(unit) for unit in units])
        counts = table.values[:, columns]
        if not counts.any() or (counts != np.round(counts)).any():
            return table
        sizes = np.column_stack([as_numpy(self._columns[str(units[column])]) for column in columns])
        # In fragments of 50 words the percentages are whole numbers too, but all of them even.
        if not (100 % sizes).any() and not (counts * sizes % 100).any():
            return table
        values = table.values.copy()
        values[:, columns] *= 100 / sizes
        self._notes.append("Counts were taken as percentages of each text's size.")
        return replace(table, values=values)


def _plain(column: pa.ChunkedArray) -> pa.Array:
    array = flat(column)
    return array.dictionary_decode() if pa.types.is_dictionary(array.type) else array


def _headed(name: str, *kinds: re.Pattern[str]) -> bool:
    return any(kind.fullmatch(field_name(name)) for kind in kinds)


def _tells_apart(column: pa.Array) -> bool:
    return len(column.drop_null().unique()) == len(column)


def _is_count_of_rows(column: pa.Array) -> bool:
    return pa.types.is_integer(column.type) and bool((np.diff(as_numpy(column)) == 1).all())


def _is_numeric(column: pa.Array) -> bool:
    return is_numeric(column) or pa.types.is_boolean(column.type)
