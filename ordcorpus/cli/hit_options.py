"""The options that say which hits a command works on."""

from collections.abc import Collection
from typing import Any

import click

from ordcorpus.corpus import Corpus
from ordcorpus.errors import UsageError
from ordcorpus.hits import Hits


def hit_options(taken: Collection[str] = ()) -> list[click.Option]:
    """`taken` has the names of the command's own options, such as a seed that it shares."""
    options = [
        click.Option(["--sample"], type=int, metavar="N", help="Take this many hits at random."),
        click.Option(["--seed"], default=0, metavar="N", help="The same seed, the same sample."),
    ]
    return [option for option in options if option.name not in taken]


def chosen(
    corpus: Corpus, query: str | None, options: dict[str, Any], taken: Collection[str] = ()
) -> Corpus | Hits:
    """The hits or, without a query, the corpus. Takes the options on hits out of `options`."""
    size = options.pop("sample", None)
    seed = options["seed"] if "seed" in taken else options.pop("seed", 0)
    if query is None:
        if size is not None:
            raise UsageError("--sample needs a query")
        return corpus
    hits = corpus.search(query)
    return hits if size is None else hits.sample(size, seed=seed)
