"""Bytes to text, strictly."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NoReturn

from ordcorpus.errors import SourceError, UsageError
from ordcorpus.formats.io.charsets import declared_encoding
from ordcorpus.formats.io.compression import file_size, is_packed, open_content
from ordcorpus.messages import advise, passage

JUDGED_BYTES = 8 << 20
"""A longer file's encoding is judged by this much of its start."""

LONG_STRETCH = 1 << 20
"""After this many characters without a good place to end a block, a worse one will do."""

LONGEST_LINE = 64 << 20
"""Characters without a line break or, in running text, without white space."""

LARGEST_WHOLE = 256 << 20
"""Bytes, once unpacked, of a file that is read at once: a sheet, a table or a list."""

# With rarer code pages on offer, short samples are taken for them.
_COMMON_ENCODINGS = """
    ascii utf-8 utf-8-sig utf-16 utf-16-be utf-16-le utf-32 utf-32-be utf-32-le
    cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp874 cp866 koi8-r koi8-u
    iso8859-2 iso8859-5 iso8859-7 mac-cyrillic mac-roman
    cp932 euc_jis_2004 iso2022_jp_2 gb18030 big5hkscs cp949
"""
_USUAL_ENCODINGS = {"cp1250", "cp1251", "cp1252", "cp1254", "iso8859-2", "cp932"}
_ENOUGH_CONFIDENCE, _LEAST_CONFIDENCE, _CLEAR_LEAD = 0.1, 0.005, 1.3

_ICELANDIC_LETTERS = re.compile("[ðþ]", re.IGNORECASE)
"""Their bytes in cp1252 are far more often the Baltic š and ž, or the Turkish ğ and ş."""

_DECLARATION = re.compile(rb"^\xff\xfe|^\xfe\xff|\0|charset|encoding=")


def detect_encoding(
    data: bytes,
    path: Path,
    language: str | None = None,
    *,
    customary: str | None = None,
    separators: bytes = b'\t;"',
    served_as: str | None = None,
) -> str:
    """Name the encoding of a file, given all of it or its start, and its language if known.

    A format's `customary` encoding needs no confidence, if the best guess agrees with it. Its
    `separators` divide a line into cells or labels. `served_as` is an HTTP header's charset.
    """
    if _is_mostly_utf8(data):
        return "utf-8"
    if b"\0" not in data and (declared := declared_encoding(data, served_as)):
        return declared
    import chardet

    sample = _telling_part(data, separators)
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        max_bytes=len(sample),
        compat_names=False,
        prefer_superset=False,
        include_encodings=_encodings_of(language),
        no_match_encoding=None,
    )
    scores = {guess["encoding"]: guess["confidence"] for guess in guesses if guess["encoding"]}
    is_binary = not scores and guesses[0]["confidence"] > 0
    if is_binary:
        advice = _unless_uploaded(advise("name its encoding ({encoding})"))
        raise SourceError(path, "this is not a text file; if it is, " + advice)
    best = next(iter(scores), None)
    if best and customary and sample.decode(best, "replace") == sample.decode(customary, "replace"):
        return best
    if best is None or not _is_confident(best, scores, sample, language):
        advice = advise(
            ", or give it alone with {encoding} (cp1252 for Western Europe, cp1250 for Central "
            "Europe, cp1251 for Russian, cp932 for Japanese)"
        )
        cause = "too few letters to tell the encoding. Save the file as UTF-8"
        cause += passage("import options", advice)
        ascii_start = re.split(rb"[\x80-\xff]", data, maxsplit=1)[0]
        raise SourceError(path, cause, _count_lines(ascii_start.decode() + " ") + 1)
    return best


def _is_mostly_utf8(data: bytes) -> bool:
    """With one stray byte, chardet confidently takes UTF-8 for a code page, and so gives mojibake.

    Read as UTF-8, such a file is refused at that byte. NUL and ESC mark UTF-16 and ISO-2022.
    """
    if b"\0" in data or (b"\x1b$" in data and data.isascii()):
        return False
    text = data.decode("utf-8", "ignore")
    stray_bytes = len(data) - len(text.encode())
    return len(text) - len(text.encode("ascii", "ignore")) >= stray_bytes


