"""What is left of markup, and mojibake: text that was read in the wrong encoding."""

import regex

from ordcorpus.analyses.counting.passage import Passage
from ordcorpus.util.arrays import edges_of

_GAP = 10
_TAGS = (
    "a|b|i|u|p|s|br|hr|em|h[1-6]|li|ul|ol|td|tr|th|div|span|img|font|sup|sub|pre|ref|strong|table"
    "|body|html|head|title|script|style|meta|link|center|blockquote|emphasis|section|doc|text"
)


def _read_as(codec: str, first: int, last: int) -> str:
    """A class of the characters that some bytes are in a code page."""
    return f"[{regex.escape(bytes(range(first, last + 1)).decode(codec, 'ignore'))}]"


# In UTF-8, a first byte is followed by bytes from 0x80 to 0xBF.
_WESTERN, _CYRILLIC = (_read_as(codec, 0x80, 0xBF) for codec in ("cp1252", "cp1251"))
_PATTERNS = {
    "markup": rf"""(?x)
        </[A-Za-z][\w:-]{{0,30}}> | <(?:{_TAGS}|{_TAGS.upper()})\ ?/?>
        | <[A-Za-z][\w:-]{{0,30}}(?:\ ?/|\ [\w:-]{{1,30}}=[^<>]{{1,300}})> | <!-- | <\?xml
        | &(?:[a-zA-Z][a-z]{{1,7}}|\#\d{{2,6}}|\#x[0-9a-fA-F]{{2,5}});
        | \[/(?:b|i|u|url|quote|img)\] | \{{\{{[^{{}}]{{1,200}}\}}\}}
        | \\(?:par|begin|emph|textbf)\b
    """,
    "encoding": (
        rf"[\ufffd\x00-\x08\x0e-\x19\x7f-\x9f]|[ÃÂÐÑ]{_WESTERN}(?<![ÃÑ][»”’…–—])|â€|ï»¿|вЂ|п»ї"
        rf"|(?:[РС]{_CYRILLIC}){{2,}}|[àáâãäåæçèéêëìíîïðñòóôõö÷øùúûüýþÿ]{{5,}}"
    ),
}
_FIRST_SIGNS = {
    "markup": r"^[<&\[{\\]",
    "encoding": r"[\x{fffd}\x00-\x1f\x7f-\xff€ЂЃѓЉЊЌЋЏђљњќћџЎўЈҐЄЇІіґєјЅѕї]",
}


def debris(passage: Passage) -> list[tuple[str, int, int]]:
    """Kinds and ranges of tokens. Finds that lie close together make one range."""
    finds: list[tuple[str, int, int]] = []
    kinds = [kind for kind, sign in _FIRST_SIGNS.items() if passage.matches("word", sign).any()]
    if not kinds:
        return finds
    text, edges = passage.text(), edges_of(passage.lengths())
    for kind in kinds:
        matches = [match.span() for match in regex.finditer(_PATTERNS[kind], text, concurrent=True)]
        starts = edges.searchsorted([start for start, _ in matches], "right") - 1
        ends = edges.searchsorted([end for _, end in matches])
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
            is_near = finds and finds[-1][0] == kind and start - finds[-1][2] <= _GAP
            finds.append((kind, finds.pop()[1] if is_near else start, end))
    return finds
