"""A result's first rows as a bar chart."""

import io
import math
import re
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
from matplotlib import font_manager, get_cachedir
from matplotlib.figure import Figure
from rich.cells import cell_len, set_cell_size

from ordcorpus.errors import log
from ordcorpus.language.words import JAPANESE_LETTERS
from ordcorpus.results.display import printable

# Matplotlib's own font has Cyrillic. These are the Japanese ones of Windows, macOS and Linux.
_JAPANESE_FONTS = (
    *("Yu Gothic", "Meiryo", "MS Gothic", "Hiragino Sans"),
    *("Noto Sans CJK JP", "Noto Sans JP", "IPAexGothic", "IPAGothic"),
)
_LONGEST_LABEL = 40
_LONGEST_TITLE = 70


class _NotebookFigure(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook draws a plain figure only after pyplot has been used in it."""
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def bar_chart(
    table: pa.Table,
    labels: tuple[str, ...],
    value: str,
    axis: str,
    provenance: Mapping[str, Any],
    total: int,
) -> Figure:
    separator = " … " if labels == ("pre", "post") else ": "
    names = [
        separator.join("(no value)" if cell is None else str(cell) for cell in row.values())
        for row in table.select(labels).to_pylist()
    ]
    names = [_shortened(name, _LONGEST_LABEL) for name in names]
    subject = " ".join(filter(None, (provenance.get("analysis"), provenance.get("query"))))
    scope = [*provenance.get("where", ())]
    if len(table) < total:
        scope.append(f"first {len(table)} of {total:,} rows")
    lines = filter(None, (subject, ", ".join(scope)))
    title = "\n".join(_shortened(line, _LONGEST_TITLE) for line in lines)
    # Users' words are text, even between dollar signs.
    text: dict[str, Any] = {"family": _fonts("".join([title, *names])), "parse_math": False}
    values = table[value].to_pylist()
    drawn = [number if number is not None and math.isfinite(number) else 0 for number in values]

    figure = _NotebookFigure(figsize=(7, 1.4 + 0.28 * len(names)), layout="constrained")
    figure.suptitle(title, **text)
    axes = figure.subplots()
    bars = axes.barh(range(len(names)), drawn, color="#3b6ea5")
    axes.bar_label(bars, list(map(_bar_label, values)), padding=3)
    axes.set_yticks(range(len(names)), names, **text)
    axes.set_ylim(max(len(names), 1) - 0.4, -0.6)
    axes.margins(x=0.15)
    axes.set_xlabel(axis)
    axes.locator_params("x", nbins=6, integer=pa.types.is_integer(table[value].type))
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def _bar_label(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,}" if isinstance(value, int) else f"{value:,.2f}"


def _shortened(text: str, most: int) -> str:
    text = printable(text)
    return text if cell_len(text) <= most else set_cell_size(text, most - 1) + "…"


def _fonts(text: str) -> list[str]:
    if not re.search(f"[{JAPANESE_LETTERS}\u3000-\u303f\uff00-\uffef]", text):
        return ["DejaVu Sans"]
    installed = set(font_manager.get_font_names())
    japanese = [font for font in _JAPANESE_FONTS if font in installed]
    if not japanese:
        log.warning(
            "Matplotlib knows no Japanese font, so labels will be boxes. "
            "Install Noto Sans CJK JP, and delete fontlist*.json in %s",
            get_cachedir(),
        )
    return ["DejaVu Sans", *japanese]
