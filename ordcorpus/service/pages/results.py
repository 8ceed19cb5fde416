"""What a page shows of an analysis's result. A worker gathers it."""

import base64
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.concordance.figures import Figure
from ordcorpus.analyses.concordance.result import Concordance
from ordcorpus.analyses.dictionary.articles import Article
from ordcorpus.analyses.dictionary.entry import Entries
from ordcorpus.analyses.dictionary.entry_pages import LISTED_WORDS
from ordcorpus.analyses.framework.drilldown import group_labels
from ordcorpus.analyses.framework.registry import analysis_named
from ordcorpus.analyses.framework.subjects import TableKind
from ordcorpus.analyses.laws.points import PointsTable
from ordcorpus.analyses.lexical.results import VocabularyMeasures
from ordcorpus.api.corpus import Corpus
from ordcorpus.errors import UsageError
from ordcorpus.messages import mentions
from ordcorpus.results.chart import NO_VALUE
from ordcorpus.results.column_text import is_number
from ordcorpus.results.result import Result
from ordcorpus.service.coding import own_codes
from ordcorpus.service.media import recording_of
from ordcorpus.service.pages import drilldown
from ordcorpus.service.pages.address import Address
from ordcorpus.service.pages.catalogue import has_own_page
from ordcorpus.service.pages.subjects import PageCall
from ordcorpus.service.pages.tables import PAGE_ROWS, PageTable, Paging, shown
from ordcorpus.service.pages.wording import PAGE
from ordcorpus.service.settings import ServedCorpus
from ordcorpus.util.arrays import Ints, as_numpy, encode

GROUP_ROWS = 10
_FEWEST_TO_FIT = 3
_LONGEST_MARKED = 300
_FOR_EXPERTS = ("o12", "o21", "o22")


class EntryView(NamedTuple):
    article: Article
    lines: Address
    forms: list[Address]
    longer: list[Address]
    collocations: list[Address]


@dataclass
class PageResult:
    paging: Paging
    notes: tuple[str, ...]
    provenance: dict[str, str]
    hits: int | None = None
    words: int | None = None
    table: PageTable | None = None
    side_tables: dict[str, int] = field(default_factory=dict)
    lines: list[tuple[dict[str, Any], Address]] = field(default_factory=list)
    """A concordance's rows, each with the address of its context."""
    added_columns: Sequence[str] = ()
    figures: Sequence[Figure] = ()
    """What stands for each line, if turns or glosses were asked for."""
    entries: list[EntryView] = field(default_factory=list)
    has_plot: bool = False
    plot: str = ""
    """An SVG picture as a URL, where asking for it apart would run a long analysis twice."""
    has_page: bool = False
    may_be_fitted: bool = False
    groups: list[tuple[str, PageTable]] = field(default_factory=list)
    """Instead of the table, the top of each group's list."""
    with_sound: set[str] = field(default_factory=set)
    """Those of the lines' documents that the user can hear."""
    codes: dict[str, str] | None = None
    """While the user codes lines: their own codes so far, by the lines' ids."""


def is_side_by_side(command: str, address: Address) -> bool:
    other_views = ("layout", "then", "table", "order")
    return command == "freq" and bool(address.get("per")) and not address.only(*other_views).pairs


def outcome(
    corpus: Corpus,
    call: PageCall,
    page: int,
    heard: ServedCorpus | None = None,
    coder: str | None = None,
) -> PageResult:
    """`heard` is the corpus if the user may listen, and `coder` the user if they may code."""
    address, result = call.address, call.result(corpus)
    # The page has a link for each side table.
    notes = tuple(note for note in result._note_messages if not mentions(note, "table"))
    result, side = result._worded(PAGE), address.get("table")
    chosen = result.side(side) if side else result
    answer = PageResult(
        Paging(page, chosen.total),
        notes,
        described(result.provenance),
        result.provenance.get("hits"),
        result.provenance.get("words"),
    )
    command = call.steps[-1].analysis
    if isinstance(result, Concordance):
        answer.lines = [(row, _context(address, row)) for row in result]
        answer.added_columns = list(result.added_columns)
        answer.figures = result.figures
        documents = {row["document"] for row, _ in answer.lines}
        answer.with_sound = {d for d in documents if heard and recording_of(corpus, heard, d)}
        if coder and address.get("coding"):
            given = own_codes(corpus, address.get("coding"), coder)
            answer.codes = {row["id"]: given.get(row["id"], "") for row, _ in answer.lines}
    elif isinstance(result, Entries):
        answer.entries = [_entry(address, article) for article in result.articles]
    elif is_side_by_side(command, address):
        _add_groups(answer, result, address)
    else:
        _add_table(answer, chosen, address, command)
        answer.side_tables = {name: len(table) for name, table in result.tables.items()}
        answer.has_page = "html" in result.page_formats
        if has_own_page(command):
            answer.has_plot = len(result) > 0
        elif not side or chosen.drawing:
            answer.plot = _plot(chosen)
            answer.has_plot = bool(answer.plot)
    return answer


def described(provenance: Mapping[str, Any]) -> dict[str, str]:
    def text(value: Any) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        return "; ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)

    return {
        name: text(value) for name, value in provenance.items() if value is not None and text(value)
    }


