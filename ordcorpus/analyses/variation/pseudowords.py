"""Inventing Russian-looking words that sound as a user wishes."""

import re
from collections.abc import Sequence
from typing import Annotated

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.framework.definition import Help, TableKind, Topic, analysis
from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.analyses.variation.sound_letters import (
    ACUTE,
    HIGHEST,
    LOWEST,
    PAIRED,
    SOFTENING,
    SOUND_LETTERS,
    UNPAIRED,
    VOWELS,
    Ratings,
)
from ordcorpus.analyses.variation.sound_result import SoundScores
from ordcorpus.errors import UsageError
from ordcorpus.messages import advise
from ordcorpus.model.values import as_number
from ordcorpus.util.arrays import Floats, Ints, strings

_AGAINST_SPELLING = re.compile("[жшчщц][яюэ]|[гкхжшчщ][ыэ]|[гкхц][яюё]|й.")
_POPULATION = 3000
_ROUNDS = 8


@analysis(
    topic=Topic.VARIATION, gives=(TableKind.SCORES, TableKind.WORDS, TableKind.FEATURE_MATRIX)
)
def pseudowords(
    ratings: InputTable,
    *,
    profile: Annotated[
        Sequence[str], Help("A scale and the score to aim at.", metavar="SCALE=SCORE")
    ] = (),
    syllables: Annotated[int, Help("The length of each word.", least=1, most=8)] = 3,
    number: Annotated[int, Help("How many words to give.", least=1, most=1000)] = 20,
    seed: Annotated[int, Help("Another seed gives other words.")] = 0,
) -> SoundScores:
    """Invent words of open syllables whose scores, by your TABLE of ratings, fit a profile.

    Example:
        >>> ratings = {"letter": ["м", "ш", "а"], "frequency": [0.1] * 3, "good": [1, 5, 1]}
        >>> table = ordcorpus.table({**ratings, "stressed_frequency": [None, None, 0.1]})
        >>> [invented] = table.pseudowords(profile=["good=1"], syllables=1, number=1)
        >>> invented["word"]
        'ма'
    """
    rated = Ratings.of(ratings)
    scales, aims = _aims(rated, profile)
    inventory = _syllables(rated)
    if not inventory:
        raise UsageError(f"{ratings.called}: a syllable needs a rated consonant and a rated vowel")
    random = np.random.default_rng(seed)

    def drawn(size: int) -> Ints:
        """Each row has a word's syllables, and last the place of its stress."""
        return random.integers(
            [len(inventory)] * syllables + [syllables], size=(size, syllables + 1)
        )

    kept = drawn(0)
    for _ in range(_ROUNDS):
        # The best words so far come back with some of their syllables drawn anew.
        new = drawn(_POPULATION)
        if len(kept):
            parents = kept[random.integers(len(kept), size=len(new))]
            new = np.where(random.random(new.shape) < 0.4, new, parents)
        candidates = np.unique(np.vstack([kept, new]), axis=0)
        words = [_spelled(row, inventory) for row in candidates.tolist()]
        scores = rated.score(strings(words)).scores[:, scales]
        distances = np.sqrt(((scores - aims) ** 2).mean(axis=1))
        best = np.argsort(distances, kind="stable")
        firsts = np.unique(np.array(words)[best], return_index=True)[1]
        best = best[np.sort(firsts)][: max(number, _POPULATION // 10)]
        kept = candidates[best]
    best = best[:number]
    columns = {"word": strings(words).take(best), "distance": distances[best]}
    names = [rated.scales[scale] for scale in scales]
    headings = [f"{name}_score" if name in columns else name for name in names]
    columns |= {heading: scores[best, i] for i, heading in enumerate(headings)}
    return SoundScores(pa.table(columns), plotted_scale=list(columns)[2])


def _aims(rated: Ratings, profile: Sequence[str]) -> tuple[list[int], Floats]:
    aims = {}
    for wish in profile or [""]:
        name, _, score = wish.rpartition("=")
        aim = as_number(score.strip().replace(",", "."))
        if not name or aim is None or not LOWEST <= aim <= HIGHEST:
            raise UsageError(
                advise(
                    "give a scale and a score from 1 to 5, as in {profile}",
                    profile=f"{rated.scales[0]}=2",
                )
                + (f', not "{wish}"' if wish else "")
            )
        aims[rated.scale_named(name)] = aim
    return list(aims), np.array(list(aims.values()))


def _syllables(rated: Ratings) -> list[str]:
    known = {
        letter
        for letter, rating in zip(SOUND_LETTERS, rated.frequencies, strict=True)
        if rating > 0
    }
    return [
        consonant + vowel
        for consonant in PAIRED + UNPAIRED
        for vowel in VOWELS
        if vowel in known
        and (f"{consonant}'" if consonant in PAIRED and vowel in SOFTENING else consonant) in known
        # An unstressed ё does not occur, and any syllable may have to be unstressed.
        and vowel != "ё"
        and not _AGAINST_SPELLING.fullmatch(consonant + vowel)
    ]


def _spelled(row: list[int], inventory: list[str]) -> str:
    *syllables, stress = row
    spelled = [inventory[syllable] for syllable in syllables]
    if len(spelled) > 1:
        spelled[stress] += ACUTE
    return "".join(spelled)
