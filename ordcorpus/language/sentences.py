"""Where the sentences of running text start."""

from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from ordcorpus.language.tokeniser import Tokens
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
# These are no names, so an abbreviation before them did end its sentence.
_OPENERS = """
    The This That These There It He She We They You But And In To If When What
    Он Она Оно Они Мы Вы Ты Это Но Когда Потом Тогда Если Как Что На
"""
# "им." is a pronoun, except in "театр им. Пушкина".
_NAMESAKE = r"^\p{Lu}($|.*(ова|ева|ёва|ина|кого)$)"
_FINAL_MARKS = '.!?…。！？」»"”'
_LINE_BREAK = r"\r\n|[\n\r\v\f\x{85}\x{2028}]"
_MOST_CLOSERS = 4
_FEWEST_ON_A_FULL_LINE = 7
_SAMPLED_CHARACTERS = 50_000


def is_hard_wrapped(text: str) -> bool:
    """Whether lines break at a margin, and not where a sentence or a paragraph ends."""
    start = max(0, (len(text) - _SAMPLED_CHARACTERS) // 2)
    lines = [line.rstrip() for line in text[start : start + _SAMPLED_CHARACTERS].splitlines()]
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


def line_breaks(tokens: Tokens, wrapped: Mask) -> Ints:
    """The tokens that start a paragraph, or any line of a text that is not `wrapped`."""
    spaces, space_of = encode(tokens.token_types["space"])
    breaks = pc.count_substring_regex(spaces, _LINE_BREAK).to_numpy()[space_of]
    after = np.flatnonzero(gather(breaks > 0, tokens.stream))
    ends, counts = _Places(tokens, after), breaks[tokens.stream[after]]
    in_wrapped = wrapped[ends.texts]
    ending = ~in_wrapped | (counts > 1) & ~_double_spaced(ends, counts)
    return after[ending] + 1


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
    stops = _Places(tokens, np.flatnonzero(gather(final, tokens.stream)))
    stops = stops.only(stops.has(1) & ~stops.at(1, final))
    is_doubtful = stops.spelled(0, r"^\.$")
    is_doubtful[is_doubtful] = _abbreviates(stops.only(is_doubtful))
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


def _spelled(tokens: Tokens, pattern: str) -> Mask:
    return as_mask(pc.match_substring_regex(flat(tokens.token_types["word"]), pattern))


def _any_of(words: str) -> str:
    return f"^({'|'.join(words.split())})$"


def _abbreviates(stops: _Places) -> Mask:
    """Which of these dots belong to an abbreviation, an initial or an item's number."""
    short = stops.spelled(-1, r"^[^\P{Lu}IЯ]$") | stops.spelled(-1, _any_of(_ABBREVIATIONS), "lc")
    short &= ~stops.spelled(1, _any_of(_OPENERS))
    short |= stops.spelled(-1, _any_of(_BEFORE_NUMBERS), "lc") & stops.spelled(1, r"^\d")
    short |= stops.spelled(-1, "^им$") & stops.spelled(1, _NAMESAKE)
    short |= stops.spelled(-1, "^[IЯ]$") & stops.spelled(1, r"^\p{Lu}$") & stops.spelled(2, r"^\.$")
    first_on_line = ~stops.has(-2) | stops.spelled(-2, _LINE_BREAK, "space")
    short |= first_on_line & stops.spelled(-1, r"^\d{1,2}(\.\d+)*$")
    return short & stops.spelled(-1, "^$", "space")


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
