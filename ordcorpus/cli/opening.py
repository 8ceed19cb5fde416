"""The options that name a command's corpus and what it may use, and opening it by them."""

from typing import Any

import click

import ordcorpus.api.corpus
from ordcorpus.cli.parameter_types import PATH
from ordcorpus.errors import StoreError, UsageError

_SECONDS_TO_CONNECT = 10


def cluster_option() -> click.Parameter:
    return click.Option(
        ["--cluster"], metavar="ADDRESS", help="Do the work on this Dask scheduler's cluster."
    )


def memory_option() -> click.Parameter:
    text = "What a query may use, such as 8GB.  [default: 2GB]"
    return click.Option(["--memory"], metavar="SIZE", help=text)


def resource_options() -> list[click.Parameter]:
    return [memory_option(), cluster_option()]


def connected(address: str | None) -> Any:
    """A Dask client that lasts as long as the command."""
    if address is None:
        return None
    try:
        from distributed import Client
    except ModuleNotFoundError:
        raise UsageError(
            "--cluster needs Dask: install ordcorpus with its extra [cluster]"
        ) from None
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise StoreError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    return click.get_current_context().with_resource(client)


def opened(corpus: str, index: str | None, options: dict[str, Any]) -> ordcorpus.api.corpus.Corpus:
    """Takes `resource_options` out of `options`."""
    memory, client = options.pop("memory"), connected(options.pop("cluster"))
    return ordcorpus.api.corpus.open(corpus, index=index, memory=memory, client=client)


def index_option() -> click.Parameter:
    return click.Option(
        ["--index"], type=PATH, metavar="FOLDER", help="Keep the corpus's index in this folder."
    )


def corpus_options() -> list[click.Parameter]:
    return [click.Argument(["corpus"], type=PATH), index_option()]


def where_option() -> click.Parameter:
    return click.Option(
        ["--where"],
        multiple=True,
        metavar="FIELD=VALUE",
        help="Keep to the documents or speakers that fit; also !=, <, <=, > and >=. Repeatable.",
    )
