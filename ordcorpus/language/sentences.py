"""Where the sentences of running text start."""

import re
from functools import lru_cache
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from ordcorpus.language.tagging.russian_dictionary import russian_morphology
from ordcorpus.language.tokeniser import Tokens
from ordcorpus.language.words import BLANKS, visible_spaces
from ordcorpus.model.batch import with_columns
from ordcorpus.util.arrays import Ints, Mask, as_mask, encode, flat, gather, run_of, sorted_unique

# After these and a dot, a capital letter starts a name and no sentence. "e" ends "i.e.".
_ABBREVIATIONS = """
    mr mrs ms messrs mme mlle dr prof st rev hon gen col capt lt sgt gov sen jr sr vs mt
    cf viz e g v
    г гг ул св тов проф акад пос кн гр напр см ср е к н
"""
_BEFORE_NUMBERS = """
    no nos nr p pp vol fig art ch chap sec ca jan feb aug sept oct nov dec
    с стр т ч д кв ст гл рис табл ок
"""
# A letter after one of these is a label, and no initial.
_LABELLED = """
    appendix category class exhibit figure grade group hepatitis item letter line model option part
    plan point row section series table type vitamin
    (букв|вершин|групп|точк|форм|лини|сери|категори)(а|е|и|у|ы|ю|я|ой|ей) прям(ая|ой|ую) угол
    (вариант|витамин|гепатит|класс|корпус|план|пункт|тип|угл)(|а|е|у|ом) приложени(е|и|я)
"""
# These are no names, so an abbreviation before them did end its sentence.
_OPENERS = """
    a about after all also although an and another any as at because before both but by can could
    did do does during each even every everybody everyone find for from he her here his how however
    i if in is it its let many meanwhile most my no nobody none not nothing now of on once one only
    or other our she since so some such that the their then there therefore these they this those
    though thus to today under until was we were what when where which while who why with yes yet
    you your
"""
_RUSSIAN_NAMES = {"Name", "Surn", "Patr", "Geox", "Orgn"}
_DOTTED = r"^[^.]{1,2}(\.[^.]{1,2})+\.$"
_NEVER_LAST = r"e\.g\. i\.e\. т\.[екно]\. т\.ч\. и\.о\. z\.b\. d\.h\. p\.s\."
_OFTEN_LAST = r"т\.[дп]\. н\.э\."
# "им." is a pronoun, except in "театр им. Пушкина".
_NAMESAKE = r"^.($|(\..)+\.$|.*(ова|ева|ёва|ина|кого)$)"
_FINAL_MARKS = '.!?…。！？」»"”'
_LINE_BREAK = r"\r\n|[\n\r\v\f\x{85}\x{2028}]"
_MOST_CLOSERS = 4
_FEWEST_ON_A_FULL_LINE = 7
_SAMPLED_CHARACTERS = 50_000


