"""The words that stand near a query's hits."""

from typing import Annotated

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.definition import AllTokens, By, Help, Limit, MinFrequency, analysis
from ordcorpus.analyses.items import Items
from ordcorpus.analyses.ranking import contenders, scores
from ordcorpus.index.regions import Regions
from ordcorpus.model.arrays import Ints
from ordcorpus.results.result import Chart, Result
from ordcorpus.search.matcher import Spans
from ordcorpus.search.matches import Matches, surroundings
from ordcorpus.search.selection import Boundary, Scope
from ordcorpus.stats.association import Contingency, Measure, score

WIDEST_WINDOW = 100_000

MeasureOption = Annotated[Measure, Help("The association measure that gives the score.")]
BoundaryOption = Annotated[Boundary, Help("Stop at the ends of each sentence, or of each turn.")]


@analysis
def collocates(
    hits: Matches,
    *,
    window: Annotated[int, Help("Tokens on each side of a hit.", most=WIDEST_WINDOW)] = 5,
    left: Annotated[
        int | None, Help("Tokens before a hit, if not `window`.", most=WIDEST_WINDOW)
    ] = None,
    right: Annotated[
        int | None, Help("Tokens after a hit, if not `window`.", most=WIDEST_WINDOW)
    ] = None,
    by: By = "lc",
    measure: MeasureOption = "log_dice",
    min_frequency: MinFrequency = 1,
    boundary: BoundaryOption = "sentence",
    all_tokens: AllTokens = False,
    limit: Limit = None,
) -> Result:
    """Rank the words near the hits. A token in several windows counts once."""
    hits, left_out = hits.in_text()
    items = Items(hits.selection, by, all_tokens=all_tokens)
    before, after = (window if side is None else side for side in (left, right))

    def partial(scope: Scope, spans: Spans) -> Ints:
        """Each code's count in the windows, in the hits, and in all."""
        floors, ceilings = surroundings(scope, spans, boundary)
        covered = Regions.covering(
            np.maximum(spans.starts - before, floors), np.minimum(spans.ends + after, ceilings)
        )
        segment = scope.segment
        codes, in_hits = items.codes(segment), segment.entry_counts(Regions.covering(*spans))
        counts = (segment.entry_counts(covered) - in_hits, in_hits, scope.entry_counts)
        return np.array([items.totals(codes, count) for count in counts])

    near, in_hits, overall = sum(hits.map(partial), np.zeros((3, items.size), np.int64))
    codes = np.flatnonzero(near >= max(min_frequency, 1))
    table = Contingency.of(
        near[codes],
        r1=near.sum(),
        c1=overall[codes] - in_hits[codes],
        n=overall.sum() - in_hits.sum(),
        f_node=hits.total,
        f_collocate=overall[codes],
    )
    scored = score(measure, table)
    rows = contenders(scored, limit)
    rows = rows[np.lexsort((-near[codes[rows]], -scored[rows]))][:limit]
    columns = {
        "collocate": items.values(codes[rows]),
        "frequency": near[codes[rows]],
        "score": scores(scored[rows]),
        "expected": table.expected[rows],
        "corpus_frequency": overall[codes[rows]],
    }
    return Result(
        pa.table(columns),
        provenance={"windows": "surface", "R1": int(table.r1), "N": int(table.n)},
        notes=(*left_out, *items.notes()),
        available=len(codes),
        chart=Chart(("collocate",), "score", measure),
    )
