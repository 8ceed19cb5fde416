"""`Hits`: what a search gives to users."""

from typing import TYPE_CHECKING, NoReturn, get_args

from ordcorpus.analyses.framework.parameters import Help, Parameter
from ordcorpus.api.generated.hits_methods import HitsMethods
from ordcorpus.errors import UsageError, counted, missing_attribute
from ordcorpus.results.result import Result
from ordcorpus.search import refining
from ordcorpus.search.matches import Matches
from ordcorpus.search.searching import search
from ordcorpus.search.subcorpus import Boundary


def _whole(name: str, number: int) -> int:
    return Parameter(name, int, (), 0, Help("")).checked(number)


def _advice(name: str) -> str:
    """Where a method is that hits lack."""
    if name == "where":
        return "; choose the subcorpus first: corpus.where(...).search(QUERY)"
    if name in vars(Result):
        return f"; it is for a table: hits.concordance().{name}(...)"
    return ""


class Hits(HitsMethods["Hits"]):
    """A query's hits. They stay as they were found, whatever is imported later.

    `|`, `&` and `-` combine them with other hits, or with a query's.

    Example:
        >>> len(corpus.search("soup"))
        2
        >>> len(corpus.search("soup") | "onion")
        4
    """

    def __init__(self, matches: Matches) -> None:
        self._matches = matches

    def _subject(self) -> Matches:
        return self._matches

    def _hits_class(self) -> type["Hits"]:
        return Hits

    # Hidden from type checkers, which would take it to mean that any attribute exists.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> NoReturn:
            raise missing_attribute(self, name, _advice(name))

    def __len__(self) -> int:
        return self._matches.total

    def __repr__(self) -> str:
        return " ".join(
            [f"<{counted(len(self), 'hit')} for {self._matches.query}>", *self._matches.notes]
        )

    def sample(self, size: int, *, seed: int = 0) -> "Hits":
        """Take so many of the hits at random.

        Args:
            size: How many to take.
            seed: The same number gives the same sample.

        Example:
            >>> len(corpus.search("ну").sample(10, seed=1))
            10
        """
        return Hits(refining.sample(self._matches, _whole("size", size), _whole("seed", seed)))

    def near(
        self,
        query: "str | Hits",
        *,
        window: int = 5,
        left: int | None = None,
        right: int | None = None,
        boundary: Boundary = "sentence",
    ) -> "Hits":
        """Keep the hits that have a hit of the query in their windows, as in `collocates`.

        Args:
            query: A query, or its hits.
            window: Tokens on each side of a hit.
            left: Tokens before a hit, if not `window`.
            right: Tokens after a hit, if not `window`.
            boundary: Where windows stop: at the ends of the "sentence" or of the "turn".

        Example:
            >>> len(corpus.search("door").near("from", left=1, right=0))
            2
        """
        return self._by_context(query, window, left, right, boundary, wanted=True)

    def not_near(
        self,
        query: "str | Hits",
        *,
        window: int = 5,
        left: int | None = None,
        right: int | None = None,
        boundary: Boundary = "sentence",
    ) -> "Hits":
        """Keep the hits that `near` drops.

        Args:
            query: A query, or its hits.
            window: Tokens on each side of a hit.
            left: Tokens before a hit, if not `window`.
            right: Tokens after a hit, if not `window`.
            boundary: Where windows stop: at the ends of the "sentence" or of the "turn".

        Example:
            >>> len(corpus.search("door").not_near("from", left=1, right=0))
            3
        """
        return self._by_context(query, window, left, right, boundary, wanted=False)

    def _by_context(
        self,
        query: "str | Hits",
        window: int,
        left: int | None,
        right: int | None,
        boundary: Boundary,
        *,
        wanted: bool,
    ) -> "Hits":
        sides = [_whole("window", window if side is None else side) for side in (left, right)]
        if boundary not in get_args(Boundary):
            raise UsageError(f'boundary is "sentence" or "turn", not {boundary!r}')
        others = self._matches_of(query)
        return Hits(refining.near(self._matches, others, *sides, boundary=boundary, wanted=wanted))

    def __or__(self, other: "str | Hits") -> "Hits":
        return Hits(refining.combined(self._matches, self._matches_of(other), "or"))

    def __and__(self, other: "str | Hits") -> "Hits":
        return Hits(refining.combined(self._matches, self._matches_of(other), "and"))

    def __sub__(self, other: "str | Hits") -> "Hits":
        return Hits(refining.combined(self._matches, self._matches_of(other), "except"))

    def _matches_of(self, query: "str | Hits") -> Matches:
        if isinstance(query, Hits):
            return query._matches
        return search(self._matches.subcorpus, query, self._matches.strategy)

    concordance = HitsMethods.kwic
