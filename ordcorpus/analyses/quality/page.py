"""What `page.html` shows of a quality report."""

import base64
import io
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from matplotlib.figure import Figure

from ordcorpus.analyses.lexical.plots import slopes_plot
from ordcorpus.analyses.quality.plots import errors_plot
from ordcorpus.results.result import BARS, Result
from ordcorpus.results.templating import render

Row = dict[str, Any]

_NOTICEABLE = 1.0
_MANY_SUSPECTS = 10
_DOCUMENTS, _ROWS = 100, 15


def page(report: Result) -> str:
    table = report.table
    sides = _of_documents(report.tables, table)
    rate, suspects, tokens = map(pc.field, ("error_rate", "suspects", "tokens"))
    has_many_suspects = (suspects >= _MANY_SUSPECTS) & (suspects * 100 >= tokens * _NOTICEABLE)
    has_rates = table["error_rate"].null_count < len(table)
    has_slopes = len(table) - table["zipf_slope"].null_count > 2
    return render(
        "analyses/quality/page.html",
        report=report,
        origin=report.provenance,
        corpus=re.split(r"[/\\]", str(report.provenance.get("corpus")))[-1],
        noticeable=f"{_NOTICEABLE:g}%",
        poor=_highest_first(table.filter(rate >= _NOTICEABLE), "error_rate"),
        short=_highest_first(table.filter(has_many_suspects & rate.is_null()), "suspects"),
        spans=_highest_first(sides["spans"].select(["document", "kind", "words"]), "words"),
        divided=table.filter(pc.field("hyphenated") * 1000 > tokens).to_pylist(),
        outliers=table.filter(pc.field("outlier").is_valid()).to_pylist(),
        errors_plot=_as_url(errors_plot(table, BARS)) if has_rates else None,
        slopes_plot=_as_url(slopes_plot(table, BARS)) if has_slopes else None,
        documents=list(_most_affected(table, sides)),
    )


def _of_documents(sides: Mapping[str, pa.Table], documents: pa.Table) -> dict[str, pa.Table]:
    is_wanted = pc.field("document").isin(documents["document"].combine_chunks())
    return {name: side.filter(is_wanted) for name, side in sides.items()}


def _highest_first(table: pa.Table, column: str) -> list[Row]:
    return table.sort_by([(column, "descending")]).to_pylist()


def _as_url(figure: Figure) -> str:
    figure.savefig(file := io.BytesIO(), format="png", dpi=200)
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def _most_affected(table: pa.Table, sides: Mapping[str, pa.Table]) -> Iterator[Row]:
    """Those documents' rows, each with its rows of the side tables."""

    def column(name: str) -> np.ndarray:
        return table[name].fill_null(0).to_numpy()

    wrong = np.maximum(column("error_rate") * column("tokens") / 100, column("suspects"))
    affected = wrong + column("debris") + column("duplicate") + column("foreign")
    shares = affected / np.maximum(column("tokens"), 1000)
    chosen = table.take(np.argsort(-shares, kind="stable")[:_DOCUMENTS])
    sides = _of_documents(sides, chosen)
    for number, row in enumerate(chosen.to_pylist()):
        details = _of_documents(sides, chosen.slice(number, 1))
        longest = details["spans"].sort_by([("words", "descending")])[:_ROWS]
        yield row | {
            "sections": details["sections"].to_pylist(),
            "spans": details["spans"].to_pylist(),
            "longest_spans": longest.sort_by("first_token").to_pylist(),
            "first_suspects": list(map(_with_pieces, details["suspects"][:_ROWS].to_pylist())),
            "suspect_forms": len(details["suspects"]),
        }


def _with_pieces(suspect: Row) -> Row:
    """Cut its example into what comes before the word, the word, and what follows."""
    word = re.escape(suspect["word"])
    pieces = re.split(rf"(?i)(?<!\w)({word})(?!\w)", suspect["example"], maxsplit=1)
    return suspect | {"pieces": (*pieces, "", "")[:3]}
