"""A query of plain words: ну вот."""

import re
from functools import cache

from ordcorpus.errors import QueryError
from ordcorpus.index.index import Index
from ordcorpus.language.counting_forms import INVISIBLE, counting_form
from ordcorpus.language.words import UNSPACED_LETTER
from ordcorpus.model.kinds import NOT_MARKS
from ordcorpus.search.cql.ast import (
    AllOf,
    Alternatives,
    Comparison,
    Condition,
    Not,
    Pattern,
    Repeat,
    Sequence,
    TokenPattern,
)
from ordcorpus.search.cql.patterns import NOTHING, alternatives, sequence
from ordcorpus.search.match.conditions import one_of, type_test
from ordcorpus.search.match.spellings import other_spellings

MOST_WORDS = 100
LONGEST_PHRASE = 120
_LONGEST_UNIT = 4
_OPENING = r"(?:[\s(@]|\?\w+\)|MU\b|meet\b|union\b|\w+:)*+"
_STRUCTURE = r"<[\w'][^<]*/\s*+>"
_HEAD = r"_\s*+!?-[^\s>]*->"
_CQL = re.compile(
    rf"""["\[\]“”]|{_STRUCTURE}|^{_OPENING}(?:'.*'(?!\w)|<[\w'/].*(/\s*>|>\s*\S)|{_HEAD})""",
    re.DOTALL,
)


def is_plain(text: str) -> bool:
    return not _CQL.search(text)


class PlainWords:
    """Matches `lc`, steps over transcription marks, and finds words however they were split."""

    def __init__(self, text: str, index: Index) -> None:
        self._text, self._index = text, index
        self._places = list(re.finditer(r"\S+", text))
        self._words = [counting_form(match[0]) for match in self._places]
        self._marks = Repeat(TokenPattern(Not(one_of("kind", NOT_MARKS))), 0, None)
        self._known = cache(self._token_spelled)
        self._from = cache(self._words_from)
        self.absent: list[str] = []
        """A note for each word that the corpus does not have, last word first."""

    def pattern(self) -> Pattern:
        if not self._words:
            raise QueryError("the query is empty", self._text, 0, 0, "Type a word, or CQL.")
        if len(self._words) > MOST_WORDS:
            raise QueryError(
                f"over {MOST_WORDS} words", self._text, *self._places[MOST_WORDS].span()
            )
        return self._from(0)

    def _words_from(self, first: int) -> Pattern:
        """The rest of the query, in which several words may be one token, as in как_бы."""
        ways = []
        for last in range(first + 1, min(first + _LONGEST_UNIT, len(self._words)) + 1):
            if last == first + 1:
                head = self._word(first)
            else:
                words = self._words[first:last]
                units = [c for joiner in "_ " if (c := self._known(joiner.join(words)))]
                if not units:
                    continue
                head = alternatives(*map(TokenPattern, units))
            rest = [self._marks, self._from(last)] if last < len(self._words) else []
            ways.append(sequence(head, *rest))
        return alternatives(*ways)

    def _word(self, number: int) -> Pattern:
        word = self._words[number]
        whole = self._known(word)
        # MeCab takes 気がつく for one word here and for three there.
        if whole and not UNSPACED_LETTER.search(word):
            return TokenPattern(whole)
        if spelled := self._in_pieces(word):
            return spelled
        typed = self._places[number]
        if compared := re.fullmatch(r"(\w+)(!?=)(.+)", typed[0]):
            advice = f'Write [{compared[1]}{compared[2]}"{compared[3]}"].'
            raise QueryError(
                "a condition needs brackets and quotes", self._text, *typed.span(), advice
            )
        if re.search(r"\w\.?[*+]|\*\w\w|\w\|\w", word):
            wildcards = re.sub(r"(?<![.\])])\*", ".*", word)
            advice = f'For a pattern, write [lc="{wildcards}"].'
            raise QueryError("plain words are taken literally", self._text, *typed.span(), advice)
        self.absent.append(f"The corpus has no word {typed[0]}.{self._advice(word)}")
        return NOTHING

    def _advice(self, word: str) -> str:
        vocabularies = self._index.vocabularies
        if others := list(filter(self._known, other_spellings(word, vocabularies["lc"]))):
            return f" Did you mean {others[0]}?"
        if "lemma" not in self._index.attributes:
            return ""
        lemmas = vocabularies["lemma"]
        spellings = [word] if lemmas.find(word) else other_spellings(word, lemmas)
        return f' For its forms, write [lemma="{spellings[0]}"].' if spellings else ""

    def _token_spelled(self, spelling: str) -> Condition | None:
        """The condition for a token, if the corpus has one."""
        if not self._index.vocabularies["lc"].find(spelling):
            return None
        # A vocabulary still lists the words of documents that were removed.
        condition = one_of("lc", (spelling,))
        test = type_test(condition, self._index)
        return condition if any(test(s).any() for s in self._index.segments) else None

    def _in_pieces(self, word: str) -> Pattern | None:
        """Every way to spell a word with tokens that touch: 熱意に, or да followed by a comma."""
        if len(word) > LONGEST_PHRASE:
            cause = f"over {LONGEST_PHRASE} characters without a space"
            raise QueryError(cause, self._text, 0, len(self._text), "Search for a part of it.")
        touching = Comparison("space", f"[{INVISIBLE}]*")
        rests: dict[int, Pattern] = {}
        for start in reversed(range(len(word))):
            ways: list[Pattern] = []
            for end in (len(word), *rests):
                if not (condition := self._known(word[start:end])):
                    continue
                if end == len(word):
                    ways.append(TokenPattern(condition))
                else:
                    # A transcript puts a space before its question mark, and a typist does not.
                    joined = AllOf((condition, touching)) if word[end].isalnum() else condition
                    ways.append(Sequence((TokenPattern(joined), rests[end])))
            if ways:
                rests[start] = ways[0] if len(ways) == 1 else Alternatives(tuple(ways))
        return rests.get(0)
