"""Delta encoding: a transcript as the lines that it shares with another, and the rest.

This is a stored format. Zstandard with the other file as its dictionary would be simpler, but in
ELAN's repetitive XML it finds so few long matches that a delta is half the size of the file.
"""

import codecs
import json
import re
from bisect import bisect_left
from collections import defaultdict
from itertools import accumulate
from operator import sub

import pyarrow as pa

ByteLines = list[bytes]

# One new annotation makes ELAN renumber all later time slots, and Praat all later intervals.
_SERIAL_NUMBERS = [
    re.compile(rb'(%s)(0|[1-9][0-9]{0,8})(?=["\]])' % lead) for lead in (b'"ts', b'"a', rb" \[")
]
_MODULUS = 10**9
_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_LINES_TO_ANCHOR = 6


class NormalForm:
    """A file in the form in which deltas are taken. `NormalForm.of(data).content()` is `data`."""

    def __init__(self, lines: ByteLines, utf16: str | None) -> None:
        self.lines, self.utf16 = lines, utf16

    @classmethod
    def of(cls, content: bytes) -> "NormalForm":
        utf16 = None if len(content) % 2 else _UTF16.get(content[:2])
        if utf16:
            content = content.decode(utf16, "surrogatepass").encode("utf-8", "surrogatepass")
        for pattern in _SERIAL_NUMBERS:
            pieces = pattern.split(content)
            numbers = list(map(int, pieces[2::3]))
            pieces[2::3] = [b"%d" % (step % _MODULUS) for step in map(sub, numbers, [0, *numbers])]
            content = b"".join(pieces)
        # Scripts write XML without line breaks.
        return cls(re.findall(rb"[^>\r\n]*[>\r\n]*", content), utf16)

    def content(self) -> bytes:
        content = b"".join(self.lines)
        for pattern in _SERIAL_NUMBERS:
            pieces = pattern.split(content)
            pieces[2::3] = [b"%d" % (n % _MODULUS) for n in accumulate(map(int, pieces[2::3]))]
            content = b"".join(pieces)
        if self.utf16:
            return content.decode("utf-8", "surrogatepass").encode(self.utf16, "surrogatepass")
        return content


NOTHING = NormalForm([], None)


def delta(base: NormalForm, target: NormalForm) -> bytes:
    """What `patched` needs, beside the base, to make the target.

    >>> base, target = NormalForm.of(b"one\\ntwo\\n"), NormalForm.of(b"one\\n2\\n")
    >>> patched(base, delta(base, target)).content()
    b'one\\n2\\n'
    """
    old, new = base.lines, target.lines
    anchors: dict[int, list[int]] = defaultdict(list)
    for place, anchor in enumerate(_anchors(old)):
        anchors[anchor].append(place)
    wanted = _anchors(new)
    # Each step is a new line, or the start and the length of a run of old ones.
    steps: list[str | tuple[int, int]] = []
    done = expected = 0
    while done < len(new):
        places = anchors.get(wanted[done], []) if done < len(wanted) else []
        nearest = bisect_left(places, expected)
        starts = [expected, *places[max(nearest - 1, 0) : nearest + 1]]
        length, start = max((_run_length(old, start, new, done), start) for start in starts)
        steps.append((start, length) if length else new[done].decode("latin-1"))
        done += length or 1
        expected = start + length if length else expected + 1
    text = json.dumps([target.utf16, steps], ensure_ascii=False).encode()
    return len(text).to_bytes(8) + pa.compress(text, "zstd", asbytes=True)


def patched(base: NormalForm, packed: bytes) -> NormalForm:
    text = pa.decompress(packed[8:], int.from_bytes(packed[:8]), "zstd", asbytes=True)
    utf16, steps = json.loads(text)
    lines: ByteLines = []
    for step in steps:
        if isinstance(step, str):
            lines.append(step.encode("latin-1"))
        else:
            lines += base.lines[step[0] : step[0] + step[1]]
    return NormalForm(lines, utf16)


def _anchors(lines: ByteLines) -> list[int]:
    runs = zip(*(lines[shift:] for shift in range(_LINES_TO_ANCHOR)), strict=False)
    return list(map(hash, runs))


def _run_length(old: ByteLines, start: int, new: ByteLines, done: int) -> int:
    """How many lines are equal from these places on."""
    length, most = 0, min(len(old) - start, len(new) - done)
    while length < most and old[start + length] == new[done + length]:
        length += 1
    return length
