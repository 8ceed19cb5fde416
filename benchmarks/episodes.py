"""Made-up episodes in the manner of ORD, as clean ELAN files, for benchmarks and tests."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, pairwise
from pathlib import Path
from random import Random

from benchmarks.russian import Vocabulary, morphemes

_EPISODES_A_SUBJECT = 25
_ROLES = ("friends", "relatives", "colleagues", "neighbours", "service staff", "doctors")
_OCCUPATIONS = ("инженер", "врач", "студент", "продавец", "пенсионер", "учитель")
_INTERLOCUTORS = ("F1", "F2", "M1", "M2")
_NAMES = ("Маша%", "Серёжа%", "Оля%", "Дима%", "Лента$", "Невский$")
_EVENTS = ("хлопает дверь", "звенит посуда", "звонит телефон", "проезжает машина")

# ORD has 3.15 words a syntagma and 1.9 syntagmas a sentence, and a tenth of its annotation
# words are pauses (Sherstinova 2010). The other rates are assumed.
_WORDS_A_SYNTAGMA, _SYNTAGMAS_A_SENTENCE = 3.05, 1.96
_PAUSE_AFTER_SYNTAGMA = 0.36
_ENDINGS = {"//": 70, "?": 18, "!": 6, "...": 6}
_OTHER_MARKS = {"*Н": 30, "*С": 12, "*В": 8, "*К": 2, "*Ш": 3, "()": 10, "(...)": 15, "(?)": 4}
_MARK_BEFORE_WORD, _BROKEN_OFF, _LENGTHENED, _NAMED = 0.07, 0.01, 0.01, 0.01
_OVERLAPPING, _CUT_INTO_WORDS, _WITH_VOICE, _WITH_EVENT = 0.08, 0.1, 0.05, 0.03

# In files that link tiers by parents: each tier's parent and type.
_LINKS = {
    "Frase": None,
    "Speaker": ("Frase", "association"),
    "Words": ("Frase", "inclusion"),
    "Morphems": ("Words", "subdivision"),
    "Morphems-orth": ("Morphems", "association"),
    "Morphems-gram": ("Morphems", "association"),
    "Voice": ("Frase", "association"),
    "Events": None,
}
_CONSTRAINTS = {
    "association": "Symbolic_Association",
    "inclusion": "Included_In",
    "subdivision": "Time_Subdivision",
}


def write_episodes(folder: Path, episodes: int, *, words: int = 2000, seed: int = 0) -> list[Path]:
    """Write episodes of about this many words. Every other one links its tiers by parents.

    `speakers.csv` and `episodes.csv` go beside them. A longer run starts with the same files.
    """
    folder.mkdir(parents=True, exist_ok=True)
    chance = Random(seed)
    vocabulary = Vocabulary(chance)
    paths, described = [], [["document", "role"]]
    people = {code: code[0] for code in _INTERLOCUTORS}
    for number in range(episodes):
        subject, episode = (n + 1 for n in divmod(number, _EPISODES_A_SUBJECT))
        code = f"S{subject:02}"
        people[code] = "FM"[subject % 2]
        made = _Episode(chance, vocabulary, [code, *chance.sample(_INTERLOCUTORS, 2)])
        wanted = words * chance.uniform(0.5, 1.5)
        while made.words < wanted:
            made.add_phrase()
        paths.append(folder / f"ord{code}-{episode:02}.eaf")
        text = "".join(_eaf(made.tiers, by_parents=number % 2 == 0))
        paths[-1].write_text(text, encoding="utf-8")
        described.append([paths[-1].stem, chance.choice(_ROLES)])
    speakers = [
        [code, gender, str(18 + 7 * n % 50), _OCCUPATIONS[n % len(_OCCUPATIONS)]]
        for n, (code, gender) in enumerate(people.items())
    ]
    _write_sheet(folder / "speakers.csv", [["speaker", "gender", "age", "occupation"], *speakers])
    _write_sheet(folder / "episodes.csv", described)
    return paths


def _write_sheet(path: Path, rows: list[list[str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


@dataclass(slots=True, eq=False)
class _Label:
    """An annotation, timed in milliseconds."""

    value: str
    start: int
    end: int
    parent: "_Label | None" = None


class _Episode:
    def __init__(self, chance: Random, vocabulary: Vocabulary, speakers: list[str]) -> None:
        self._chance, self._vocabulary, self._speakers = chance, vocabulary, speakers
        self._speaker, self._time = speakers[0], 0
        self.tiers: dict[str, list[_Label]] = {name: [] for name in _LINKS}
        self.words = 0

    def _happens(self, share: float) -> bool:
        return self._chance.random() < share

    def _one_of(self, weights: dict[str, int]) -> str:
        return self._chance.choices(list(weights), list(weights.values()))[0]

    def _add(self, tier: str, value: str, start: int, end: int, parent: _Label | None) -> _Label:
        self.tiers[tier].append(label := _Label(value, start, end, parent))
        return label

    def _sentence(self) -> Iterator[tuple[str, str | None]]:
        """A sentence's tokens as typed, each with the word that it is, if it is one."""
        ending = "/"
        while ending == "/":
            while True:
                if self._happens(_MARK_BEFORE_WORD):
                    yield self._one_of(_OTHER_MARKS), None
                word = self._chance.choice(_NAMES) if self._happens(_NAMED) else None
                word = word or self._vocabulary.draw()
                if word.isalpha() and self._happens(_BROKEN_OFF):
                    yield f"{word[:2]}...", None
                lengthened = word.isalpha() and self._happens(_LENGTHENED)
                yield f"{word}(:)" if lengthened else word, word.rstrip("%$")
                self.words += 1
                if self._happens(1 / _WORDS_A_SYNTAGMA):
                    break
            if self._happens(1 / _SYNTAGMAS_A_SENTENCE):
                ending = self._one_of(_ENDINGS)
            yield ending, None
            if self._happens(_PAUSE_AFTER_SYNTAGMA):
                yield "*П", None

    def add_phrase(self) -> None:
        chance = self._chance
        if self._happens(0.6):
            self._speaker = chance.choice(self._speakers)
        tokens, who = list(self._sentence()), self._speaker
        if self._happens(_OVERLAPPING):
            other = chance.choice([code for code in self._speakers if code != who])
            sign = chance.choice("##@")
            tokens += [(sign, None), *self._sentence()]
            who += sign + other
            if sign == "@":
                tokens += [(sign, None), *self._sentence()]
                who += sign + self._speaker
        start = time = self._time + chance.choice([0, 40, 150, 400, 1200]) + chance.randrange(60)
        timed = []
        for typed, word in tokens:
            if word:
                timed.append((word, time, time := time + len(word) * chance.randrange(50, 90) + 60))
            elif typed[0] in "*(" or typed[0].isalpha():
                time += chance.randrange(120, 900)
        phrase = self._add("Frase", " ".join(typed for typed, _ in tokens), start, time, None)
        self._add("Speaker", who, start, time, phrase)
        if self._happens(_WITH_VOICE):
            self._add("Voice", "*Л", start, time, phrase)
        if self._happens(_WITH_EVENT):
            self._add("Events", chance.choice(_EVENTS), (self._time + start) // 2, time - 50, None)
        if self._happens(_CUT_INTO_WORDS):
            for word, first, last in timed:
                self._add_morphemes(self._add("Words", word, first, last, phrase))
        self._time = time

    def _add_morphemes(self, word: _Label) -> None:
        if not word.value.isalpha():
            return
        parts = morphemes(word.value.lower(), self._chance)
        length = word.end - word.start
        edges = [word.start + length * n // len(parts) for n in range(len(parts) + 1)]
        for (sound, spelling, kind), (start, end) in zip(parts, pairwise(edges), strict=True):
            morpheme = self._add("Morphems", sound, start, end, word)
            self._add("Morphems-orth", spelling, start, end, morpheme)
            self._add("Morphems-gram", kind, start, end, morpheme)


def _eaf(tiers: dict[str, list[_Label]], *, by_parents: bool) -> Iterator[str]:
    """The lines of a file as ELAN writes it. No label here needs escaping."""
    links = _LINKS if by_parents else dict.fromkeys(_LINKS)
    types = {name: link[1] if link else "default-lt" for name, link in links.items()}
    ids = dict(zip((a for labels in tiers.values() for a in labels), count(1), strict=False))

    def slot(tier: str, label: _Label, time: int) -> tuple[int, int]:
        """The parts of a subdivision share slots with each other and with their parent."""
        return time, ids[label.parent if label.parent and types[tier] == "subdivision" else label]

    aligned = [(t, a) for t, labels in tiers.items() if types[t] != "association" for a in labels]
    slots = sorted({slot(t, a, time) for t, a in aligned for time in (a.start, a.end)})
    numbers = dict(zip(slots, count(1), strict=False))
    yield (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<ANNOTATION_DOCUMENT AUTHOR="generated" DATE="2027-01-01T00:00:00+00:00" FORMAT="3.0" '
        'VERSION="3.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" '
        'xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv3.0.xsd">\n'
        '    <HEADER MEDIA_FILE="" TIME_UNITS="milliseconds"/>\n    <TIME_ORDER>\n'
    )
    for (time, _), number in numbers.items():
        yield f'        <TIME_SLOT TIME_SLOT_ID="ts{number}" TIME_VALUE="{time}"/>\n'
    yield "    </TIME_ORDER>\n"
    for name, link in links.items():
        parent = f' PARENT_REF="{link[0]}"' if link else ""
        yield f'    <TIER LINGUISTIC_TYPE_REF="{types[name]}"{parent} TIER_ID="{name}">\n'
        for label in tiers[name]:
            if label.parent and types[name] == "association":
                element, place = "REF_ANNOTATION", f'ANNOTATION_REF="a{ids[label.parent]}"'
            else:
                first, last = (numbers[slot(name, label, t)] for t in (label.start, label.end))
                element = "ALIGNABLE_ANNOTATION"
                place = f'TIME_SLOT_REF1="ts{first}" TIME_SLOT_REF2="ts{last}"'
            yield (
                "        <ANNOTATION>\n"
                f'            <{element} ANNOTATION_ID="a{ids[label]}" {place}>\n'
                f"                <ANNOTATION_VALUE>{label.value}</ANNOTATION_VALUE>\n"
                f"            </{element}>\n        </ANNOTATION>\n"
            )
        yield "    </TIER>\n"
    used = list(dict.fromkeys(types.values()))
    for name in used:
        constraint = f'CONSTRAINTS="{_CONSTRAINTS[name]}" ' if name in _CONSTRAINTS else ""
        yield (
            f'    <LINGUISTIC_TYPE {constraint}GRAPHIC_REFERENCES="false" '
            f'LINGUISTIC_TYPE_ID="{name}" TIME_ALIGNABLE="{str(name != "association").lower()}"/>\n'
        )
    for name in used[1:]:
        yield f'    <CONSTRAINT DESCRIPTION="{name}" STEREOTYPE="{_CONSTRAINTS[name]}"/>\n'
    yield "</ANNOTATION_DOCUMENT>\n"
