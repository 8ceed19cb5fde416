"""Error models: some that `error_rate` is calibrated on, and others that it is only tested on."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from random import Random

import numpy as np
import regex

from ordcorpus.analyses.lexical.seeded_errors import Misspeller, misspeller
from ordcorpus.language.words import WORD_PATTERN

JOIN = ""
"""What a misspeller gives to have its word joined to the next."""

_WORD = regex.compile(f"({WORD_PATTERN})")
_STRAYS = "^^}}{\\|~'-);.,UIJ0123456789aeopcx"
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm", "йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю")
_SHAPES = """
    e:c e:o c:e h:b h:li b:h n:u u:n m:rn rn:m m:in l:1 l:i i:l i:1 t:f f:t o:0 o:c a:s s:a s:5 d:cl
    w:vv y:v v:y g:q r:t n:ri и:н н:и п:н н:п и:п е:с с:е о:с о:0 л:п л:д д:л ш:щ щ:ш ы:ьі т:г г:т
    в:з з:3 б:6 а:я я:л ь:ъ й:и м:ы к:н ю:іо р:p у:y
"""
_SOUNDS = """
    a:e e:a e:i i:e i:y y:i o:u u:o ou:o ea:ee ee:ea ie:ei ei:ie c:s s:c c:k s:z ph:f wh:w th:f t:d
    d:t ll:l ss:s tt:t l:ll s:ss t:tt r:rr n:nn gh:g о:а а:о е:и и:е я:е ы:и з:с с:з д:т т:д б:п в:ф
    г:к ж:ш нн:н н:нн сс:с тся:ться ться:тся ого:ово ч:ш щ:сч у:ю
"""


@dataclass(frozen=True)
class Damaged:
    text: str
    percent: float
    """Errors for 100 words. A split or a join is one error."""
    places: list[tuple[int, int]]
    """The characters of each error."""


def damaged(text: str, percent: float, misspell: Misspeller, power: float, seed: int) -> Damaged:
    """A word's chance goes with its length to this power: 0 if errors hit words, 1 if letters."""
    parts = _WORD.split(text.strip())
    words = parts[1::2]
    chances = np.array([0 if word[0].isdigit() else len(word) ** power for word in words])
    turns = np.random.default_rng(seed).exponential(size=len(words)) / (chances + 1e-12)
    wanted = round(len(words) * percent / 100)
    changed: list[int] = []
    for at in (2 * np.argsort(turns) + 1).tolist():
        if len(changed) == wanted:
            break
        wrong = misspell(parts[at])
        if wrong == JOIN and parts[at + 1].isspace():
            parts[at + 1] = ""
            changed.append(at)
        elif wrong != JOIN and wrong.lower() != parts[at].lower():
            parts[at] = wrong
            changed.append(at)
    edges = np.cumsum([0, *map(len, parts)]).tolist()
    places = [(edges[at], edges[at + 1]) for at in changed]
    return Damaged("".join(parts), 100 * len(changed) / len(words), places)


def for_calibration(words: list[str], random: Random) -> Misspeller:
    """A chance mixture of errors that know nothing of keyboards, shapes or sounds."""
    typo, recurring = misspeller("typos", words, random), misspeller("recurring", words, random)
    confusion = misspeller("confusions", words, random)

    letters = [letter for letter in "".join(words[:2000]).lower() if letter.isalpha()]

    def stray() -> str:
        return "".join(random.choices(_STRAYS, k=random.choice([1, 1, 2])))

    def sign(word: str) -> str:
        at = random.randrange(len(word))
        return word[:at] + stray() + word[at + 1 :] if len(word) > 1 else word

    # A typeface can defeat a scanner on a few letters, so often that the wrong form is the usual.
    def misread() -> str:
        return random.choice(
            [stray(), random.choice(letters), "".join(random.choices(letters, k=2))]
        )

    faults = [
        f"{letter}:{misread()}"
        for letter in random.choices(sorted(set(letters)), k=random.randint(2, 6))
        for _ in range(2)
    ]
    typeface = _by_rules(" ".join(faults), random)

    def split(word: str) -> str:
        at = random.randrange(len(word))
        return f"{word[:at]} {word[at:]}" if at else word

    models: list[Misspeller] = [typo, recurring, confusion, typeface, sign, split, lambda _: JOIN]
    models.append(lambda word: typo(random.choice([typo, confusion])(word)))
    shares = [
        random.gammavariate(shape, 1) for shape in (0.6, 0.4, 0.6, 0.8, 0.25, 0.25, 0.25, 0.4)
    ]
    return lambda word: random.choices(models, shares)[0](word)


def _by_rules(rules: str, random: Random) -> Misspeller:
    pairs = [rule.split(":") for rule in rules.split()]

    def misspell(word: str) -> str:
        ways = [
            word[: match.start()] + new + word[match.end() :]
            for old, new in pairs
            if old in word
            for match in re.finditer(old, word)
        ]
        return random.choice(ways or [word])

    return misspell


def _keyboard(random: Random) -> Misspeller:
    """A key beside the right one is hit instead or as well, or a key is doubled or missed."""
    beside = [(a, b) for row in _KEY_ROWS for a, b in pairwise(row)]
    rules = [f"{a}:{b} {b}:{a} {a}:{a}{b} {a}:{a}{a} {b}:" for a, b in beside]
    slip = _by_rules(" ".join(rules), random)
    return lambda word: slip(word) or word


def _several(random: Random) -> Misspeller:
    models = [_keyboard(random), _by_rules(_SHAPES, random)]

    def misspell(word: str) -> str:
        for model in random.choices(models, k=random.choice([2, 2, 3])):
            word = model(word)
        return word

    return misspell


def _spacing(random: Random) -> Misspeller:
    """Words are joined, or split after a vowel as if a hyphen had been lost."""

    def misspell(word: str) -> str:
        if random.random() < 0.35:
            return JOIN
        cuts = [match.end() for match in re.finditer("[aeiouаеиоуыэюя](?=..)", word)]
        at = random.choice(cuts or [0])
        return f"{word[:at]} {word[at:]}" if at else word

    return misspell


def _mixed(random: Random) -> Misspeller:
    models = [make(random) for make, _ in HELD_OUT.values() if make is not _mixed]
    return lambda word: random.choice(models)(word)


HELD_OUT: dict[str, tuple[Callable[[Random], Misspeller], bool]] = {
    "neighbouring keys": (_keyboard, False),
    "similar shapes": (lambda random: _by_rules(_SHAPES, random), True),
    "similar sounds": (lambda random: _by_rules(_SOUNDS, random), False),
    "two or three edits": (_several, True),
    "split and joined": (_spacing, False),
    "all five mixed": (_mixed, True),
}
"""Each model, and whether it hits long words oftener."""
