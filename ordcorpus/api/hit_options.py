"""The options that say which hits an analysis works on, for the command line and the service."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, get_args

from ordcorpus.analyses.framework.parameters import Help, Parameter, parameters_of
from ordcorpus.api.corpus import Corpus
from ordcorpus.api.hits import Hits
from ordcorpus.errors import UsageError
from ordcorpus.messages import advise, option
from ordcorpus.search.cql.ast import Strategy


def _query(text: str) -> Help:
    return Help(text, metavar="QUERY", as_written=True)


_WINDOW = advise("Tokens on each side for {near}, or LEFT,RIGHT.  [default: 5]")
_STRATEGY = f"Which matches are hits: {', '.join(get_args(Strategy))}."


@dataclass(frozen=True)
class HitOptions:
    """What Python says with the methods and operators of `Hits`. None means not given."""

    or_: Annotated[Sequence[str], _query("Add this query's hits.")] = ()
    and_: Annotated[Sequence[str], _query("Keep the hits that this query finds too.")] = ()
    except_: Annotated[Sequence[str], _query("Drop the hits that this query finds too.")] = ()
    near: Annotated[Sequence[str], _query("Keep the hits that have this query near them.")] = ()
    not_near: Annotated[Sequence[str], _query("Drop the hits that have this query near them.")] = ()
    near_window: Annotated[str | None, Help(_WINDOW, metavar="N")] = None
    sample: Annotated[int | None, Help("Take this many hits at random.")] = None
    seed: Annotated[int | None, Help("The same seed gives the same sample.  [default: 0]")] = None
    strategy: Annotated[Strategy | None, Help(_STRATEGY, as_written=True)] = None
    default_attribute: Annotated[
        str | None, Help('What "..." alone is compared with.  [default: word]')
    ] = None

    def hits(self, corpus: Corpus, query: str) -> Hits:
        def search(query: str) -> Hits:
            return corpus.search(
                query,
                strategy=self.strategy or "standard",
                default_attribute=self.default_attribute or "word",
            )

        hits = search(query)
        for other in self.or_:
            hits |= search(other)
        for other in self.and_:
            hits &= search(other)
        for other in self.except_:
            hits -= search(other)
        left, right = self._window()
        for other in self.near:
            hits = hits.near(search(other), left=left, right=right)
        for other in self.not_near:
            hits = hits.not_near(search(other), left=left, right=right)
        return hits if self.sample is None else hits.sample(self.sample, seed=self.seed or 0)

    def _window(self) -> tuple[int, int]:
        if self.near_window is not None and not (self.near or self.not_near):
            raise UsageError(
                advise("{near_window} is for {near} and {not_near}, and neither is given")
            )
        typed = "5" if self.near_window is None else self.near_window
        if not (sides := re.fullmatch(r"(\d{1,9})(?:\s*,\s*(\d{1,9}))?", typed)):
            raise UsageError(
                advise("{near_window} is a number of tokens, or two: 3,0 is three on the left")
            )
        return int(sides[1]), int(sides[2] or sides[1])


def hit_parameters(taken: Collection[str] = ()) -> list[Parameter]:
    """`taken` has the names of an analysis's own options, which hide those of the same name."""
    return [parameter for parameter in parameters_of(HitOptions) if parameter.name not in taken]


def chosen(
    corpus: Corpus, query: str | None, on_hits: Mapping[str, Any], *, seed: int | None = None
) -> Corpus | Hits:
    """The hits or, without a query, the corpus. An analysis's own `seed` is the sample's too."""
    given = {name: value for name, value in on_hits.items() if value not in (None, ())}
    if query is not None:
        return HitOptions(**{"seed": seed, **given}).hits(corpus, query)
    if given:
        raise UsageError(option(next(iter(given)).rstrip("_")) + " needs a query")
    return corpus
