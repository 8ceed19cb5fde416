"""A transcript's labels to tokens, by the conventions that an importer describes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial

import regex

from ordcorpus.formats.speech.tier_building import ALIGNER_MARKS
from ordcorpus.ingest.speech.segmenters import Segmenter
from ordcorpus.ingest.speech.signs import (
    NOTHING_CARRIED,
    Carried,
    Occurrence,
    PlacedToken,
    SignReader,
)
from ordcorpus.language.counting_forms import counting_form
from ordcorpus.language.transcripts import (
    UNIT_JOINER,
    Attributes,
    Mark,
    Sign,
    Token,
    named_choices,
    non_speech_pattern,
    with_words,
)
from ordcorpus.language.words import ADDRESS_PATTERN, BEFORE_ADDRESS, TOKEN_PATTERN, UNSPACED_LETTER
from ordcorpus.model.kinds import COMMENT, COUNTED_KINDS, PUNCTUATION, WORD
from ordcorpus.util.safe_regex import Expression

# Few labels recur beyond one file, and keeping more only gives the garbage collector work.
_REMEMBERED_LABELS, _REMEMBERED_TOKENS = 1 << 12, 1 << 17
# The first look spares most words the attempt. The last leaves ma.de=ka to a field spelling.
_ADDRESS = rf"(?=[\w%+-]{{1,64}}+[.:@]\S){ADDRESS_PATTERN}(?![=:~·'’.]\p{{Ll}}|[˥-˩])"


class Transcriber:
    """Splits labels. The first mark that fits wins; other text is words and punctuation.

    Each of the `units` is one token. A word in one of the `flags` lists has that attribute.
    Where the pattern `word` fits, it says how far a word goes.
    """

    def __init__(
        self,
        marks: Sequence[Mark],
        respell: Sequence[tuple[str, str]],
        units: Sequence[str] = (),
        flags: Mapping[str, Sequence[str]] | None = None,
        signs: Sequence[Sign] = (),
        word: str = "",
        non_speech: Sequence[str] = (),
    ) -> None:
        self._non_speech = Expression(non_speech_pattern(non_speech))
        if signs:
            # Their brackets must not be taken for signs of overlap or doubt.
            marks = [Mark(COMMENT, non_speech_pattern(non_speech), non_speech=True), *marks]
        without_signs = [*(mark.pattern for mark in marks), rf"(?<![\p{{LC}}\d]){_ADDRESS}"]
        self._signs = SignReader(signs, without_signs) if signs else None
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
        patterns = (mark.pattern for mark in marks)
        self._token = Expression(*patterns, join=partial(_token_pattern, word))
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
        self._whole = lru_cache(_REMEMBERED_TOKENS)(self._one_token)

    def speaker_codes(self, label: str) -> tuple[list[str], list[str]]:
        """A speaker label's codes, and the signs that join them."""
        codes, signs, position = [], [], 0
        for sign in self._speaker_change.matches(label):
            codes.append(label[position : sign.start()].strip())
            signs.append(sign[0])
            position = sign.end()
        return [*codes, label[position:].strip()], signs

    @property
    def has_signs(self) -> bool:
        return self._signs is not None

    def without_signs(self, label: str) -> str:
        return self._signs.bare(label).text if self._signs else label

    def carried(self, labels: Sequence[str]) -> dict[int, Carried]:
        """What those of one speaker's labels, by their numbers, share with their neighbours."""
        return self._signs.carried(list(map(self._respelled, labels))) if self._signs else {}

    def unpaired(self, labels: Sequence[str]) -> dict[int, list[Occurrence]]:
        """The signs without a partner, here or nearby, by the numbers of a tier's labels."""
        carried = self.carried(labels)
        return {
            number: signs
            for number, label in enumerate(labels)
            if self._signs
            and (signs := self._signs.unpaired(label, carried.get(number, NOTHING_CARRIED)))
        }

    def without_aligner_marks(self, tokens: Sequence[Token]) -> list[Token]:
        """An aligner writes sil for a silence, but in Nafsan that is a word."""
        return [
            self._plain(token.word, token.space)
            if token.mark and token.word in ALIGNER_MARKS
            else token
            for token in tokens
        ]

    def as_divided(self, label: str, words: Sequence[str]) -> list[Token] | None:
        """One token for each of the words. None if they do not spell the label."""
        tokens, position = [], 0
        for word in words:
            if not label.startswith(word, position):
                return None
            end = position = position + len(word)
            while label[position : position + 1].isspace():
                position += 1
            tokens.append(self._whole(word, "" if end == position < len(label) else " "))
        return tokens if position == len(label) else None

    def _one_token(self, word: str, space: str) -> Token:
        """A word is one even if it is spelled as a mark is, as "sil" is."""
        tokens = () if word.isalpha() else self.tokens(word)
        return tokens[0]._replace(space=space) if len(tokens) == 1 else self._plain(word, space)

    def may_be_speech(self, token: Token) -> bool:
        """Whether a token is a comment whose words someone may have said."""
        if token.kind != COMMENT or token.mark is None or token.mark.non_speech:
            return False
        return any(map(str.isalpha, token.word)) and not self._non_speech.search(token.word)

    def _respelled(self, label: str) -> str:
        for old, new in self._respell:
            label = old.sub(new, label)
        return label

    def _tokens(
        self, label: str, *, segment: Segmenter | None = None, carried: Carried = NOTHING_CARRIED
    ) -> tuple[Token, ...]:
        """Split a label. `segment` divides what is in a script without spaces further."""
        label = self._respelled(label)
        if self._signs and ((bare := self._signs.bare(label)).signs or carried.from_before):
            tokens = self._signs.as_typed(label, self._placed(bare.text, segment), carried)
        else:
            tokens = []
            for match in self._token.matches(label):
                tokens += self._matched(match, segment)
        if tokens and not tokens[-1].space:
            tokens[-1] = _spaced(tokens[-1])
        if self._unit_ends.isdisjoint([token.lc for token in tokens]):
            return tuple(tokens)
        return tuple(self._with_units(tokens))

    def _matched(self, match: regex.Match[str], segment: Segmenter | None) -> tuple[Token, ...]:
        group = match.lastgroup
        word = match[self._spelling_groups[group]] if group in self._spelling_groups else None
        return self._tokens_of(match[0], word, group, segment)

    def _placed(self, text: str, segment: Segmenter | None) -> list[PlacedToken]:
        placed = []
        for match in self._token.matches(text):
            tokens = self._matched(match, segment)
            start, last_end = match.start(), match.start() + len(match[0].rstrip())
            for number, token in enumerate(tokens, 1):
                end = last_end if number == len(tokens) else start + len(token.word)
                placed.append(PlacedToken(start, end, token))
                start = end
        return placed

    def _with_units(self, tokens: list[Token]) -> Iterator[Token]:
        """Join the words of each listed unit. The longest wins, and a mark between parts them."""
        first = 0
        while first < len(tokens):
            token, end = tokens[first], first + 1
            spelling, lc = token.word, token.lc
            for following in range(first + 1, len(tokens)):
                if lc not in self._unit_starts or tokens[following].mark:
                    break
                spelling += UNIT_JOINER + tokens[following].word
                lc += UNIT_JOINER + tokens[following].lc
                if lc in self._units and not tokens[first].mark:
                    unit = self._plain(lc, tokens[following].space)
                    token, end = unit._replace(word=spelling), following + 1
            yield token
            first = end

    def _classified(
        self, typed: str, word: str | None, group: str | None, segment: Segmenter | None
    ) -> tuple[Token, ...]:
        """The tokens of one match, which is `typed` with the white space after it."""
        if not (word := word or typed.rstrip()):
            return ()
        space = " " if typed[-1:].isspace() else ""
        if mark := self._marks.get(group or ""):
            word = " ".join(word.split())
            lc = counting_form(word)
            flags = self._flags_of(lc) if mark.kind in COUNTED_KINDS else ()
            attributes = (*mark.attributes.items(), *flags)
            return (Token(word, lc, mark.kind, space, attributes, mark),)
        if segment and UNSPACED_LETTER.search(word):
            analysed = segment(word)
            return tuple(
                self._plain(surface, "" if number < len(analysed) else space, tuple(values.items()))
                for number, (surface, values) in enumerate(analysed, 1)
            )
        return (self._plain(word, space),)

    def _plain(self, word: str, space: str, attributes: Attributes = ()) -> Token:
        lc, kind = counting_form(word) or word, WORD if any(map(str.isalnum, word)) else PUNCTUATION
        if self._units and kind == WORD and UNIT_JOINER in lc:
            # A lemmatiser would inflect the last word: в_общий.
            attributes += (("lemma", lc), ("pos", ""))
        return Token(word, lc, kind, space, attributes + self._flags_of(lc))

    def _flags_of(self, lc: str) -> Attributes:
        return tuple((name, "yes") for name, words in self._flags.items() if lc in words)


def _token_pattern(word: str, marks: Sequence[str]) -> str:
    plain = "|".join(filter(None, (_ADDRESS, BEFORE_ADDRESS, word, TOKEN_PATTERN)))
    either = with_words([*named_choices("mark", marks, "word"), f"(?:{plain})(?P<plain>)"])
    return rf"(?:{either})\s*+"


def _spaced(token: Token) -> Token:
    return Token(token.word, token.lc, token.kind, " ", token.attributes, token.mark)


def _joined(words: str) -> str:
    return UNIT_JOINER.join(counting_form(words).split())
