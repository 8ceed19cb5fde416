"""What `edit` is asked to do, and doing it to one file."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Literal, NamedTuple, get_args

import regex

from ordcorpus.errors import SourceError, UsageError, counted, suggestion
from ordcorpus.formats.speech.editing.elan import EditedEaf
from ordcorpus.formats.speech.editing.praat import EditedTextGrid
from ordcorpus.formats.speech.editing.splicing import EditedFile
from ordcorpus.formats.speech.tier_writing import NOT_SPEECH
from ordcorpus.ingest.readers.transcripts import TranscriptFile
from ordcorpus.ingest.speech.tiers.converted import mistaken_copies
from ordcorpus.ingest.speech.tiers.names import named
from ordcorpus.language.words import UNSPACED_LETTER
from ordcorpus.messages import advise
from ordcorpus.model.document import Annotation, Tier
from ordcorpus.model.values import composed

LabelMatch = Literal["word", "label", "part"]
Pairs = Mapping[str, str] | Sequence[tuple[str, str]]

_LETTER = r"[\p{L}\p{N}\p{M}]"
_JOINER = "[-‐‑'’_]"
_UNWRITABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Change(NamedTuple):
    change: str
    tier: str
    start: float | None
    end: float | None
    before: str | None
    after: str | None


class Edited(NamedTuple):
    content: bytes
    changes: list[Change]

    @property
    def summary(self) -> str:
        kinds = Counter(change.change for change in self.changes)
        parts = (kind.partition(" ") for kind in kinds)
        return ", ".join(f"{counted(kinds[''.join(p)], p[0])} {p[2]}" for p in parts)


class Edits:
    """Tiers are copied, labels replaced, tiers dropped, and tiers renamed, in that order."""

    def __init__(
        self,
        replace: Pairs,
        match: LabelMatch,
        tiers: Sequence[str],
        copies: Sequence[str],
        dropped: Sequence[str],
        renamed: Sequence[str],
    ) -> None:
        if match not in get_args(LabelMatch):
            raise UsageError(f'unknown match "{match}". {suggestion(match, get_args(LabelMatch))}')
        pairs = _pairs(replace)
        self._tiers, self._dropped = tiers, dropped
        self._copies = list(map(_old_and_new, copies))
        self._renamed = _distinct(map(_old_and_new, renamed))
        if not (pairs or copies or dropped or renamed):
            raise UsageError(
                advise("say what to change: {replace}, {rename_tier}, {copy_tier} or {drop_tier}")
            )
        if tiers and not pairs:
            raise UsageError(advise("{tier} only says where {replace} looks"))
        for text in (*(new for _, new in pairs), *copies, *renamed):
            if _UNWRITABLE.search(text):
                raise UsageError(f"{text!r} has a control character, which these files cannot hold")
        # The same letter may be typed as one character or as two.
        self._new = {
            unicodedata.normalize(form, old): new
            for old, new in _distinct(pairs).items()
            for form in ("NFC", "NFD")
        } | dict(pairs)
        longest_first = sorted(self._new, key=len, reverse=True)
        self._old = regex.compile("|".join(_pattern(old, match) for old in longest_first))
        self._names_seen: dict[str, None] = {}

    def applied_to(self, edited: EditedFile) -> Edited:
        changes: list[Change] = []
        tiers = edited.document().tiers
        copied: dict[str, str] = {}
        for old, new in self._copies:
            sources = [tier for tier in tiers if composed(tier.name) == old]
            if sources[1:]:
                raise SourceError(edited.path, f'it has {len(sources)} tiers named "{old}"')
            for source in sources:
                _refuse_taken(edited, [new], [tier.name for tier in tiers])
                edited.copy(source.name, new)
                copied[new] = copied.get(source.name, source.name)
                tiers.append(Tier(new, annotations=source.annotations))
                changes.append(Change("tier copied", source.name, None, None, source.name, new))
        self._names_seen |= dict.fromkeys(tier.name for tier in tiers)
        if self._new:
            edited.relabel(partial(self._new_label, changes))
        if dropped := [tier for tier in tiers if named(tier, self._dropped)]:
            edited.drop({tier.name for tier in dropped})
            for tier in dropped:
                held = counted(len(tier.labelled()), "label")
                changes.append(Change("tier dropped", tier.name, None, None, held, None))
        kept = [tier.name for tier in tiers if tier not in dropped]
        names = {old: new for old in kept if (new := self._renamed.get(composed(old), old)) != old}
        if names:
            _refuse_taken(edited, names.values(), [name for name in kept if name not in names])
            edited.rename(names)
            changes += (Change("tier renamed", a, None, None, a, b) for a, b in names.items())
        originals = {
            names.get(copy, copy): names.get(original, original)
            for copy, original in copied.items()
            if copy in kept and original in kept
        }
        changes += _mark_copies(edited, originals) if edited.counts_copies else ()
        if changes:
            # What cannot be read back is never written.
            edited.document()
        return Edited(edited.content(), changes)

    def _new_label(self, changes: list[Change], tier: Tier, annotation: Annotation) -> str | None:
        """All the pairs are looked for at once, so that two labels can be swapped."""
        old = annotation.value
        if not self._old.search(old) or (self._tiers and not named(tier, self._tiers)):
            return None
        if (new := self._old.sub(lambda found: self._new[found[0]], old)) == old:
            return None
        changes.append(
            Change("label changed", tier.name, annotation.start, annotation.end, old, new)
        )
        return new

    def refuse_unknown_tiers(self) -> None:
        """A name that no file has is mistyped."""
        seen = list(self._names_seen)
        exact = {*self._renamed, *(old for old, _ in self._copies)} - set(map(composed, seen))
        patterns = [*self._tiers, *self._dropped]
        unknown = [p for p in patterns if not any(named(Tier(name), [p]) for name in seen)]
        for name in [*sorted(exact), *unknown] if seen else ():
            raise UsageError(f'no file has a tier "{name}". {suggestion(name, seen)}')


def _mark_copies(edited: EditedFile, originals: dict[str, str]) -> Iterator[Change]:
    """No file tells a short copy from a second speaker who says the same, so its name must."""
    while originals and (mistaken := mistaken_copies(document := edited.document(), originals)):
        marked = {name: f"{name} {NOT_SPEECH}" for name in mistaken}
        _refuse_taken(edited, marked.values(), [tier.name for tier in document.tiers])
        edited.rename(marked)
        for name, new in marked.items():
            del originals[name]
            yield Change(f"tier marked {NOT_SPEECH}", name, None, None, name, new)


def is_editable(file: TranscriptFile) -> bool:
    return file.reader.name in ("elan", "praat")


def for_editing(file: TranscriptFile) -> EditedFile:
    if not is_editable(file):
        raise SourceError(
            file.path, f"a {file.reader.title} is not edited; convert it to ELAN first"
        )
    if file.reader.name == "elan":
        return EditedEaf(file.content, file.path)
    return EditedTextGrid(file.content, file.path, file.encoding)


def _pairs(replace: Pairs) -> list[tuple[str, str]]:
    pairs = list(replace.items() if isinstance(replace, Mapping) else replace)
    if len(pairs) == 2 and all(isinstance(part, str) for part in pairs):
        pairs = [tuple(pairs)]  # type: ignore[list-item]
    for pair in pairs:
        is_pair = not isinstance(pair, str) and len(pair) == 2
        if not (is_pair and all(isinstance(part, str) for part in pair) and pair[0]):
            raise UsageError(f"a replacement is an old text and a new one, not {pair!r}")
    return pairs


def _old_and_new(text: str) -> tuple[str, str]:
    old, _, new = text.partition("=")
    if not old.strip() or not new.strip() or not new.isprintable():
        raise UsageError(f'write a tier\'s old and new name as OLD=NEW, not "{text}"')
    return composed(old), new


def _distinct(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    chosen: dict[str, str] = {}
    for old, new in pairs:
        if chosen.setdefault(old, new) != new:
            raise UsageError(f'"{old}" cannot become both "{chosen[old]}" and "{new}"')
    return chosen


def _pattern(old: str, match: LabelMatch) -> str:
    """No match parts a letter from its accent. In a script without spaces, a word ends anywhere."""
    text = regex.escape(old)
    if match == "label":
        return rf"(?<=\A\s*){text}(?=\s*\Z)"
    opens, closes = (
        match == "word" and regex.match(_LETTER, edge) and not UNSPACED_LETTER.match(edge)
        for edge in (old[0], old[-1])
    )
    before = rf"(?<!{_LETTER}{_JOINER}?)" if opens else ""
    return before + text + (rf"(?!{_JOINER}?{_LETTER})" if closes else r"(?!\p{M})")


def _refuse_taken(file: EditedFile, new: Iterable[str], others: Iterable[str]) -> None:
    taken = set(map(composed, others))
    for name in map(composed, new):
        if name in taken:
            raise SourceError(file.path, f'it would have two tiers named "{name}"')
        taken.add(name)
