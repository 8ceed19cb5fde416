"""Seeded errors, to see how a measure answers to them."""

from collections import Counter
from collections.abc import Callable, Sequence
from random import Random
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.util.arrays import Ints, as_mask, as_numpy

ErrorKind = Literal["typos", "recurring", "confusions"]
Misspeller = Callable[[str], str]

_LETTERS_SAMPLED = 5000
_CONFUSIONS_A_LETTER = 2


def misspeller(kind: ErrorKind, words: Sequence[str], random: Random) -> Misspeller:
    """A function that changes any word, with the letters of `words`.

    A typo is one insertion, deletion, substitution or swap. A recurring one is always the same for
    a word. A confusion replaces a letter in one of a few fixed ways, some much oftener than others.
    """
    counts = Counter(filter(str.isalpha, "".join(words[:_LETTERS_SAMPLED]).lower()))
    common = [letter for letter, count in counts.items() if 2000 * count >= counts.total()]
    letters = sorted(common) if len(common) > 1 else sorted({*common, "a", "b"})

    def typo(word: str) -> str:
        while True:
            at, letter = random.randrange(len(word)), random.choice(letters)
            gap = random.randrange(len(word) + 1)
            changed = random.choice(
                [
                    word[:gap] + letter + word[gap:],
                    word[:at] + word[at + 1 :],
                    word[:at] + letter + word[at + 1 :],
                    word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :],
                ]
            )
            if changed and changed.lower() != word.lower():
                return changed

    habits: dict[str, str] = {}

    def recurring(word: str) -> str:
        return habits.setdefault(word, typo(word))

    weights = {letter: random.random() ** 4 for letter in letters}
    misread = {
        letter: [
            "".join(random.choices([o for o in letters if o != letter], k=random.choice([1, 1, 2])))
            for _ in range(_CONFUSIONS_A_LETTER)
        ]
        for letter in letters
    }

    def confusion(word: str) -> str:
        chances = [weights.get(letter, 0) for letter in word]
        if not any(chances):
            return typo(word)
        [at] = random.choices(range(len(word)), chances)
        return word[:at] + random.choice(misread[word[at]]) + word[at + 1 :]

    return {"typos": typo, "recurring": recurring, "confusions": confusion}[kind]


def with_errors(
    codes: Ints, forms: pa.Array, percent: float, kind: ErrorKind, seed: int
) -> tuple[Ints, pa.Array]:
    """Misspell this share of the tokens that have a letter. `codes` are numbers among `forms`."""
    lettered = np.flatnonzero(as_mask(pc.match_substring_regex(forms, r"\pL"))[codes])
    generator = np.random.default_rng(seed)
    order = generator.permutation(lettered)
    chosen = order[: round(len(lettered) * percent / 100)]
    sample = forms.take(codes[order[:_LETTERS_SAMPLED]]).to_pylist()
    misspell = misspeller(kind, sample, Random(seed))
    wrong = pa.array(map(misspell, forms.take(codes[chosen]).to_pylist()), forms.type)
    forms = pa.concat_arrays([forms, wrong.filter(pc.invert(pc.is_in(wrong, forms))).unique()])
    codes = codes.copy()
    codes[chosen] = as_numpy(pc.index_in(wrong, forms))
    return codes, forms
