"""A result's first rows as a bar chart."""

import re
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
from matplotlib import font_manager
from matplotlib.figure import Figure

from ordcorpus.errors import log
from ordcorpus.language.words import JAPANESE_LETTERS

# Matplotlib's own font has Cyrillic. These are the Japanese ones of Windows, macOS and Linux.
_JAPANESE_FONTS = ("Yu Gothic", "Meiryo", "Hiragino Sans", "Noto Sans CJK JP", "IPAGothic")


def bar_chart(
    table: pa.Table, labels: tuple[str, ...], value: str, axis: str, provenance: Mapping[str, Any]
) -> Figure:
    names = [" … ".join(map(str, row.values())) for row in table.select(labels).to_pylist()]
    title = " ".join(filter(None, (provenance.get("analysis"), provenance.get("query"))))
    installed = set(font_manager.get_font_names())
    japanese = [font for font in _JAPANESE_FONTS if font in installed]
    if not japanese and re.search(f"[{JAPANESE_LETTERS}]", "".join([title, *names])):
        log.warning("No Japanese font is installed, so labels will be boxes; try Noto Sans CJK JP")
    # Users' words are text, even between dollar signs.
    text: dict[str, Any] = {"family": ["DejaVu Sans", *japanese], "parse_math": False}

    figure = Figure(figsize=(7, 1.2 + 0.28 * len(names)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(range(len(names)), table[value].to_pylist(), color="#3b6ea5")
    axes.bar_label(bars, fmt=lambda x: f"{x:,.0f}" if x == int(x) else f"{x:.2f}", padding=3)
    axes.set_yticks(range(len(names)), names, **text)
    axes.set_ylim(max(len(names), 1) - 0.4, -0.6)
    axes.margins(x=0.1)
    axes.set_xlabel(axis)
    axes.set_title(title, loc="left", **text)
    axes.spines[["top", "right"]].set_visible(False)
    return figure
