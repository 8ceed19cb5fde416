"""Which word of a CHAT main line each item of its %mor line analyses.

MacWhinney, B. (2000). The CHILDES Project: Tools for Analyzing Talk. 3rd edition. Erlbaum.
"""

import re
from functools import lru_cache
from typing import NamedTuple

_PIECE = re.compile(r"\[[^\[\]]*\]|[<>]|[^\s<>\[\],“”]+|\S")
_PASSED_OVER = re.compile(r"\[(?:/[/?-]*|e)\]")
_NO_WORD = re.compile(r"[&+#\[]|0(?!\d)|\([\d:.]+\)|[⌈⌉⌊⌋]\d$|\W*(?:xxx?|yyy?|www)(?!\w)|[\W_ºʔ]*$")
_CLITIC_EDGE = re.compile(r"[~$]")
_STEM = re.compile(r"\|(?!\+)(.[^-&=+|]*)")
_PUNCTUATION_CLASSES = frozenset(("cm", "beg", "end", "bq", "eq", "bq2", "eq2", "punct"))
_UNTRANSCRIBED = frozenset(("xx", "xxx", "yy", "yyy", "www"))


class Analysis(NamedTuple):
    written: str
    lemma: str
    pos: str


def pieces_of(line: str) -> tuple[list[str], list[int]]:
    """A main line's words and codes, and the places of the words that %mor analyses.

    It passes over what is retraced, and analyses a replacement and not the word that it replaces.

    >>> pieces_of("<I want> [/] I wanna [: want to] &-um go .")
    (['I', 'want', '[/]', 'I', 'want', 'to', '&-um', 'go', '.'], [3, 4, 5, 7])
    """
    pieces: list[str] = []
    analysed: list[int] = []
    groups: list[int] = []
    scope = 0  # The first piece of the word or group to which a code would apply.
    for piece in _PIECE.findall(line):
        if piece == "<":
            groups.append(len(pieces))
        elif piece == ">":
            scope = groups.pop() if groups else scope
        elif piece[0] != "[":
            scope = len(pieces)
            if _is_word(piece):
                analysed.append(scope)
            pieces.append(piece)
        else:
            replaces = piece.startswith("[: ") and bool(analysed) and analysed[-1] >= scope
            while analysed and analysed[-1] >= scope and (replaces or _PASSED_OVER.match(piece)):
                analysed.pop()
            if replaces:
                pieces[scope:] = piece[3:-1].split()
                analysed += [n for n in range(scope, len(pieces)) if _is_word(pieces[n])]
            else:
                pieces.append(piece)
    return pieces, analysed


@lru_cache(1 << 15)
def _is_word(piece: str) -> bool:
    return not _NO_WORD.match(piece)


def analyses_of(line: str) -> list[Analysis]:
    """The items of a %mor line that analyse a spoken word."""
    return [analysis for item in line.split() if (analysis := _analysis(item))]


@lru_cache(1 << 15)
def _analysis(item: str) -> Analysis | None:
    """A clitic stays with its host, since the two are one word on the main line.

    >>> [_analysis(item)[1:] for item in ("pro|he~aux|be&3S", "n|+n|ice+n|cream-PL", "un#v|tie")]
    [('he~be', 'pro~aux'), ('ice+cream', 'n'), ('untie', 'v')]
    """
    if "|" not in item or item[0] == "0":
        return None
    # Nobody has chosen yet among readings joined by ^.
    if "^" in item:
        return Analysis(item, "", "")
    lemmas, classes = [], []
    for word in _CLITIC_EDGE.split(item):
        *prefixes, word_class = word.partition("|")[0].split("#")
        if stems := _STEM.findall(word):
            lemmas.append("".join(prefixes) + "+".join(stems))
            classes.append(word_class)
    lemma, pos = "~".join(lemmas), "~".join(classes)
    is_word = any(map(str.isalnum, lemma)) and pos not in _PUNCTUATION_CLASSES
    return Analysis(item, lemma, pos) if is_word and lemma not in _UNTRANSCRIBED else None
