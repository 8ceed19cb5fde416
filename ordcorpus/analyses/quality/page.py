"""The quality report as one HTML file."""

import base64
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from matplotlib.figure import Figure

from ordcorpus.analyses.lexical.plots import slopes_plot
from ordcorpus.analyses.quality.plots import errors_plot
from ordcorpus.errors import counted, listing
from ordcorpus.messages import flag
from ordcorpus.results.pages import as_html, template, whole_page
from ordcorpus.results.result import BARS, Result

Row = dict[str, Any]

_NOTICEABLE = 1.0
_MANY_SUSPECTS = 10
_DOCUMENTS, _OPEN, _ROWS = 100, 3, 15
_KINDS = {
    "duplicate": "duplicate",
    "foreign": "another language",
    "markup": "markup",
    "encoding": "garbled characters",
}
_ADVICE = {
    "duplicate": "They inflate frequencies and collocations. Delete the copies that are accidents.",
    "foreign": "They add types and hapaxes. Remove them unless they belong to your material.",
    # The page is passed on to others, so it speaks of the command line, whatever made it.
    "markup": "Tags are counted as words. Import with "
    f"<code>{flag('importer')} html</code>, or clean the files.",
    "encoding": "Mend them, or import the original files with the right "
    f"<code>{flag('encoding')}</code>.",
}


def page(report: Result) -> str:
    origin, table = report.provenance, report.table
    facts = [counted(report.total, "document"), counted(origin.get("words", 0), "word")]
    facts += [*origin.get("where", ()), f"ordcorpus {origin.get('ordcorpus')}"]
    if len(report) < report.total:
        facts.append(f"only the first {len(report):,} are reported")
    shown = pc.field("document").isin(table["document"].combine_chunks())
    sides = {name: side.filter(shown) for name, side in report.tables.items()}
    advice = [*_advice(table, sides["spans"]), *map(as_html, report.notes)]
    corpus = re.split(r"[/\\]", str(origin.get("corpus")))[-1]
    heading = f"Quality of {corpus}"
    content = template("ordcorpus.analyses.quality", "page.html").substitute(
        heading=as_html(heading),
        origin=as_html(" · ".join(facts)),
        advice="".join(f"<li>{item}</li>" for item in advice),
        plots="".join(_plots(table)),
        documents="".join(_documents(table, sides)),
    )
    return whole_page(heading, content, "img-src data:")


def _named(rows: pa.Table) -> str:
    return as_html(listing(rows["document"].unique().to_pylist(), 4))


def _advice(table: pa.Table, spans: pa.Table) -> list[str]:
    advice = []
    poor = table.filter(pc.field("error_rate") >= _NOTICEABLE).sort_by(
        [("error_rate", "descending")]
    )
    if len(poor):
        advice.append(
            f"<b>Wrong words: {_NOTICEABLE:g}% or more in {counted(len(poor), 'document')}</b> "
            f"({_named(poor)}). Proofread or scan them again, or leave them out of counts of "
            "types and rare words."
        )
    suspects = pc.field("suspects")
    many = (suspects >= _MANY_SUSPECTS) & (suspects * 100 >= pc.field("tokens") * _NOTICEABLE)
    if len(short := table.filter(many & pc.field("error_rate").is_null())):
        worst = _named(short.sort_by([("suspects", "descending")]))
        advice.append(
            f"<b>Many suspect words in {counted(len(short), 'short document')}</b> ({worst}). "
            "Read their lists below, and proofread them if the suspects are wrong."
        )
    for kind, name in _KINDS.items():
        if len(
            of_kind := spans.filter(pc.field("kind") == kind).sort_by([("words", "descending")])
        ):
            words = counted(pc.sum(of_kind["words"]).as_py(), "word")
            size = counted(len(of_kind), "place")
            if kind in ("duplicate", "foreign"):
                size += f", {words}"
            advice.append(
                f"<b>{name.capitalize()}: {size}</b> ({_named(of_kind)}). {_ADVICE[kind]}"
            )
    if len(broken := table.filter(pc.field("hyphenated") * 1000 > pc.field("tokens"))):
        words = counted(pc.sum(broken["hyphenated"]).as_py(), "word")
        advice.append(
            f"<b>Divided at the end of a line: {words}</b> ({_named(broken)}). Each is counted as "
            "two. Join them in the files and import again."
        )
    if len(odd := table.filter(pc.field("outlier").is_valid())):
        advice.append(
            f"<b>Unusual vocabulary for their size: {counted(len(odd), 'document')}</b> "
            f"({_named(odd)}). This may be only genre; look for lists, tables and repetition."
        )
    has_rates = table["error_rate"].null_count < len(table)
    rates = "no error rate of 1% or more, and " if has_rates else ""
    return advice or [f"<b>Nothing was found:</b> {rates}no duplicate, foreign passage or debris."]


def _picture(figure: Figure, caption: str) -> str:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=200)
    source = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
    image = f'<img src="{source}" width="700" alt="{caption}">'
    return f"<figure>{image}<figcaption>{caption}</figcaption></figure>"


def _plots(table: pa.Table) -> Iterator[str]:
    if table["error_rate"].null_count < len(table):
        yield _picture(errors_plot(table, BARS), "Estimated error rates. Pale bars are under 1%.")
    if len(table) - table["zipf_slope"].null_count > 2:
        caption = (
            "The Zipf slope of each document. A steep one means much repetition, a flat one many "
            "rare words. It rises with size, so outliers are found among equal samples."
        )
        yield _picture(slopes_plot(table, BARS), caption)


