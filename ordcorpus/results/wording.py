"""The cells of a report that name options. Arrow keeps only their text, so a result keeps them."""

from collections.abc import Iterable, Mapping

import pyarrow as pa

from ordcorpus.messages import Message, Wording

_MESSAGE_COLUMNS = ("message", "mend", "problem", "description")


def by_text(cells: Iterable[str | None]) -> dict[str, str]:
    """The cells that are messages, by their text, as `Result.messages` wants them."""
    return {cell: cell for cell in cells if isinstance(cell, Message)}


def worded_table(table: pa.Table, messages: Mapping[str, str], wording: Wording) -> pa.Table:
    spelled = {text: wording(message) for text, message in messages.items()}
    for number, field in enumerate(table.schema):
        if spelled and field.name in _MESSAGE_COLUMNS:
            cells = [spelled.get(cell, cell) for cell in table.column(number).to_pylist()]
            table = table.set_column(number, field, pa.array(cells, field.type))
    return table
