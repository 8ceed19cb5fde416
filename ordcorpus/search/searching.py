"""From what a user typed to its hits."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import get_args

from ordcorpus.errors import QueryError, UsageError, suggestion
from ordcorpus.index.index import Index
from ordcorpus.index.vocabulary import Vocabulary
from ordcorpus.language.counting_forms import counting_form
from ordcorpus.language.words import JAPANESE_LETTERS
from ordcorpus.search.cql.ast import Dependencies, Query, Related, Statement, Strategy
from ordcorpus.search.cql.plain_words import PlainWords, is_plain
from ordcorpus.search.match.regexes import literal
from ordcorpus.search.match.spellings import as_spelled, other_spellings, respelled_lemmas
from ordcorpus.search.match.strategies import kept_rows
from ordcorpus.search.matches import HitCache, Matches
from ordcorpus.search.parsed import unparsed_notes
from ordcorpus.search.plan.binding import Binder
from ordcorpus.search.plan.evaluation import (
    comparisons,
    finder,
    held_pattern,
    pattern_finder,
    selected,
    structures,
    uses_arrows,
)
from ordcorpus.search.plan.lexicon_lookup import LexiconLookup
from ordcorpus.search.plan.names import structure_names
from ordcorpus.search.plan.pattern_finder import PatternFinder, PatternSearch
from ordcorpus.search.plan.tree_finder import TreeFinder
from ordcorpus.search.refining import first
from ordcorpus.search.spans.stretches import Stretches
from ordcorpus.search.spans.structures import StructureFinder
from ordcorpus.search.subcorpus import Scope, Subcorpus

LONGEST_QUERY = 100_000
_TAGS, _MOST_TAGS = ("pos", "kind", "deprel", "xpos", "subpos"), 80


def search(
    subcorpus: Subcorpus,
    text: str,
    strategy: Strategy = "standard",
    default_attribute: str = "word",
) -> Matches:
    """Find plain words or CQL. A strategy in the query itself overrides the given one."""
    _check(text, strategy)
    subcorpus.index.vocabulary(default_attribute)
    words = None
    if is_plain(text) and not _is_tag(text.strip(), subcorpus.index):
        if default_attribute != "word":
            raise UsageError(f'a default attribute is for CQL: put each word in quotes, "{text}"')
        words = PlainWords(text, subcorpus.index)
        statement = Statement(words.pattern())
    else:
        from ordcorpus.search.cql.parser import parse_statement

        statement = parse_statement(text, default_attribute)
    binder = Binder(subcorpus.index, text)
    hits = _matches(subcorpus, statement.query, binder, statement.strategy or strategy)
    if words:
        absent = words.absent[::-1]
    else:
        absent = (
            list(_absent_values(statement.query, subcorpus.index)) if binder.lacks_values else []
        )
        for structure in structures(statement.query):
            absent += StructureFinder(structure, subcorpus.index, text).absent_labels()
        absent += _kept_to_speakers(statement.query, subcorpus.index)
    respelled = [] if words else _respelled(statement.query, subcorpus.index)
    unparsed = unparsed_notes(subcorpus) if not words and uses_arrows(statement.query) else ()
    notes = [*subcorpus.notes, *respelled, *unparsed]
    notes += absent if absent and not hits.total else ()
    steps = () if default_attribute == "word" else (f"default attribute {default_attribute}",)
    hits = replace(hits, notes=tuple(notes), steps=steps)
    return hits if statement.cut is None else first(hits, statement.cut, statement.after_cut)


def _kept_to_speakers(query: Query, index: Index) -> Iterator[str]:
    """Why a relation may have found nothing in a conversation."""
    if isinstance(query, Related) and query.relation.speaker is None and not query.relation.negated:
        is_in_time = query.relation.kind in ("overlapping", "before", "after")
        if is_in_time and any(s.has_recordings and len(s.speakers) > 1 for s in index.segments):
            yield (
                "Words, phones and morphemes relate to those of the same speaker. "
                f"For others', write {query.relation.kind} other or {query.relation.kind} any."
            )


def _is_tag(text: str, index: Index) -> bool:
    """Alone, <p> is a structure if the corpus has one, and otherwise a word such as <unk>."""
    return text[:1] + text[-1:] == "<>" and text[1:-1] in structure_names(index)


def _check(text: str, strategy: str) -> None:
    if strategy not in get_args(Strategy):
        raise UsageError(
            f'unknown strategy "{strategy}". {suggestion(strategy, get_args(Strategy))}'
        )
    if len(text) > LONGEST_QUERY:
        raise QueryError(f"over {LONGEST_QUERY:,} characters", text[:60], 0, 60)
    if odd := re.search("[\0\ud800-\udfff]", text):
        shown = text.encode(errors="replace").decode()
        raise QueryError("not a character", shown, *odd.span(), "Is the query UTF-8?")


def _matches(subcorpus: Subcorpus, query: Query, binder: Binder, strategy: Strategy) -> Matches:
    text, memory = binder.query, subcorpus.resources.memory
    if isinstance(query, Dependencies):
        trees = TreeFinder(query, binder)
        cache = HitCache(trees.stretches, memory, lambda: sum(map(trees.cost, subcorpus.scopes)))
        return Matches(subcorpus, text, cache, is_plain=True, is_local=True, strategy=strategy)
    if (pattern := pattern_finder(query, binder)) is None:
        everywhere = finder(query, binder, strategy)

        def chosen(scope: Scope) -> Stretches:
            return selected(everywhere(scope.segment), subcorpus, scope)

        # Relations pass over all of both sides, except where sentences are to hold a pattern.
        if held := held_pattern(query, binder):
            scopes = LexiconLookup(held[1], subcorpus).scopes()
            cache = HitCache(chosen, memory, partial(_starts, scopes, held[1]), scopes=scopes)
        else:
            cache = HitCache(chosen, memory, lambda: subcorpus.size[0])
        return Matches(subcorpus, text, cache, is_plain=False, strategy=strategy)

    def found(search: PatternSearch) -> Stretches:
        stretches = search.stretches(strategy)
        return (
            stretches
            if pattern.only_shape
            else stretches[kept_rows(strategy, stretches.starts, stretches.ends)]
        )

    def count(scope: Scope) -> Stretches | int:
        number = (search := PatternSearch(pattern, scope)).count(strategy)
        return found(search) if number is None else number

    lookup = LexiconLookup(pattern, subcorpus)
    scopes = lookup.scopes()
    cache = HitCache(
        lambda scope: found(PatternSearch(pattern, scope)),
        memory,
        partial(_starts, scopes, pattern, total := lookup.total()),
        count,
        scopes,
        total,
    )
    return Matches(subcorpus, text, cache, is_plain=True, is_local=True, strategy=strategy)


def _starts(scopes: Sequence[Scope], pattern: PatternFinder, total: int | None = None) -> int:
    if total is not None or not scopes:
        return total or 0
    return PatternSearch(pattern, scopes[0]).cost() * len(scopes)


def _respelled(query: Query, index: Index) -> list[str]:
    notes = (
        f"The corpus spells the lemma {typed} as {' and '.join(lemmas)}."
        for comparison in comparisons(query)
        for typed, lemmas in respelled_lemmas(comparison, index)
    )
    return list(dict.fromkeys(notes))


def _close_values(value: str, vocabulary: Vocabulary) -> list[str]:
    cases = (value, counting_form(value), value.upper())
    in_other_case = list(filter(vocabulary.find, cases))
    return in_other_case or [other for v in cases for other in other_spellings(v, vocabulary)]


def _absent_values(query: Query, index: Index) -> Iterator[str]:
    """Why a query may have found nothing: it asks for a value that no token has."""
    for comparison in comparisons(query):
        if comparison.attribute not in index.attributes:
            continue
        vocabulary, value = index.vocabularies[comparison.attribute], literal(comparison)
        spellings = map(literal, as_spelled(comparison, index))
        if value is None or any(vocabulary.find(s or "") is not None for s in spellings):
            continue
        advice = ""
        if " " in value.strip() or re.search(f"[{JAPANESE_LETTERS}]{{2}}", value):
            advice = " Quotes hold one token; for a phrase, type its words without quotes."
        elif other := _close_values(value, vocabulary):
            advice = f' Did you mean "{other[0]}"?'
        elif comparison.attribute in _TAGS:
            tags = sorted(filter(None, vocabulary.values[:_MOST_TAGS].to_pylist()))
            advice = " " + suggestion(value, tags, "This corpus has", most=_MOST_TAGS)
        yield f'No token has {comparison.attribute}="{value}".{advice}'
