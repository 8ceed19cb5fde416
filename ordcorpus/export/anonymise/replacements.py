"""Known names and speaker codes, replaced wherever they are spelled, whatever the context."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.export.anonymise.document_names import DocumentNames
from ordcorpus.export.anonymise.finding.lexicons import entry_of, key_of
from ordcorpus.export.anonymise.name_forms import (
    declined,
    is_unknown_russian,
    possible_stems,
    romanised,
    stems,
)
from ordcorpus.language.counting_forms import counting_form
from ordcorpus.language.words import JAPANESE_LETTER
from ordcorpus.model.values import composed
from ordcorpus.util.arrays import encode, strings

PERSON, NAME = "PERSON", "NAME"

_RUN = r"[\pL\pN\pM]+(?:[-_][\pL\pN\pM]+)*(?:-?(?:\.\.\.|…))?"
_PART = re.compile(r"(?:[^\W_]|[\u0300-\u036f\u00ad])+")
_PSEUDONYM = re.compile(rf"{NAME}\d*|document\d+")
# Anything shorter is a name only with its capital: I, Al, Ян.
_ANY_CASE_FROM = 3


class Replacements:
    """Takes the pseudonyms of speakers and of documents, and the spellings of names.

    A common word in lower case is left alone, unless it is among those that the user `insisted` on.
    """

    def __init__(
        self,
        pseudonyms: Mapping[str, str],
        documents: DocumentNames,
        persons: Iterable[str],
        names: Iterable[str],
        insisted: Collection[str],
    ) -> None:
        self._pseudonyms, self._documents = pseudonyms, documents
        # A name in a code, as in Ann Lee, is a personal name; Speaker 1 has none.
        worded = (code for code in pseudonyms if not re.search(r"\d", code))
        in_codes = [part for code in worded for part in _parts(code) if len(part) > 2]
        self._words: dict[str, str] = {}
        for spellings, placeholder in (
            ([*names, *documents.names], NAME),
            ([*persons, *insisted, *in_codes, *documents.spoken_references], PERSON),
        ):
            parts = {counting_form(part) for spelling in spellings for part in _parts(spelling)}
            forms = parts.union(*map(declined, parts))
            forms.update(*map(romanised, forms))
            self._words |= dict.fromkeys(map(key_of, forms), placeholder)
        self._stems = {stem: to for word, to in self._words.items() for stem in stems(word)}
        self._beginnings = {
            w[:end]: to for w, to in self._words.items() for end in range(2, len(w))
        }
        telling = {code: to for code, to in pseudonyms.items() if is_telling(code)}
        for code, to in telling.items():
            self._words |= dict.fromkeys(map(key_of, declined(counting_form(code))), to)
        self._words |= {key_of(code): to for code, to in telling.items()}
        self._insisted = {key_of(p) for name in insisted for p in _parts(name) if p.islower()}
        self._learned: set[str] = set()
        self._learned_beginnings: set[str] = set()
        self._codes = {code.casefold(): to for code, to in telling.items()}
        # A code with a digit is known inside a longer name too: ordS01-02.
        numbered = [code for code in self._codes if re.search(r"\d", code)]
        self._numbered = _any_of(numbered, r"(?<![\dA-ZА-Я])(?i:{})(?!\d)")
        self._japanese = _any_of(filter(JAPANESE_LETTER.search, self._words), "(?:{})")
        self._any_code = _any_of(pseudonyms, r"(?<![^\W_])({})(?![^\W_])")
        self._in_run = lru_cache(1 << 16)(self._replace_in_run)

    def learn(self, names: Iterable[str]) -> None:
        """Add names that were found by context. Of their forms, only those that no word shares."""
        for name in map(counting_form, names):
            forms = {name, *declined(name)}
            forms.update(*map(romanised, forms))
            self._learned.update(key_of(form) for form in forms if not entry_of(form).is_common)
            self._learned_beginnings.update(key_of(name)[:end] for end in range(2, len(name)))
        self._in_run.cache_clear()

    def is_personal(self, word: str) -> bool:
        """Whether it is spelled like a marked personal name or a speaker, in any case."""
        return self._words.get(key_of(word), NAME) != NAME

    def placeholder_for(self, name: str) -> str:
        return self._words.get(key_of(name), PERSON)

    def in_text(self, texts: pa.Array) -> pa.Array:
        return self.in_words(self._documents.replaced_in(texts))

    def in_words(self, texts: pa.Array) -> pa.Array:
        """As `in_text`, but for documents' names. Python sees each distinct word once."""
        encoded = texts.dictionary_encode()
        marked = pc.replace_substring_regex(encoded.dictionary, _RUN, "\0\\0\0")
        pieces = pc.split_pattern(marked, "\0")
        distinct, numbers = encode(pieces.values)
        replaced = strings(list(map(self._in_run, distinct.to_pylist()))).take(numbers)
        lists = pa.ListArray.from_arrays(pieces.offsets, replaced)
        return pc.binary_join(lists, "").take(encoded.indices)

    def in_titles(self, titles: pa.Array, in_text: Callable[[pa.Array], pa.Array]) -> pa.Array:
        """Even a code such as A or 1 is taken for one. The rest goes through `in_text`."""
        encoded = titles.dictionary_encode()
        split = [self._any_code.split(composed(title)) for title in encoded.dictionary.to_pylist()]
        rests = iter(in_text(strings([r for pieces in split for r in pieces[::2]])).to_pylist())
        for pieces in split:
            pieces[::2] = [next(rests) for _ in pieces[::2]]
            pieces[1::2] = [self._pseudonyms[code] for code in pieces[1::2]]
        return strings(list(map("".join, split))).take(encoded.indices)

    def _replace_in_run(self, run: str) -> str:
        if (code := self._codes.get(run.casefold())) and not _is_ordinary(run):
            return code
        is_broken_off = run.endswith(("...", "…"))

        def replace_part(part: re.Match[str]) -> str:
            if _PSEUDONYM.fullmatch(part[0]):
                return part[0]
            return self._placeholder(part[0], is_broken_off) or part[0]

        replaced = _PART.sub(replace_part, run)
        replaced = self._numbered.sub(lambda code: self._codes[code[0].casefold()], replaced)
        replaced = self._japanese.sub(lambda name: self._words[name[0]], composed(replaced))
        return run if replaced == composed(run) else replaced

    def _placeholder(self, word: str, is_broken_off: bool) -> str | None:
        key, is_capital = key_of(word), not word[0].islower()
        placeholder = self._words.get(key)
        if key in self._insisted:
            return placeholder
        is_long = len(key) >= _ANY_CASE_FROM or bool(JAPANESE_LETTER.match(key))
        if not is_capital and (placeholder == NAME or not is_long):
            return None
        if placeholder:
            return None if _is_ordinary(word) else placeholder
        if key in self._learned and is_long:
            return PERSON
        if is_capital and is_broken_off:
            if key in self._beginnings:
                return self._beginnings[key]
            if key in self._learned_beginnings and not entry_of(word).is_common:
                return PERSON
        placeholder = next(filter(None, map(self._stems.get, possible_stems(key))), None)
        # In lower case, what only looks like a form of a name is mostly another word: машина.
        return (
            placeholder
            if is_capital or (placeholder == PERSON and is_unknown_russian(key))
            else None
        )


def _is_ordinary(word: str) -> bool:
    return word.islower() and word.isalpha() and entry_of(word).is_common


def _parts(name: str) -> list[str]:
    """The words that a name may be known by.

    >>> _parts("Ursula von der Leyen"), _parts("ann_lee")
    (['Ursula', 'Leyen'], ['ann', 'lee'])
    """
    parts = _PART.findall(name)
    return [part for part in parts if not part.islower()] or parts


def is_telling(code: str) -> bool:
    """Whether a code in a text means its speaker. One letter or a bare number tells nothing."""
    return not code.isdigit() and (len(code) > 1 or bool(JAPANESE_LETTER.match(code)))


def _any_of(spellings: Iterable[str], around: str) -> re.Pattern[str]:
    longest_first = sorted(spellings, key=lambda spelling: (-len(spelling), spelling))
    return re.compile(around.format("|".join([*map(re.escape, longest_first), "(?!)"])))
