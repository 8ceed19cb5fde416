"""The words that set a corpus apart from another."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.collocation.collocates import Alpha
from ordcorpus.analyses.counting.items import Items
from ordcorpus.analyses.counting.listed_hits import describe_item, tokens_of
from ordcorpus.analyses.counting.ranking import best_and_commonest, scores
from ordcorpus.analyses.counting.tagsets import pos_test
from ordcorpus.analyses.counting.tier_attributes import with_tier
from ordcorpus.analyses.framework.definition import (
    AllTokens,
    By,
    Help,
    InputSource,
    Limit,
    ListedPos,
    MinFrequency,
    TableKind,
    Topic,
    analysis,
)
from ordcorpus.analyses.framework.drilldown import Drilldown, Options, RowKey
from ordcorpus.analyses.frequency.references import compared, in_own_reference, is_list
from ordcorpus.errors import UsageError
from ordcorpus.messages import advise
from ordcorpus.results.chart import Chart
from ordcorpus.results.result import Result
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.stats.association import ALPHA, Contingency, KeynessMeasure, score
from ordcorpus.util.arrays import as_arrow, as_table, strings


def _items(
    target: Subcorpus, by: str, pos: str | None, all_tokens: bool, reference: InputSource
) -> Items:
    if pos and reference is not None:
        raise UsageError(
            advise("{pos} needs both sides in one corpus, since another's tags may differ; ")
            + advise("choose the reference with {against}")
        )
    only = pos_test(target.index, pos) if pos else None
    return Items(with_tier(target, by), by, all_tokens=all_tokens, only=only)


def _row_hits(
    target: Subcorpus,
    row: RowKey,
    *,
    by: str,
    pos: str | None,
    all_tokens: bool,
    reference: InputSource,
    reference_size: int | None,
    encoding: str | None,
    against: Sequence[str],
    **_: object,
) -> Matches:
    items, values = _items(target, by, pos, all_tokens, reference), [row.text("keyword")]
    if row.text("side") == "reference" and reference is None:
        return in_own_reference(items, against, values[0])
    if is_list(reference):
        # Against a list without capitals, say, a row counts several of the target's spellings.
        respelled = compared(items, all_tokens, (), reference, reference_size, encoding).respelled
        spellings = items.values(np.flatnonzero(items.frequencies()))
        values = spellings.filter(pc.equal(respelled, row.text("keyword"))).to_pylist()
    return tokens_of(items, *values)


def _describe(row: RowKey, options: Options) -> str:
    return describe_item(row, options) + (" in the reference" if row.text("side") else "")


@analysis(
    topic=Topic.WORDS,
    gives=(TableKind.SCORES, TableKind.WORDS),
    own_page="keywords",
    first_options=("against", "by", "pos", "measure"),
    runs_unasked=True,
    last_needed_column="reference_frequency",
    unserved_options=("reference_size", "encoding"),
    drilldown=Drilldown(
        _row_hits, _describe, ("keyword",), side_counts={"reference_frequency": "reference"}
    ),
)
def keywords(
    target: Subcorpus,
    *,
    against: Annotated[
        Sequence[str],
        Help("Compare with this, not with the field's other values.", metavar="FIELD=VALUE"),
    ] = (),
    reference: Annotated[InputSource, Help("Compare with this corpus or frequency list.")] = None,
    reference_size: Annotated[
        int | None, Help("The number of words in the corpus behind a frequency list.", 1, 10**15)
    ] = None,
    encoding: Annotated[str | None, Help("A frequency list's encoding, such as cp1251.")] = None,
    by: By = "lc",
    pos: ListedPos = None,
    measure: Annotated[
        KeynessMeasure, Help("The keyness measure that gives the score.")
    ] = "log_likelihood",
    alpha: Alpha = ALPHA,
    smoothing: Annotated[
        float,
        Help("With simple_maths: what is added to each frequency per million.", exclusive=True),
    ] = 1.0,
    negative: Annotated[bool, Help("List the reference's words, most underused first.")] = False,
    min_frequency: MinFrequency = 1,
    all_tokens: AllTokens = False,
    limit: Limit = None,
) -> Result:
    """Rank a subcorpus's words by how much more it uses them than a reference.

    By default, the reference is what has another value of the fields that chose the subcorpus, in
    the same language.

    Example:
        >>> keys = corpus.where(document="soup").keywords()
        >>> [row["keyword"] for row in keys.head(3)]
        ['cousin', 'onion', 'soup']
    """
    items = _items(target, by, pos, all_tokens, reference)
    sides = compared(items, all_tokens, against, reference, reference_size, encoding)
    occurring = (sides.target > 0) | (sides.reference > 0)
    if pos:
        occurring[items.others] = False
    listed = sides.reference if negative else sides.target
    codes = np.flatnonzero(occurring & (listed >= min_frequency))
    ours, theirs = sides.target[codes], sides.reference[codes]
    unknown = (theirs == 0) & (sides.unlisted_at_most > 0)
    theirs = np.where(unknown, sides.unlisted_at_most, theirs)
    size = int(sides.target.sum())

    def table_of(rows: np.ndarray | slice) -> Contingency:
        return Contingency.of(ours[rows], size, ours[rows] + theirs[rows], size + sides.size)

    comparisons = int(np.count_nonzero(occurring))
    every = table_of(slice(None))
    scored = score(measure, every, alpha=alpha, comparisons=comparisons, smoothing=smoothing)
    rows = best_and_commonest(-scored if negative else scored, listed[codes], limit)
    shown = table_of(rows)
    columns = {
        "keyword": sides.spell(codes[rows]),
        "frequency": ours[rows],
        "score": scores(scored[rows]),
        "reference_frequency": as_arrow(theirs[rows], mask=unknown[rows]),
        "per_million": 1e6 * shown.o11 / size,
        "reference_per_million": as_arrow(1e6 * shown.o21 / sides.size, mask=unknown[rows]),
        "log_ratio": scores(score("log_ratio", shown)),
        "typical_of": _commoner_sides(shown.o11 / size - shown.o21 / sides.size),
    }
    notes = [*sides.notes, *items.notes()]
    if unknown.any():
        notes.append(
            "The list leaves rare words out. Where reference_frequency is empty, the word is "
            f"taken to occur {sides.unlisted_at_most:,} times there, the most that it can, so its "
            "true score is at least the one shown."
        )
    return Result(
        as_table(columns),
        provenance={
            **sides.provenance,
            "counted": size,
            "reference_size": sides.size,
            **({"comparisons": comparisons} if measure == "lrc" else {}),
        },
        notes=tuple(notes),
        available=len(codes),
        chart=Chart(("keyword",), "score", measure),
    )


def _commoner_sides(surplus: np.ndarray) -> pa.Array:
    return strings(["target", "reference"]).take(as_arrow((surplus < 0) * 1, mask=surplus == 0))
