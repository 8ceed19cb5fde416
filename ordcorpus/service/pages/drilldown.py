"""From a table's row to the address of its lines, and from that address back to the hits."""

from collections.abc import Iterable, Sequence

from ordcorpus.analyses.framework.drilldown import NO_SUCH_ROW, Drilldown, Row, RowKey
from ordcorpus.analyses.framework.registry import analysis_named
from ordcorpus.errors import UsageError
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.service.api.calls import served_analysis
from ordcorpus.service.pages.address import Address, DrilldownStep
from ordcorpus.service.pages.options import with_defaults


def drilldown_of(analysis: str) -> Drilldown | None:
    definition = analysis_named(analysis)
    return definition.drilldown if definition else None


def addresses(
    address: Address,
    analysis: str,
    rows: Iterable[Row],
    wanted: Sequence[int] | None = None,
    **named: str,
) -> list[Address]:
    """Where the lines of each row are, or of the `wanted` ones. Keys get what is `named` too."""
    definition = served_analysis(analysis)
    # An entry's rows name their own headword.
    options = [p.name for p in definition.parameters if p.name != "expressions"]
    keys = list(_required_drilldown(analysis).keys(rows, with_defaults(definition, address)))
    chosen = keys if wanted is None else [keys[number] for number in wanted]
    return [address.behind(analysis, options, key | named) for key in chosen]


def follow(subject: Subcorpus | Matches, step: DrilldownStep) -> Matches:
    """The lines behind a row of what an analysis made of the subject."""
    _required_drilldown(step.analysis)
    definition = served_analysis(step.analysis)
    options = with_defaults(definition, step.options)
    if any(p.name not in (*options, "expressions") for p in definition.parameters if p.required):
        raise UsageError(NO_SUCH_ROW)
    row_hits = definition.row_hits(subject, options)
    if row_hits is None or not isinstance(subject, definition.subjects):
        raise UsageError(NO_SUCH_ROW)
    return row_hits.of_key(RowKey(step.row))


def described(step: DrilldownStep) -> str:
    return _required_drilldown(step.analysis).describe(RowKey(step.row), dict(step.options.pairs))


def _required_drilldown(analysis: str) -> Drilldown:
    if drilldown := drilldown_of(analysis):
        return drilldown
    raise UsageError(NO_SUCH_ROW)