def _add_table(answer: PageResult, result: Result, address: Address, command: str) -> None:
    first, table = answer.paging.first, result.worth_showing()
    if len(table) != len(result):
        # A single fit runs down the screen.
        answer.paging = Paging(answer.paging.page, len(table))
    rows = in_order(table, address)[first : first + PAGE_ROWS]
    links = _links(result, rows, address, command)
    if "typical_of" in table.column_names:
        table = table.drop_columns("typical_of").add_column(1, "typical_of", table["typical_of"])
    if command == "collocates":
        table = table.drop_columns([name for name in _FOR_EXPERTS if name in table.column_names])
    bar = result.chart.value if result.chart and has_own_page(command) else None
    answer.table = shown(
        table.take(rows),
        links,
        bar,
        fine=not has_own_page(command),
        of_times=command in ("durations", "transitions"),
    )
    has_numbers = any(is_number(column.type) for column in table.schema)
    definition = analysis_named(command)
    fits_unaided = definition is None or (
        bool(definition.gives) and TableKind.SCORES not in definition.gives
    )
    answer.may_be_fitted = fits_unaided and has_numbers and result.total >= _FEWEST_TO_FIT


def in_order(table: pa.Table, address: Address) -> Ints:
    """The rows by the column that `order` names, and from the top if a minus comes first."""
    order = address.get("order")
    if (name := order.removeprefix("-")) not in table.column_names:
        return np.arange(len(table))
    column = table[name]
    keys = pa.table({"key": pc.utf8_lower(column) if column.type == pa.string() else column})
    direction = "descending" if order.startswith("-") else "ascending"
    try:
        return as_numpy(pc.sort_indices(keys, [("key", direction)])).astype(np.int64)
    except pa.ArrowException:
        raise UsageError(f"the rows cannot be sorted by {name}") from None


def _links(result: Result, rows: Ints, address: Address, command: str) -> list[dict[str, Address]]:
    way_to_hits = drilldown.drilldown_of(command)
    is_of_corpus = not (address.get("pasted") or address.get("then"))
    if not (
        way_to_hits and way_to_hits.leads_from(address.get("table")) and is_of_corpus and len(rows)
    ):
        return []
    table, wanted = result.table.take(rows), None
    if way_to_hits.has_namesakes:
        # They may stand on an earlier page.
        table, wanted = result.table[: rows.max() + 1], rows.tolist()
    counts = [name for name in way_to_hits.counts if name in table.column_names][:1]
    own = drilldown.addresses(address, command, Result(table), wanted)
    columns = dict.fromkeys(["", *counts], own) | {
        name: drilldown.addresses(address, command, Result(table), wanted, side=side)
        for name, side in way_to_hits.side_counts.items()
    }
    return [dict(zip(columns, links, strict=True)) for links in zip(*columns.values(), strict=True)]


def _add_groups(answer: PageResult, result: Result, address: Address) -> None:
    table = result.table
    labels = group_labels(table.columns[table.column_names.index("documents") + 1 :])
    names, numbers = encode(labels.fill_null(NO_VALUE))
    answer.paging = Paging(answer.paging.page, len(names))
    for number in range(answer.paging.first, answer.paging.last):
        rows = np.flatnonzero(numbers == number)[:PAGE_ROWS]
        listed = table.take(rows).select(["item", "frequency", "per_million"])
        links = _links(result, rows, address, "freq")
        answer.groups.append((names[number].as_py(), shown(listed, links)))


def _plot(result: Result) -> str:
    is_one_dot = len(result) == 1 and isinstance(result, PointsTable | VocabularyMeasures)
    if not len(result) or is_one_dot:
        return ""
    try:
        figure = result.plot()
    except UsageError:
        return ""
    return f"data:image/svg+xml;base64,{base64.b64encode(svg_of(figure)).decode()}"


def svg_of(figure: Any) -> bytes:
    """A figure as SVG.

    Its words stay text, which the browser draws: the server may lack a Japanese font.
    """
    import matplotlib

    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(picture := io.BytesIO(), format="svg", bbox_inches="tight")
    fallback = b"'DejaVu Sans', 'Segoe UI', sans-serif"
    return picture.getvalue().replace(
        b"font-family: 'DejaVu Sans'\"", b'font-family: %b"' % fallback
    )


def _context(address: Address, line: dict[str, Any]) -> Address:
    times = {edge: round(line[edge], 6) for edge in ("start", "end") if line[edge] is not None}
    place = {name: line[name] for name in ("document", "position")}
    place["timing"] = line["timing"] if line["timing"] == "inherited" else None
    return address.with_hits("context").set(
        place | times, match=line["match"][:_LONGEST_MARKED] or None
    )


def _entry(address: Address, article: Article) -> EntryView:
    def links(*rows: dict[str, Any]) -> list[Address]:
        keyed = ({"headword": article.headword, **row} for row in rows)
        return drilldown.addresses(address, "entry", keyed)

    return EntryView(
        article,
        links({})[0],
        links(*({"form": form} for form, _ in article.forms[:LISTED_WORDS])),
        links(*({"lemma": lemma} for lemma, _ in article.longer[:LISTED_WORDS])),
        links(*(row._asdict() for row in article.collocations)),
    )
