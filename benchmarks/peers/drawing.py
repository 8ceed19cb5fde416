"""Tasks drawn at random, from templates, with words from every band of frequency."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from random import Random

import numpy as np
import pyarrow.compute as pc

from benchmarks.peers.jobs import Attempt, Job, Kind, Task
from benchmarks.peers.templates import AFTER, BEFORE, Place, Query, filled_templates
from benchmarks.verticals import Text

_BANDS_PER_MILLION = {
    "rare": (0, 2),
    "middle": (2, 100),
    "common": (100, 2_000),
    "top": (2_000, 1e7),
}
_LEAST_SHARE_OF_GENRE = 0.02


class Drawer:
    """Each kind of task has its own random stream, so a seed gives it alone or with the rest."""

    def __init__(self, text: Text, seed: int) -> None:
        self._text, self._seed = text, seed
        words = text.codes("word")
        per_million = (np.bincount(words, text.frequencies) / len(text.stream) * 1e6)[words]
        plain = np.all([pc.utf8_is_alnum(c).to_numpy() for c in text.token_types.columns], axis=0)
        # Templates escape nothing, so all tokens that they reach must be letters and digits.
        runs = np.lib.stride_tricks.sliding_window_view(plain[text.stream], BEFORE + 1 + AFTER)
        places = np.flatnonzero(runs.all(axis=1)) + BEFORE
        rates = per_million[text.stream[places]]
        bands = {
            band: places[(rates >= least) & (rates < most)]
            for band, (least, most) in _BANDS_PER_MILLION.items()
        }
        self._bands = {band: words for band, words in bands.items() if len(words)}
        sizes = np.diff(text.document_starts, append=len(text.stream))
        names, numbers = np.unique(text.genres, return_inverse=True)
        large = np.bincount(numbers, sizes) >= _LEAST_SHARE_OF_GENRE * sizes.sum()
        self._genres: list[str] = names[large].tolist()

    def _chance(self, kind: Kind) -> Random:
        return Random(f"{self._seed} {kind}")

    def _place(self, chance: Random, band: str) -> Place:
        return Place(self._text, int(chance.choice(self._bands[band])))

    def _queries(self, kind: Kind) -> Iterator[tuple[str, Query]]:
        """Queries without end, going round the groups, their templates and the bands."""
        chance = self._chance(kind)

        def filled(band: str) -> dict[str, list[Query]]:
            places = self._place(chance, band), self._place(chance, band)
            return filled_templates(*places, chance.choice(self._genres))

        def of_group(group: str) -> Iterator[tuple[str, Query]]:
            for number, band in enumerate(_in_rounds(chance, list(self._bands))):
                queries = filled(band)[group]
                yield group, queries[number % len(queries)]

        groups = [of_group(group) for group in filled(next(iter(self._bands)))]
        return (next(group) for group in cycle(groups))

    def searches(self, count: int) -> list[Task]:
        return [_task("search", *drawn) for drawn in islice(self._queries("search"), count)]

    def pages(self, count: int) -> list[Task]:
        """Page tasks, only for queries whose hits are the same under every engine's strategy."""
        fixed = (drawn for drawn in self._queries("page") if not drawn[1].varies_in_length)
        return [_task("page", *drawn) for drawn in islice(fixed, count)]

    def words(self) -> list[str]:
        """A word from each frequency band, in lower case."""
        chance = self._chance("page")
        return [self._place(chance, band).value("word").lower() for band in self._bands]

    def counts(self) -> list[Task]:
        def around_words(kind: Kind) -> Iterator[Task]:
            chance = self._chance(kind)
            for band in self._bands:
                for attribute in ("word", "lemma"):
                    yield _task(kind, kind, Query(self._place(chance, band).token(attribute)))

        genre = _in_rounds(self._chance("ngrams"), self._genres).__next__
        lists = [
            *(Job("ngrams", length=length) for length in (2, 3)),
            *(Job("ngrams", genre=genre(), length=length) for length in (3, 4)),
            *(Job("frequencies", genre=genre()) for _ in range(min(4, len(self._genres)))),
        ]
        nodes = [*around_words("collocates"), *around_words("circumcollocates")]
        return [*nodes, *map(_list_task, lists)]


def _in_rounds(chance: Random, choices: list[str]) -> Iterator[str]:
    while True:
        yield from chance.sample(choices, len(choices))


def _task(kind: Kind, group: str, query: Query) -> Task:
    ours = Job(kind, query.text, query.genre)
    every_span = replace(ours, every_span=query.varies_in_length)
    manatee = Attempt("Manatee", replace(ours, query=query.manatee or query.text), every_span)
    cwb = [Attempt("CWB", replace(ours, query=text), ours) for text in query.cwb or [query.text]]
    name = f"`{query.text}`" + (f" in {query.genre}" if query.genre else "")
    return Task(group, name, ours, (manatee, *cwb))


def _list_task(job: Job) -> Task:
    """The open Manatee lacks the n-gram tools of the commercial one."""
    if job.kind == "ngrams":
        name = f"{job.length}-grams of {job.genre or 'the corpus'}"
        return Task("n-grams", name, job, (Attempt("CWB", job, job),))
    attempts = tuple(Attempt(peer, job, job) for peer in ("CWB", "Manatee"))
    return Task("frequency lists", f"words of {job.genre}", job, attempts)
