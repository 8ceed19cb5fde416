"""Lemmas for word types, out of context: pymorphy3 for Russian and simplemma for the rest."""

from collections import defaultdict
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.language.scripts import JAPANESE, RUSSIAN
from ordcorpus.model.batch import with_columns
from ordcorpus.model.kinds import WORD
from ordcorpus.util.arrays import Ints, edges_of, encode, flat, strings
from ordcorpus.util.numbering import Numbering
from ordcorpus.util.parallel import Mapper

_WORDS_A_JOB = 2000


def has_lemmatiser(language: str) -> bool:
    if language in (RUSSIAN, JAPANESE):
        return True
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return language in SUPPORTED_LANGUAGES


class Lemmatiser:
    """Fills in lexicons, analysing each word type once. `mapper` may spread the work."""

    def __init__(self, mapper: Mapper = map) -> None:
        self._mapper = mapper
        self._known: dict[str, _Analysed] = defaultdict(_Analysed)

    def complete(self, token_types: pa.Table, language: str | None) -> pa.Table:
        """Fill in null lemmas and parts of speech. An empty one is the source's, and stays."""
        if language is None or language == JAPANESE or not has_lemmatiser(language):
            return token_types
        names = ("lemma", "pos", "features") if language == RUSSIAN else ("lemma",)
        nothing = pa.nulls(len(token_types), pa.string())
        given = {
            n: flat(token_types[n]) if n in token_types.column_names else nothing for n in names
        }
        lacking = pc.or_(given["lemma"].is_null(), given.get("pos", given["lemma"]).is_null())
        wanted = pc.and_(lacking, pc.equal(token_types["kind"], WORD))
        spelling = token_types["lc" if language == RUSSIAN else "word"]
        types, numbers = encode(pc.if_else(wanted, spelling, None))
        if not len(types):
            analyses = pa.table(dict.fromkeys(names, nothing))
        else:
            analyses = self._analyse(types, language).take(pa.array(numbers, mask=numbers < 0))
        guessed = {name: flat(analyses[name]) for name in names}
        guessed["lemma"] = pc.coalesce(guessed["lemma"], token_types["lc"])
        if "features" in guessed:
            # They would belong to another reading than the source's part of speech.
            guessed["features"] = pc.if_else(given["pos"].is_null(), guessed["features"], None)
        return with_columns(token_types, **{n: pc.coalesce(given[n], guessed[n]) for n in names})

    def _analyse(self, words: pa.Array, language: str) -> pa.Table:
        known = self._known[language]
        numbers = known.words.find(words)
        new = words.filter(numbers < 0)
        starts = range(0, len(new), _WORDS_A_JOB)
        jobs = [new.slice(start, _WORDS_A_JOB).to_pylist() for start in starts]
        analyse = _russian if language == RUSSIAN else partial(_by_dictionary, language)
        for analyses in self._mapper(analyse, jobs):
            known.append(analyses)
        numbers[numbers < 0] = known.words.add(new)
        return known.take(numbers)


class _Analysed:
    """Words, and their analyses in tables that halve in length, so that few are ever copied."""

    def __init__(self) -> None:
        self.words = Numbering()
        self._tables: list[pa.Table] = []

    def append(self, analyses: pa.Table) -> None:
        while self._tables and len(self._tables[-1]) <= 2 * len(analyses):
            analyses = pa.concat_tables([self._tables.pop(), analyses]).combine_chunks()
        self._tables.append(analyses)

    def take(self, numbers: Ints) -> pa.Table:
        order, edges = np.argsort(numbers), edges_of(list(map(len, self._tables)))
        shares = np.split(numbers[order], np.searchsorted(numbers[order], edges[1:-1]))
        sources = zip(self._tables, shares, edges, strict=False)
        taken = pa.concat_tables(table.take(share - first) for table, share, first in sources)
        return taken.take(np.argsort(order))


@cache
def russian_morphology() -> Any:
    import pymorphy3
    from pymorphy3 import dawg

    # On Windows the compiled reader cannot open a path such as C:\Users\Иван, so Python does.
    if dawg.EXTENSION_AVAILABLE:
        dawg.WordsDawg.load = dawg.ConditionalProbDistDAWG.load = _load_dawg
    return pymorphy3.MorphAnalyzer()


def _load_dawg(dawg: Any, path: str) -> Any:
    return dawg.frombytes(Path(path).read_bytes())


def _russian(words: list[str]) -> pa.Table:
    parse = russian_morphology().parse
    # Stress marks hide a word from the dictionary.
    likeliest = [parse(word.replace("\u0301", ""))[0] for word in words]
    tags = [str(reading.tag).replace(" ", ",").partition(",") for reading in likeliest]
    return pa.table(
        {
            "lemma": strings([reading.normal_form for reading in likeliest]),
            "pos": strings([pos for pos, _, _ in tags]),
            "features": strings([features for _, _, features in tags]),
        }
    )


def _by_dictionary(language: str, words: list[str]) -> pa.Table:
    from simplemma import lemmatize

    lemmas = [lemmatize(word, lang=language) for word in words]
    return pa.table({"lemma": strings(lemmas)})
