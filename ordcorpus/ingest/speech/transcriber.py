"""A transcript's labels to tokens, by the conventions that an importer describes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

import regex

from ordcorpus.language.japanese import morphemes
from ordcorpus.language.transcripts import (
    UNIT_JOINER,
    Attributes,
    Mark,
    Token,
    is_japanese,
    with_words,
)
from ordcorpus.language.words import TOKEN_PATTERN, fold_case
from ordcorpus.model.kinds import PUNCTUATION, WORD
from ordcorpus.util.safe_regex import Expression

# Few labels recur beyond one file, and keeping more only gives the garbage collector work.
_REMEMBERED_LABELS, _REMEMBERED_TOKENS = 1 << 12, 1 << 17
_WORD_GROUP = regex.compile(r"(?<=\(\?P?[<=(]?)word(?=[>)])")


class Transcriber:
    """Splits labels. The first mark that fits wins; other text is words and punctuation.

    Each of the `units` is one token. A word in one of the `flags` lists has that attribute.
    """

    def __init__(
        self,
        marks: Sequence[Mark],
        respell: Sequence[tuple[str, str]],
        units: Sequence[str] = (),
        flags: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self.marks = marks
        self._units = {_joined(unit) for unit in units}
        self._unit_starts = {
            unit[: joint.start()]
            for unit in self._units
            for joint in re.finditer(UNIT_JOINER, unit)
        }
        self._unit_ends = {unit.rpartition(UNIT_JOINER)[2] for unit in self._units}
        self._flags = {name: set(map(_joined, words)) for name, words in (flags or {}).items()}
        self._respell = [(Expression(old), new) for old, new in respell]
        self._marks = {f"mark{number}": mark for number, mark in enumerate(marks)}
        self._token = Expression(*(mark.pattern for mark in marks), join=_token_pattern)
        self._spelling_groups: dict[str | None, str] = {
            group: f"{group}_word"
            for group in self._marks
            if f"{group}_word" in self._token.compiled.groupindex
        }
        changes = [mark.pattern for mark in marks if mark.changes_speaker]
        self._speaker_change = Expression(
            *changes, join=lambda patterns: "|".join([*patterns, "(?!)"])
        )
        # Speech repeats its words, and a word tier its labels.
        self.tokens = lru_cache(_REMEMBERED_LABELS)(self._tokens)
        self._tokens_of = lru_cache(_REMEMBERED_TOKENS)(self._classified)

    def speaker_codes(self, label: str) -> tuple[list[str], list[str]]:
        """A speaker label's codes, and the signs that join them."""
        codes, signs, position = [], [], 0
        for sign in self._speaker_change.matches(label):
            codes.append(label[position : sign.start()].strip())
            signs.append(sign[0])
            position = sign.end()
        return [*codes, label[position:].strip()], signs

    def _tokens(self, label: str, *, segment: bool = False) -> tuple[Token, ...]:
        """Split a label. With `segment`, MeCab splits the words in Japanese script further."""
        for old, new in self._respell:
            label = old.sub(new, label)
        tokens: list[Token] = []
        for match in self._token.matches(label):
            group = match.lastgroup
            word = match[self._spelling_groups[group]] if group in self._spelling_groups else None
            tokens += self._tokens_of(match[0], word, group, segment)
        if tokens and not tokens[-1].space:
            tokens[-1] = _spaced(tokens[-1])
        if self._unit_ends.isdisjoint([token.lc for token in tokens]):
            return tuple(tokens)
        return tuple(self._with_units(tokens))

    def _with_units(self, tokens: list[Token]) -> Iterator[Token]:
        """Join the words of each listed unit. The longest wins, and a mark between parts them."""
        first = 0
        while first < len(tokens):
            token, end = tokens[first], first + 1
            spelling = token.word
            for following in range(first + 1, len(tokens)):
                if fold_case(spelling) not in self._unit_starts or tokens[following].mark:
                    break
                spelling += UNIT_JOINER + tokens[following].word
                if fold_case(spelling) in self._units and not tokens[first].mark:
                    token, end = self._plain(spelling, tokens[following].space), following + 1
            yield token
            first = end

    def _classified(
        self, typed: str, word: str | None, group: str | None, segment: bool
    ) -> tuple[Token, ...]:
        """The tokens of one match, which is `typed` with the white space after it."""
        if not (word := word or typed.rstrip()):
            return ()
        space = " " if typed[-1:].isspace() else ""
        if mark := self._marks.get(group or ""):
            word, attributes = " ".join(word.split()), tuple(mark.attributes.items())
            return (Token(word, fold_case(word), mark.kind, space, attributes, mark),)
        if segment and is_japanese(word):
            analysed = morphemes(word)
            return tuple(
                self._plain(surface, "" if number < len(analysed) else space, tuple(values.items()))
                for number, (surface, values) in enumerate(analysed, 1)
            )
        return (self._plain(word, space),)

    def _plain(self, word: str, space: str, attributes: Attributes = ()) -> Token:
        lc, kind = fold_case(word) or word, WORD if word[0].isalnum() else PUNCTUATION
        if self._units and kind == WORD and UNIT_JOINER in lc:
            # A lemmatiser would inflect the last word: в_общий.
            attributes += (("lemma", lc), ("pos", ""))
        attributes += tuple((name, "yes") for name, words in self._flags.items() if lc in words)
        return Token(word, lc, kind, space, attributes)


def _token_pattern(marks: Sequence[str]) -> str:
    # An empty group closes each choice, and no two share a group, so `lastgroup` names it.
    choices = [
        f"(?:{_WORD_GROUP.sub(f'mark{number}_word', pattern)})(?P<mark{number}>)"
        for number, pattern in enumerate(marks)
    ]
    either = with_words([*choices, f"(?:{TOKEN_PATTERN})(?P<plain>)"])
    return rf"(?:{either})\s*+"


def _spaced(token: Token) -> Token:
    return Token(token.word, token.lc, token.kind, " ", token.attributes, token.mark)


def _joined(words: str) -> str:
    return UNIT_JOINER.join(fold_case(words).split())
