"""How often each motif occurs, and where."""

from typing import Annotated, Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.grouped_tokens import GroupedTokens
from ordcorpus.analyses.counting.listed_hits import are_among, as_hits, describe_group
from ordcorpus.analyses.counting.token_hits import are_in_group
from ordcorpus.analyses.framework.definition import Help, Per, TableKind, Topic, analysis
from ordcorpus.analyses.framework.drilldown import Drilldown, Options, RowKey
from ordcorpus.analyses.laws.distributions import Ranked, length_table
from ordcorpus.analyses.laws.length_hits import describe_length
from ordcorpus.analyses.laws.motif_cutting import (
    MotifBoundary,
    MotifCutter,
    MotifDirection,
    MotifOptions,
    Order,
)
from ordcorpus.analyses.laws.word_length import (
    Lang,
    LanguageOptions,
    LanguageVariant,
    OwnRules,
    SpellingsOption,
    Unit,
    Vowelless,
)
from ordcorpus.errors import UsageError
from ordcorpus.language.syllables import UNMEASURED
from ordcorpus.results.chart import Chart
from ordcorpus.results.result import Result
from ordcorpus.search.matches import Matches
from ordcorpus.search.spans.stretches import Stretches
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.stats.lexical.lengths import ratio
from ordcorpus.stats.lexical.motifs import first_values, key_lengths
from ordcorpus.stats.lexical.motifs import spellings as spelled
from ordcorpus.util.arrays import (
    NO_INTS,
    Ints,
    as_numpy,
    encode,
    flat,
)
from ordcorpus.util.tally import tally


def _row_hits(subject: Subcorpus | Matches, row: RowKey, **options: Any) -> Matches:
    texts = GroupedTokens(subject, options["per"])
    cutter = MotifCutter(
        texts,
        MotifOptions(*(options[name] for name in MotifOptions._fields)),
        LanguageOptions.among(options),
        **{n: options[n] for n in ("of", "second", "unit", "by", "tier", "step", "vowelless")},
    )

    def find(scope: Scope) -> Stretches:
        run, rows, cut, starts = cutter.in_scope(scope)
        keys, numbers = cut.types
        if "motif" in row:
            fits = are_among(spelled(keys), [row.text("motif")])[numbers]
        else:
            fits = cut.lengths == row.number("length")
        fits &= are_in_group(texts, row)[run.groups[cut.owners]]
        ends = np.append(starts[1:], len(rows))[: len(starts)]
        firsts, lasts = np.sort([rows[starts[fits]], rows[ends[fits] - 1]], axis=0)
        return run.spans(firsts, lasts).in_order()

    # A motif may bridge a structure that is not selected.
    is_plain = not (options["tier"] or texts.subcorpus.structure_filters)
    return as_hits(texts.subcorpus, "motifs", find, is_plain=is_plain)


def _describe(row: RowKey, options: Options) -> str:
    if "motif" in row:
        return f"the motif {row.text('motif')}{describe_group(row, options)}"
    return describe_length(row, options)


@analysis(
    topic=Topic.LAWS,
    gives=TableKind.FREQUENCIES,
    drilldown=Drilldown(
        _row_hits, _describe, ("motif", "length"), group_is_first=True, sides=("lengths",)
    ),
)
def motifs(
    subject: Subcorpus | Matches,
    *,
    of: Annotated[
        Literal["length", "frequency", "corpus_frequency", "duration"],
        Help("Each word's value: L, F in its text, F in the subcorpus, or milliseconds."),
    ] = "length",
    second: Annotated[
        Literal["length", "frequency"] | None,
        Help("Give motifs of the motifs' own lengths or frequencies."),
    ] = None,
    order: Order = "non_decreasing",
    direction: MotifDirection = "forward",
    boundary: MotifBoundary = "none",
    per: Per = None,
    unit: Unit = "syllables",
    by: Annotated[str, Help("The attribute whose frequency a word has.")] = "lc",
    tier: Annotated[str | None, Help("Take the durations of this tier's annotations.")] = None,
    step: Annotated[int, Help("Round durations to so many milliseconds.", 1, 60_000)] = 10,
    vowelless: Vowelless = "join",
    lang: Lang = None,
    variant: LanguageVariant = None,
    rules: OwnRules = None,
    spellings: SpellingsOption = None,
) -> Result:
    """Rank the runs of values that do not fall, such as the word lengths 1-1-2.

    Example:
        >>> [row["motif"] for row in corpus.where(language="ru").motifs().head(3)]
        ['1-2', '2', '1-3']
    """
    texts, reading = GroupedTokens(subject, per), MotifOptions(order, direction, boundary)
    language = LanguageOptions(lang, variant, rules, spellings)
    cutter = MotifCutter(
        texts,
        reading,
        language,
        of=of,
        second=second,
        unit=unit,
        by=by,
        tier=tier,
        step=step,
        vowelless=vowelless,
    )
    measurer = cutter.measurer

    def partial(scope: Scope) -> tuple[Ints, pa.Array, Ints, Ints]:
        run, rows, cut, _ = cutter.in_scope(scope)
        keys, numbers = cut.types
        counts = tally([run.groups.take(cut.owners), numbers])
        sizes = np.array([np.count_nonzero(run.values == UNMEASURED), len(rows)])
        return counts.keys[0], keys.take(counts.keys[1]), counts.counts, sizes

    shares = list(texts.subcorpus.map(partial))
    unknown, known = map(int, sum((share[3] for share in shares), np.zeros(2, np.int64)))
    lacking = "a measured duration" if of == "duration" else by
    if measurer:
        notes = measurer.notes(texts, unknown, known)
    elif unknown and not known:
        raise UsageError(f"nothing here has {lacking}")
    else:
        notes = (f"Left out: {unknown:,} without {lacking}.",) if unknown else ()
    groups, counts = (np.concatenate([NO_INTS, *(share[n] for share in shares)]) for n in (0, 2))
    keys, numbers = encode(
        flat(pa.chunked_array([share[1] for share in shares], pa.large_binary()))
    )
    provenance = measurer.provenance() if measurer else {}
    of_lengths = of == "length" and not second
    return _result(texts, groups, keys, numbers, counts, provenance, notes, of_lengths=of_lengths)


def _result(
    texts: GroupedTokens,
    groups: Ints,
    keys: pa.Array,
    numbers: Ints,
    counts: Ints,
    provenance: dict[str, Any],
    notes: tuple[str, ...],
    *,
    of_lengths: bool,
) -> Result:
    names = spelled(keys)
    order = as_numpy(pc.sort_indices(names))
    ranked = Ranked(groups, np.argsort(order)[numbers], counts)
    lengths = key_lengths(keys)[order][ranked.items].astype(np.int64)
    table = ranked.table(texts, "motif", names.take(order)).append_column("length", [lengths])
    sizes = ranked.sizes()
    values = np.bincount(ranked.groups, ranked.counts * lengths)[ranked.filled].astype(np.int64)
    summary = sizes | {"values": values, "mean_length": ratio(values, sizes["tokens"])}
    tables = {
        "summary": texts.table(ranked.filled, summary),
        "lengths": length_table(texts, ranked.groups, lengths, ranked.counts),
        "types": length_table(texts, ranked.groups, lengths, np.ones_like(lengths)),
    }
    if of_lengths:
        firsts = first_values(keys)[order][ranked.items]
        tables["first_words"] = length_table(texts, ranked.groups, firsts, np.ones_like(firsts))
    chart = Chart((*table.column_names[:-5], "motif"), "frequency", "frequency")
    return Result(table, tables, provenance, notes, chart=chart)