def is_hard_wrapped(text: str) -> bool:
    """Whether lines break at a margin, and not where a sentence or a paragraph ends."""
    start = max(0, (len(text) - _SAMPLED_CHARACTERS) // 2)
    sample = text[start : start + _SAMPLED_CHARACTERS]
    lines = [line.rstrip(BLANKS) for line in sample.splitlines()]
    continued = [line for line, after in pairwise(lines) if line and after]
    if 10 * len(continued) < len(lines):
        # It may be double-spaced.
        continued = [line for line in lines[:-1] if line]
    unfinished = [len(line) for line in continued if line[-1] not in _FINAL_MARKS]
    if 3 * len(unfinished) <= len(continued):
        return False
    margin = sorted(map(len, continued))[int(len(continued) * 0.9)]
    full = sum(length >= 0.75 * margin for length in unfinished)
    return 30 <= margin <= 200 and 2 * full > len(unfinished)


def line_breaks(tokens: Tokens, wrapped: Mask, *, may_be_double_spaced: bool = True) -> Ints:
    """The tokens that start a paragraph, or any line of a text that is not `wrapped`."""
    spaces, space_of = encode(tokens.token_types["space"])
    breaks = pc.count_substring_regex(spaces, _LINE_BREAK).to_numpy()[space_of]
    after = np.flatnonzero(gather(breaks > 0, tokens.stream))
    ends, counts = _Places(tokens, after), breaks[tokens.stream[after]]
    in_wrapped = wrapped[ends.texts]
    ends_paragraph = counts > 1
    if may_be_double_spaced:
        ends_paragraph &= ~_double_spaced(ends, counts)
    return after[~in_wrapped | ends_paragraph] + 1


def _double_spaced(ends: "_Places", breaks: Ints) -> Mask:
    """Long lines that stand alone between empty ones, and stop in the middle of a sentence."""
    starts = np.maximum(np.append(0, ends.positions[:-1] + 1), ends.tokens.edges[ends.texts])
    alone = (np.append(np.int32(2), breaks[:-1]) > 1) | (starts == ends.tokens.edges[ends.texts])
    is_cut = alone & (breaks == 2) & (ends.positions + 1 - starts >= _FEWEST_ON_A_FULL_LINE)
    lines = ends.only(is_cut)
    is_cut[is_cut] = lines.spelled(0, r"^(\p{Ll}|[,;])") | lines.spelled(1, r"^\p{Ll}")
    return is_cut


def sentence_breaks(tokens: Tokens) -> Ints:
    """The tokens that follow a sentence's final punctuation and its closing quotes."""
    final = _spelled(tokens, r"^[.!?…。！？．‼⁇⁈⁉]+[\p{Pe}\p{Pf}]*$")
    dotted = _spelled(tokens, _DOTTED, "lc")
    spaces = visible_spaces(tokens.token_types["space"])
    tokens = tokens._replace(token_types=with_columns(tokens.token_types, space=spaces))
    stops = _Places(tokens, np.flatnonzero(gather(final | dotted, tokens.stream)))
    stops = stops.only(stops.has(1) & ~stops.at(1, final))
    is_doubtful = stops.spelled(0, r"^\.$")
    is_doubtful[is_doubtful] = _abbreviates(stops.only(is_doubtful))
    is_dotted = stops.at(0, dotted)
    is_doubtful[is_dotted] = ~_ends_with_abbreviation(stops.only(is_dotted))
    stops = stops.only(~is_doubtful)
    needs_no_space = stops.spelled(0, "[。！？．]")
    ends = _past_closers(stops, needs_no_space)
    spaced = as_mask(pc.not_equal(tokens.token_types["space"], ""))
    # Some editions set a dialogue's dash straight after the stop.
    parted = ends.at(0, spaced) | ends.spelled(1, "^[–—]$") & ends.at(1, spaced)
    goes_on = _goes_on_in_small_letters(ends) | ends.spelled(1, "^[,;:、]")
    goes_on |= (ends.positions > stops.positions) & ends.spelled(1, "^(と|って|など)$")
    return sorted_unique(ends.positions[(parted | needs_no_space) & ~goes_on] + 1)


class _Places:
    """Some tokens, and a view of their neighbours that never reaches into another text."""

    def __init__(self, tokens: Tokens, positions: Ints) -> None:
        self.tokens, self.positions = tokens, positions
        self.texts = run_of(tokens.edges, positions)
        self._before = positions - tokens.edges[self.texts]
        self._after = tokens.edges[self.texts + 1] - positions - 1

    def only(self, kept: Mask) -> "_Places":
        return _Places(self.tokens, self.positions[kept])

    def has(self, steps: int) -> Mask:
        return self._after >= steps if steps >= 0 else self._before >= -steps

    def at(self, steps: int, among_types: Mask) -> Mask:
        """Whether the token so many steps away is one of these types."""
        return among_types[self._token_types(steps)] & self.has(steps)

    def spelled(self, steps: int, pattern: str, attribute: str = "word") -> Mask:
        if not len(self.positions):
            return np.zeros(0, bool)
        # Few types ever stand at such places, so only they are tried.
        token_types = self._token_types(steps)
        present = np.zeros(len(self.tokens.token_types), bool)
        present[token_types] = True
        values = flat(self.tokens.token_types[attribute]).filter(present)
        present[present] = as_mask(pc.match_substring_regex(values, pattern))
        return present[token_types] & self.has(steps)

    def _token_types(self, steps: int) -> Ints:
        return self.tokens.stream.take(self.positions + steps, mode="clip")


def _spelled(tokens: Tokens, pattern: str, attribute: str = "word") -> Mask:
    return as_mask(pc.match_substring_regex(flat(tokens.token_types[attribute]), pattern))


def _any_of(words: str) -> str:
    return f"^({'|'.join(words.split())})$"


def _abbreviates(stops: _Places) -> Mask:
    """Which of these dots belong to an abbreviation, an initial or an item's number."""
    letter = stops.spelled(-1, r"^[^\P{Lu}IЯ]$")
    is_labelled = letter & stops.spelled(-2, _any_of(_LABELLED), "lc")
    short = letter | stops.spelled(-1, _any_of(_ABBREVIATIONS), "lc")
    short[short] = ~_opens_sentence(stops.only(short), is_labelled[short])
    short |= stops.spelled(-1, _any_of(_BEFORE_NUMBERS), "lc") & stops.spelled(1, r"^\d")
    short |= (
        stops.spelled(-1, "^им$") & stops.spelled(1, r"^\p{Lu}") & stops.spelled(1, _NAMESAKE, "lc")
    )
    short |= stops.spelled(-1, "^[IЯ]$") & stops.spelled(1, r"^\p{Lu}$") & stops.spelled(2, r"^\.$")
    first_on_line = ~stops.has(-2) | stops.spelled(-2, _LINE_BREAK, "space")
    short |= first_on_line & stops.spelled(-1, r"^\d{1,2}(\.\d+)*$")
    return short & stops.spelled(-1, "^$", "space")


def _ends_with_abbreviation(stops: _Places) -> Mask:
    """Which of these tokens, such as U.S. or т.д., may end their sentence too."""
    is_last = _opens_sentence(stops, np.zeros(len(stops.positions), bool))
    is_last |= stops.spelled(0, _any_of(_OFTEN_LAST), "lc") & ~stops.spelled(1, r"^[\p{Ll}\d(]")
    is_last |= stops.spelled(0, "^$", "space") & stops.spelled(1, '^["”»]$') & stops.has(2)
    return is_last & ~stops.spelled(0, _any_of(_NEVER_LAST), "lc")


def _opens_sentence(stops: _Places, name_is_unlikely: Mask) -> Mask:
    """Whether the next word has a capital, though it is no name and no initial."""
    opens = stops.spelled(1, r"^\p{Lu}") & ~stops.spelled(1, _DOTTED, "lc")
    opens &= ~(stops.spelled(1, "^.$") & stops.spelled(2, r"^\.$"))
    forms = stops.tokens.token_types["lc"].take(stops.tokens.stream[stops.positions[opens] + 1])
    opens[opens] = list(map(_is_no_name, forms.to_pylist(), name_is_unlikely[opens].tolist()))
    return opens


@lru_cache(1 << 16)
def _is_no_name(lc: str, name_is_unlikely: bool) -> bool:
    if not re.fullmatch("[а-яё-]+", lc):
        return name_is_unlikely or lc.partition("'")[0] in _OPENERS.split()
    morphology = russian_morphology()
    tags = [reading.tag for reading in morphology.parse(lc)]
    if not morphology.word_is_known(lc):
        return False
    if name_is_unlikely:
        return not any(tag.grammemes & _RUSSIAN_NAMES for tag in tags[:1])
    # Any noun or adjective may be somebody's surname.
    return tags[0].POS not in ("NOUN", "ADJF", "ADJS", "PRTS") or "Apro" in tags[0]


def _past_closers(stops: _Places, needs_no_space: Mask) -> _Places:
    """Move each stop over the brackets and quotes that close with it."""
    ends = stops
    for _ in range(_MOST_CLOSERS):
        touching = ends.spelled(0, "^$", "space") & ~needs_no_space
        closes = ends.spelled(1, r"^[\p{Pe}”]+$")
        closes |= touching & ends.spelled(1, r"""^[\p{Pf}\p{Pi}"'_]+$""")
        # French sets its quotes off with spaces.
        closes |= ends.spelled(1, "^»$") & ~(ends.spelled(1, "^$", "space") & ends.has(2))
        if not closes.any():
            break
        ends = _Places(stops.tokens, ends.positions + closes)
    return ends


def _goes_on_in_small_letters(ends: _Places) -> Mask:
    small = ends.spelled(1, r"^\p{Ll}")
    small |= ends.spelled(1, r"^\p{Pd}+$") & ends.spelled(2, r"^\p{Ll}")
    # Where most sentences start with a small letter, and the first does too, that says nothing.
    mostly_small = 2 * np.bincount(ends.texts, small) >= np.bincount(ends.texts)
    firsts = _Places(ends.tokens, ends.tokens.edges[ends.texts])
    opens_with_capital = firsts.spelled(0, r"^\p{Lu}")
    opens_with_capital |= firsts.spelled(0, r"^\pP") & firsts.spelled(1, r"^\p{Lu}")
    return small & ~(mostly_small[ends.texts] & ~opens_with_capital)
