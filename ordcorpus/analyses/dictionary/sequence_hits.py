"""The occurrences of one run beside some hits."""

from collections.abc import Iterator

import numpy as np

from ordcorpus.analyses.counting.namesakes import Candidates, runs_of_row
from ordcorpus.analyses.dictionary.run_choice import SideTokens
from ordcorpus.analyses.dictionary.sequence_finding import (
    RunOptions,
    beside_hits,
    find_runs,
    group_names,
)
from ordcorpus.analyses.dictionary.sequence_units import RunUnits
from ordcorpus.analyses.framework.drilldown import RowKey
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Scope
from ordcorpus.util.arrays import Ints


def with_run(
    hits: Matches, units: RunUnits, request: RunOptions, row: RowKey, size: int | None = None
) -> Matches:
    """The stretch from each of the row's runs to its nearest hit."""

    def candidates(scope: Scope) -> Iterator[Candidates]:
        starts, ends = spans = hits.spans(scope)
        if not len(starts):
            return
        text = units.text(scope)
        beside = request.window_in(*beside_hits(text, spans)[:2])
        tests = request.tests(scope.segment)
        for runs in find_runs(scope.segment, text, beside, request):
            if size not in (None, len(runs.columns)):
                continue
            kept = runs.whole & runs.passing(text, request.side, *tests)
            codes, firsts = [column[kept] for column in runs.columns], runs.starts[kept]
            owners, cells = _nearest_hits(beside, firsts), {"sequence": units.spelled(codes)}
            first_tokens, last_tokens = text.tokens(firsts), text.tokens(firsts + len(codes) - 1)
            if request.grouped:
                codes.append(runs.groups[kept])
                cells["group"] = group_names(units, codes[-1])
            yield Candidates(
                np.minimum(starts[owners], first_tokens),
                np.maximum(ends[owners], last_tokens + 1),
                codes,
                cells,
            )

    return hits.changed(runs_of_row(hits.subcorpus, row, candidates))


def _nearest_hits(beside: SideTokens, runs: Ints) -> Ints:
    order = np.argsort(beside.nearest, kind="stable")
    if beside.side == "left":
        return order[beside.nearest[order].searchsorted(runs)]
    return order[beside.nearest[order].searchsorted(runs, "right") - 1]
