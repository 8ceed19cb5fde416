"""The eleven attributes by which Köhler and Naumann (2010) tell text types apart."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ordcorpus.analyses.counting.grouped_tokens import GroupedRegions, GroupedTokens
from ordcorpus.analyses.counting.items import Items
from ordcorpus.analyses.framework.definition import Per, TableKind, Topic, analysis
from ordcorpus.analyses.laws.corpus_word_length import CorpusWordMeasurer
from ordcorpus.analyses.laws.motif_cutting import (
    MotifBoundary,
    MotifDirection,
    MotifOptions,
    Order,
    frequencies_of,
    valued,
)
from ordcorpus.analyses.laws.word_length import (
    Lang,
    LanguageOptions,
    LanguageVariant,
    OwnRules,
    Unit,
    Vowelless,
    shortest,
)
from ordcorpus.language.syllables import UNMEASURED
from ordcorpus.results.result import Result
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.stats.lexical.lengths import means_by_group, ratio
from ordcorpus.stats.lexical.motifs import Motifs
from ordcorpus.util.arrays import NO_INTS, Floats, Ints, changes, edges_of
from ordcorpus.util.tally import tally

NAMES = (
    *(f"A{number}" for number in range(1, 12)),
    *("A1_types", "A2_tokens", "A3_tokens", "A4_tokens", "A9_tokens"),
)
_TOKENS_AT_A_TIME = 200_000


def attributes(
    lengths: Motifs, in_text: Motifs, in_corpus: Motifs, size: int, *, fitted: bool = True
) -> dict[str, Floats]:
    """The attributes of `size` texts, from their L-, F- and Fglob-motifs.

    What one cannot tell is NaN.

    Unless `fitted`, so are A7, A8, A10 and A11, which take most of the time.
    """
    from ordcorpus.stats.models.moments import ord_criteria

    columns = {name: np.full(size, np.nan) for name in NAMES}
    columns["A1_types"], columns["A1"] = _hapax_shares(*lengths.frequencies(), size)
    second = lengths.over_lengths(), in_text.over_lengths(), in_text.over_frequencies()
    for name, motifs in zip(("A2", "A3", "A4"), second, strict=True):
        columns[name], columns[f"{name}_tokens"] = _hapax_shares(*motifs.frequencies(), size)
    # The m·V tokens whose value is m belong to V types.
    classes = tally([in_text.texts, in_text.values])
    texts, words = (np.repeat(key, classes.counts // classes.keys[1]) for key in classes.keys)
    columns["A9"], columns["A9_tokens"] = _hapax_shares(texts, words, size)
    texts, ranked = in_corpus.frequencies()
    for text, (start, end) in enumerate(pairwise(edges_of(np.bincount(texts)))):
        columns["A5"][text], columns["A6"][text] = ord_criteria(ranked[start:end])
    if fitted:
        columns["A10"], columns["A7"] = _zipf_mandelbrot(texts, ranked, size)
        columns["A11"], columns["A8"] = _zipf_mandelbrot(*in_text.frequencies(), size)
    return columns


def blocks_of_texts(edges: Ints) -> Iterator[tuple[int, int]]:
    """The first text of each block and the one after its last, so that memory stays small."""
    begins = changes(edges[:-1] // _TOKENS_AT_A_TIME)
    return pairwise(np.flatnonzero(np.append(begins, True)).tolist())


def _hapax_shares(texts: Ints, frequencies: Ints, size: int) -> tuple[Floats, Floats]:
    """The share of hapaxes among each text's types, and among its tokens."""
    hapaxes = np.bincount(texts, frequencies == 1, size)
    types, tokens = np.bincount(texts, minlength=size), np.bincount(texts, frequencies, size)
    return ratio(hapaxes, types), ratio(hapaxes, tokens)


def _zipf_mandelbrot(texts: Ints, ranked: Ints, size: int) -> Floats:
    from ordcorpus.stats.models.zipf_mandelbrot import likeliest_of_each

    return likeliest_of_each(ranked, np.bincount(texts, minlength=size)).T


@analysis(topic=Topic.LAWS, gives=TableKind.FEATURE_MATRIX)
def motif_attributes(
    subject: Subcorpus | Matches,
    *,
    per: Per = None,
    order: Order = "non_decreasing",
    direction: MotifDirection = "forward",
    boundary: MotifBoundary = "none",
    unit: Unit = "syllables",
    vowelless: Vowelless = "join",
    lang: Lang = None,
    variant: LanguageVariant = None,
    rules: OwnRules = None,
) -> Result:
    """Give each text Köhler and Naumann's eleven attributes, and each group their means.

    Example:
        >>> attributes = corpus.where(language="ru").motif_attributes(per="place")
        >>> [row["place"] for row in attributes.side("means")]
        ['clinic', 'home', 'office', 'shop', 'street']
    """
    texts, reading = GroupedTokens(subject, per), MotifOptions(order, direction, boundary)
    measurer = CorpusWordMeasurer(texts, unit, LanguageOptions(lang, variant, rules))
    overall = Items(texts.subcorpus, "lc").frequencies()

    def partial(piece: GroupedRegions) -> tuple[list[Ints], list[Floats]]:
        lengths = measurer.tokens(piece.segment, piece.regions)
        in_text, in_corpus = (
            frequencies_of(texts, piece, "lc", known) for known in (None, overall)
        )
        stretches = reading.stretches(texts, piece.segment).take(piece.regions.positions())
        edges = edges_of(piece.regions.lengths)[np.append(piece.firsts, True)]

        def of_texts(first: int, after: int) -> Floats:
            span, size = slice(edges[first], edges[after]), after - first
            owners = np.repeat(np.arange(size, dtype=np.int32), np.diff(edges[first : after + 1]))

            def cut(values: Ints, least: int = 0) -> Motifs:
                rows, breaks = valued(values[span], stretches[span], least)
                return reading.motifs(values[span].take(rows), owners.take(rows), breaks)

            motifs = cut(lengths, shortest(vowelless)), cut(in_text), cut(in_corpus)
            counted = owners[lengths[span] == UNMEASURED], motifs[1].texts
            sizes = [np.bincount(rows, minlength=size) for rows in counted]
            return np.column_stack([*sizes, *attributes(*motifs, size).values()])

        blocks = [of_texts(first, after) for first, after in blocks_of_texts(edges)]
        return piece.owners(np.arange(len(edges) - 1)), blocks

    shares = texts.map(partial)
    groups, documents = (
        np.concatenate([NO_INTS, *(keys[n] for keys, _ in shares)]) for n in (0, 1)
    )
    values = np.vstack(
        [np.empty((0, len(NAMES) + 2)), *(block for _, blocks in shares for block in blocks)]
    )
    rows = np.lexsort((documents, groups))
    rows = rows[values[rows, 1] > 0]
    groups, (unknown, words, *by_attribute) = groups[rows], values[rows].T
    columns = dict(zip(NAMES, by_attribute, strict=True))
    filled, sizes = np.unique(groups, return_counts=True)
    means = {name: means_by_group(column, groups)[filled] for name, column in columns.items()}
    notes = measurer.notes(texts, int(unknown.sum()), int((words - unknown).sum()))
    if np.isnan(columns["A7"] + columns["A8"]).any():
        notes += ("A7, A8, A10 and A11 are empty where Zipf-Mandelbrot has no best fit.",)
    return Result(
        texts.table(groups, texts.named(documents[rows]) | columns | {"words": words.astype(int)}),
        {"means": texts.table(filled, {"texts": sizes} | means)},
        measurer.provenance(),
        notes,
    )
