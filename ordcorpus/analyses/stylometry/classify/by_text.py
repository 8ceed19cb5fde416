"""Classifying by the texts themselves: Khmelev's chains, and shared substrings."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow.compute as pc

from ordcorpus.analyses.stylometry.classify.decisions import Decisions, Reason, strongest
from ordcorpus.analyses.stylometry.classify.folds import Fold
from ordcorpus.analyses.stylometry.features.alphabets import in_own_alphabets
from ordcorpus.analyses.stylometry.features.extraction import Extraction
from ordcorpus.analyses.stylometry.features.feature_names import SPACE
from ordcorpus.analyses.stylometry.features.feature_table import Classes
from ordcorpus.analyses.stylometry.features.ngrams import Ngrams, character_ngrams, word_ngrams
from ordcorpus.index.segment import Segment
from ordcorpus.language.words import SPELLINGS
from ordcorpus.stats.multivariate.markov import surprisals
from ordcorpus.stats.multivariate.substrings import Suffixes
from ordcorpus.util.arrays import Ints, Mask, as_mask, edges_of, ranges

MOST_LETTERS_IN_SUFFIXES = 30_000_000
_LONGEST_QUOTED = 200


def by_chains(
    extraction: Extraction, classes: Classes, splits: Sequence[Fold], smoothing: float
) -> Decisions:
    from scipy.sparse import csr_array

    pairs = _pairs(extraction)
    cells, every = pairs.counts, np.arange(pairs.counts.shape[1])
    counts = csr_array((cells.counts.astype(float), (cells.rows, cells.items)), cells.shape)
    firsts, seconds = pairs.symbols(every)
    symbols, names, sizes = len(np.union1d(firsts, seconds)), pairs.spelled(every), counts.sum(1)
    decisions = Decisions.blank(len(sizes), len(classes.names))
    for split in splits:
        training, rows = split.training & (sizes > 0), np.flatnonzero(split.tested & (sizes > 0))
        present = np.unique(classes.codes[training])
        if len(present) < 2 or not len(rows):
            continue
        learnt = np.array([counts[training & (classes.codes == code)].sum(0) for code in present])
        costs = surprisals(learnt, firsts, symbols, smoothing)
        scores = counts[rows] @ costs.T / sizes[rows, None]
        decisions.record(rows, present, scores, scores)
        leaders = (np.searchsorted(present, decisions.placed(place, rows)) for place in (0, 1))
        percentages = 100 * learnt / learnt.sum(axis=1, keepdims=True)
        for row, winner, rival in zip(rows.tolist(), *leaders, strict=True):
            extent = slice(*counts.indptr[row : row + 2])
            items, shares = counts.indices[extent], counts.data[extent] / sizes[row]
            weights = shares * (costs[rival, items] - costs[winner, items])
            numbers = np.array(
                [weights, 100 * shares, *percentages[np.ix_([winner, rival], items)]]
            )
            best = strongest(weights)
            described = zip(items[best], numbers[:, best].T.tolist(), strict=True)
            decisions.explain(row, [Reason(row, names[item], *rest) for item, rest in described])
    return decisions


def _pairs(extraction: Extraction) -> Ngrams:
    """Bigrams of letters or, for an attribute such as pos, of its values."""
    words = extraction.words
    if words.by not in SPELLINGS:
        return word_ngrams(words, 2)
    extraction.check_spelled()
    # Names tell the story and not the teller. With `word`, capitals are what the user asks for.
    unwanted = r"\pN" if words.by == "word" else r"^\p{Lu}|\pN"
    spellings = words.rows.subcorpus.index.vocabulary("word").values
    wanted = ~as_mask(pc.match_substring_regex(spellings, unwanted))

    def only(segment: Segment) -> Mask:
        return wanted[segment.ids("word")]

    texts = in_own_alphabets(words.texts(only))
    return character_ngrams([f" {text} ".replace(" ", SPACE) if text else "" for text in texts], 2)


def by_substrings(
    extraction: Extraction,
    classes: Classes,
    splits: Sequence[Fold],
    measure: Callable[[Ints], float],
) -> Decisions:
    extraction.check_spelled(MOST_LETTERS_IN_SUFFIXES)
    texts = extraction.words.texts()
    suffixes = Suffixes(texts)
    decisions = Decisions.blank(len(texts), len(classes.names))
    # Most folds leave a class's texts as they are, and so can share one search.
    askers: dict[tuple[int, tuple[int, ...]], list[int]] = defaultdict(list)
    for split in splits:
        training = np.flatnonzero(split.training & (suffixes.lengths > 0))
        present = np.unique(classes.codes[training])
        for code in present if len(present) > 1 and split.tested.any() else ():
            members = tuple(training[classes.codes[training] == code])
            askers[code, members] += np.flatnonzero(split.tested).tolist()
    size = min((int(suffixes.lengths[list(members)].sum()) for _, members in askers), default=0)
    longest = np.zeros((*decisions.scores.shape, 2), np.int64)
    for (code, members), rows in askers.items():
        taken = equal_shares(suffixes.lengths[list(members)], size)
        references = np.zeros(suffixes.edges[-1], bool)
        references[ranges(suffixes.edges[list(members)], taken)] = True
        every = suffixes.longest_matches(references)
        for row in rows:
            if len(matches := every[suffixes.edges[row] : suffixes.edges[row + 1] - 1]):
                decisions.scores[row, code] = measure(matches)
                longest[row, code] = matches.argmax(), matches.max()
    decisions.ranking = -decisions.scores
    for row, winner in enumerate(decisions.placed(0).tolist()):
        start, length = longest[row, winner].tolist()
        if winner >= 0 and length:
            passage = texts[row][start : start + min(length, _LONGEST_QUOTED)]
            decisions.explain(row, [Reason(row, f"“{passage}”", length)])
    decisions.notes.append(
        f"Each class is represented by {size:,} characters, as the smallest has."
    )
    return decisions


def equal_shares(lengths: Ints, total: int) -> Ints:
    """How much to take of each text, so that short ones are whole and the others give alike.

    >>> equal_shares(np.array([50, 2, 50]), 12).tolist()
    [5, 2, 5]
    """
    ordered = np.sort(lengths)
    most = ((total - edges_of(ordered)[:-1]) // np.arange(len(ordered), 0, -1)).max()
    return np.minimum(lengths, most)
