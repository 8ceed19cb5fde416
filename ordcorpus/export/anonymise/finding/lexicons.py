"""What the dictionaries say of a word, whatever its context."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

from ordcorpus.export.anonymise.finding.usage import usage_classes
from ordcorpus.export.anonymise.name_forms import stems
from ordcorpus.language.counting_forms import counting_form
from ordcorpus.language.mecab import analyse
from ordcorpus.language.tagging.russian_dictionary import russian_morphology
from ordcorpus.language.words import JAPANESE_LETTER, fold_diacritics

WORD_CLASSES = Path(__file__).with_name("word_classes.parquet")

_CYRILLIC = re.compile("[а-яё]")
_PERSONAL, _OTHER_PROPER = ("Name", "Surn", "Patr"), ("Geox", "Orgn", "Trad", "Abbr")
_SHARES = (0.05, 0.25, 0.5, 0.75, 0.95)
# A word that is a name less often than this is a common word too.
_MOSTLY = 0.7
_PLAINLY_PERSONAL = re.compile(
    r"listed-personal>0\.75|given<400|surname<2000$|tag=.*人名|used-given>1"
)
_OTHERWISE_PROPER = re.compile("proper=|abbreviation|level=|listed=Abbr")
_JAPANESE_GRAMMAR = ("助詞", "助動詞", "記号", "連体詞", "名詞-接尾-人名", "名詞-接尾-助数詞")
_LONGEST_NOUN, _LONGEST_MISSPELT = 12, 20
_REPEATED = re.compile(r"(.)\1+")
_MEANT = {
    **{
        "а": "о",
        "о": "ае",
        "е": "ия",
        "и": "еы",
        "я": "еь",
        "ы": "и",
        "ь": "ъ",
        "з": "с",
        "с": "з",
    },
    **{"a": "e", "e": "ai", "i": "ey"},
}


class Entry(NamedTuple):
    classes: tuple[str, ...]
    """Clues that many words share, such as "surname"."""
    headword: str
    is_common: bool
    """Whether it is an ordinary word, though it may be a name as well."""
    is_listed: bool
    """Whether a dictionary has it as a personal name."""
    is_known: bool = True


def key_of(word: str) -> str:
    return fold_diacritics(counting_form(word))


@lru_cache(1 << 18)
def entry_of(word: str, tag: str = "") -> Entry:
    """`tag` is MeCab's, in Japanese text.

    >>> [(entry.is_common, entry.is_listed) for entry in map(entry_of, ["вера", "Маше", "table"])]
    [(True, True), (False, True), (True, False)]
    """
    if word.isdigit():
        return Entry((f"digits={min(len(word), 5)}",), "0", True, False)
    if not any(map(str.isalpha, word)):
        return Entry(("sign",), word, True, False)
    if JAPANESE_LETTER.search(word):
        return _japanese(word, tag)
    lower = counting_form(word).replace("\u0301", "")
    return _russian(lower) if _CYRILLIC.search(lower) else _english(key_of(word).replace("’", "'"))


def is_plain_name(entry: Entry) -> bool:
    """Whether it is a well-known personal name, and hardly anything else: Маше, Jennifer."""
    if entry.is_common or (len(entry.headword) < 3 and "japanese" not in entry.classes):
        return False
    return any(map(_PLAINLY_PERSONAL.match, entry.classes)) and not any(
        map(_OTHERWISE_PROPER.match, entry.classes)
    )


def is_given_name(entry: Entry) -> bool:
    """Whether it is a usual given name, and no other proper noun: Роман, Mark, but not May."""
    is_usual = "given<400" in entry.classes or {"listed=Name", "common"} <= {*entry.classes}
    return is_usual and not any(
        kind.startswith(("proper=", "listed=Geox")) for kind in entry.classes
    )


def _russian(word: str) -> Entry:
    readings = russian_morphology().parse(word)
    is_known = russian_morphology().word_is_known(word)
    shares: Counter[str] = Counter()
    for reading in readings:
        kinds = (kind for kind in (*_PERSONAL, *_OTHER_PROPER) if kind in reading.tag.grammemes)
        shares[next(kinds, "common")] += reading.score
    personal = sum(shares[kind] for kind in _PERSONAL) / shares.total()
    # Маша and Катя are gerunds too, and Сидорову a possessive, but hardly ever.
    is_everyday = any(
        not reading.tag.grammemes & {*_PERSONAL, *_OTHER_PROPER, "GRND", "Poss", "ADJS"}
        for reading in readings
    )
    is_common = is_known and shares["common"] > 0 and (is_everyday or not personal)
    is_common &= personal < _MOSTLY
    source, best = "listed" if is_known else "guessed", readings[0].tag
    classes = [
        "russian",
        "known" if is_known else "unknown",
        *(f"{source}={kind}" for kind in shares),
        *(f"{source}-personal>{share}" for share in _SHARES if personal > share),
        *(f"{source}-best={value}" for value in (best.POS, best.animacy, best.case) if value),
        "common" if is_common else "uncommon",
        *usage_classes(key_of(word), "russian"),
        *([] if is_known else _misspelling(word, _is_common_russian)),
    ]
    bare = {key_of(word), *(key_of(stem) + end for stem in stems(word) for end in ("", "а", "я"))}
    classes += sorted({kind for form in bare for kind in word_classes().get(form, "").split()})
    headword = readings[0].normal_form if is_known else word
    return Entry(tuple(classes), headword, is_common, is_known and personal > 0, is_known)


def _is_common_russian(word: str) -> bool:
    return russian_morphology().word_is_known(word) and entry_of(word).is_common


def _misspelling(word: str, is_common: Callable[[str], bool]) -> list[str]:
    """Whether a slip made this out of a common word: переодически, клааас, recieve."""
    if len(word) > _LONGEST_MISSPELT:
        return []
    guesses = [_REPEATED.sub(r"\1", word), _REPEATED.sub(r"\1\1", word)]
    for place, letter in enumerate(word):
        before, after = word[:place], word[place + 1 :]
        guesses += (before + meant + after for meant in ("", letter * 2, *_MEANT.get(letter, "")))
        guesses.append(before + after[:1] + letter + after[1:])
    return [f"misspelt={min(len(word), 8)}"] if any(map(is_common, guesses)) else []


@cache
def word_classes() -> dict[str, str]:
    with WORD_CLASSES.open("rb") as file:
        return dict(zip(*pq.ParquetFile(file).read().to_pydict().values(), strict=True))


def _english(word: str) -> Entry:
    classes = word_classes().get(word, "").split()
    is_common = "common" in classes
    is_listed = bool({"given", "surname", "person"}.intersection(classes))
    more = ["latin", "known" if classes else "unknown", *([] if is_common else ["uncommon"])]
    more += usage_classes(word, "latin")
    more += [] if classes else _misspelling(word, lambda w: "common" in word_classes().get(w, ""))
    return Entry((*classes, *more), word, is_common, is_listed, bool(classes))


def _japanese(word: str, tag: str) -> Entry:
    tag = tag or first_tag(word, word)
    # Before さん, MeCab takes a word for a name if its dictionary allows.
    addressed = first_tag(f"{word}さんが", word)
    scripts = {
        "hiragana" if "ぁ" <= letter <= "ゟ" else "katakana" if letter < "㐀" else "kanji"
        for letter in word
    }
    parts, listed = tag.split("-"), word_classes().get(key_of(word), "").split()
    listed = listed or (["noun", "compound"] if _is_compound(word) else [])
    classes = (
        *("japanese", f"length={min(len(word), 5)}", *sorted(scripts), f"addressed={addressed}"),
        *(listed or ["unlisted"]),
        *usage_classes(key_of(word), "japanese"),
        *(f"tag={'-'.join(parts[:end])}" for end in range(1, len(parts) + 1)),
    )
    is_common = len(word) < 2 or "noun" in listed or not ("固有名詞" in tag or "未知" in tag)
    is_listed = "接尾" not in tag and "人名" in " ".join([tag, addressed, *listed])
    return Entry(classes, word, is_common, is_listed)


def _is_compound(word: str) -> bool:
    """MeCab leaves ロングヘアー whole, as a word that it does not know."""

    def is_noun(part: str) -> bool:
        return "noun" in word_classes().get(key_of(part), "")

    cuts = range(3, min(len(word) - 2, _LONGEST_NOUN))
    return any(is_noun(word[:cut]) and is_noun(word[cut:]) for cut in cuts)


def first_tag(text: str, word: str) -> str:
    surface, _, features = analyse([text]).decode().partition("\n")[0].partition("\t")
    return "-".join(features.split(",")[:4]).replace("-*", "") if surface == word else "未知"


def is_japanese_grammar(tag: str) -> bool:
    return tag.startswith(_JAPANESE_GRAMMAR)
