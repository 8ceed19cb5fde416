"""Where the sentences of running text start."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.language.tokeniser import Tokens
from ordcorpus.model.arrays import Ints, Mask, as_mask, encode, flat, gather, run_of, sorted_unique

# Titles and the like, after which a capital letter starts a name and no sentence.
_ABBREVIATIONS = """
    mr mrs ms messrs dr prof st rev hon gen col capt lt sgt gov sen jr sr vs mt fig vol pp cf
    г гг ул им св тов проф акад пос кн гр стр рис напр
"""
_LINE_BREAK = r"\r\n|[\n\r\v\f\x{85}\x{2028}]"
_MOST_CLOSERS = 4
_SAMPLED_CHARACTERS = 50_000


def is_hard_wrapped(text: str) -> bool:
    """Whether lines break at a margin, and not where a sentence or a paragraph ends."""
    start = max(0, (len(text) - _SAMPLED_CHARACTERS) // 2)
    lines = [line.rstrip() for line in text[start : start + _SAMPLED_CHARACTERS].splitlines()]
    continued = [line for line, after in pairwise(lines) if line and after]
    if not continued:
        return False
    margin = sorted(map(len, continued))[int(len(continued) * 0.9)]
    full = sum(
        len(line) >= 0.75 * margin and line[-1] not in '.!?…。！？」»"”' for line in continued
    )
    return 30 <= margin <= 200 and 2 * full > len(continued)


def line_breaks(tokens: Tokens, wrapped: Mask) -> Ints:
    """The tokens that start a paragraph, or any line of a text that is not `wrapped`."""
    spaces, space_of = encode(tokens.entries["space"])
    breaks = pc.count_substring_regex(spaces, _LINE_BREAK).to_numpy()[space_of]
    after = np.flatnonzero(gather(breaks > 0, tokens.stream))
    ending = (breaks[tokens.stream[after]] > 1) | ~wrapped[run_of(tokens.edges, after)]
    return after[ending] + 1


def sentence_breaks(tokens: Tokens) -> Ints:
    """The tokens that follow a sentence's final punctuation and its closing quotes."""
    entries, stream = tokens.entries, tokens.stream
    words = flat(entries["word"])

    def spelled(pattern: str) -> Mask:
        return as_mask(pc.match_substring_regex(words, pattern))

    def entry_after(positions: Ints, steps: int = 1) -> Ints:
        return stream.take(positions + steps, mode="clip")

    final = spelled(r"^[.!?…。！？．‼⁇⁈⁉]+[\p{Pe}\p{Pf}]*$")
    spaced = as_mask(pc.not_equal(entries["space"], ""))
    stops = np.flatnonzero(gather(final, stream))
    stops = stops[~final[entry_after(stops)]]
    # A text's first token neither closes nor continues the text before it.
    stops = stops[stops + 1 < tokens.edges[run_of(tokens.edges, stops) + 1]]

    abbreviated = spelled(r"^[^\P{Lu}IЯ]$") | as_mask(
        pc.is_in(entries["lc"], pa.array(_ABBREVIATIONS.split()))
    )
    is_dot = as_mask(pc.equal(words, "."))
    before = stream[np.maximum(stops - 1, 0)]
    stops = stops[~(is_dot[stream[stops]] & abbreviated[before] & ~spaced[before])]

    bracket, quote = spelled(r"^[\p{Pe}”]+$"), spelled(r"""^[\p{Pf}\p{Pi}"'_]+$""")
    needs_no_space = spelled("[。！？．]")[stream[stops]]
    text = run_of(tokens.edges, stops)
    ends, last_token = stops, tokens.edges[text + 1] - 1
    for _ in range(_MOST_CLOSERS):
        following = entry_after(ends)
        touching = ~spaced[stream[ends]] & ~needs_no_space
        ends = ends + ((bracket[following] | quote[following] & touching) & (ends < last_token))

    following = entry_after(ends)
    small, dash = spelled(r"^\p{Ll}"), spelled(r"^\p{Pd}+$")
    goes_on = small[following] | dash[following] & small[entry_after(ends, 2)] & (
        ends + 1 < last_token
    )
    goes_on &= ends < last_token
    # Where most sentences start with a small letter, and the first does too, that says nothing.
    mostly_small = 2 * np.bincount(text, goes_on) >= np.bincount(text)
    goes_on &= ~(mostly_small[text] & ~spelled(r"^\p{Lu}")[stream[tokens.edges[text]]])
    goes_on |= spelled("^[,;:、]")[following]
    goes_on |= (ends > stops) & spelled("^(と|って|など)$")[following]
    return sorted_unique(ends[(spaced[stream[ends]] | needs_no_space) & ~goes_on] + 1)
