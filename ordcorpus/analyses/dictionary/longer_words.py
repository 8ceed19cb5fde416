"""The compounds and derivatives of a headword."""

import re
from collections.abc import Callable

import numpy as np

from ordcorpus.analyses.counting.items import Items
from ordcorpus.analyses.counting.ranking import best_first
from ordcorpus.language.counting_forms import counting_form
from ordcorpus.language.words import JAPANESE_LETTER
from ordcorpus.search.cql.ast import Comparison
from ordcorpus.search.match.regexes import escaped
from ordcorpus.search.plan.regex_prefilter import matching_ids
from ordcorpus.util.arrays import Ints

_PREFIXES = re.compile(
    "(un|re|in|im|dis|mis|non|pre|out|over|under|up|fore|en|be|de|co|sub|inter|anti|super"
    "|не|бе[зс]|во?[зс]?|вы|до|за|и[зс]|на|над|о|обо?|ото?|пере|по|подо?|пред?|при|про|ра[зс]|со?|у"
    "|полу|сверх){0,2}"
)
_SUFFIXES = re.compile(
    "(er|or|ed|ing|ly|y|ness|ful|less|i?ty|i?al|able|ible|ment|ship|hood|dom|ish|ism|ist|ous|en"
    "|i[sz]e|ify|(at|it)?ion|ive|ic|ance|ence|ward|some|like|s){0,3}"
    "|(ся|сь|в)|(ов|ев|ен|ер|аш|иш|ич|еч|оч|ик|ок|ек|ец|иц|ин|ищ|ист|ость?|ств|ск|ник|ниц|тель|чик"
    "|щик|н|к|л|в|ив|ат|еск|еньк|ушк)+(ый|ий|ой|а|о|е|ие|ье|ать|ить|еть)?(ся)?"
)
_KANA_ONLY = re.compile("[ぁ-ゖ]+")
_SHORTEST_PART = 4


def longer_words(word: str, lemmas: Items) -> list[tuple[str, int]]:
    """Each with its frequency, the commonest first. MeCab makes one word of 役に立つ."""
    vocabulary, frequencies = lemmas.vocabulary, lemmas.frequencies()
    spellings = (f".*{escaped(spelling)}.*" for spelling in {word, counting_form(word)})
    holding = matching_ids(vocabulary, Comparison(lemmas.by, "|".join(spellings)), word)
    codes: Ints = np.sort(vocabulary.ranks[holding])
    codes = codes[frequencies[codes] > 0]
    codes = codes[best_first(frequencies[codes], None)]

    def is_lemma(part: str) -> bool:
        number = vocabulary.find(part) if len(part) >= _SHORTEST_PART else None
        return bool(number and frequencies[vocabulary.ranks[number]])

    counted = zip(lemmas.values(codes).to_pylist(), frequencies[codes].tolist(), strict=True)
    return [
        row for row in counted if is_made_of(counting_form(row[0]), counting_form(word), is_lemma)
    ]


def is_made_of(longer: str, word: str, is_lemma: Callable[[str], bool]) -> bool:
    """Whether all that stands around the word is affixes or other words.

    >>> [w for w in ("drunk", "runner", "outrun", "rung", "runaway", "run-up", "run")
    ...  if is_made_of(w, "run", {"away"}.__contains__)]
    ['runner', 'outrun', 'runaway', 'run-up']
    """
    if longer == word:
        return False
    if JAPANESE_LETTER.search(word):
        # A kanji means something wherever it stands, and kana only as a compound's last part.
        return not _KANA_ONLY.fullmatch(word) or longer.endswith(word)
    for found in re.finditer(f"(?={re.escape(word)})", longer):
        before = re.split(r"\W", longer[: found.start()])[-1]
        after = re.split(r"\W", longer[found.start() + len(word) :])[0]
        starts_well = _PREFIXES.fullmatch(before) or is_lemma(before)
        # Runner doubles a letter, maker shares one, and домосед has a vowel between its parts.
        shared = "e" + after if word.endswith("e") and after in ("r", "d") else after
        rests = (shared, after.removeprefix(word[-1]))
        ends_well = any(map(_SUFFIXES.fullmatch, rests)) or is_lemma(re.sub("^[ое]", "", after))
        if starts_well and (ends_well or is_lemma(after)):
            return True
    return False
