"""Lemmas for word types, out of context: pymorphy3 for Russian and simplemma for the rest."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.language.scripts import JAPANESE, RUSSIAN
from ordcorpus.model.arrays import encode, flat, strings
from ordcorpus.model.batch import with_columns
from ordcorpus.model.kinds import WORD

Analysis = tuple[str, ...]
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]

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
        self._known: dict[str, dict[str, Analysis]] = {}

    def complete(self, entries: pa.Table, language: str | None) -> pa.Table:
        """Fill in null lemmas and parts of speech. An empty one is the source's, and stays."""
        if language is None or language == JAPANESE or not has_lemmatiser(language):
            return entries
        names = ("lemma", "pos", "features") if language == RUSSIAN else ("lemma",)
        nothing = pa.nulls(len(entries), pa.string())
        given = {n: flat(entries[n]) if n in entries.column_names else nothing for n in names}
        lacking = pc.or_(given["lemma"].is_null(), given.get("pos", given["lemma"]).is_null())
        wanted = pc.and_(lacking, pc.equal(entries["kind"], WORD))
        spelling = entries["lc" if language == RUSSIAN else "word"]
        types, numbers = encode(pc.if_else(wanted, spelling, None))
        analyses = self._analyse(types.to_pylist(), language)
        rows = pa.array(numbers, mask=numbers < 0)
        found = {
            name: strings([analysis[column] for analysis in analyses]).take(rows)
            for column, name in enumerate(names)
        }
        found["lemma"] = pc.coalesce(found["lemma"], entries["lc"])
        if "features" in found:
            # They would belong to another reading than the source's part of speech.
            found["features"] = pc.if_else(given["pos"].is_null(), found["features"], None)
        return with_columns(entries, **{n: pc.coalesce(given[n], found[n]) for n in names})

    def _analyse(self, words: list[str], language: str) -> list[Analysis]:
        known = self._known.setdefault(language, {})
        new = [word for word in words if word not in known]
        jobs = [new[start : start + _WORDS_A_JOB] for start in range(0, len(new), _WORDS_A_JOB)]
        analyse = _russian if language == RUSSIAN else partial(_by_dictionary, language)
        for job, analyses in zip(jobs, self._mapper(analyse, jobs), strict=True):
            known.update(zip(job, analyses, strict=True))
        return [known[word] for word in words]


@cache
def _morphology() -> Any:
    import pymorphy3

    return pymorphy3.MorphAnalyzer()


def _russian(words: list[str]) -> list[Analysis]:
    parse = _morphology().parse
    analyses: list[Analysis] = []
    for word in words:
        # Stress marks hide a word from the dictionary.
        likeliest = parse(word.replace("\u0301", ""))[0]
        pos, *features = str(likeliest.tag).replace(" ", ",").split(",")
        analyses.append((likeliest.normal_form, pos, ",".join(features)))
    return analyses


def _by_dictionary(language: str, words: list[str]) -> list[Analysis]:
    from simplemma import lemmatize

    return [(lemmatize(word, lang=language),) for word in words]
