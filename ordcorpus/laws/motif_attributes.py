"""The eleven attributes by which Köhler and Naumann (2010) tell text types apart."""

import math
from itertools import pairwise

import numpy as np

from ordcorpus.analyses.definition import Per, analysis
from ordcorpus.analyses.items import Items
from ordcorpus.language.syllables import UNMEASURED
from ordcorpus.laws.corpus_ruler import CorpusRuler
from ordcorpus.laws.motifs import Boundary, Direction, Order, Reading, frequencies_of, valued
from ordcorpus.laws.ruler import Lang, Language, OwnRules, Unit, Variant, Vowelless, shortest
from ordcorpus.laws.texts import Piece, Texts
from ordcorpus.model.arrays import NO_INTS, Floats, Ints, edges_of
from ordcorpus.results.result import Result
from ordcorpus.search.matches import Matches
from ordcorpus.search.selection import Selection
from ordcorpus.stats.lengths import means_by_group
from ordcorpus.stats.motifs import Motifs

NAMES = (
    *(f"A{number}" for number in range(1, 12)),
    *("A1_types", "A2_tokens", "A3_tokens", "A4_tokens", "A9_tokens"),
)


def attributes(
    lengths: Motifs, in_text: Motifs, in_corpus: Motifs, *, fitted: bool = True
) -> dict[str, float]:
    """Those of one text, from its L-, F- and Fglob-motifs. What it cannot tell is NaN.

    Unless `fitted`, so are A7, A8, A10 and A11, which take most of the time.
    """
    from ordcorpus.stats.moments import ord_criteria

    found = dict.fromkeys(NAMES, math.nan)
    found["A1_types"], found["A1"] = _hapax_shares(lengths.frequencies())
    second = lengths.over_lengths(), in_text.over_lengths(), in_text.over_frequencies()
    for name, own in zip(("A2", "A3", "A4"), second, strict=True):
        found[name], found[f"{name}_tokens"] = _hapax_shares(own.frequencies())
    # The m·V tokens whose value is m belong to V types.
    tokens = np.bincount(in_text.values)[1:]
    words = np.arange(1, len(tokens) + 1)
    found["A9"], found["A9_tokens"] = _hapax_shares(np.repeat(words, tokens // words))
    ranked = in_corpus.frequencies()
    found["A5"], found["A6"] = ord_criteria(ranked)
    if fitted:
        found["A10"], found["A7"] = _zipf_mandelbrot(ranked)
        found["A11"], found["A8"] = _zipf_mandelbrot(in_text.frequencies())
    return found


def _hapax_shares(frequencies: Ints) -> tuple[float, float]:
    """Of the types, and of the tokens."""
    if not len(frequencies):
        return math.nan, math.nan
    hapaxes = np.count_nonzero(frequencies == 1)
    return hapaxes / len(frequencies), hapaxes / int(frequencies.sum())


def _zipf_mandelbrot(ranked: Ints) -> tuple[float, float]:
    from ordcorpus.stats.distribution_fits import fit_distribution
    from ordcorpus.stats.estimation import FitError

    try:
        parameters = fit_distribution("zipf-mandelbrot", ranked).parameters
    except FitError:
        return math.nan, math.nan
    return parameters["a"], parameters["b"]


@analysis
def motif_attributes(
    subject: Selection | Matches,
    *,
    per: Per = None,
    order: Order = "non_decreasing",
    direction: Direction = "forward",
    boundary: Boundary = "none",
    unit: Unit = "syllables",
    vowelless: Vowelless = "join",
    lang: Lang = None,
    variant: Variant = None,
    rules: OwnRules = None,
) -> Result:
    """Give each text Köhler and Naumann's eleven attributes, and each group their means."""
    texts, reading = Texts(subject, per), Reading(order, direction, boundary)
    ruler = CorpusRuler(texts, unit, Language(lang, variant, rules))
    overall = Items(texts.selection, "lc").frequencies()

    def partial(piece: Piece) -> tuple[list[Ints], list[list[float]]]:
        lengths = ruler.tokens(piece.segment, piece.regions)
        in_text, in_corpus = (frequencies_of(texts, piece, "lc", own) for own in (None, overall))
        stretches = reading.stretches(texts, piece.segment).take(piece.regions.positions())
        edges = edges_of(piece.regions.lengths)[np.append(piece.firsts, True)]

        def cut(values: Ints, own: slice, least: int = 0) -> Motifs:
            rows, breaks = valued(values[own], stretches[own], least)
            return reading.motifs(values[own][rows], np.zeros(len(rows), np.int32), breaks)

        rows: list[list[float]] = []
        for own in (slice(*pair) for pair in pairwise(edges)):
            motifs = cut(lengths, own, shortest(vowelless)), cut(in_text, own), cut(in_corpus, own)
            unknown = int(np.count_nonzero(lengths[own] == UNMEASURED))
            rows.append([unknown, len(motifs[1].values), *attributes(*motifs).values()])
        return piece.owners(np.arange(len(rows))), rows

    shares = texts.map(partial)
    groups, documents = (np.concatenate([NO_INTS, *(own[n] for own, _ in shares)]) for n in (0, 1))
    values: Floats = np.array([row for _, own in shares for row in own]).reshape(-1, len(NAMES) + 2)
    rows = np.lexsort((documents, groups))
    rows = rows[values[rows, 1] > 0]
    groups, (unknown, words, *found) = groups[rows], values[rows].T
    columns = dict(zip(NAMES, found, strict=True))
    filled, sizes = np.unique(groups, return_counts=True)
    means = {name: means_by_group(own, groups)[filled] for name, own in columns.items()}
    notes = ruler.notes(texts, int(unknown.sum()), int((words - unknown).sum()))
    if np.isnan(columns["A7"] + columns["A8"]).any():
        notes += ("A7, A8, A10 and A11 are empty where Zipf-Mandelbrot has no best fit.",)
    return Result(
        texts.table(groups, texts.named(documents[rows]) | columns | {"words": words.astype(int)}),
        {"means": texts.table(filled, {"texts": sizes} | means)},
        ruler.provenance(),
        notes,
    )
