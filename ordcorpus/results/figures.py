"""What all plots share: the figure, the colours, and fonts for users' words."""

import io
import re
from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text
from rich.cells import cell_len, set_cell_size

from ordcorpus.language.words import JAPANESE_LETTERS
from ordcorpus.results.display import printable

# These stay apart for colour-blind readers.
COLOURS = ("#3b6ea5", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#555555")
PALE = "#b9cde3"


class _Figure(Figure):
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
    return ["DejaVu Sans", _japanese_font()]


@cache
def _japanese_font() -> str:
    """It comes with a package, whose import would change the settings of the user's own plots."""
    path = str(distribution("matplotlib-fontja").locate_file("matplotlib_fontja/fonts/ipaexg.ttf"))
    font_manager.fontManager.addfont(path)
    return font_manager.FontProperties(fname=path).get_name()
