"""A distributional thesaurus: the words that keep the same company as a word."""

from typing import Annotated, Literal

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.collocation.options import ByLemma, by_lemma
from ordcorpus.analyses.collocation.related_words import EVERY_RELATION, Relations
from ordcorpus.analyses.counting.items import NOT_COUNTED, Items
from ordcorpus.analyses.counting.listed_hits import tokens_of
from ordcorpus.analyses.counting.ranking import best_and_commonest, scores
from ordcorpus.analyses.counting.tagsets import pos_test
from ordcorpus.analyses.counting.tier_attributes import with_tier
from ordcorpus.analyses.counting.word_pairs import RELATION, pairs_of_types, relation_vocabulary
from ordcorpus.analyses.framework.definition import (
    Help,
    Limit,
    MinFrequency,
    TableKind,
    Topic,
    analysis,
)
from ordcorpus.analyses.framework.drilldown import Drilldown, RowKey
from ordcorpus.errors import UsageError, counted
from ordcorpus.language.counting_forms import counting_form
from ordcorpus.messages import advise
from ordcorpus.results.chart import Chart
from ordcorpus.results.result import Result
from ordcorpus.search.match.spellings import other_spellings
from ordcorpus.search.matches import Matches
from ordcorpus.search.parsed import unparsed_tokens
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.stats.similarity import Shared, Thesaurus
from ordcorpus.util.arrays import Ints, as_column, as_table
from ordcorpus.util.tally import Packing, Tally, merged, tally

Contexts = Literal["relations", "neighbours"]

_DISTANCES = (1, 2)
_SHOWN_CONTEXTS = 3
_BYTES_A_TOKEN = 40
"""What the distinct pairs take while they are weighed, at the most, in natural text."""


def _row_hits(subcorpus: Subcorpus, row: RowKey, *, by: str | None, **_: object) -> Matches:
    by = by_lemma(subcorpus.index, by)
    return tokens_of(Items(with_tier(subcorpus, by), by), row.text("item"))


