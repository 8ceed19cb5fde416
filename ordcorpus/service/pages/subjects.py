"""What an address is about, and the call that makes its result."""

from dataclasses import dataclass, replace
from pathlib import Path

from ordcorpus.api.corpus import Corpus
from ordcorpus.api.hits import Hits
from ordcorpus.errors import UsageError
from ordcorpus.service.api.calls import STUDY, AnalysisCall
from ordcorpus.service.pages.address import ON_HITS, TICKED, Address
from ordcorpus.service.pages.catalogue import MenuItem
from ordcorpus.service.pages.drilldown import follow
from ordcorpus.service.pages.query_form import BUILDER

_PAGES_OWN = (
    "where",
    "query",
    "row",
    "page",
    "table",
    "run",
    "pasted",
    "format",
    "limit",
    "offset",
    "order",
    "layout",
    "coding",
    "values",
)
_NEAR_WINDOW = 5
CONTEXT = 12
"""A page is wider than a terminal."""


@dataclass(frozen=True)
class PageCall(AnalysisCall):
    """Beyond the API's calls, it knows ticked values and the rows that were followed."""

    address: Address = Address("", "")  # noqa: RUF009

    @classmethod
    def for_view(
        cls, offer: MenuItem, address: Address, folder: Path, **more: object
    ) -> "PageCall":
        """`more` has parameters of the API, such as `limit`."""
        items = [
            (name, value)
            for name, value in address.pairs
            if name not in _PAGES_OWN and not name.startswith((TICKED, ON_HITS, BUILDER))
        ]
        items += [(name, str(value)) for name, value in more.items() if value]
        if offer.command == "kwic" and not address.get("context"):
            items.append(("context", str(CONTEXT)))
        if offer.command == "keywords":
            # It only passes the query on to the other tabs.
            address = address.without_hits()
        table = None
        if pasted := address.get("pasted"):
            if address.with_hits("").pairs:
                raise UsageError("a pasted table takes no query or subcorpus; clear one of them")
            table = folder / "pasted table.txt"
            table.write_bytes(pasted.encode(errors="replace"))
        elif address.has_hits and not offer.is_study:
            items.append(("query", address.get("query") or address.get("row")))
        if offer.is_study:
            items.append(("name", offer.command))
        call = AnalysisCall.of(STUDY if offer.is_study else offer.command, items, upload=table)
        first, *later = call.steps
        if offer.is_study and (query := address.get("query")):
            first = replace(first, options={**first.options, "query": query})
        return replace(cls((first, *later), call.shared, call.upload), address=address)

    def subject(self, corpus: Corpus) -> Corpus | Hits:
        address, steps = self.address, self.address.steps()
        searched = subcorpus(corpus, address)
        subject: Corpus | Hits = searched
        if self.command != STUDY and (query := address.get("query")):
            strategy = (steps[0].options if steps else address).get(f"{ON_HITS}strategy")
            subject = searched.search(query, strategy=strategy or "standard")  # type: ignore[arg-type]
        for step in steps:
            subject = Hits(follow(_refined(subject, step.options)._subject(), step))
        return _refined(subject, address)


def subcorpus(corpus: Corpus, address: Address) -> Corpus:
    ticked, conditions = address.under(TICKED), address.all("where")
    values = {field: ticked.all(field) for field in dict(ticked.pairs)}
    return corpus.where(*conditions, **values) if conditions or values else corpus


def _refined(hits: Corpus | Hits, address: Address) -> Corpus | Hits:
    options = address.under(ON_HITS)
    if not isinstance(hits, Hits):
        if options.pairs:
            raise UsageError("samples, nearness and strategies are for hits; type a query too")
        return hits
    for name, keep in (("near", Hits.near), ("not_near", Hits.not_near)):
        if query := options.get(name):
            hits = keep(hits, query, window=options.number("window", _NEAR_WINDOW))
    if options.get("sample"):
        hits = hits.sample(options.number("sample", 1, 1), seed=options.number("seed", 0))
    return hits
