"""Users' regular expressions, for the engine that writes every counted repetition out in memory."""

import re

import regex

LONGEST_WRITTEN_OUT = 200_000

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
