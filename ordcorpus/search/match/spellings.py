"""From a value as a user typed it to the spellings that a corpus has."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from ordcorpus.index.index import Index
from ordcorpus.index.token_types import TokenTypes
from ordcorpus.index.vocabulary import Vocabulary
from ordcorpus.language.counting_forms import counting_form, without_typography
from ordcorpus.search.cql.ast import Comparison
from ordcorpus.search.match.regexes import escaped, literal
from ordcorpus.search.plan.regex_prefilter import matching_ids
from ordcorpus.util.arrays import as_mask, take

_PIECE = re.compile(
    r"(?P<syntax>\\[pPNx]\{[^}]*\}|\\[pP].|\\[\x00-\x7f]|\(\?P?[<=]\w+|\(\?[a-zA-Z]+)"
    r"|(?P<set>\[\^?\]?(?:\\.|[^\]\\])*+\])"
    r"|\\?(?P<text>[^\\.^$*+?()\[\]{}|]+)"
)


def as_spelled(comparison: Comparison, index: Index) -> list[Comparison]:
    """The comparisons of which a token must pass one."""
    attribute = comparison.attribute
    if attribute == "lc":
        value = literal(comparison)
        is_known = value is not None and index.vocabularies["lc"].find(value) is not None
        return [comparison if is_known else _in_counting_form(comparison)]
    if attribute == "word" and "c" in comparison.flags:
        # Its own text stays, so that "[’‘]"%c can still ask for a sign as it was written.
        by_lc = replace(_in_counting_form(comparison), attribute="lc")
        if not re.search(r"[\[\\]", comparison.pattern):
            by_lc = replace(by_lc, flags=by_lc.flags.replace("c", ""))
        return [comparison, by_lc]
    others = (lemma for _, lemmas in respelled_lemmas(comparison, index) for lemma in lemmas)
    return [comparison, *(Comparison(attribute, lemma, "l") for lemma in others)]


def respelled_lemmas(comparison: Comparison, index: Index) -> Iterator[tuple[str, list[str]]]:
    """Each lemma that the corpus lacks as it was typed, with those that it has instead.

    A dictionary writes ё where most texts, and most people, write е. The built-in tagger writes
    names in small letters, but where lemmas have capitals, Bill is not bill.
    """
    if comparison.attribute != "lemma" or "lemma" not in index.attributes:
        return
    vocabulary, flags = index.vocabularies["lemma"], comparison.flags.replace("c", "")

    def is_used(lemma: str) -> bool:
        return (number := vocabulary.find(lemma)) is not None and _are_used(index, [number])

    def spellings(lemma: str) -> list[str]:
        if is_used(lemma):
            return [lemma]
        return list(filter(is_used, other_spellings(lemma, vocabulary)))

    patterns = [comparison.pattern] if "l" in flags else comparison.pattern.split("|")
    values = [literal(Comparison("lemma", pattern, flags)) for pattern in patterns]
    for typed in filter(None, values) if None not in values else ():
        value = counting_form(typed) if "c" in comparison.flags else typed
        lemmas = spellings(value)
        if not lemmas and value != value.lower() and not _has_capitals(index):
            lemmas = spellings(value.lower())
        if lemmas and lemmas != [value]:
            yield typed, lemmas


def _has_capitals(index: Index) -> bool:
    is_capitalised = pc.match_substring_regex(index.vocabularies["lemma"].values, r"^\p{Lu}")
    return _are_used(index, np.flatnonzero(as_mask(is_capitalised)).tolist())


def _are_used(index: Index, lemma_ids: list[int]) -> bool:
    """Whether a token has one of them. A vocabulary keeps what was removed or retagged."""
    ids = np.array(lemma_ids, np.int32)

    def has_one(segment: TokenTypes) -> bool:
        token_types = segment.types_with("lemma", ids)
        if token_types is None:
            return bool(np.isin(segment.ids("lemma"), ids).any())
        return len(token_types) > 0

    return any(map(has_one, index.all_types))


def other_spellings(value: str, vocabulary: Vocabulary) -> list[str]:
    """The values that differ from this one only in typography, or in е and ё."""
    plain = escaped(without_typography(value))
    pattern = re.sub("[её]", "[её]", re.sub("[ЕЁ]", "[ЕЁ]", plain)).replace("'", "['’]")
    ids = matching_ids(vocabulary, Comparison("", pattern), value)
    return sorted(set(take(vocabulary.values, ids).to_pylist()) - {value})


def _in_counting_form(comparison: Comparison) -> Comparison:
    if "l" in comparison.flags:
        return replace(comparison, pattern=counting_form(comparison.pattern))
    return replace(comparison, pattern=_PIECE.sub(_folded, comparison.pattern))


def _folded(piece: re.Match[str]) -> str:
    if piece["text"]:
        return escaped(counting_form(piece["text"]))
    if piece["set"]:
        return re.sub("[’‘‛]", "'", piece[0])
    return piece[0]
