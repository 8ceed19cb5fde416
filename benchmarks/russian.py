"""Russian word forms at Zipfian frequencies, and a rough division of them into morphemes."""

import re
from functools import cache
from random import Random

import dawg_python
import pymorphy3_dicts_ru

# The percentages at the top of ORD's word list (Sherstinova 2010).
_PUBLISHED = {
    **{"я": 2.63, "не": 2.40, "вот": 2.34, "ну": 2.31, "да": 2.13, "а": 2.04, "и": 1.77},
    **{"что": 1.77, "в": 1.72, "это": 1.64, "там": 1.43, "у": 1.31, "так": 1.22},
}
_NEXT_COMMONEST = (
    "на как ты всё с то нет (э-э) он мне она есть меня сейчас они мы вы но просто надо уже "
    "угу ещё же по потом знаю тут если только когда тоже будет вообще здесь как_бы значит к за "
    "очень было можно (м-м) конечно хорошо нас потому тебе может все чего или говорит в_общем "
    "знаешь давай сегодня ага короче наверное сказала думаю смотри завтра понимаешь сколько"
)
_COMMONEST = [*_PUBLISHED, *_NEXT_COMMONEST.split()]
# Past the published ranks, a rank r has a frequency in proportion to r ** -(1 + _TAIL).
_TAIL, _FIRST_OF_TAIL = 0.4, 32
_LETTERS = "ооооеееааанннииитттссллввррккммддппууяыьгзбчйхжшюцщэфё"

_MORPHEMES = re.compile(
    "(?P<prefix>(?:пере|при|под|раз|про|по|за|на|вы|от)(?=...))?"
    "(?P<root>...+?|..?$)"
    "(?P<suffix>ова|ник|ост|еньк|ск|к|н|л)?"
    "(?P<ending>ами|ого|ому|ешь|ть|ый|ая|ые|ой|ом|ем|ет|ит|ах|ов|[аеиоуыюя])?"
)
_SOUNDS = str.maketrans(
    dict(zip("абвгдеёжзийклмнопрстуфхшыьэ", "abvgdeoʐzijklmnoprstufxʂɨʲe", strict=True))
    | {"ц": "ts", "ч": "tɕ", "щ": "ɕː", "ъ": "j", "ю": "ju", "я": "ja"}
)
_REDUCED = str.maketrans("aoe", "əəɪ")


class Vocabulary:
    """Draws words. A rank gets its form when it is first drawn, so new ones keep coming."""

    def __init__(self, chance: Random) -> None:
        self._chance = chance
        self._forms = dict(enumerate(_COMMONEST))
        self._taken = set(_COMMONEST)
        # The compiled reader, which pymorphy3 prefers, cannot be walked step by step.
        words = f"{pymorphy3_dicts_ru.get_path()}/words.dawg"
        self._dictionary = dawg_python.DAWG().load(words).dct
        self._steps = cache(self._steps_from)
        self._published = [word for word, share in _PUBLISHED.items() for _ in range(_many(share))]

    def draw(self) -> str:
        if (lot := self._chance.randrange(_many(100))) < len(self._published):
            return self._published[lot]
        rank = len(_PUBLISHED) + int(_FIRST_OF_TAIL * (self._chance.paretovariate(_TAIL) - 1))
        if rank not in self._forms:
            while (form := self._any_form()) in self._taken:
                pass
            self._forms[rank] = form
            self._taken.add(form)
        return self._forms[rank]

    def _any_form(self) -> str:
        """Walk at random through the dictionary's automaton, which is too large to list."""
        form, state = "", self._dictionary.ROOT
        while True:
            ends_word, steps = self._steps(state)
            if ends_word and len(form) > 3 and (not steps or self._chance.random() < 0.6):
                return form
            if steps:
                letter, state = self._chance.choice(steps)
                form += letter
            else:
                form, state = "", self._dictionary.ROOT

    def _steps_from(self, state: int) -> tuple[bool, list[tuple[str, int]]]:
        """Whether a word ends here, which byte 1 tells, and the ways on: common letters often."""
        follow = self._dictionary.follow_bytes
        ways = {letter: follow(letter.encode(), state) for letter in set(_LETTERS)}
        return bool(follow(b"\x01", state)), [(c, ways[c]) for c in _LETTERS if ways[c]]


def _many(percent: float) -> int:
    return round(100 * percent)


def morphemes(word: str, chance: Random) -> list[tuple[str, str, str]]:
    """Each morpheme's sound, spelling and type, by the look of the word alone."""
    match = _MORPHEMES.fullmatch(word)
    parts = {kind: text for kind, text in (match.groupdict() if match else {}).items() if text}
    analysed = []
    for kind, spelling in parts.items():
        sound = spelling.translate(_SOUNDS)
        reduced = kind != "root" and chance.random() < 0.6
        analysed.append((sound.translate(_REDUCED) if reduced else sound, spelling, kind))
    return analysed
