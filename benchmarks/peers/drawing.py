"""Tasks drawn at random, from templates, with words from every band of frequency."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import cycle, islice
from random import Random

import numpy as np
import pyarrow.compute as pc

from benchmarks.peers.jobs import Attempt, Job, Kind, Task
from benchmarks.verticals import Text

_BANDS_PER_MILLION = {
    "rare": (0, 2),
    "middle": (2, 100),
    "common": (100, 2_000),
    "top": (2_000, 1e7),
}
_REACH = 6
_LEAST_SHARE_OF_GENRE = 0.02


@dataclass(frozen=True)
class _Query:
    """A query in our dialect and, where theirs differs, in each spelling that a peer may try."""

    text: str
    cwb: tuple[str, ...] = ()
    manatee: tuple[str, ...] = ()
    genre: str | None = None
    varies_in_length: bool = False


class _Place:
    """A word of the corpus in its context, so that what is made of it has hits."""

    def __init__(self, text: Text, position: int) -> None:
        self._text, self._position = text, position

    def value(self, attribute: str, offset: int = 0) -> str:
        entry = self._text.stream[self._position + offset]
        return self._text.entries[attribute][entry].as_py()

    def token(self, attribute: str, offset: int = 0) -> str:
        return f'[{attribute}="{self.value(attribute, offset)}"]'


def _sequence(*tokens: str) -> _Query:
    """CQP checks a sequence from its first token on, and `MU` is often far quicker."""
    met = tokens[0]
    for offset, token in enumerate(tokens[1:], 1):
        met = f"(meet {met} {token} {offset} {offset})"
    return _Query(" ".join(tokens), cwb=(f"MU{met}", " ".join(tokens)))


def _in_sentence(pattern: str, *manatee_also: str) -> _Query:
    manatee = tuple(f"{own} within <s/>" for own in (pattern, *manatee_also))
    return _Query(f"{pattern} within s", manatee=manatee, varies_in_length=True)


def _gap(first: str, least: int, most: int, last: str) -> _Query:
    """Manatee may be quicker when each length of the gap is written out."""
    each = " | ".join(f"({first} {'[] ' * size}{last})" for size in range(least, most + 1))
    return _in_sentence(f"{first} []{{{least},{most}}} {last}", f"({each})")


def _any_case(pattern: str) -> _Query:
    return _Query(f'[word="{pattern}"%c]', manatee=(f'[word="(?i){pattern}"]',))


def _agreeing(first: str, between: str, attribute: str) -> _Query:
    return _Query(
        f"a:{first} {between} b:[] :: a.{attribute} = b.{attribute}",
        manatee=(f"1:{first} {between} 2:[] & 1.{attribute} = 2.{attribute}",),
    )


def _containing(token: str) -> _Query:
    return _Query(f"<s/> containing {token}", cwb=(f"{token} expand to s",))


def _tag_family(place: _Place, offset: int) -> str:
    return f'[pos="{place.value("pos", offset)[:2]}.*"]'


def _templates(at: _Place, other: _Place, genre: str) -> dict[str, list[_Query]]:
    """Each group's templates, filled in from two places."""
    word, lemma, form = at.token("word"), at.token("lemma"), at.value("word")
    before, tag, after = (at.token("pos", offset) for offset in (-1, 0, 1))
    previous, following = at.token("word", -1), at.token("word", 1)
    either = f"({previous} {word} | {other.token('word')} {other.token('word', 1)})"
    return {
        "words": [_Query(word), _Query(word), _any_case(form)],
        "lemmas": [_Query(lemma), _Query(f"[{lemma[1:-1]} & {tag[1:-1]}]")],
        "regexes": [
            _Query(f'[word="{form[:3]}.*"]'),
            _any_case(f".*{form[-3:]}"),
            _Query(f'[lemma=".*{at.value("lemma")[-4:][:3]}.*"]'),
        ],
        "phrases": [
            _sequence(word, following),
            _sequence(previous, word),
            _sequence(at.token("lemma", -1), lemma, at.token("lemma", 1)),
        ],
        "tag patterns": [
            _sequence(before, _tag_family(at, 0)),
            _sequence(before, lemma),
            _sequence(before, tag, after),
        ],
        "gaps": [
            _gap(word, 1, 3, at.token("word", 3)),
            _gap(at.token("lemma", -2), 0, 5, lemma),
            _gap(word, 0, 10, at.token("pos", 4)),
        ],
        "repetition": [
            _in_sentence(f"{word} {after}+ {at.token('pos', 2)}"),
            _Query(f"{before}{{1,3}} {lemma}", varies_in_length=True),
            _Query(f"{at.token('pos', -2)}? {before}{{0,4}} {lemma}", varies_in_length=True),
        ],
        "alternation": [
            _Query(f'[word="{form}|{other.value("word")}"]'),
            _Query(either),
            _Query(f"({lemma} | {other.token('lemma')}) {after}"),
        ],
        "agreement": [
            _agreeing(_tag_family(at, -1), word, "pos"),
            _agreeing(lemma, "[]", "pos"),
            _agreeing("[]", word, "lemma"),
        ],
        "structures": [_Query(f"<s> {tag}"), _Query(f"{word} [] </s>"), _containing(lemma)],
        "subcorpora": [
            replace(query, genre=genre)
            for query in (_Query(lemma), _sequence(word, following), _sequence(before, tag))
        ],
    }


