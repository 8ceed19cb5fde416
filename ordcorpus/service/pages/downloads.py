"""The files that a page offers beyond the API's formats. A worker writes them."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from ordcorpus.api.corpus import Corpus
from ordcorpus.results.result import Result
from ordcorpus.service.pages.results import svg_of
from ordcorpus.service.pages.wording import PAGE

Make = Callable[[Corpus], Result]

_INCHES_BESIDE_A_TABLE = 4.8


def write_zip(corpus: Corpus, make: Make, path: Path) -> None:
    """A CSV file has no place for provenance, so that goes beside it, as do the side tables."""
    result = make(corpus)._worded(PAGE)
    tables = {"result": result, **{name: result.side(name) for name in result.tables}}
    about = {**result.provenance, "notes": result.notes}
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, table in tables.items():
            stem = re.sub(r"\W+", "-", name)
            with archive.open(f"{stem}.csv", "w", force_zip64=True) as file:
                table.write(file, "csv", for_excel=True)
        text = json.dumps(about, ensure_ascii=False, indent=2, default=str)
        archive.writestr("provenance.json", text)


def plot_for_screen(corpus: Corpus, make: Make) -> bytes:
    figure = make(corpus).plot()
    figure.set_figwidth(_INCHES_BESIDE_A_TABLE)
    return svg_of(figure)
