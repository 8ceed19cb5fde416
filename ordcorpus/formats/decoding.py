"""Bytes to text, strictly."""

import codecs
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import chardet

from ordcorpus.errors import SourceError

JUDGED_BYTES = 8 << 20
"""A longer file's encoding is judged by this much of its start."""

LONGEST_LINE = 256 << 20
"""Characters without a line break or, in running text, without white space."""

# With rarer code pages on offer, short samples are taken for them.
_COMMON_ENCODINGS = """
    ascii utf-8 utf-8-sig utf-16 utf-16-be utf-16-le utf-32 utf-32-be utf-32-le
    cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp874 cp866 koi8-r koi8-u
    iso8859-2 iso8859-5 iso8859-7 mac-cyrillic mac-roman
    cp932 euc_jis_2004 iso2022_jp_2 gb18030 big5hkscs cp949
"""


def detect_encoding(sample: bytes, path: Path) -> str:
    """Name the encoding of a file, given all of it or a telling part."""
    # ASCII is read as UTF-8. NUL and ESC would be the signs of UTF-16 and ISO-2022.
    if sample.isascii() and b"\0" not in sample and b"\x1b" not in sample:
        return "utf-8"
    encoding = chardet.detect(
        sample,
        max_bytes=len(sample),
        compat_names=False,
        prefer_superset=False,
        include_encodings=_COMMON_ENCODINGS.split(),
    )["encoding"]
    if encoding is None:
        raise SourceError(path, "this is not a text file; if it is, name its encoding (--encoding)")
    return "utf-8" if encoding == "ascii" or _is_damaged_utf8(sample, encoding) else encoding


def _is_damaged_utf8(sample: bytes, encoding: str) -> bool:
    """Whether one stray byte is about to turn a whole UTF-8 file into nonsense.

    Such a file is read as UTF-8 all the same, and so refused at the stray byte.
    """
    if encoding.startswith(("utf", "iso2022")):
        return False
    text = sample.decode("utf-8", "replace")
    faults = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", "ignore")) > 5 * faults


def encoding_note(encoding: str) -> list[str]:
    """What an import says about an encoding: nothing for Unicode, which cannot be mistaken."""
    return [] if encoding.lower().startswith("utf") else [f"read as {encoding}"]


class TextFile:
    """A text file that is decoded in blocks, so that its size does not matter."""

    def __init__(
        self, path: Path, encoding: str | None = None, on_read: Callable[[int], None] | None = None
    ) -> None:
        self.path, self._on_read = path, on_read
        if encoding is None:
            with path.open("rb") as file:
                encoding = detect_encoding(file.read(min(JUDGED_BYTES, path.stat().st_size)), path)
        self.encoding = encoding

    def read(self) -> str:
        return decode(self.path.read_bytes(), self.encoding, self.path)

    def blocks(self, size: int, breaks: tuple[str, ...]) -> Iterator[str]:
        """Yield the text in blocks of about `size` bytes.

        Each ends with the last match of the first pattern in `breaks` that it holds.
        """
        decoder = codecs.getincrementaldecoder(self.encoding)()
        total, done, lines_before, rest = self.path.stat().st_size, 0, 0, ""
        with self.path.open("rb") as file:
            while True:
                data = file.read(min(size, total - done))
                done += len(data)
                if self._on_read:
                    self._on_read(len(data))
                last = not data or done == total
                text = _decode(decoder, data, last, self.encoding, self.path, lines_before)
                if done == len(data):
                    text = text.removeprefix("\ufeff")
                if last:
                    yield rest + text
                    return
                lines_before += text.count("\n")
                cut = _last_break(text, breaks)
                if cut:
                    yield rest + text[:cut]
                    rest = ""
                rest += text[cut:]
                if len(rest) > LONGEST_LINE:
                    cause = f"over {LONGEST_LINE:,} characters without a break"
                    raise SourceError(self.path, cause, lines_before + 1)


def _last_break(text: str, breaks: tuple[str, ...]) -> int:
    for pattern in breaks:
        if match := re.match(f"(?s:.*)(?:{pattern})", text):
            return match.end()
    return 0


def decode(data: bytes, encoding: str, path: Path) -> str:
    """Decode a whole file, without its byte-order mark."""
    decoder = codecs.getincrementaldecoder(encoding)()
    return _decode(decoder, data, True, encoding, path, 0).removeprefix("\ufeff")


def _decode(
    decoder: codecs.IncrementalDecoder,
    data: bytes,
    last: bool,
    encoding: str,
    path: Path,
    lines_before: int,
) -> str:
    try:
        text = decoder.decode(data, last)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding, "replace")
        cause = (
            f"byte 0x{error.object[error.start]:02X} is not {encoding} text; "
            "mend it, or name the file's encoding (--encoding)"
        )
        raise SourceError(path, cause, lines_before + before.count("\n") + 1) from None
    except UnicodeError as error:
        raise SourceError(path, f"this is not {encoding} text: {error}") from None
    if "\0" in text:
        line = lines_before + text.count("\n", 0, text.index("\0")) + 1
        raise SourceError(path, "a NUL character: this is not text, or not " + encoding, line)
    return text


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