def _telling_part(data: bytes, separators: bytes) -> bytes:
    """The lines, cells or labels beyond ASCII. Codes and numbers would drown their evidence."""
    if data.isascii() or _DECLARATION.search(data, 0, 4096):
        return data
    pieces = re.split(b"[\r\n%s]" % separators, data)
    return b"\n".join(dict.fromkeys(piece for piece in pieces if not piece.isascii())) + b"\n"


def _encodings_of(language: str | None) -> list[str]:
    from chardet.registry import REGISTRY

    common = _COMMON_ENCODINGS.split()
    if not any(language in REGISTRY[name].languages for name in common):
        return common
    return [name for name in common if language in (REGISTRY[name].languages or [language])]


def _unless_uploaded(advice: str) -> str:
    return passage("import options", advice, instead="save it as UTF-8")


def _is_confident(best: str, scores: dict[str, float], sample: bytes, language: str | None) -> bool:
    """A few words score little even when named rightly, so the usual encodings need less."""
    text = sample.decode(best, "replace")
    agreeing = {name for name in _USUAL_ENCODINGS if sample.decode(name, "replace") == text}
    if any(scores.get(name) == scores[best] for name in _USUAL_ENCODINGS - agreeing):
        return False
    is_western = "cp1252" in agreeing and not _ICELANDIC_LETTERS.search(text)
    # However often a single letter occurs, Italian è is as good as Russian и.
    if len(set(sample) - set(range(128))) == 1 and not (language or best.startswith("utf")):
        return is_western
    if scores[best] >= _ENOUGH_CONFIDENCE or is_western:
        return True
    # Western European words score nearly as well in any Latin code page.
    least = max(_LEAST_CONFIDENCE, _CLEAR_LEAD * scores.get("cp1252", 0))
    return bool(agreeing) and scores[best] >= least


def checked_encoding(name: str) -> str:
    try:
        b"a".decode(name, "ignore")
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise UsageError(
            f'unknown encoding "{name}"; common ones are utf-8, utf-16, cp1251, cp1252 and cp932'
        ) from None


def encoding_note(encoding: str) -> list[str]:
    """What an import says about an encoding: nothing for Unicode, which cannot be mistaken."""
    return [] if encoding.lower().startswith("utf") else [f"read as {encoding}"]


