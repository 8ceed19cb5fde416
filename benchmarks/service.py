"""Concordance pages for many users at once: python -m benchmarks.service CORPUS

It starts `ordcorpus serve` on loopback with an account for each user, and only reads the corpus.
Each user searches, and turns up to three pages of 50 lines. The queries are drawn afresh, by seed,
from the corpus's own words, evenly over the logarithm of their rank, so few are asked twice.
"""

import argparse
import asyncio
import json
import random
import sys
import time
from collections.abc import Iterator
from typing import NamedTuple

import httpx
import numpy as np

import ordcorpus
from benchmarks.serving import served

_NAME = "timed"
_TARGET_SECONDS, _TARGET_SHARE = 0.1, 95
_WORDS = 50_000
_WARM_UP_SECONDS = 3
_HEAVY = f"/api/{_NAME}/ngrams?length=4&limit=50"


class Timing(NamedTuple):
    kind: str
    seconds: float
    ok: bool


def queries(words: list[str], rng: random.Random) -> Iterator[tuple[str, str]]:
    def word() -> str:
        return words[int(len(words) ** rng.random()) - 1]

    def quoted(text: str) -> str:
        return json.dumps(text, ensure_ascii=False)

    while True:
        yield rng.choice(
            [
                *[("word", word())] * 3,
                ("phrase", f"{word()} {word()}"),
                ("prefix", f"[lc={quoted(word()[:4] + '.*')}]"),
                ("gap", f"{quoted(word())} []{{0,2}} {quoted(word())}"),
            ]
        )


async def _reader(
    client: httpx.AsyncClient,
    words: list[str],
    seed: int,
    options: argparse.Namespace,
    start: float,
) -> list[Timing]:
    rng, timings = random.Random(seed), list[Timing]()
    path = f"/corpus/{_NAME}/search" if options.pages else f"/api/{_NAME}/kwic"
    for kind, query in queries(words, rng):
        for page in range(1, rng.randint(1, 3) + 1):
            await asyncio.sleep(rng.uniform(0, 2 * options.pause))
            if (asked := time.perf_counter()) > start + options.seconds:
                return timings
            try:
                # A web page past the last leads back to it.
                parameters: dict[str, str | int] = {"query": query, "page": page}
                answer = await client.get(path, params=parameters, follow_redirects=True)
                ok = answer.raise_for_status().url.path == path
            except httpx.HTTPError as error:
                print(f"{query}, page {page}: {error!r:.100}", file=sys.stderr)
                ok = False
            if asked >= start or not ok:
                timings.append(Timing(kind, time.perf_counter() - asked, ok))
    raise AssertionError


async def _hog(client: httpx.AsyncClient) -> None:
    while True:
        await client.get(_HEAVY)


async def measured(
    url: str, tokens: list[str], words: list[str], options: argparse.Namespace
) -> list[Timing]:
    clients = [
        httpx.AsyncClient(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=None)
        for token in tokens
    ]
    await clients[0].get("/api")
    hogs = [asyncio.create_task(_hog(clients[0])) for _ in range(options.heavy)]
    start = time.perf_counter() + _WARM_UP_SECONDS
    readers = (
        _reader(client, words, options.seed * 1000 + number, options, start)
        for number, client in enumerate(clients[1:])
    )
    timings = [timing for of_reader in await asyncio.gather(*readers) for timing in of_reader]
    for hog in hogs:
        hog.cancel()
    await asyncio.gather(*hogs, *(client.aclose() for client in clients), return_exceptions=True)
    return timings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--users", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=30, help="after 3 that are not timed")
    parser.add_argument(
        "--pause", type=float, default=1, help="mean seconds between a user's pages"
    )
    parser.add_argument("--heavy", type=int, default=0, help="4-gram counts that another user runs")
    parser.add_argument("--pages", action="store_true", help="time web pages instead of the API")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    listed = ordcorpus.open(options.corpus).freq(limit=_WORDS)
    words = [row["item"] for row in listed if row["item"].isalpha()]
    with served({_NAME: options.corpus}, options.users + 1) as (url, tokens):
        timings = asyncio.run(measured(url, tokens, words, options))

    print(
        f"{listed.provenance['tokens']:,} tokens, {options.users} users, {options.pause} s pauses"
    )
    print(f"{'query':8}{'pages':>7}{'errors':>8}{'median ms':>11}{'95% ms':>8}{'most ms':>9}")
    for kind in [*sorted({timing.kind for timing in timings}), "all"]:
        of_kind = [timing for timing in timings if kind in (timing.kind, "all")]
        median, usual, most = np.percentile(
            [t.seconds * 1000 for t in of_kind], [50, _TARGET_SHARE, 100]
        )
        errors = sum(not timing.ok for timing in of_kind)
        print(f"{kind:8}{len(of_kind):7}{errors:8}{median:11.0f}{usual:8.0f}{most:9.0f}")
    sys.exit(bool(errors or usual > _TARGET_SECONDS * 1000))


if __name__ == "__main__":
    main()
