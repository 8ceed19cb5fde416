"""Asking every question in the three ways, and the table of what that took."""

import io
import math
import secrets
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import click
import httpx

from benchmarks.features.asking import Question
from benchmarks.features.inputs import Inputs
from benchmarks.features.questions import questions
from benchmarks.measuring import (
    COMMAND,
    INPUT_FOLDER,
    compile_package,
    print_table,
    seconds_and_added_bytes,
    seconds_and_peak_bytes,
)
from benchmarks.serving import served
from ordcorpus.errors import OrdcorpusError
from ordcorpus.service.api.calls import served_analyses

_WAYS = ("Python", "command", "HTTP")
Measure = Callable[[Question], tuple[float, int]]


@click.command(context_settings={"show_default": True})
@click.argument("folder", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--nltk", type=INPUT_FOLDER, required=True, help="The corpora folder of NLTK's data.")
@click.option("--tokens", "sizes", multiple=True, default=[100_000, 1_000_000, 10_000_000])
@click.option("--only", multiple=True, help="Only these commands.")
@click.option("--way", "ways", type=click.Choice(_WAYS), multiple=True, default=_WAYS)
@click.option("--seed", type=int, help="Use these inputs again, and not fresh ones.")
@click.option("--patience", default=math.inf, help="After so many seconds, skip the larger sizes.")
def main(folder: Path, nltk: Path, sizes: Sequence[int], seed: int | None, **chosen: Any) -> None:
    """Time every analysis once at each size, keeping the inputs in FOLDER.

    A cell has seconds and (MB). Python and the service first answer at the least size untimed,
    which loads the modules, and their memory is what the question adds. A command's is all of it.
    What the service refuses, or takes only with a second file, is not asked over HTTP.
    """
    compile_package()
    folder.mkdir(parents=True, exist_ok=True)
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    sizes, ways = sorted(sizes), chosen["ways"]
    asked = [questions(Inputs(folder, nltk, tokens, seed)) for tokens in sizes]
    corpora = {q.subject.stem: q.subject for at in asked for q in at.values() if not q.is_on_table}

    def rows(client: httpx.Client) -> Iterator[str]:
        over_http = partial(_over_http, client, next(iter(corpora)))
        meters: dict[str, Callable[[Question], AbstractContextManager[Measure]]]
        meters = {"Python": _in_python, "command": _as_command, "HTTP": over_http}
        for command in chosen["only"] or asked[0]:
            at_each_size, cells = [of_size[command] for of_size in asked], [f"`{command}`"]
            for way in ways:
                if way == "HTTP" and command not in served_analyses():
                    cells += ["–"] * len(sizes)
                    continue
                with meters[way](at_each_size[0]) as measure:
                    cells += _cells(measure, at_each_size, chosen["patience"])
            yield " | ".join(cells)

    print(f"Inputs from --seed {seed}.")
    heading = " | ".join(f"{way}, {tokens:,}" for way in ways for tokens in sizes)
    with served(corpora, users=1) as (address, [token]):
        headers = {"Authorization": f"Bearer {token}"}
        with httpx.Client(base_url=address, headers=headers, timeout=None) as client:
            print_table(f"analysis | {heading}", rows(client))


def _cells(measure: Measure, at_each_size: list[Question], patience: float) -> Iterator[str]:
    seconds = 0.0
    for question in at_each_size:
        if seconds > patience:
            yield "skipped"
            continue
        try:
            seconds, size = measure(question)
            yield f"{seconds:.2f} ({size / 1e6:,.0f})"
        except (OrdcorpusError, click.ClickException) as error:
            print(f"{question.command} on {question.subject.name}: {error}", file=sys.stderr)
            yield "no answer"


@contextmanager
def _in_python(rehearsal: Question) -> Iterator[Measure]:
    """In a process of its own, so that memory left by another analysis hides nothing."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        yield _rehearsed(lambda question: pool.submit(_answer, question).result(), rehearsal)


def _answer(question: Question) -> None:
    # Parts of a result are only worked out when they are read.
    question.in_python().write(io.BytesIO(), "parquet")


@contextmanager
def _as_command(_rehearsal: Question) -> Iterator[Measure]:
    yield lambda question: seconds_and_peak_bytes(
        [*COMMAND, *question.as_words(), "--format", "csv"]
    )


@contextmanager
def _over_http(client: httpx.Client, any_corpus: str, rehearsal: Question) -> Iterator[Measure]:
    def ask(question: Question) -> None:
        if (answer := question.over_http(client, any_corpus)).is_error:
            raise click.ClickException(answer.text)

    yield _rehearsed(ask, rehearsal)


def _rehearsed(ask: Callable[[Question], None], rehearsal: Question) -> Measure:
    ask(rehearsal)
    return lambda question: seconds_and_added_bytes(partial(ask, question))
