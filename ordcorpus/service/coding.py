"""Codes that a user gives to concordance lines in the browser, in a worker."""

from collections.abc import Mapping

from ordcorpus.analyses.counting.forms import tier_query
from ordcorpus.analyses.counting.hit_ids import hit_ids
from ordcorpus.api.corpus import Corpus
from ordcorpus.errors import UsageError
from ordcorpus.index.publishing import writing
from ordcorpus.ingest.codes.sheet import CodedRow, CodeSheet, code_column
from ordcorpus.ingest.codes.storing import store_code_sheets
from ordcorpus.ingest.outcomes import Outcomes
from ordcorpus.ingest.readers.reading import Sizes
from ordcorpus.model.codes import CODER_SIGN
from ordcorpus.model.values import composed, field_name
from ordcorpus.search.searching import search
from ordcorpus.search.spans.ties import tidy_labels
from ordcorpus.service.corrections import ChangeReport, report_rows
from ordcorpus.service.settings import ServedCorpus
from ordcorpus.util.arrays import as_arrow

MOST_CODES, LONGEST_CODE = 1000, 500


def own_codes(corpus: Corpus, heading: str, user: str) -> dict[str, str]:
    """By hit id. Unlike a column, it gives no hit the codes of what lies inside or around it."""
    if not (tier := _own_tier(corpus, heading, user)):
        return {}
    subcorpus = corpus._subject()
    coded_hits = search(subcorpus, tier_query(subcorpus.index, tier))
    parts = [coded_hits.stretches(scope) for scope in subcorpus.scopes]
    labels = [label for part in parts for label in tidy_labels(part).to_pylist()]
    return dict(zip(hit_ids(subcorpus.index, parts).to_pylist(), labels, strict=True))


def _own_tier(corpus: Corpus, heading: str, user: str) -> str | None:
    """The tier with this user's codes alone, so that no coder is shown another's."""
    index, coder = corpus._subject().index, field_name(user)
    column = code_column(heading, index)
    if (own := f"{column}{CODER_SIGN}{coder}") in index.code_tiers:
        return own
    for segment in index.segments if column in index.code_tiers else ():
        tiers = segment.table("tiers").filter(as_arrow(segment.code_tiers))
        if {"name": column, "annotator": coder} in tiers.select(["name", "annotator"]).to_pylist():
            return column
    return None


def coded(
    corpus: Corpus, served: ServedCorpus, heading: str, codes: Mapping[str, str], user: str
) -> ChangeReport:
    """`codes` are by hit id, and an empty one is taken back. They count as one sheet."""
    column = code_column(heading, corpus._subject().index)
    if not 0 < len(codes) <= MOST_CODES or max(map(len, codes.values())) > LONGEST_CODE:
        raise UsageError(f"give 1 to {MOST_CODES} codes, of up to {LONGEST_CODE} characters")
    rows = [
        CodedRow(
            line, hit, "", {(column, None): " ".join(composed(code).replace("\0", "").split())}
        )
        for line, (hit, code) in enumerate(codes.items(), 1)
    ]
    sheet = served.location.files_folder / f"coded by {field_name(user)}"
    outcomes = Outcomes(served.location)
    with writing(served.location, Sizes().partition_tokens, user) as writer:
        sheets = {sheet: CodeSheet(rows, [], is_typed=True)}
        left_out = store_code_sheets(sheets, user, writer.database, writer, outcomes)
    report = report_rows(outcomes.result(), served)
    report += [
        {"file": str(r["key"]), "status": "refused", "message": str(r["cause"])} for r in left_out
    ]
    return ChangeReport(report, {"analysis": "codes", "corpus": served.name}, None)
