"""The other side of a comparison: a subcorpus, a corpus or a list."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ordcorpus.analyses.counting.items import Items
from ordcorpus.analyses.counting.listed_hits import tokens_of
from ordcorpus.analyses.counting.tier_attributes import with_tier
from ordcorpus.analyses.framework.definition import InputSource
from ordcorpus.analyses.frequency.compared_frequencies import Sides, occurring, paired
from ordcorpus.analyses.frequency.counterparts import counterpart
from ordcorpus.analyses.frequency.reference_lists import with_list
from ordcorpus.errors import UsageError, counted
from ordcorpus.index.publishing import current_index
from ordcorpus.messages import advise, join_messages
from ordcorpus.search.filters import Filter
from ordcorpus.search.matches import Matches
from ordcorpus.search.spans.stretches import Stretches
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.store.location import Folder, locate, no_corpus
from ordcorpus.util.arrays import Ints
from ordcorpus.util.paths import user_path


def compared(
    items: Items,
    all_tokens: bool,
    against: Sequence[str],
    reference: InputSource,
    size: int | None,
    encoding: str | None,
) -> Sides:
    target, filters = items.subcorpus, list(map(Filter.parse, against))
    other = _opened(reference, target)
    target_counts = items.frequencies()
    if not target_counts.any():
        raise UsageError(
            join_messages(" ", ["there are no words to find keywords among.", *target.notes])
        )
    if isinstance(other, Path):
        if filters:
            raise UsageError("against selects within a corpus; a frequency list has no fields")
        sides = with_list(items, target_counts, all_tokens, other, size, encoding)
        return _named(sides, target, other.name, all_tokens)
    if size or encoding:
        raise UsageError("reference_size and encoding are only for a frequency list")
    filters = [*other.filters, *filters]
    described = _description(Path(other.location.name).name, filters)
    if reference is None:
        other, described = counterpart(target, filters)
        sides = _within_corpus(items, target_counts, all_tokens, other, is_chosen=bool(filters))
    # A copy of a corpus has its revision.
    elif other.location == target.location or _revision(other) == _revision(target):
        other = target.where(filters)
        described = _description("the rest of the corpus", filters)
        sides = _within_corpus(items, target_counts, all_tokens, other, is_chosen=bool(filters))
    else:
        other = with_tier(other.where(filters), items.by)
        sides = _with_corpus(items, target_counts, all_tokens, other)
    if not sides.size:
        advice = (
            advise("Choose the target with {where}, as in ")
            + advise("{where}, or give a {reference}.", where="genre=blog")
            if not (target.filters or filters or reference)
            else f"The reference ({described}) has no words that are not the target's."
        )
        raise UsageError(
            join_messages(" ", ["there is nothing to compare with.", advice, *other.notes])
        )
    provenance = {
        "reference": other.location.name,
        "reference_revision": _revision(other),
        "against": list(map(str, filters)),
    }
    sides = replace(sides, provenance=provenance, notes=[*other.notes, *sides.notes])
    return _named(sides, target, described, all_tokens)


def in_own_reference(items: Items, against: Sequence[str], value: str) -> Matches:
    """A value's tokens in the reference that lies in the target's own corpus."""
    target = items.subcorpus
    other, _ = counterpart(target, list(map(Filter.parse, against)))
    hits = tokens_of(items.over(other), value)
    taken = {scope.segment: scope.clip(scope.segment.documents) for scope in target.scopes}

    def outside_target(scope: Scope) -> Stretches:
        tokens = hits.stretches(scope)
        if scope.segment not in taken:
            return tokens
        return tokens[~taken[scope.segment].hold(tokens.starts, tokens.ends)]

    return hits.changed(outside_target, is_plain=True)


def _description(whole: str, filters: Sequence[Filter]) -> str:
    return f"{whole} with {', '.join(map(str, filters))}" if filters else whole


def _named(sides: Sides, target: Subcorpus, described: str, all_tokens: bool) -> Sides:
    unit = "token" if all_tokens else "word"
    note = (
        f"Target: {', '.join(map(str, target.filters)) or 'the whole corpus'} "
        f"({counted(int(sides.target.sum()), unit)}). "
        f"Reference: {described} ({counted(sides.size, unit)})."
    )
    provenance = {**sides.provenance, "compared_with": described}
    return replace(sides, provenance=provenance, notes=[note, *sides.notes])


def is_list(reference: InputSource) -> bool:
    """Whether it is a frequency list's file, and no corpus."""
    return isinstance(reference, str | os.PathLike) and user_path(reference).is_file()


def _revision(subcorpus: Subcorpus) -> str:
    return subcorpus.index.manifest.revision


def _opened(reference: InputSource, target: Subcorpus) -> Subcorpus | Path:
    """A corpus, or the path of a list."""
    if reference is None:
        return target.where(())
    if not isinstance(reference, str | os.PathLike):
        return reference._subject()
    path = user_path(reference)
    if is_list(reference):
        return path
    location = locate(reference, None)
    if isinstance(location, Folder) and not path.exists():
        advice = advise("; for a subcorpus, use {against}") if "=" in path.name else ""
        raise UsageError(f"there is no corpus or frequency list at {path}" + advice)
    if location.stamp() is None:
        raise no_corpus(location)
    return Subcorpus(location, current_index(location, None), (), target.resources)


def _within_corpus(
    items: Items, target_counts: Ints, all_tokens: bool, other: Subcorpus, *, is_chosen: bool
) -> Sides:
    """The measures assume that no token is on both sides, so the reference gives up any that is."""
    target = items.subcorpus
    theirs, shared = items.over(other).frequencies(), target_counts
    notes = []
    if is_chosen:
        both = target.where([*target.filters, *other.filters]).among(other.documents)
        shared = items.over(both).frequencies()
        if shared.any():
            tokens = counted(int(shared.sum()), "token" if all_tokens else "word")
            notes.append(f"Left out of the reference: {tokens} that the target holds too.")
    theirs = theirs - shared
    return Sides(items.values, target_counts, theirs, int(theirs.sum()), {}, notes)


def _with_corpus(items: Items, target_counts: Ints, all_tokens: bool, other: Subcorpus) -> Sides:
    try:
        others = Items(other, items.by, all_tokens=all_tokens)
    except UsageError as error:
        raise UsageError(f"{other.location.name}: " + error.message) from None
    notes = ["In the reference: " + note for note in others.notes()]
    if duplicates := len(_fingerprints(items.subcorpus) & _fingerprints(other)):
        notes.append(
            f"Both corpora have {counted(duplicates, 'document')} of the same name and length. "
            "Texts that are on both sides lower every score; "
            + advise("{against} can leave them out.")
        )
    ours, theirs = occurring(items, target_counts), occurring(others, others.frequencies())
    return Sides(*paired(ours, theirs), int(theirs[1].sum()), {}, notes)


def _fingerprints(subcorpus: Subcorpus) -> set[tuple[str, int, int]]:
    documents = subcorpus.index.catalogue.documents.filter(subcorpus.documents)
    return set(zip(*(documents[n].to_pylist() for n in ("name", "tokens", "words")), strict=True))