@analysis(
    topic=Topic.WORDS,
    gives=(TableKind.SCORES, TableKind.WORDS),
    drilldown=Drilldown(_row_hits, lambda row, _: f"the word “{row.text('item')}”", ("item",)),
)
def similar(
    subcorpus: Subcorpus,
    word: Annotated[str, Help("The word, as a value of `by`.")],
    *,
    by: ByLemma = None,
    contexts: Annotated[
        Contexts | None,
        Help("Compare by these, if not by relations where most is parsed and else by neighbours."),
    ] = None,
    pos: Annotated[
        str | None, Help("List only words that mostly have this tag: NOUN, or NOUN|VERB.")
    ] = None,
    min_frequency: MinFrequency = 5,
    limit: Limit = None,
) -> Result:
    """Rank the words that occur in the same contexts as a word.

    Example:
        >>> corpus.where(language="en").similar("he").table.column_names[:2]
        ['item', 'score']
    """
    by = by_lemma(subcorpus.index, by)
    subcorpus = with_tier(subcorpus, by)
    items = Items(subcorpus, by)
    frequencies, tokens = items.frequencies(), subcorpus.size[0]
    code = _code_of(word, items)
    if tokens * _BYTES_A_TOKEN > subcorpus.resources.memory:
        most = counted(subcorpus.resources.memory // _BYTES_A_TOKEN, "token")
        raise UsageError(f"the memory budget holds {most}; " + advise("choose fewer with {where}"))
    unparsed = unparsed_tokens(subcorpus)
    has_relations = RELATION in subcorpus.index.attributes and 2 * unparsed < tokens
    contexts = contexts or ("relations" if has_relations else "neighbours")
    thesaurus = items.kept(("thesaurus", contexts), lambda: _thesaurus(items, contexts))
    shared = thesaurus.shared(code)
    codes, similarities = thesaurus.similarities(code, shared)
    listed = np.flatnonzero(frequencies[codes] >= min_frequency)
    if pos:
        tagged = Items(subcorpus, by, only=pos_test(subcorpus.index, pos)).frequencies()
        listed = listed[2 * tagged[codes[listed]] > frequencies[codes[listed]]]
    rows = listed[best_and_commonest(similarities[listed], frequencies[codes[listed]], limit)]
    columns = {
        "item": items.values(codes[rows]),
        "score": scores(similarities[rows]),
        "frequency": frequencies[codes[rows]],
        "shared": np.bincount(shared.words)[codes[rows]],
        "contexts": _best_contexts(items, contexts, shared, codes[rows]),
    }
    notes = [f"Each {items.by} is compared by its {contexts}.", *items.notes()]
    if contexts == "relations" and unparsed:
        notes.append(f"Left out: {counted(unparsed, 'token')} without a parse.")
    return Result(
        as_table(columns),
        provenance={"by": items.by, "contexts": contexts},
        notes=tuple(notes),
        available=len(listed),
        chart=Chart(("item",), "score", "similarity"),
    )


def _code_of(word: str, items: Items) -> int:
    """As it is typed or, failing that, without its case or with ё."""
    vocabulary, plain = items.vocabulary, counting_form(word.strip())
    for spelling in (word, plain, *other_spellings(plain, vocabulary)):
        number = vocabulary.find(spelling)
        if number and items.frequencies()[code := int(vocabulary.ranks[number])]:
            return code
    advice = "" if items.by == "lc" else advise(" Give a headword, or use {by}.", by="lc")
    raise UsageError(f'no word here has {items.by}="{word}".' + advice)


def _thesaurus(items: Items, contexts: Contexts) -> Thesaurus:
    subcorpus = items.subcorpus
    kinds = len(relation_vocabulary(subcorpus.index) if contexts == "relations" else _DISTANCES)
    packing = Packing(max(items.size, kinds), 3)

    def related(scope: Scope) -> Tally:
        pairs = pairs_of_types(items, scope, np.ones(len(scope.segment.frequencies), bool))
        return tally(packing.pack(pairs[1:]))

    def neighbouring(scope: Scope) -> Tally:
        sentences = scope.sentences
        codes = items.codes(scope.segment, scope.segment.types_in(sentences))
        owners = np.repeat(np.arange(len(sentences), dtype=np.int32), sentences.lengths)
        shares = []
        for kind, distance in enumerate(_DISTANCES):
            firsts, seconds = codes[:-distance], codes[distance:]
            counts = (firsts != NOT_COUNTED) & (seconds != NOT_COUNTED)
            rows = np.flatnonzero(counts & (owners[:-distance] == owners[distance:]))
            shares.append(
                tally(packing.pack([np.full(len(rows), kind), firsts[rows], seconds[rows]]))
            )
        return merged(packing, shares)

    partial = related if contexts == "relations" else neighbouring
    pairs: Tally = subcorpus.fold(partial, lambda shares: merged(packing, shares))
    relations, firsts, seconds = packing.unpack(pairs.keys)
    return Thesaurus(relations, firsts, seconds, pairs.counts)


def _best_contexts(items: Items, contexts: Contexts, shared: Shared, codes: Ints) -> pa.Array:
    """For each word, the most telling of the contexts that it shares."""
    rows = np.flatnonzero(np.isin(shared.words, codes))
    rows = rows[np.lexsort((-shared.information[rows], shared.words[rows]))]
    words = shared.words[rows]
    rows = rows[np.arange(len(rows)) - words.searchsorted(words) < _SHOWN_CONTEXTS]
    if contexts == "relations":
        names = Relations(items.subcorpus.index, EVERY_RELATION).names.to_pylist()
        frames = [(f"{name} ", "") for name in names]
    else:
        gaps = (" " + "… " * (distance - 1) for distance in _DISTANCES)
        frames = [frame for gap in gaps for frame in ((f"~{gap}", ""), ("", f"{gap}~"))]
    phrases: dict[int, list[str]] = {code: [] for code in codes.tolist()}
    kinds = 2 * shared.relations[rows] + shared.sides[rows]
    partners = items.values(shared.partners[rows]).to_pylist()
    for code, kind, partner in zip(shared.words[rows].tolist(), kinds, partners, strict=True):
        phrases[code].append(partner.join(frames[kind]))
    return as_column(["; ".join(some) for some in phrases.values()], pa.string())
