"""The marks of a transcript's conventions, and the tokens that its labels become."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ordcorpus.language.words import JAPANESE_LETTER, WORD_PATTERN
from ordcorpus.model.kinds import PUNCTUATION

Attributes = tuple[tuple[str, str | None], ...]

is_japanese = JAPANESE_LETTER.search

UNIT_JOINER = "_"
"""Stands between the words of a multiword unit, however they were typed: как_бы."""


@dataclass(frozen=True)
class Mark:
    """A convention: what `pattern` matches is one token of this `kind`.

    In a pattern, `{word}` stands for any word, and a group named `word` is the token's spelling.
    """

    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    kind: str
    pattern: str
    ends_sentence: bool = False
    sentence_type: str | None = None
    ends_syntagma: bool = False
    changes_speaker: bool = False
    encloses_remark: bool = False
    takes_time: bool = True
    attributes: dict[str, str] = field(default_factory=dict)


class Token(NamedTuple):
    word: str
    lc: str
    kind: str
    space: str
    attributes: Attributes = ()
    mark: Mark | None = None

    @property
    def takes_time(self) -> bool:
        if self.mark:
            return self.mark.takes_time and not self.mark.ends_sentence
        return self.kind != PUNCTUATION


def with_words(patterns: Sequence[str]) -> str:
    """Any of some marks' patterns, in which {word} stands for a word."""
    return "|".join(patterns).replace("{word}", WORD_PATTERN)
