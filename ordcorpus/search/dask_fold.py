"""Doing each segment's share of a count on a Dask cluster.

A task holds the pickled work and a segment's number. Index files travel as their paths, and hits
as the search that finds them, so any worker can take over any task.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from ordcorpus.errors import StoreError
from ordcorpus.messages import advise

FAN_IN = 8
"""How many shares one task merges."""


@lru_cache(maxsize=2)
def _unpickled(work: bytes) -> Any:
    import cloudpickle

    return cloudpickle.loads(work)


def _share(work: bytes, number: int) -> Any:
    partial, scopes, _, _ = _unpickled(work)
    return partial(scopes[number])


def _merged(work: bytes, shares: list[Any], is_last: bool) -> Any:
    _, _, merge, finish = _unpickled(work)
    return finish(merge(shares)) if is_last else merge(shares)


@contextmanager
def _submitted(client: Any, partial: Any, scopes: Sequence[Any], *steps: Any) -> Iterator[Any]:
    import cloudpickle
    from distributed import KilledWorker

    # Unlike scattered data, a task's result is made again if its worker dies.
    work = client.submit(bytes, cloudpickle.dumps((partial, scopes, *steps)), pure=False)
    shares: list[Any] = []
    try:
        shares += (client.submit(_share, work, n, pure=False) for n in range(len(scopes)))
        yield work, shares
    except FileNotFoundError as error:
        raise StoreError(
            f"a worker cannot read the index: {error}. "
            + advise(
                "It must lie on shared storage, under the same path on every machine (see "
                "{index:open}). After an import, search again."
            )
        ) from None
    except KilledWorker:
        raise StoreError(
            "workers died again and again on one segment; give them more memory"
        ) from None
    finally:
        # Tasks that nobody wants are dropped, so Ctrl-C frees the cluster. Cancelling them would
        # trip the scheduler over those whose futures are gone, and cost the client its connection.
        for future in (*shares, work):
            future.release()


def mapped(client: Any, partial: Callable[[Any], Any], scopes: Sequence[Any]) -> list[Any]:
    with _submitted(client, partial, scopes, None, None) as (_, shares):
        return client.gather(shares)


def folded(
    client: Any,
    partial: Callable[[Any], Any],
    scopes: Sequence[Any],
    merge: Callable[[list[Any]], Any],
    finish: Callable[[Any], Any],
) -> Any:
    with _submitted(client, partial, scopes, merge, finish) as (work, shares):
        # Dask keeps a share for as long as anyone holds its future.
        while len(shares) > FAN_IN:
            shares[:] = [
                client.submit(_merged, work, shares[first : first + FAN_IN], False, pure=False)
                for first in range(0, len(shares), FAN_IN)
            ]
        shares[:] = [client.submit(_merged, work, shares[:], True, pure=False)]
        return shares[0].result()