class TextFile:
    """A text file, packed or not, that is decoded in blocks, so that its size does not matter."""

    def __init__(
        self,
        path: Path,
        encoding: str | None = None,
        on_read: Callable[[int], None] | None = None,
        language: str | None = None,
    ) -> None:
        self.path, self._on_read = path, on_read
        # Asking a small file for megabytes would cost more than reading it.
        wanted = JUDGED_BYTES if is_packed(path) else min(JUDGED_BYTES, file_size(path) + 1)
        with open_content(path) as content:
            self._head = content.read(wanted)
        self._head_is_all = len(self._head) < wanted
        self.encoding = encoding or detect_encoding(self._head, path, language)
        if encoding:
            checked_encoding(encoding)

    @cached_property
    def start(self) -> str:
        """Enough of the text to tell what kind it is. Bad bytes are left for `blocks` to find."""
        return self._head[:LONG_STRETCH].decode(self.encoding, "replace").removeprefix("\ufeff")

    @property
    def _start_is_all(self) -> bool:
        """Whether `start` is the whole text, and sound, so that it need not be decoded again."""
        is_short = self._head_is_all and len(self._head) <= LONG_STRETCH
        return is_short and "\ufffd" not in self.start and "\0" not in self.start

    def read(self, largest: int = LARGEST_WHOLE) -> str:
        refuse_large(self.path, file_size(self.path), largest)
        if self._start_is_all:
            return self.start
        data = self._head if self._head_is_all else read_whole(self.path, largest, self._on_read)
        refuse_large(self.path, len(data), largest)
        return decode(data, self.encoding, self.path)

    def blocks(self, size: int, place_to_cut: Callable[[str], int]) -> Iterator[str]:
        """Yield the text in blocks of about `size` bytes, and at least one block.

        `place_to_cut` says how much of some text makes a block, or 0 if it needs more.
        """
        if len(self._head) <= size and self._start_is_all:
            yield self.start
            return
        decoder = codecs.getincrementaldecoder(self.encoding)()
        lines_before, rest, at_start, next_try = 0, "", True, 0
        for data in self._bytes(size):
            text = _decode(decoder, data, False, self.encoding, self.path, lines_before)
            if at_start and text:
                text, at_start = text.removeprefix("\ufeff"), False
            lines_before += _count_lines(text)
            rest += text
            if len(rest) < next_try:
                continue
            if cut := place_to_cut(rest):
                yield rest[:cut]
                rest = rest[cut:]
            elif len(rest) > LONGEST_LINE:
                cause = f"over {LONGEST_LINE:,} characters without a break"
                raise SourceError(self.path, cause, lines_before + 1)
            # Waiting for twice as much keeps the search for a place linear.
            next_try = min(2 * len(rest), LONGEST_LINE + 1)
        yield rest + _decode(decoder, b"", True, self.encoding, self.path, lines_before)

    def utf8_blocks(self, size: int) -> Iterator[bytes]:
        """Yield whole lines, in at least one block. A UTF-8 file's bytes are passed on unchecked.

        A reader who finds them unsound calls `refuse`.
        """
        if codecs.lookup(self.encoding).name not in ("utf-8", "utf-8-sig"):
            yield from map(str.encode, self.blocks(size, _after_last_line))
            return
        mark, rest, waiting = codecs.BOM_UTF8, [b""], 0
        for data in self._bytes(size):
            # A final CR may be half of a CRLF.
            if cut := data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1:
                yield b"".join([*rest, memoryview(data)[:cut]]).removeprefix(mark)
                mark, rest, waiting = b"", [], 0
            rest.append(data[cut:])
            waiting += len(rest[-1])
            if waiting > LONGEST_LINE:
                self.refuse()
        yield b"".join(rest).removeprefix(mark)

    def refuse(self) -> NoReturn:
        """Read again, slowly, to name the line that is not text or is too long."""
        self._on_read = None
        for _ in self.blocks(LONG_STRETCH, _after_last_line):
            pass
        raise SourceError(self.path, f"a line of over {LONGEST_LINE:,} bytes")

    def _bytes(self, size: int) -> Iterator[bytes]:
        if self._head_is_all and len(self._head) <= size:
            yield self._head
            return
        with open_content(self.path, self._on_read) as content:
            while data := content.read(size):
                yield data


def read_whole(path: Path, largest: int, on_read: Callable[[int], None] | None = None) -> bytes:
    """A file's bytes, unpacked."""
    refuse_large(path, file_size(path), largest)
    whole = io.BytesIO()
    with open_content(path, on_read) as content:
        while block := content.read(LONG_STRETCH):
            whole.write(block)
            refuse_large(path, whole.tell(), largest)
    return whole.getvalue()


def refuse_large(path: Path, size: int, largest: int) -> None:
    if size > largest:
        raise SourceError(path, f"a file of this kind may take {largest >> 20} MB at most")


def end_of_last(pattern: str, text: str, end: int | None = None, *, start: int = 0) -> int:
    """Where the last match of a pattern ends, or 0 if there is none."""
    last = re.compile(f"(?s:.*)(?:{pattern})")
    match = last.match(text, start, len(text) if end is None else end)
    return match.end() if match else 0


def _after_last_line(text: str) -> int:
    # A final CR may be half of a CRLF.
    return end_of_last(r"\n|\r(?=[^\n])", text)


def _count_lines(text: str) -> int:
    return text.count("\n") or text.count("\r", 0, len(text) - 1)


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
        cause = f"byte 0x{error.object[error.start]:02X} is not {encoding} text; mend it, or "
        cause += _unless_uploaded(advise("name the file's encoding ({encoding})"))
        raise SourceError(path, cause, lines_before + _count_lines(before + " ") + 1) from None
    except UnicodeError as error:
        raise SourceError(path, f"this is not {encoding} text: {error}") from None
    if "\0" in text:
        line = lines_before + _count_lines(text[: text.index("\0") + 1]) + 1
        raise SourceError(path, "a NUL character: this is not text, or not " + encoding, line)
    return text


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
