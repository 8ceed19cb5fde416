"""The header of a RIFX file: a WAV with its bytes the other way round, which FFmpeg misreads."""

import struct
from pathlib import Path
from typing import NamedTuple

_EXTENSIBLE, _MOST_CHUNKS = 0xFFFE, 100
_CODECS = {
    (1, 16): ("pcm_s16be", "i2"),
    (1, 24): ("pcm_s24be", "i4"),
    (1, 32): ("pcm_s32be", "i4"),
    (3, 32): ("pcm_f32be", "f4"),
    (3, 64): ("pcm_f64be", "f8"),
}
"""By the format's tag and the bits of a sample."""


class BigEndianWav(NamedTuple):
    codec: str
    sample_type: str
    rate: int
    channels: int
    length: int
    offset: int


def big_endian_wav(path: Path) -> BigEndianWav | None:
    """None for any other file, and for samples that are compressed or have only one byte."""
    with path.open("rb") as file:
        if file.read(12)[:4] != b"RIFX":
            return None
        shape = b""
        for _ in range(_MOST_CHUNKS):
            name, size = file.read(4), int.from_bytes(file.read(4))
            offset = file.tell()
            if name == b"data":
                break
            if name == b"fmt ":
                shape = file.read(min(size, 28))
            file.seek(offset + size + size % 2)
        else:
            return None
    tag, channels, rate, _, row, _, _, _, _, subformat = struct.unpack(
        ">2H2I4H2I", shape.ljust(28, b"\0")
    )
    kind = subformat if tag == _EXTENSIBLE else tag, 8 * row // max(channels, 1)
    if not (rate and channels) or kind not in _CODECS:
        return None
    return BigEndianWav(*_CODECS[kind], rate, channels, size // row, offset)
