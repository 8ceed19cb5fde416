"""The other side of a comparison: the rest of a corpus, a subcorpus, a corpus or a list."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.definition import Source
from ordcorpus.analyses.items import Items
from ordcorpus.errors import SourceError, UsageError, counted
from ordcorpus.index.publishing import current_index
from ordcorpus.language.words import fold_case
from ordcorpus.model.arrays import Ints, as_mask, as_numpy, encode, strings
from ordcorpus.model.paths import user_path
from ordcorpus.search.filters import Filter
from ordcorpus.search.selection import Selection
from ordcorpus.store.location import Folder, locate, no_corpus

_SPELLINGS = ("lc", "word", "lemma")
_FEWEST_TO_JUDGE = 50
_LEAST_INFLECTED = 0.05
# A list's share of inflected forms, over the target's. Lemmatisers differ, so it is seldom 0.
_SHARE_OF_FORMS = 0.12


@dataclass(frozen=True)
class Sides:
    """Each item's frequency on both sides, in the order of the items' spelling."""

    spell: Callable[[Ints], pa.Array]
    target: Ints
    reference: Ints
    size: int
    """That of the reference."""
    provenance: dict[str, Any]
    notes: Sequence[str]
    unlisted_at_most: int = 0
    """How often a word may occur in the reference although its list lacks it."""


def compared(
    items: Items,
    all_tokens: bool,
    against: Sequence[str],
    reference: Source,
    size: int | None,
    encoding: str | None,
) -> Sides:
    target, filters = items.selection, list(map(Filter.parse, against))
    other = _opened(reference, target)
    own = items.frequencies()
    if not own.any():
        raise UsageError(" ".join(["there are no words to find keywords among.", *target.notes]))
    if isinstance(other, Path):
        if filters:
            raise UsageError("against selects within a corpus; a frequency list has no fields")
        return _with_list(items, own, all_tokens, other, size, encoding)
    if size or encoding:
        raise UsageError("reference_size and encoding are only for a frequency list")
    filters = [*other.filters, *filters]
    # A copy of a corpus has its revision.
    if other.location == target.location or _revision(other) == _revision(target):
        other = target.where(filters)
        sides = _within_corpus(items, own, all_tokens, other)
    else:
        other = other.where(filters)
        sides = _with_corpus(items, own, all_tokens, other)
    if not sides.size:
        advice = (
            "Choose the target with --where, as in --where genre=blog, or give a --reference."
            if not (target.filters or filters or reference)
            else "The reference has no words that are not the target's."
        )
        raise UsageError(" ".join(["there is nothing to compare with.", advice, *other.notes]))
    provenance = {
        "reference": other.location.name,
        "reference_revision": _revision(other),
        "against": list(map(str, filters)),
    }
    return replace(sides, provenance=provenance, notes=[*other.notes, *sides.notes])


def _revision(selection: Selection) -> str:
    return selection.index.manifest.revision


def _opened(reference: Source, target: Selection) -> Selection | Path:
    """A corpus, or the path of a list."""
    if reference is None:
        return target.where(())
    if not isinstance(reference, str | os.PathLike):
        return reference._subject()
    path = user_path(reference)
    if path.is_file():
        return path
    location = locate(reference, None)
    if isinstance(location, Folder) and not path.exists():
        raise UsageError(
            f"there is no corpus or frequency list at {path}"
            + "; for a subcorpus, use --against" * ("=" in path.name)
        )
    if location.stamp() is None:
        raise no_corpus(location)
    return Selection(location, current_index(location, None), (), target.resources)


def _within_corpus(items: Items, own: Ints, all_tokens: bool, other: Selection) -> Sides:
    """The measures assume that no token is on both sides, so the reference gives up any that is."""
    target = items.selection
    theirs, shared = Items(other, items.by, all_tokens=all_tokens).frequencies(), own
    notes = []
    if other.filters:
        both = target.where([*target.filters, *other.filters])
        shared = Items(both, items.by, all_tokens=all_tokens).frequencies()
        if shared.any():
            tokens = counted(int(shared.sum()), "token" if all_tokens else "word")
            notes.append(f"Left out of the reference: {tokens} that the target holds too.")
    theirs = theirs - shared
    return Sides(items.values, own, theirs, int(theirs.sum()), {}, notes)


def _with_corpus(items: Items, own: Ints, all_tokens: bool, other: Selection) -> Sides:
    try:
        others = Items(other, items.by, all_tokens=all_tokens)
    except UsageError as error:
        raise UsageError(f"{other.location.name}: {error}") from None
    notes = [f"In the reference: {note}" for note in others.notes()]
    if twins := len(_fingerprints(items.selection) & _fingerprints(other)):
        notes.append(
            f"Both corpora have {counted(twins, 'document')} of the same name and length. "
            "Texts that are on both sides lower every score; --against can leave them out."
        )
    ours, theirs = _occurring(items, own), _occurring(others, others.frequencies())
    return Sides(*_aligned(ours, theirs), int(theirs[1].sum()), {}, notes)


def _fingerprints(selection: Selection) -> set[tuple[str, int, int]]:
    documents = selection.index.catalogue.documents.filter(selection.documents)
    return set(zip(*(documents[n].to_pylist() for n in ("name", "tokens", "words")), strict=True))


def _with_list(
    items: Items, own: Ints, all_tokens: bool, path: Path, size: int | None, encoding: str | None
) -> Sides:
    from hashlib import file_digest

    from ordcorpus.formats.frequency_list import read_frequency_list

    found = read_frequency_list(path, lemmas=items.by == "lemma", size=size, encoding=encoding)
    if found.holds_lemmas and items.by in ("lc", "word"):
        cause = 'the list holds lemmas; compare with --by lemma, or else head its column "form"'
        raise SourceError(path, cause)
    (words, counts), size = _occurring(items, own), found.size
    listed, frequencies = strings(found.items), found.counts.astype(np.int64)
    notes = list(found.notes)
    unlisted = min(frequencies[frequencies > 0].min(initial=size), size - frequencies.sum())
    if items.by in _SPELLINGS:
        words, listed = _spelled_alike(words, listed, items.by, notes)
    kept = as_mask(pc.not_equal(listed, ""))
    if items.by in _SPELLINGS and not all_tokens:
        is_sign = kept & ~as_mask(pc.match_substring_regex(listed, r"[\pL\pN]"))
        is_sign &= ~as_mask(pc.is_in(listed, words))
        if signs := int(frequencies[is_sign].sum()):
            kept, size = kept & ~is_sign, size - signs
            notes.append(f"its punctuation ({counted(signs, 'token')}) is left out")
    spell, ours, theirs = _aligned((words, counts), (listed.filter(kept), frequencies[kept]))
    if not ((ours > 0) & (theirs > 0)).any():
        cause = f'none of its items, such as "{found.items[0]}", is a {items.by} of the target'
        raise SourceError(path, f"{cause}; are its encoding and --by right?")
    if found.holds_lemmas is None and items.by in _SPELLINGS:
        _refuse_other_unit(items, listed, frequencies, path)
    with path.open("rb") as file:
        digest = file_digest(file, "sha256").hexdigest()
    provenance = {"reference": str(path), "reference_sha256": digest}
    notes = [f"{path.name}: {'; '.join(notes)}."] if notes else []
    return Sides(spell, ours, theirs, size, provenance, notes, max(int(unlisted), 0))


def _refuse_other_unit(items: Items, listed: pa.Array, frequencies: Ints, path: Path) -> None:
    """Against a list of lemmas, every inflected form would be a keyword; and the other way round.

    Such a list is told by how few of its tokens are forms that are no lemma of the target.
    """
    if "lemma" not in items.selection.index.attributes:
        return

    def loose(values: pa.Array) -> pa.Array:
        return pc.replace_substring(pc.utf8_lower(values), "ё", "е")

    sides = (Items(items.selection, by) for by in ("lc", "lemma"))
    (forms, counts), (lemmas, _) = (_occurring(side, side.frequencies()) for side in sides)
    forms, lemmas, listed = loose(forms), loose(lemmas), loose(listed)
    is_inflected = ~as_mask(pc.is_in(forms, lemmas))
    inflected = as_mask(pc.is_in(listed, forms.filter(is_inflected)))
    shared = inflected | as_mask(pc.is_in(listed, lemmas))
    usual = counts[is_inflected].sum() / max(counts.sum(), 1)
    if np.count_nonzero(shared) < _FEWEST_TO_JUDGE or usual < _LEAST_INFLECTED:
        return
    relative = frequencies[inflected].sum() / max(frequencies[shared].sum(), 1) / usual
    if items.by == "lemma" and relative > _SHARE_OF_FORMS:
        cause = (
            'the list seems to hold word forms; compare with --by lc, or head its column "lemma"'
        )
        raise SourceError(path, cause)
    if items.by != "lemma" and relative < _SHARE_OF_FORMS:
        cause = 'the list seems to hold lemmas; compare with --by lemma, or head its column "form"'
        raise SourceError(path, cause)


def _spelled_alike(
    words: pa.Array, listed: pa.Array, by: str, notes: list[str]
) -> tuple[pa.Array, pa.Array]:
    """A distinction that only one side makes would make keywords of mere spellings."""

    def has(values: pa.Array, pattern: str) -> bool:
        return bool(pc.any(pc.match_substring_regex(values, pattern)).as_py())

    def folded(values: pa.Array) -> pa.Array:
        return strings(list(map(fold_case, values.to_pylist())))

    if by == "lc":
        listed = folded(listed)
    elif any(has(words, case) != has(listed, case) for case in (r"\p{Lu}", r"\p{Ll}")):
        words, listed = folded(words), folded(listed)
        notes.append("letter case is ignored, since one side has none")
    for letter, plain in (("ё", "е"), ("’", "'")):
        if has(words, letter) != has(listed, letter):
            words, listed = (pc.replace_substring(side, letter, plain) for side in (words, listed))
            notes.append(f"{letter} counts as {plain}, since one side has none")
    return words, listed


def _occurring(items: Items, frequencies: Ints) -> tuple[pa.Array, Ints]:
    codes = np.flatnonzero(frequencies)
    return items.values(codes), frequencies[codes]


def _aligned(
    ours: tuple[pa.Array, Ints], theirs: tuple[pa.Array, Ints]
) -> tuple[Callable[[Ints], pa.Array], Ints, Ints]:
    """Number the values of both sides together, and add up those that a side repeats."""
    values, numbers = encode(pa.concat_arrays([ours[0], theirs[0]]))
    order = as_numpy(pc.sort_indices(values))
    own, other = (
        np.bincount(side, counts, len(values)).astype(np.int64)[order]
        for side, counts in zip(
            np.split(numbers, [len(ours[1])]), (ours[1], theirs[1]), strict=True
        )
    )
    return lambda codes: values.take(order[codes]), own, other