def _documents(table: pa.Table, sides: dict[str, pa.Table]) -> Iterator[str]:
    def column(name: str) -> np.ndarray:
        return table[name].fill_null(0).to_numpy()

    wrong = np.maximum(column("error_rate") * column("tokens") / 100, column("suspects"))
    affected = wrong + column("debris") + column("duplicate") + column("foreign")
    shares = affected / np.maximum(column("tokens"), 1000)
    chosen = table.take(np.argsort(-shares, kind="stable")[:_DOCUMENTS])
    cut = f" ({len(chosen)} of {len(table):,})" if len(chosen) < len(table) else ""
    yield f"<h2>Documents, the most affected first{cut}</h2>"
    is_chosen = pc.field("document").isin(chosen["document"].combine_chunks())
    sides = {name: side.filter(is_chosen) for name, side in sides.items()}
    for number, row in enumerate(chosen.to_pylist()):
        of_document = {
            n: t.filter(pc.equal(t["document"], row["document"])) for n, t in sides.items()
        }
        yield f"<details{' open' if number < _OPEN else ''}><summary>{_summary(row)}</summary>"
        yield _strip(of_document["sections"].to_pylist(), of_document["spans"].to_pylist())
        yield _spans(of_document["spans"]) + _suspects(of_document["suspects"]) + "</details>"


def _summary(row: Row) -> str:
    facts = [counted(row["tokens"], "word")]
    facts += [] if row["error_rate"] is None else [f"about {row['error_rate']:.1f}% wrong"]
    if row["remark"]:
        facts.append(row["remark"])
    if row["error_rate"] is None and row["suspects"]:
        facts.append(counted(row["suspects"], "suspect word"))
    facts += [
        f"{row[kind]:,} {word}"
        for kind, word in (("duplicate", "duplicated"), ("foreign", "foreign"))
        if row[kind]
    ]
    if row["debris"]:
        facts.append(f"debris in {counted(row['debris'], 'place')}")
    if row["outlier"]:
        facts.append(f"unusually {row['outlier']} slope")
    return f"<b>{as_html(row['document'])}</b>: {', '.join(facts)}"


def _strip(sections: list[Row], spans: list[Row]) -> str:
    """The document from left to right, with bars for errors and a band for the passages."""
    if not sections:
        return ""
    length = max(row["last_token"] for row in (*sections, *spans)) + 1
    highest = max(5, *(row["error_rate"] for row in sections))

    def box(row: Row, kind: str, top: float, height: float, text: str) -> str:
        first, last = row["first_token"], row["last_token"]
        x, width = 1000 * first / length, max(1000 * (last + 1 - first) / length, 2)
        place = f'x="{x:.1f}" y="{top:.1f}" width="{width:.1f}" height="{height:.1f}"'
        return f'<rect class="{kind}" {place}><title>{first:,} to {last:,}: {text}</title></rect>'

    heights = [50 * row["error_rate"] / highest for row in sections]
    boxes = [
        box(row, "errors", 52 - height, height, f"{row['error_rate']}% wrong")
        for row, height in zip(sections, heights, strict=True)
    ]
    boxes += [box(row, row["kind"], 56, 12, _KINDS[row["kind"]]) for row in spans[:2000]]
    key = (
        ' Below them: <b class="duplicate">duplicates</b>, <b class="foreign">another language</b>'
        ' and <b class="markup">debris</b>.'
    )
    return (
        f'<figure><svg viewBox="0 0 1000 70" preserveAspectRatio="none">{"".join(boxes)}</svg>'
        f"<figcaption>From start to end. Bars are wrong words; full height is {highest:.0f}%."
        f"{key if spans else ''}</figcaption></figure>"
    )


def _table(headings: Sequence[str], rows: Iterable[Sequence[str | int]], total: int) -> str:
    """Text cells are HTML already."""
    body = [*rows]
    if not body:
        return ""
    styles = [' class="number"' if isinstance(cell, int) else "" for cell in body[0]]

    def line(tag: str, cells: Sequence[str | int]) -> str:
        texts = (f"{cell:,}" if isinstance(cell, int) else cell for cell in cells)
        pairs = zip(styles, texts, strict=True)
        return f"<tr>{''.join(f'<{tag}{style}>{text}</{tag}>' for style, text in pairs)}</tr>"

    lines = line("th", headings) + "".join(line("td", cells) for cells in body)
    rest = f"<small>And {total - len(body):,} more.</small>" if total > len(body) else ""
    return f'<div class="wide"><table>{lines}</table></div>{rest}'


def _spans(spans: pa.Table) -> str:
    def cells(row: Row) -> list[str | int]:
        what = _KINDS[row["kind"]]
        if row["kind"] == "duplicate":
            what = f"copy of {as_html(row['original_document'])}, from {row['original_token']:,}"
        return [
            what,
            row["first_token"],
            row["last_token"],
            row["words"],
            as_html(row["beginning"]),
        ]

    longest = spans.sort_by([("words", "descending")])[:_ROWS].sort_by("first_token")
    headings = ("Passage", "From", "To", "Words", "Begins")
    return _table(headings, map(cells, longest.to_pylist()), len(spans))


def _suspects(suspects: pa.Table) -> str:
    def cells(row: Row) -> list[str | int]:
        word = re.escape(row["word"])
        parts = re.split(rf"(?i)(?<!\w)({word})(?!\w)", row["example"], maxsplit=1)
        example = "".join(
            tag + as_html(text) for tag, text in zip(("", "<mark>", "</mark>"), parts, strict=False)
        )
        likely = as_html(row["likely"] or "?")
        return [as_html(row["word"]), likely, row["frequency"], row["first_token"], example]

    headings = ("Suspect", "Likely form", "Times", "First at", "Example")
    return _table(headings, map(cells, suspects[:_ROWS].to_pylist()), len(suspects))
