"""The cells and notes that name options. They hold only text, so a result keeps the messages."""

from collections.abc import Iterable, Mapping

import pyarrow as pa

from ordcorpus.messages import Message, Wording
from ordcorpus.util.arrays import as_column

_MESSAGE_COLUMNS = ("message", "mend", "problem", "description")


def by_text(cells: Iterable[str | None]) -> dict[str, str]:
    """Those that are messages, by their text, as `Result.messages` wants them."""
    return {str(cell): cell for cell in cells if isinstance(cell, Message)}


def worded_table(table: pa.Table, messages: Mapping[str, str], wording: Wording) -> pa.Table:
    spelled = {text: wording(message) for text, message in messages.items()}
    for number, field in enumerate(table.schema):
        if spelled and field.name in _MESSAGE_COLUMNS:
            cells = [spelled.get(cell, cell) for cell in table.column(number).to_pylist()]
            table = table.set_column(number, field, as_column(cells, field.type))
    return table
