"""Results whose rows lead to the hits that they count."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Self, TypeVar

from ordcorpus.api.chaining import converted
from ordcorpus.errors import UsageError, listing
from ordcorpus.results.result import Result
from ordcorpus.search.matches import Matches

SomeHits = TypeVar("SomeHits")
"""`Hits`. That class imports these results for its methods, so they are told of it by them."""


@dataclass(frozen=True, repr=False)
class ResultWithHits(Result, Generic[SomeHits]):
    """A result whose rows count occurrences."""

    _hits_class: Callable[[Matches], SomeHits] = field(kw_only=True, compare=False)

    @classmethod
    def _with_hits(cls, result: Result, hits_class: Callable[[Matches], SomeHits]) -> Self:
        return converted(result, cls, _hits_class=hits_class)

    def side(self, name: str) -> "ResultWithHits[SomeHits]":
        """A side table, as a result of its own."""
        side = replace(super().side(name), row_hits=self.row_hits)
        return ResultWithHits._with_hits(side, self._hits_class)

    def hits(self, row: int | Mapping[str, Any]) -> SomeHits:
        """The `Hits` that a row counts. There are exactly as many as its frequency says.

        A collocate's or a sequence's hit is the stretch from it to the query's hit. A word that
        holds a letter twice is given twice. A row that counts types has the first token of each.

        Args:
            row: The row's number, from 0; or the row as iteration gives it; or a dictionary
                with enough of its cells to tell it from the others.

        Example:
            >>> words = corpus.where(language="en").freq(limit=2)
            >>> [(row["item"], row["frequency"], len(words.hits(row))) for row in words]
            [('the', 173, 173), ('as', 164, 164)]
            >>> {line["match"].lower() for line in words.hits(0).concordance()}
            {'the'}
        """
        if self.row_hits is None:
            raise UsageError("a pickled result has no hits; run the analysis again")
        side, drilldown = self.provenance.get("table"), self.row_hits.drilldown
        if not drilldown.leads_from(side):
            table = f'the table "{side}"' if side else "the main table"
            others = f"; those of {listing(drilldown.sides)} do" if drilldown.sides else ""
            raise UsageError(f"the rows of {table} do not lead to hits{others}")
        return self._hits_class(self.row_hits.of_row(self.table, row))
