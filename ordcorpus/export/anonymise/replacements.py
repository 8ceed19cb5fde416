"""Names and speaker codes, found in any text and replaced."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.export.anonymise.document_names import DocumentNames
from ordcorpus.export.anonymise.name_forms import (
    declined,
    is_unknown_russian,
    possible_stems,
    stems,
)
from ordcorpus.language.words import JAPANESE_LETTER, fold_case, fold_diacritics
from ordcorpus.model.values import composed
from ordcorpus.util.arrays import encode, strings

PERSON, NAME = "PERSON", "NAME"

_RUN = r"[\pL\pN\pM]+(?:[-_][\pL\pN\pM]+)*(?:-?(?:\.\.\.|…))?"
_PART = re.compile(r"(?:[^\W_]|[\u0300-\u036f\u00ad])+")
_PSEUDONYM = re.compile(rf"{NAME}\d*|document\d+")
# Anything shorter is a name only with its capital: I, Al, Ян.
_ANY_CASE_FROM = 3


def _key(text: str) -> str:
    return fold_diacritics(fold_case(text))


class Replacements:
    """Takes the pseudonyms of speakers and of documents, and the spellings of names."""

    def __init__(
        self,
        pseudonyms: Mapping[str, str],
        documents: DocumentNames,
        persons: Iterable[str],
        names: Iterable[str],
    ) -> None:
        self._pseudonyms, self._documents = pseudonyms, documents
        # A name in a code, as in Ann Lee, is a personal name; Speaker 1 has none.
        worded = (code for code in pseudonyms if not re.search(r"\d", code))
        in_codes = [part for code in worded for part in _parts(code) if len(part) > 2]
        self._words: dict[str, str] = {}
        for spellings, placeholder in (
            ([*names, *documents.names], NAME),
            ([*persons, *in_codes, *documents.spoken_references], PERSON),
        ):
            parts = {fold_case(part) for spelling in spellings for part in _parts(spelling)}
            forms = parts.union(*map(declined, parts))
            self._words |= dict.fromkeys(map(_key, forms), placeholder)
        self._stems = {stem: to for word, to in self._words.items() for stem in stems(word)}
        self._beginnings = {
            w[:end]: to for w, to in self._words.items() for end in range(2, len(w))
        }
        telling = {code: to for code, to in pseudonyms.items() if is_telling(code)}
        self._words |= {_key(code): to for code, to in telling.items()}
        self._codes = {code.casefold(): to for code, to in telling.items()}
        # A code with a digit is known inside a longer name too: ordS01-02.
        numbered = [code for code in self._codes if re.search(r"\d", code)]
        self._numbered = _any_of(numbered, r"(?<![\dA-ZА-Я])(?i:{})(?!\d)")
        self._japanese = _any_of(filter(JAPANESE_LETTER.search, self._words), "(?:{})")
        self._any_code = _any_of(pseudonyms, r"(?<![^\W_])({})(?![^\W_])")
        self._in_run = lru_cache(1 << 16)(self._replace_in_run)
        self._in_title = lru_cache(1 << 16)(self._replace_in_title)

    def in_text(self, texts: pa.Array) -> pa.Array:
        """Python sees each distinct word once."""
        encoded = texts.dictionary_encode()
        unreferenced = self._documents.replaced_in(encoded.dictionary)
        marked = pc.replace_substring_regex(unreferenced, _RUN, "\0\\0\0")
        pieces = pc.split_pattern(marked, "\0")
        distinct, numbers = encode(pieces.values)
        replaced = strings(list(map(self._in_run, distinct.to_pylist()))).take(numbers)
        lists = pa.ListArray.from_arrays(pieces.offsets, replaced)
        return pc.binary_join(lists, "").take(encoded.indices)

    def in_titles(self, titles: pa.Array) -> pa.Array:
        """As `in_text`, but even a code such as A or 1 is taken for one."""
        encoded = titles.dictionary_encode()
        return strings(list(map(self._in_title, encoded.dictionary.to_pylist()))).take(
            encoded.indices
        )

    def _replace_in_title(self, title: str) -> str:
        pieces = self._any_code.split(composed(title))
        pieces[::2] = self.in_text(strings(pieces[::2])).to_pylist()
        pieces[1::2] = [self._pseudonyms[code] for code in pieces[1::2]]
        return "".join(pieces)

    def _replace_in_run(self, run: str) -> str:
        if code := self._codes.get(run.casefold()):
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
        key, is_capital = _key(word), not word[0].islower()
        placeholder = self._words.get(key)
        if not is_capital and (placeholder == NAME or len(key) < _ANY_CASE_FROM):
            return None
        if placeholder or (
            is_capital and is_broken_off and (placeholder := self._beginnings.get(key))
        ):
            return placeholder
        placeholder = next(filter(None, map(self._stems.get, possible_stems(key))), None)
        # In lower case, what only looks like a form of a name is mostly another word: машина.
        return (
            placeholder
            if is_capital or (placeholder == PERSON and is_unknown_russian(key))
            else None
        )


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
