"""Users' regular expressions, kept within limits of memory and time.

Their engine writes every counted repetition out, and may backtrack without end.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any, TypeVar

import regex

from ordcorpus.errors import UsageError

LONGEST_WRITTEN_OUT = 200_000
SECONDS_FOR_A_TEXT = 2.0
SECONDS_FOR_ALL = 60.0
# Neither limit counts what a sound pattern may need, which is far less than this.
_FAIR_SECONDS, _FAIR_SECONDS_A_CHARACTER = 1e-3, 2e-5
_SHOWN_CHARACTERS = 60

_Found = TypeVar("_Found")

_PIECE = re.compile(r"\{([0-9]{1,12})(?:,[0-9]*)?\}|\\.|\[\^?\]?(?:[^\\\[\]]|\\.)*+\]|.", re.DOTALL)


def compile_expression(pattern: str, flags: int = 0) -> regex.Pattern[str]:
    """Any fault is a `regex.error`."""
    if _written_out(pattern) > LONGEST_WRITTEN_OUT:
        raise regex.error(f"its repetitions come to over {LONGEST_WRITTEN_OUT:,} signs", pattern)
    try:
        return regex.compile(pattern, flags)
    except RecursionError:
        raise regex.error("its brackets are nested too deep", pattern) from None
    except (ValueError, KeyError, OverflowError) as error:
        raise regex.error(f"it has a wrong flag or number, {error}", pattern) from None


class SlowPatternError(UsageError):
    pass


@contextmanager
def naming_slow_pattern(importer: str, source: Path | str) -> Iterator[None]:
    """The fault is the importer's and would recur in file after file, so it ends the command."""
    try:
        yield
    except SlowPatternError as error:
        raise UsageError(f'the importer "{importer}", reading {source}: ' + error.message) from None


class Expression:
    """Some of a user's patterns, which `join` makes into one, matched against a clock."""

    def __init__(
        self, *patterns: str, join: Callable[[Sequence[str]], str] = "|".join, flags: int = 0
    ) -> None:
        self._patterns, self._join, self._flags = patterns, join, flags
        self.compiled = regex.compile(join(patterns), flags)
        self._overtime = 0.0

    def search(self, text: str) -> regex.Match[str] | None:
        return self._timed(regex.Pattern.search, text)

    def fullmatch(self, text: str) -> regex.Match[str] | None:
        return self._timed(regex.Pattern.fullmatch, text)

    def matches(self, text: str) -> list[regex.Match[str]]:
        return self._timed(_matches, text)

    def sub(self, new: str, text: str) -> str:
        return self._timed(partial(_replaced, new), text)

    def _timed(self, work: Callable[..., _Found], text: str) -> _Found:
        fair = _FAIR_SECONDS + _FAIR_SECONDS_A_CHARACTER * len(text)
        start = perf_counter()
        try:
            outcome = work(self.compiled, text, timeout=fair + SECONDS_FOR_A_TEXT)
        except TimeoutError:
            raise self._too_slow(work, text) from None
        over = perf_counter() - start - fair
        if over > 0 or self._overtime:
            # Quick matches pay off slow ones, so a busy or sleeping machine never adds up to it.
            self._overtime = max(self._overtime + min(over, SECONDS_FOR_A_TEXT), 0)
            if self._overtime > SECONDS_FOR_ALL:
                raise self._too_slow(work, text)
        return outcome

    def _too_slow(self, work: Callable[..., Any], text: str) -> SlowPatternError:
        def seconds(pattern: str) -> float:
            start = perf_counter()
            # On its own, a pattern may lack a group that another gives it.
            with suppress(TimeoutError, regex.error):
                alone = regex.compile(self._join([pattern]), self._flags)
                start = perf_counter()
                work(alone, text, timeout=SECONDS_FOR_A_TEXT / 4)
            return perf_counter() - start

        self._overtime = 0.0
        slowest = max(self._patterns, key=seconds, default="")
        shown = " ".join(text[:_SHOWN_CHARACTERS].split())
        if len(text) > _SHOWN_CHARACTERS:
            shown += "…"
        return SlowPatternError(
            f'the pattern {slowest} takes too long on "{shown}". '
            "Avoid repetition inside repetition, as in (a+)+"
        )


def _matches(compiled: regex.Pattern[str], text: str, timeout: float) -> list[regex.Match[str]]:
    return list(compiled.finditer(text, concurrent=False, timeout=timeout))


def _replaced(new: str, compiled: regex.Pattern[str], text: str, timeout: float) -> str:
    # Taking the interpreter's lock again after each match would cost more than the match.
    return compiled.sub(new, text, concurrent=False, timeout=timeout)


def _written_out(pattern: str) -> int:
    """How many signs a pattern has with the least of each count, as far as the limit.

    >>> _written_out("x(ab{3}){10,20}"), _written_out("[(){9}]")
    (41, 1)
    """
    groups, last = [0], 0
    for piece in _PIECE.finditer(pattern):
        if piece[0] == "(":
            groups.append(0)
            last = 0
        elif piece[0] == ")" and len(groups) > 1:
            last = groups.pop()
            groups[-1] += last
        elif piece[1]:
            times = max(int(piece[1]), 1)
            groups[-1] += last * (times - 1)
            last *= times
        else:
            last = 1
            groups[-1] += 1
        if groups[-1] > LONGEST_WRITTEN_OUT:
            break
    return sum(groups)
