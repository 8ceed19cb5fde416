"""What the pages about documents show. A worker gathers it."""

from collections import Counter
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.api.corpus import Corpus
from ordcorpus.checks.findings import Finding
from ordcorpus.service.media import recording_of
from ordcorpus.service.origins import origins
from ordcorpus.service.pages.address import Address
from ordcorpus.service.pages.context import TurnView, placed, turns_between
from ordcorpus.service.pages.findings import MOST_SHOWN
from ordcorpus.service.pages.results import in_order
from ordcorpus.service.pages.subjects import subcorpus
from ordcorpus.service.pages.tables import PAGE_ROWS, PageTable, Paging, shown
from ordcorpus.service.pages.wording import PAGE
from ordcorpus.service.settings import ServedCorpus
from ordcorpus.service.stored_files import checked_corpus, coverage_of
from ordcorpus.util.arrays import strings

PAGE_TOKENS = 3000
_LONGEST_TURN = 60


@dataclass
class DocumentList:
    table: PageTable
    paging: Paging
    notes: tuple[str, ...]
    has_transcripts: bool


def document_list(corpus: Corpus, served: ServedCorpus, address: Address) -> DocumentList:
    chosen, notes = subcorpus(corpus, address), tuple[str, ...]()
    has_transcripts = corpus._subject().index.has_recordings
    view = address.get("show") if has_transcripts else ""
    if view == "progress":
        result = coverage_of(chosen, served)
        table, notes = _progress(result.table), ("Each tier's share that is done, in percent.",)
    elif view == "findings":
        table = _findings_by_document(chosen, served)
    else:
        table = chosen.documents().worth_showing()
        table = table.drop_columns([name for name in ("analyser",) if name in table.column_names])
    if part := address.get("name").strip():
        table = table.filter(pc.match_substring(table["document"], part, ignore_case=True))
    paging = Paging(address.number("page", 1, 1), len(table))
    table = table.take(in_order(table, address)[paging.first : paging.first + PAGE_ROWS])
    return DocumentList(shown(table), paging, notes, has_transcripts)


def _progress(coverage: pa.Table) -> pa.Table:
    """A column for each tier, the commonest first. Without a share, a top tier has its seconds."""
    shares: dict[str, dict[str, int | None]] = {}
    for row in coverage.select(["document", "tier", "share"]).to_pylist():
        share = None if row["share"] is None else round(100 * row["share"])
        shares.setdefault(row["document"], {})[row["tier"]] = share
    done = Counter(tier for row in shares.values() for tier in row if row[tier] is not None)
    tiers = [tier for tier, _ in done.most_common()]
    columns = [pa.array([row.get(tier) for row in shares.values()], pa.int64()) for tier in tiers]
    return pa.table([strings(list(shares)), *columns], ["document", *(f"{t} %" for t in tiers)])


def _findings_by_document(corpus: Corpus, served: ServedCorpus) -> pa.Table:
    whole = corpus._subject()
    chosen = whole.index.catalogue.documents["name"].filter(whole.documents).to_pylist()
    transcripts = origins(corpus, served).transcripts
    rules = {name: Counter[tuple[str, str]]() for name in chosen if name in transcripts}
    for finding in checked_corpus(corpus, served, ()).findings:
        rules[finding.file.rpartition(".")[0]][finding.severity, finding.rule] += 1
    rows = [
        {
            "document": name,
            "errors": sum(n for (severity, _), n in found.items() if severity == "error"),
            "warnings": sum(n for (severity, _), n in found.items() if severity != "error"),
            "commonest": ", ".join(rule for (_, rule), _ in found.most_common(3)),
        }
        for name, found in rules.items()
    ]
    return pa.Table.from_pylist(sorted(rows, key=lambda row: (-row["errors"], -row["warnings"])))


@dataclass
class DocumentView:
    name: str
    fields: dict[str, str]
    words: int
    version: int
    is_transcript: bool
    has_sound: bool
    turns: list[TurnView] = field(default_factory=list)
    page: int = 1
    pages: int = 1
    findings: list[Finding] = field(default_factory=list)
    table: PageTable | None = None
    versions: list[dict[str, object]] = field(default_factory=list)
    paging: Paging | None = None
    notes: tuple[str, ...] = ()


def document_view(
    corpus: Corpus, served: ServedCorpus, address: Address, may_listen: bool
) -> DocumentView:
    place, name = placed(corpus, address.get("document")), address.get("document")
    catalogue = corpus._subject().index.catalogue
    is_transcript = place.is_recording and name in origins(corpus, served).transcripts
    view = DocumentView(
        name,
        place.fields,
        catalogue.documents["words"][place.row].as_py(),
        catalogue.identities["version"][place.row].as_py(),
        is_transcript,
        may_listen and is_transcript and recording_of(corpus, served, name) is not None,
    )
    part, page = address.get("show"), address.number("page", 1, 1)
    if part == "findings" and is_transcript:
        report = checked_corpus(corpus.where(document=[name]), served, ())._worded(PAGE)
        view.findings = sorted(report.findings, key=lambda f: f.severity != "error")[:MOST_SHOWN]
        view.notes = report.notes
    elif part == "history":
        view.versions = list(corpus.history(name))[::-1]
    elif part == "changes" and is_transcript:
        numbers = {n: address.number(n, 1, 1) for n in ("version", "against") if address.get(n)}
        changes = corpus.diff(name, **numbers)._worded(PAGE)
        view.paging, view.notes = Paging(page, len(changes)), changes.notes
        view.table = shown(changes.worth_showing().slice(view.paging.first, PAGE_ROWS))
    elif place.segment is not None:
        view.pages = max(-(-(place.end - place.start) // PAGE_TOKENS), 1)
        view.page = min(page, view.pages)
        low, high = (place.sentence_start((view.page + n) * PAGE_TOKENS) for n in (-1, 0))
        view.turns = turns_between(corpus._subject(), place, low, high, longest=_LONGEST_TURN)
    return view
