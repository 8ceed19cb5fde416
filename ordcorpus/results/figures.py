"""What all plots share: the figure, the colours, and fonts for users' words."""

import io
import re
import warnings
from collections.abc import Sequence
from typing import Any

from matplotlib import font_manager, get_cachedir
from matplotlib.figure import Figure
from matplotlib.text import Text
from rich.cells import cell_len, set_cell_size

from ordcorpus.errors import log
from ordcorpus.language.words import JAPANESE_LETTERS
from ordcorpus.results.display import printable

# Matplotlib's own font has Cyrillic. These are the Japanese ones of Windows, macOS and Linux.
_JAPANESE_FONTS = (
    *("Yu Gothic", "Meiryo", "MS Gothic", "Hiragino Sans"),
    *("Noto Sans CJK JP", "Noto Sans JP", "IPAexGothic", "IPAGothic"),
)
# These stay apart for colour-blind readers.
COLOURS = ("#3b6ea5", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#555555")
PALE = "#b9cde3"


class _Figure(Figure):
    def savefig(self, *arguments: Any, **options: Any) -> None:
        with warnings.catch_warnings():
            # The lack of a Japanese font has been reported once, and not for each character.
            warnings.filterwarnings("ignore", r"Glyph \d+ .*(CJK|[GK]ANA|IDEOGRAPHIC|FULLWIDTH)")
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        """A notebook draws a plain figure only after pyplot has been used in it."""
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def new_figure(*, width: float = 7, height: float = 4.2) -> Figure:
    return _Figure(figsize=(width, height), layout="constrained")


def set_as_text(texts: Sequence[Text]) -> None:
    """Users' words need a font that has them, and are text even between dollar signs."""
    fonts = _fonts("".join(text.get_text() for text in texts))
    for text in texts:
        text.set(family=fonts, parse_math=False)


def shortened(text: str, most: int) -> str:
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
