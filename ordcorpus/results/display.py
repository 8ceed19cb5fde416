"""Tables for reading: aligned text and HTML."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any

import pyarrow as pa

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_BEFORE_THE_MATCH = ("left", "pre")
_TIMES = ("start", "end")
_GAP = "  "
_NARROWEST_CONTEXT = 12


def _cell(value: Any, column: str) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        if column in _TIMES:
            return f"{value:.3f}"
        return f"{value:.2f}" if abs(value) >= 0.1 or not value else f"{value:.2g}"
    return printable(str(value))


def printable(text: str) -> str:
    """Users' text may hold line breaks, or codes that a terminal would obey."""
    return _CONTROL.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def _columns(table: pa.Table) -> dict[str, list[str]]:
    """Each column's heading and cells. Text has no speakers or times, so those are not shown."""
    return {
        name: [_cell(name, ""), *(_cell(value, name) for value in column.to_pylist())]
        for name, column in zip(table.column_names, table.columns, strict=True)
        if name not in ("speaker", "timing", *_TIMES) or not 0 < len(column) == column.null_count
    }


def _is_right_aligned(table: pa.Table, name: str) -> bool:
    kind = table.schema.field(name).type
    return name in _BEFORE_THE_MATCH or pa.types.is_integer(kind) or pa.types.is_floating(kind)


def text_lines(table: pa.Table, width: int | None = None) -> Iterator[str]:
    """Align by the cells that characters take on a screen. Only context is cut to fit `width`."""
    from rich.cells import cell_len

    columns = _columns(table)
    widths = {name: max(map(cell_len, cells)) for name, cells in columns.items()}
    if width and "left" in columns and "right" in columns:
        others = sum(widths.values()) - widths["left"] - widths["right"]
        room = max(width - others - len(_GAP) * (len(widths) - 1), 2 * _NARROWEST_CONTEXT)
        widths["left"] = min(widths["left"], max(room // 2, room - widths["right"]))
        widths["right"] = min(widths["right"], room - widths["left"])

    def padded(text: str, name: str, right_aligned: bool) -> str:
        while cell_len(text) > widths[name]:
            text = "…" + text[2:] if right_aligned else text[:-2] + "…"
        padding = " " * (widths[name] - cell_len(text))
        return padding + text if right_aligned else text + padding

    aligned = []
    for name, cells in columns.items():
        right_aligned = _is_right_aligned(table, name)
        cells.insert(1, "-" * (widths[name] if name != "message" else len(name)))
        aligned.append([padded(text, name, right_aligned) for text in cells])
    return (_GAP.join(row).rstrip(" ") for row in zip(*aligned, strict=True))


def html(table: pa.Table, footnotes: Sequence[str]) -> str:
    columns = _columns(table)
    styles = [
        f"text-align:{'right' if _is_right_aligned(table, name) else 'left'}"
        + (";font-weight:bold" if name == "match" else "")
        for name in columns
    ]

    def row(tag: str, cells: Sequence[str]) -> str:
        pairs = zip(styles, cells, strict=True)
        return f"<tr>{''.join(f'<{tag} style={s!r}>{escape(c)}</{tag}>' for s, c in pairs)}</tr>"

    heading, *rows = zip(*columns.values(), strict=True)
    body = "".join(row("td", cells) for cells in rows)
    notes = "".join(f"<p>{escape(note)}</p>" for note in footnotes)
    # The classes keep a notebook from reading Название$ as mathematics.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><table><thead>{row("th", heading)}</thead>'
        f"<tbody>{body}</tbody></table>{notes}</div>"
    )
