"""A text's language, as far as its script tells."""

import re
from functools import cache

from ordcorpus.errors import UsageError
from ordcorpus.language.words import JAPANESE_LETTERS
from ordcorpus.messages import advise, passage

RUSSIAN, JAPANESE = "ru", "ja"

_NAMES = {RUSSIAN: "Russian", JAPANESE: "Japanese"}
_ALIASES = {
    **dict.fromkeys(("rus", "russian"), RUSSIAN),
    **dict.fromkeys(("jp", "jpn", "japanese"), JAPANESE),
    **dict.fromkeys(("eng", "english"), "en"),
}
_SAMPLE = 4000
_JAPANESE = re.compile(f"[{JAPANESE_LETTERS}]+")
_KANA = re.compile("[\u3040-\u30ff\uff66-\uff9f]")
_LONGEST_WITHOUT_KANA = 50
_CYRILLIC = re.compile("[\u0400-\u052f]+")
_HARD_SIGN, _NOT_BULGARIAN = re.compile("[ъЪ]"), re.compile("[ыэёЫЭЁ]")
_NOT_RUSSIAN = re.compile("[\u0400\u0402-\u040f\u0450\u0452-\u052f]+")
_LETTERS = re.compile(r"[^\W\d_]+")


def language_code(name: str) -> str:
    """The code for what a user typed after --lang."""
    code = re.split("[-_]", name.strip().lower())[0]
    code = _ALIASES.get(code, code)
    if not re.fullmatch("[a-z]{2,3}", code):
        raise UsageError(f'"{name}" is not a language code; write one like ru, ja, en or de')
    return code


def language_by_script(text: str) -> str | None:
    """Russian for the Russian alphabet, Japanese for kana and kanji, and otherwise unknown.

    >>> [language_by_script(text) for text in ("ну вот", "猫が好き", "well", "її сім'я")]
    ['ru', 'ja', None, None]
    >>> language_by_script("Пътят във въздуха е дълъг")
    """
    sample = text[:: len(text) // _SAMPLE + 1]
    if sample.isascii() or not (_CYRILLIC.search(sample) or _JAPANESE.search(sample)):
        return None

    def count(letters: re.Pattern[str]) -> int:
        return len("".join(letters.findall(sample)))

    # A kanji or kana says about as much as three Latin letters.
    japanese = count(_JAPANESE)
    if 4 * japanese > len(sample) or 4 * japanese > (letters := count(_LETTERS)):
        is_chinese = japanese > _LONGEST_WITHOUT_KANA and not _KANA.search(sample)
        return None if is_chinese else JAPANESE
    if 2 * (cyrillic := count(_CYRILLIC)) > letters and 200 * count(_NOT_RUSSIAN) < cyrillic:
        # Bulgarian has no letters of its own, but ъ is a common vowel, and ы, э and ё are absent.
        return None if count(_HARD_SIGN) > 2 + 10 * count(_NOT_BULGARIAN) else RUSSIAN
    return None


@cache
def script_note(language: str | None) -> str:
    """What an import says when the script decided. It is asked for each document."""
    if language:
        return f"{_NAMES[language]}, by its script"
    advice = passage("import options", advise(" (name one with {lang:import})"))
    return "the script tells no language, so no lemmas" + advice
