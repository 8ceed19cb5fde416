"""Motifs of word lengths, frequencies and durations."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.grouped_tokens import GroupedRegions, GroupedTokens
from ordcorpus.analyses.counting.items import Items
from ordcorpus.analyses.framework.definition import Help, Per, TableKind, Topic, analysis
from ordcorpus.analyses.laws.corpus_word_length import NOT_A_WORD, CorpusWordMeasurer
from ordcorpus.analyses.laws.distributions import Ranked, length_table
from ordcorpus.analyses.laws.units import MeasuredUnits, seconds
from ordcorpus.analyses.laws.word_length import (
    Lang,
    LanguageOptions,
    LanguageVariant,
    OwnRules,
    SpellingsOption,
    Unit,
    Vowelless,
    shortest,
)
from ordcorpus.errors import UsageError
from ordcorpus.index.segment import Segment
from ordcorpus.language.syllables import UNMEASURED
from ordcorpus.messages import advise
from ordcorpus.results.chart import Chart
from ordcorpus.results.result import Result
from ordcorpus.search.matches import Matches
from ordcorpus.search.spans.stretches import TokenRanges
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.stats.lexical.lengths import ratio
from ordcorpus.stats.lexical.motifs import Motifs, first_values, frequencies_in_texts, key_lengths
from ordcorpus.stats.lexical.motifs import spellings as spelled
from ordcorpus.util.arrays import (
    NO_INTS,
    Floats,
    Ints,
    Mask,
    as_numpy,
    changes,
    encode,
    flat,
    gather,
)
from ordcorpus.util.tally import tally

Order = Annotated[
    Literal["non_decreasing", "non_increasing"], Help("How a motif's values follow each other.")
]
MotifDirection = Annotated[
    Literal["forward", "backward"], Help("Read texts from the start or the end.")
]
MotifBoundary = Annotated[
    Literal["none", "sentence", "punctuation"], Help("Where motifs must end, besides turns.")
]


class MotifOptions(NamedTuple):
    """How sequences are cut."""

    order: str
    direction: str
    boundary: str

    def motifs(self, values: Ints, texts: Ints, breaks: Mask) -> Motifs:
        falling, backward = self.order == "non_increasing", self.direction == "backward"
        return Motifs.of(values, texts, breaks, falling=falling, backward=backward)

    def stretches(self, texts: GroupedTokens, segment: Segment) -> Ints:
        """For each token and one past the last, a number that changes at every boundary."""
        begins = np.zeros(len(segment) + 1, bool)
        begins[(segment.turns if self.boundary == "none" else segment.sentences).starts] = True
        if self.boundary == "punctuation":
            begins[1:] |= gather(~texts.index.word_types(segment), segment.stream)
        return np.cumsum(begins, dtype=np.int32)


def valued(values: Ints, stretches: Ints, least: int) -> tuple[Ints, Mask]:
    """The rows that have a value, and which of them follow a boundary or an unknown value."""
    rows = np.flatnonzero(values >= least)
    unknown = np.flatnonzero(values == UNMEASURED)
    breaks = changes(stretches.take(rows))
    following = np.searchsorted(rows, unknown)
    breaks[following[following < len(rows)]] = True
    return rows, breaks


def frequencies_of(
    texts: GroupedTokens, piece: GroupedRegions, by: str, overall: Ints | None = None
) -> Ints:
    """Each word's frequency in its text or, if they are given by rank, `overall`."""
    ranks = texts.form_ranks(piece, by)
    words = gather(texts.index.word_types(piece.segment), piece.token_types())
    if overall is None:
        frequencies = frequencies_in_texts(ranks * words, piece.token_texts())
    else:
        frequencies = gather(overall, ranks)
    return np.where(words, np.where(ranks > 0, frequencies, UNMEASURED), NOT_A_WORD)


class _Sequence(NamedTuple):
    values: Ints
    texts: Ints
    stretches: Ints
    groups: Ints
    """Each text's."""


@analysis(topic=Topic.LAWS, gives=TableKind.FREQUENCIES)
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
    if tier and of != "duration":
        raise UsageError(advise("a tier gives durations, so add {of}", of="duration"))
    measurer = None
    if of == "length":
        measurer = CorpusWordMeasurer(texts, unit, LanguageOptions(lang, variant, rules, spellings))
    if tier:
        sequence = _on_tier(texts, tier, reading, step)
    else:
        sequence = _of_words(texts, _word_values(texts, of, measurer, by, step), reading)

    def partial(scope: Scope) -> tuple[Ints, pa.Array, Ints, Ints]:
        run = sequence(scope)
        rows, breaks = valued(run.values, run.stretches, shortest(vowelless) if measurer else 0)
        cut = reading.motifs(run.values.take(rows), run.texts.take(rows), breaks)
        if second:
            cut = cut.over_lengths() if second == "length" else cut.over_frequencies()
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


def _word_values(
    texts: GroupedTokens, of: str, measurer: CorpusWordMeasurer | None, by: str, step: int
) -> Callable[[GroupedRegions], Ints]:
    if measurer:
        return lambda piece: measurer.tokens(piece.segment, piece.regions)
    if of != "duration":
        items = Items(texts.subcorpus, by)
        overall = items.frequencies() if of == "corpus_frequency" else None
        return lambda piece: frequencies_of(texts, piece, by, overall)

    def durations(piece: GroupedRegions) -> Ints:
        segment, at = piece.segment, piece.regions.positions()
        steps = _rounded(seconds(TokenRanges(segment, starts=at, ends=at + 1)), step)
        return np.where(texts.index.word_types(segment)[segment.stream[at]], steps, NOT_A_WORD)

    return durations


def _rounded(lengths: Floats, step: int) -> Ints:
    """Halves go up, and the error of a subtraction does not decide which are halves."""
    steps = np.floor(np.round(lengths * 1000 / step, 6) + 0.5)
    return np.nan_to_num(steps * step, nan=UNMEASURED).astype(np.int64)


def _of_words(
    texts: GroupedTokens, values: Callable[[GroupedRegions], Ints], reading: MotifOptions
) -> Callable[[Scope], _Sequence]:
    def sequence(scope: Scope) -> _Sequence:
        piece = texts.in_scope(scope)
        stretches = reading.stretches(texts, scope.segment).take(piece.regions.positions())
        return _Sequence(values(piece), piece.token_texts(), stretches, piece.groups[piece.firsts])

    return sequence


def _on_tier(
    texts: GroupedTokens, tier: str, reading: MotifOptions, step: int
) -> Callable[[Scope], _Sequence]:
    units = MeasuredUnits(texts, tier)

    def sequence(scope: Scope) -> _Sequence:
        annotations, groups, documents = units.in_scope(scope)
        order = np.lexsort((annotations.start_times, annotations.speakers, documents, groups))
        annotations, groups = annotations[order], groups[order]
        firsts = changes(groups) | changes(documents[order])
        stretches = reading.stretches(texts, scope.segment)[annotations.starts]
        stretches = np.cumsum(changes(stretches) | changes(annotations.speakers))
        values = _rounded(seconds(annotations), step)
        return _Sequence(values, np.cumsum(firsts) - 1, stretches, groups[firsts])

    return sequence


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
