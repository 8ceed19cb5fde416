"""Matching a query's regular expression against whole values.

Arrow's engine (RE2) is fast and cannot hang. What it cannot run goes to `regex`, against a clock.
"""

import re
import time

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.errors import QueryError
from ordcorpus.language.words import fold_diacritics
from ordcorpus.model.values import composed
from ordcorpus.search.cql.ast import Comparison
from ordcorpus.util.arrays import Mask, as_mask, scalar, strings

SECONDS_FOR_A_VALUE = 2
SECONDS_FOR_ALL = 60

# RE2's own \w, \d and \s know ASCII alone.
_CLASSES = {"w": r"\pL\pM\p{Nd}\p{Nl}\p{Pc}", "d": r"\p{Nd}", "s": r"\t-\r\x{85}\pZ"}
_PIECE = re.compile(r"\\.|\[\^?\]?|\]|.", re.DOTALL)
_PLAIN = re.compile(r"(?:[^\\.^$*+?()\[\]{}|]|\\[^\w\s])*")
_BEYOND_RE2 = re.compile(r"\\[bBC]|\[:\^?[a-z]+:\]|\{,")
_SIMPLE_ENDING = re.compile(r"\.\*([^|*+?{][^|]*)")


def literal(comparison: Comparison) -> str | None:
    """The one value that fits a comparison, if it is that simple."""
    if "c" in comparison.flags or "d" in comparison.flags:
        return None
    if "l" in comparison.flags:
        return composed(comparison.pattern)
    if _PLAIN.fullmatch(comparison.pattern):
        return composed(re.sub(r"\\(.)", r"\1", comparison.pattern))
    return None


def escaped(text: str) -> str:
    return re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", text)


def matching(values: pa.Array, comparison: Comparison, query: str) -> Mask:
    """Which values fit, from their first character to their last."""
    if (value := literal(comparison)) is not None:
        return as_mask(pc.equal(values, scalar(value)))
    pattern = composed(comparison.pattern)
    if "d" in comparison.flags:
        pattern = fold_diacritics(pattern)
        values = strings(
            fold_diacritics("\0".join(values.fill_null(scalar("")).to_pylist())).split("\0")
        )[: len(values)]
    if "l" in comparison.flags:
        pattern = escaped(pattern)
    ignore_case = "c" in comparison.flags
    if (translated := _for_re2(pattern)) is not None:
        try:
            # On its own first: the brackets below could balance a pattern such as a)(b.
            pc.match_substring_regex(strings([""]), translated)
            # An expression anchored at the end alone is run backwards, and gives up sooner.
            ending = _SIMPLE_ENDING.fullmatch(translated)
            anchored = f"(?s:{ending[1]})$" if ending else f"^(?s:{translated})$"
            return as_mask(pc.match_substring_regex(values, anchored, ignore_case=ignore_case))
        except pa.ArrowInvalid:
            pass
    return _by_backtracking(values, pattern, ignore_case, comparison, query)


def _for_re2(pattern: str) -> str | None:
    if _BEYOND_RE2.search(pattern):
        return None
    pieces, in_class = [], False
    for piece in _PIECE.findall(pattern):
        letter = piece[1:] if piece[0] == "\\" else ""
        if letter.lower() in _CLASSES:
            members = _CLASSES[letter.lower()]
            if in_class and letter.isupper():
                return None
            negation = "^" if letter.isupper() else ""
            piece = members if in_class else f"[{negation}{members}]"
        elif piece[0] == "[":
            in_class = not (in_class and piece.endswith("]"))
        elif piece == "]":
            in_class = False
        pieces.append(piece)
    return "".join(pieces)


def _by_backtracking(
    values: pa.Array, pattern: str, ignore_case: bool, comparison: Comparison, query: str
) -> Mask:
    import regex

    from ordcorpus.util.safe_regex import compile_expression

    try:
        flags = regex.DOTALL | regex.IGNORECASE if ignore_case else regex.DOTALL
        compiled = compile_expression(pattern, flags)
    except regex.error as error:
        advice = f'To find these very characters, write "{comparison.pattern}"%l.'
        if pattern.startswith("*") and pattern[1:].isalpha():
            advice += f' For any beginning, write ".{pattern}".'
        cause = f"not a regular expression ({vars(error)['msg']})"
        raise QueryError(cause, query, *comparison.pattern_place, advice) from None
    deadline = time.monotonic() + SECONDS_FOR_ALL
    matched = np.zeros(len(values), bool)
    try:
        for row, value in enumerate(values.to_pylist()):
            if time.monotonic() > deadline:
                raise TimeoutError
            if value is not None:
                matched[row] = compiled.fullmatch(value, timeout=SECONDS_FOR_A_VALUE) is not None
    except TimeoutError:
        cause, advice = "this regular expression takes too long", "Avoid nested repetition in it."
        raise QueryError(cause, query, *comparison.pattern_place, advice) from None
    return matched
