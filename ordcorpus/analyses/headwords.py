"""From a query's hits to those that a dictionary describes, and the rules that apply to them."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

from ordcorpus.analyses.definition import Help
from ordcorpus.analyses.repeats import DistinctSentences
from ordcorpus.analyses.tagsets import Tagset, tagset_of
from ordcorpus.errors import counted
from ordcorpus.language.words import fold_case, fold_diacritics
from ordcorpus.model.arrays import Ints, sorted_unique
from ordcorpus.model.values import composed
from ordcorpus.search.matcher import Spans
from ordcorpus.search.matches import Matches
from ordcorpus.search.plain_words import is_plain
from ordcorpus.search.refining import combined
from ordcorpus.search.regexes import escaped
from ordcorpus.search.searching import search
from ordcorpus.search.selection import Scope

Raw = Annotated[bool, Help("Count every run, even where a tag set's rules could pick the best.")]
Distinct = Annotated[bool, Help("Count each distinct sentence once.")]
RuleMinimum = Annotated[
    int | None, Help("Leave out what is rarer than this; 2 under a tag set's rules, or else 1.")
]

BY_RULES = "Runs are chosen by part of speech; --raw counts them all."


@dataclass(frozen=True)
class Headword:
    hits: Matches
    rules: Tagset | None
    notes: tuple[str, ...]

    @classmethod
    def of(cls, hits: Matches, *, raw: bool, always_lemma: bool = False) -> "Headword":
        """Under a tag set's rules, or with `always_lemma`, a dictionary form is its lemma."""
        hits, notes = hits.in_text()
        if raw:
            return cls(hits, None, notes)
        if reading := _as_lemma(hits):
            lemma, note = reading
            if (rules := tagset_of(lemma)) or always_lemma:
                return cls(lemma, rules, (*notes, note))
        return cls(hits, tagset_of(hits), notes)

    def within(self, sentences: DistinctSentences) -> "Headword":
        hits, note = sentences.own(self.hits)
        return replace(self, hits=hits, notes=(*self.notes, note))

    def least(self, min_frequency: int | None) -> int:
        return (2 if self.rules else 1) if min_frequency is None else min_frequency

    def provenance(self) -> dict[str, Any]:
        return self.hits.provenance() | {"rules": self.rules and self.rules.title}


def _as_lemma(hits: Matches) -> tuple[Matches, str] | None:
    """The hits of the lemma that a bare word spells, if it has more, and a note that says so.

    Hits that were sampled or filtered stay as they are.
    """
    selection, typed = hits.selection, composed(hits.query.strip())
    if hits.steps or not is_plain(typed) or "lemma" not in selection.index.attributes:
        return None
    lemmas = selection.index.vocabulary("lemma")

    def lemmas_of_hits(scope: Scope, spans: Spans) -> Ints:
        return sorted_unique(scope.segment.ids("lemma")[scope.segment.stream[spans.starts]])

    # Russian is mostly printed, and typed, with е for the ё of its lemmas.
    met = lemmas.values.take(hits.fold(lemmas_of_hits, lambda own: sorted_unique(*own))).to_pylist()
    alike = {lemma for lemma in met if _loosely(lemma) == _loosely(typed)}
    spellings = sorted(s for s in {typed, fold_case(typed), *alike} if lemmas.find(s))
    if not spellings:
        return None
    quoted = "|".join(escaped(spelling).replace('"', r"\"") for spelling in spellings)
    lemma = search(selection, f'[lemma="{quoted}"]')
    if lemma.total <= hits.total:
        return None
    same = combined(hits, lemma, "and").total
    return lemma, (
        f"{typed} was taken as a lemma: {counted(lemma.total, 'hit')}, {same:,} in that form."
    )


def _loosely(word: str) -> str:
    return fold_diacritics(fold_case(word))
