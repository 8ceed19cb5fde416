"""Rules that compare documents with each other, or with the metadata sheets."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

from rapidfuzz.distance import OSA

from ordcorpus.checks.rules.look_alikes import skeleton
from ordcorpus.checks.rules.one_source import Checked
from ordcorpus.errors import SourceError, counted
from ordcorpus.index.catalogue import Appearances
from ordcorpus.ingest.metadata.row_matching import match_speakers
from ordcorpus.model.values import composed

_SHORTEST_MISTYPED_WORD = 4

Speakers = Collection[tuple[str, str]]
"""Pairs of a document's name and a speaker's code."""


@cache
def _words(name: str) -> tuple[str, ...]:
    return tuple(map(skeleton, re.findall(r"[^\W\d_]+|\d+", name)))


def _is_slip(name: str, usual: str, people: Collection[str]) -> bool:
    """Whether the names differ by case or one key. Those of Maria's and Marta's tiers do not."""
    ours, theirs = _words(name), _words(usual)
    if "".join(ours) == "".join(theirs):
        return bool(ours)
    differing = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    if len(ours) != len(theirs) or len(differing) != 1:
        return False
    [(word, other)] = differing
    is_word = other.isalpha() and len(other) >= _SHORTEST_MISTYPED_WORD and other not in people
    return is_word and OSA.distance(word, other) == 1


def _neighbours(name: str) -> set[str]:
    """Names one key apart share one of these, so not all have to be compared with all."""
    letters = "".join(_words(name))
    return {letters, *(letters[:n] + letters[n + 1 :] for n in range(len(letters)))}


def tier_names(documents: Sequence[Checked]) -> None:
    """Report the names that are nearly a known one, or nearly one that more files have."""
    files: dict[str, set[Path]] = defaultdict(set)
    for document in documents:
        for place in document.tiers:
            files[composed(place.tier or "")].add(place.file)
    known = {name for document in documents for name in document.settings.known_tiers}
    people = {word for d in documents for speaker in d.speakers for word in _words(speaker)}
    people -= {word for name in known for word in _words(name)}
    usual: dict[str, list[str]] = defaultdict(list)
    meant: dict[str, str] = {}
    for name in [*sorted(known), *sorted(files, key=lambda name: -len(files[name]))]:
        keys = _neighbours(name)
        for other in sorted({o for key in keys for o in usual[key]} if name not in known else ()):
            # Two tiers that stand side by side in a file are meant to be two.
            is_apart = other in known or not files[name] & files[other]
            if is_apart and _is_slip(name, other, people):
                meant[name] = other
        for key in keys if name not in meant else ():
            usual[key].append(name)
    for document in documents:
        for place in document.tiers:
            if right := meant.get(composed(place.tier or "")):
                source = "the importer" if right in known else counted(len(files[right]), "file")
                message = f'"{place.tier}" is "{right}" in {source}'
                document.add("tier-name", place, message, f'Rename the tier to "{right}".')


def speakers_in_sheets(documents: Sequence[Checked], sheets: Sequence[Path]) -> Speakers:
    """The speakers that would get a row if the sheets were imported."""
    pairs = appearances_in(documents)
    rows: set[tuple[str, str]] = set()
    for sheet in sheets:
        if not (values := match_speakers(sheet, None, pairs).values):
            raise SourceError(sheet, "it says nothing of any speaker; add a column such as gender")
        rows |= {(code, pattern) for code, pattern, _ in values}
    return speakers_with_rows(pairs, rows)


def appearances_in(documents: Sequence[Checked]) -> list[tuple[str, str]]:
    return [(document.name, code) for document in documents for code in document.speakers]


def speakers_with_rows(
    pairs: Sequence[tuple[str, str]], rows: Collection[tuple[str, str]]
) -> Speakers:
    """`rows` has the sheets' codes, each with its pattern of documents.

    Every code is also given without a document, since it shows the right spelling.
    """
    appearances = Appearances(pairs)
    described = {pairs[number] for row in rows for number in appearances.rows(*row)}
    return described | {("", appearances.code(code)) for code, _ in rows}


def unknown_speakers(documents: Sequence[Checked], described: Speakers | None) -> None:
    """Report who is in no sheet, and the rarer of two codes that only look the same."""
    phrases: Counter[str] = Counter()
    for document in documents:
        phrases.update({code: count for code, (_, count) in document.speakers.items()})
    usual = {skeleton(code): code for code, _ in reversed(phrases.most_common())}
    usual |= {skeleton(code): code for _, code in sorted(described or ())}
    for document in documents:
        for code, (place, count) in document.speakers.items():
            if described and (document.name, code) in described:
                continue
            who = f'"{code}", in {counted(count, "phrase")},'
            # A speaker who is known by a tier's name is renamed with it.
            is_told = code == place.tier and any(
                (finding.rule, finding.tier) == ("tier-name", code) for finding in document.findings
            )
            if (right := usual[skeleton(code)]) != code and not is_told:
                message = f'{who} differs from "{right}" only by case, spaces or alphabet'
                mend = f'If they are one person, type the code again as "{right}".'
                document.add("unknown-speaker", place, message, mend)
            elif described is not None:
                document.add("unknown-speaker", place, f"{who} has no row in the speaker sheet")