class Drawer:
    """Each kind of task has its own random stream, so a seed gives it alone or with the rest."""

    def __init__(self, text: Text, seed: int) -> None:
        self._text, self._seed = text, seed
        words = text.codes("word")
        per_million = (np.bincount(words, text.frequencies) / len(text.stream) * 1e6)[words]
        plain = np.all([pc.utf8_is_alnum(c).to_numpy() for c in text.entries.columns], axis=0)
        # Templates use the tokens from two before a place to four after it, without escaping.
        runs = np.lib.stride_tricks.sliding_window_view(plain[text.stream], _REACH + 1)
        places = np.flatnonzero(runs.all(axis=1)) + 2
        rates = per_million[text.stream[places]]
        bands = {
            band: places[(rates >= least) & (rates < most)]
            for band, (least, most) in _BANDS_PER_MILLION.items()
        }
        self._bands = {band: own for band, own in bands.items() if len(own)}
        sizes = np.diff(text.document_starts, append=len(text.stream))
        names, numbers = np.unique(text.genres, return_inverse=True)
        large = np.bincount(numbers, sizes) >= _LEAST_SHARE_OF_GENRE * sizes.sum()
        self._genres: list[str] = names[large].tolist()

    def _chance(self, kind: Kind) -> Random:
        return Random(f"{self._seed} {kind}")

    def _place(self, chance: Random, band: str) -> _Place:
        return _Place(self._text, int(chance.choice(self._bands[band])))

    def _queries(self, kind: Kind) -> Iterator[tuple[str, _Query]]:
        """Without end, going round the groups, their templates and the bands."""
        chance = self._chance(kind)

        def filled(band: str) -> dict[str, list[_Query]]:
            places = self._place(chance, band), self._place(chance, band)
            return _templates(*places, chance.choice(self._genres))

        def of_group(group: str) -> Iterator[tuple[str, _Query]]:
            for number, band in enumerate(_in_rounds(chance, list(self._bands))):
                queries = filled(band)[group]
                yield group, queries[number % len(queries)]

        groups = [of_group(group) for group in filled(next(iter(self._bands)))]
        return (next(group) for group in cycle(groups))

    def searches(self, count: int) -> list[Task]:
        return [_task("search", *drawn) for drawn in islice(self._queries("search"), count)]

    def pages(self, count: int) -> list[Task]:
        """Only for queries whose hits are the same under every engine's strategy."""
        fixed = (drawn for drawn in self._queries("page") if not drawn[1].varies_in_length)
        return [_task("page", *drawn) for drawn in islice(fixed, count)]

    def words(self) -> list[str]:
        """Two of each band, in lower case."""
        chance = self._chance("page")
        return [self._place(chance, band).value("word").lower() for band in 2 * list(self._bands)]

    def counts(self) -> list[Task]:
        def around_words(kind: Kind) -> Iterator[Task]:
            chance = self._chance(kind)
            for band in self._bands:
                for attribute in ("word", "lemma"):
                    yield _task(kind, kind, _Query(self._place(chance, band).token(attribute)))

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


def _task(kind: Kind, group: str, query: _Query) -> Task:
    ours = Job(kind, query.text, query.genre)
    every_span = replace(ours, every_span=query.varies_in_length)
    manatee = [
        Attempt("Manatee", replace(ours, query=own), every_span)
        for own in query.manatee or [query.text]
    ]
    cwb = [Attempt("CWB", replace(ours, query=own), ours) for own in query.cwb or [query.text]]
    name = f"`{query.text}`" + (f" in {query.genre}" if query.genre else "")
    return Task(group, name, ours, (*manatee, *cwb))


def _list_task(job: Job) -> Task:
    """The open Manatee lacks the n-gram tools of the commercial one."""
    if job.kind == "ngrams":
        name = f"{job.length}-grams of {job.genre or 'the corpus'}"
        return Task("n-grams", name, job, (Attempt("CWB", job, job),))
    attempts = tuple(Attempt(peer, job, job) for peer in ("CWB", "Manatee"))
    return Task("frequency lists", f"words of {job.genre}", job, attempts)
