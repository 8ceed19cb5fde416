"""What the lexicons tell of a pattern: which segments may hold it, and how common a token is."""

from functools import reduce
from itertools import islice
from operator import and_, or_

import numpy as np

from ordcorpus.index.lexicon import LEFT_OUT
from ordcorpus.index.tags import TAGGED_ATTRIBUTE
from ordcorpus.index.token_types import TokenTypes
from ordcorpus.search.cql.ast import Alternatives, Pattern, Repeat, Sequence, TokenPattern
from ordcorpus.search.match.conditions import TypeTest
from ordcorpus.search.plan.pattern_finder import PatternFinder
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.util.arrays import Ints

_EVERY = -1


class LexiconLookup:
    def __init__(self, finder: PatternFinder, subcorpus: Subcorpus) -> None:
        self._finder, self._subcorpus, self._index = finder, subcorpus, subcorpus.index
        self._types: dict[tuple[TypeTest, TokenTypes], Ints] = {}
        self._holders: dict[Pattern, int] = {}

    def total(self) -> int | None:
        """The hits of a single token in the whole corpus, unless its segments know better."""
        token, subcorpus = self._finder.only_token, self._subcorpus
        if token is None or not subcorpus.is_whole or subcorpus.resources.client:
            return None
        test = self._finder.binder.type_test(token)
        if test is None or LEFT_OUT in test.attributes or test.attributes == {TAGGED_ATTRIBUTE}:
            return None
        tables = self._index.all_types
        return sum(table.frequency_of(self._types_in(table, test)) for table in tables)

    def scopes(self) -> list[Scope]:
        """Those that may have a match, and at least one, so that a count has a share."""
        if not self._index.lexicons:
            return self._subcorpus.scopes
        size = len(self._index.segments)
        holders = self._holding(self._finder.relaxed) & (every := (1 << size) - 1)
        if holders == every:
            return self._subcorpus.scopes
        packed = np.frombuffer(holders.to_bytes(size // 8 + 1, "little"), np.uint8)
        numbers = np.unpackbits(packed, bitorder="little").nonzero()[0]
        scopes_of = self._subcorpus.scopes_of
        return list(scopes_of(numbers.tolist())) or list(islice(scopes_of(range(size)), 1))

    def _holding(self, pattern: Pattern) -> int:
        """A bit for each segment that has all the rare tokens which some match needs."""
        if pattern not in self._holders:
            match pattern:
                case Sequence(items):
                    holders = reduce(and_, map(self._holding, items), _EVERY)
                case Alternatives(items):
                    holders = reduce(or_, map(self._holding, items), 0)
                case Repeat(item, least) if least:
                    holders = self._holding(item)
                case TokenPattern(condition):
                    holders = self._passing(self._finder.binder.type_test(condition))
                case _:
                    holders = _EVERY
            self._holders[pattern] = holders
        return self._holders[pattern]

    def _passing(self, test: TypeTest | None) -> int:
        if test is None or not test.is_narrow or LEFT_OUT in test.attributes:
            return _EVERY
        lacking = 0
        for lexicon, numbers in self._index.lexicons:
            held = lexicon.holders(self._types_in(lexicon, test))
            lacking |= (held ^ ((1 << len(numbers)) - 1)) << numbers.start
        return ~lacking

    def _types_in(self, table: TokenTypes, test: TypeTest) -> Ints:
        if (test, table) not in self._types:
            self._types[test, table] = test.token_types(table)
        return self._types[test, table]
