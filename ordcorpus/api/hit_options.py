"""The options that say which hits an analysis works on, for the command line and the service."""

import re
from collections.abc import Collection
from typing import Any, get_args

from ordcorpus.api.corpus import Corpus
from ordcorpus.api.hits import Hits
from ordcorpus.errors import UsageError
from ordcorpus.search.cql.ast import Strategy

QUERIES = {
    "--or": "Add this query's hits.",
    "--and": "Keep the hits that this query finds too.",
    "--except": "Drop the hits that this query finds too.",
    "--near": "Keep the hits that have this query near them.",
    "--not-near": "Drop the hits that have this query near them.",
}
VALUES: dict[str, tuple[type, str, str]] = {
    "--near-window": (str, "N", "Tokens on each side for --near, or LEFT,RIGHT.  [default: 5]"),
    "--sample": (int, "N", "Take this many hits at random."),
    "--seed": (int, "N", "The same seed gives the same sample.  [default: 0]"),
    "--strategy": (str, "NAME", f"Which matches are hits: {', '.join(get_args(Strategy))}."),
    "--default-attribute": (str, "NAME", 'What "..." alone is compared with.  [default: word]'),
}


def option_name(flag: str) -> str:
    name = flag[2:].replace("-", "_")
    return f"{name}_" if flag in QUERIES else name


def chosen(
    corpus: Corpus, query: str | None, options: dict[str, Any], taken: Collection[str] = ()
) -> Corpus | Hits:
    """The hits or, without a query, the corpus. Takes the options on hits out of `options`."""
    flags = [flag for flag in (*QUERIES, *VALUES) if option_name(flag) not in taken]
    given = {
        f: value for f in flags if (value := options.pop(option_name(f), None)) not in (None, ())
    }
    if query is None:
        if given:
            raise UsageError(f"{next(iter(given))} needs a query")
        return corpus
    how = {option_name(f): given[f] for f in ("--strategy", "--default-attribute") if f in given}
    hits = corpus.search(query, **how)
    for flag, combine in (
        ("--or", Hits.__or__),
        ("--and", Hits.__and__),
        ("--except", Hits.__sub__),
    ):
        for other in given.get(flag, ()):
            hits = combine(hits, corpus.search(other, **how))
    if "--near-window" in given and not given.keys() & {"--near", "--not-near"}:
        raise UsageError("--near-window is for --near and --not-near, and neither is given")
    sides = re.fullmatch(r"(\d{1,9})(?:\s*,\s*(\d{1,9}))?", given.get("--near-window", "5"))
    if not sides:
        raise UsageError("--near-window is a number of tokens, or two: 3,0 is three on the left")
    for flag, keep in (("--near", Hits.near), ("--not-near", Hits.not_near)):
        for other in given.get(flag, ()):
            context = corpus.search(other, **how)
            hits = keep(hits, context, left=int(sides[1]), right=int(sides[2] or sides[1]))
    if "--sample" in given:
        hits = hits.sample(given["--sample"], seed=given.get("--seed") or options.get("seed") or 0)
    return hits
