"""The sound of an audio or video file as FFmpeg decodes it, at the times that players show."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import lru_cache, partial
from itertools import chain, dropwhile, islice
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

import av
from numpy.typing import NDArray

from ordcorpus.formats.speech.big_endian_wav import big_endian_wav

Samples = NDArray[Any]
"""A row for each moment and a column for each channel, in the decoder's own type of number."""

LONGEST_HOURS = 100

# Playlists are left out, since they name other files and addresses.
_CONTAINERS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dss,dv,eac3,flac,flv,ircam,matroska,mov,mp3,mpeg,mpegts,"
    "mxf,nistsphere,nsp,ogg,rm,voc,w64,wav,wv"
)
_CONFINED = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "file"}
# Else FFmpeg spends 30 ms on each WAV, in case its samples are another format in disguise.
_UNPROBED = {"max_probe_packets": "1"}
_PLAIN_CONTAINERS = ("wav", "w64", "aiff", "au", "nistsphere")
_SAMPLE_TYPES = {"u8": "u1", "s16": "i2", "s32": "i4", "flt": "f4", "dbl": "f8"}
_PLAIN_SAMPLE_TYPES = _SAMPLE_TYPES | {"s64": "i8"}
"""PyAV makes no array of 64-bit integers, but they can be read where they lie."""
_JITTER_SECONDS = 0.05
"""Time stamps that stray further than this mark a gap, or the joint of two recordings."""
_RUN_UP_SECONDS = 1
"""A lossy decoder needs some sound before what it gives is right."""
_SECOND_TRY_SECONDS = 5
_EDGE_PACKETS = 32


class Track(NamedTuple):
    """What the opening of a file says of its first sound track."""

    path: Path
    codec: str
    rate: int
    channels: int
    sample_type: str
    has_24_bits: bool
    is_lossless: bool
    """Whether any stretch decodes by itself, exactly and at its exact place."""
    zero: Fraction
    """The time stamp of the recording's start. A video's sound may start after its picture."""
    declared_length: int | None
    """In samples. Most formats only estimate it."""
    offset: int | None
    """The byte at which the packets start, if nothing lies between them."""


class Block(NamedTuple):
    first: int
    samples: Samples
    follows_damage: bool = False
    """Whether what lies between the last block and this one could not be decoded."""

    @property
    def end(self) -> int:
        return self.first + len(self.samples)


def track_of(path: Path) -> Track | None:
    """None for a file without sound that can be decoded."""
    try:
        status = path.stat()
        return _track(path.absolute(), status.st_size, status.st_mtime_ns)
    except (av.FFmpegError, OSError):
        return None


@lru_cache(1024)
def _track(path: Path, *_version: int) -> Track | None:
    if wav := big_endian_wav(path):
        layout = wav.codec, wav.rate, wav.channels, wav.sample_type, "s24" in wav.codec
        return Track(path, *layout, True, Fraction(), wav.length, wav.offset)
    with _container(path) as container:
        if not container.streams.audio or not container.streams.audio[0].codec_context:
            return None
        stream = container.streams.audio[0]
        packets = container.demux(stream)
        opening = next(packets)
        frames = _frames(islice(chain([opening], packets), _EDGE_PACKETS))
        earliest = next(frames, None)
        decoder = stream.codec_context
        # A header may be wrong about these, as that of HE-AAC is.
        shape = (frame := earliest or next(filter(None, frames), None)) or decoder
        is_plain = container.format.name in _PLAIN_CONTAINERS
        if not ((frame or is_plain) and shape.format and shape.sample_rate):
            return None
        sample_types = _PLAIN_SAMPLE_TYPES if is_plain else _SAMPLE_TYPES
        if shape.format.packed.name not in sample_types:
            return None
        starts = [
            picture.start_time * picture.time_base
            for picture in container.streams.video
            if picture.start_time is not None
            and not picture.disposition & av.stream.Disposition.attached_pic
        ]
        # Damage at the very start must not move all that follows.
        starts.append(((earliest or opening).pts or 0) * stream.time_base if frame else Fraction())
        rate = shape.sample_rate
        is_lossless = decoder.codec.lossless and not decoder.codec.lossy
        return Track(
            path,
            decoder.name,
            rate,
            shape.layout.nb_channels,
            sample_types[shape.format.packed.name],
            _has_24_bits(decoder),
            is_lossless and stream.time_base * rate == 1 and _is_seekable(container),
            min(starts),
            stream.duration and round(stream.duration * stream.time_base * rate),
            opening.pos if is_plain else None,
        )


def _has_24_bits(decoder: Any) -> bool:
    """PyAV does not tell, but the codec's name or header does."""
    if decoder.name == "flac":
        return int.from_bytes((decoder.extradata or b"")[12:14]) >> 4 & 31 == 23
    return bool(decoder.name.startswith("pcm_s24"))


def blocks_of(track: Track, first: int = 0) -> Generator[Block]:
    """The sound from `first`, or from a little earlier, to its end."""
    run_up = 0 if track.is_lossless else _RUN_UP_SECONDS * track.rate
    return _blocks(track, _packets(track, first - run_up))


def measured_length(track: Track) -> int:
    """Where the last samples lie, whatever the header says."""
    near_end = (track.declared_length or 0) - _RUN_UP_SECONDS * track.rate
    for first in (near_end, 0):
        if last := deque(_blocks(track, _packets(track, first, only_last=True)), 1):
            return last[0].end
    return 0


@contextmanager
def _container(path: Path) -> Iterator[Any]:
    options = _CONFINED | (_UNPROBED if path.suffix.lower() == ".wav" else {})
    with av.open(f"file:{path}", container_options=options) as container:
        for stream in container.streams:
            if stream.index not in [sound.index for sound in container.streams.audio[:1]]:
                stream.discard = av.stream.Discard.all
        yield container


def _is_seekable(container: Any) -> bool:
    """Where time stamps may start again, only counting from the start finds a place."""
    return not container.format.flags & av.format.Flags.ts_discont.value


def _packets(track: Track, first: int, *, only_last: bool = False) -> Iterator[Any]:
    """Those from the one that holds this sample."""
    # A seek may fail or overshoot, as near the end of a FLAC, and then spoils its container.
    for aim in (first, first - _SECOND_TRY_SECONDS * track.rate, 0):
        with _container(track.path) as container:
            stream = container.streams.audio[0]
            # Windows Media's time stamps are too rough to tell where a packet's sound belongs.
            if container.format.name == "asf":
                yield from _in_sequence(container.demux(stream), inf)
                return
            wanted, target = (
                int((track.zero + Fraction(sample, track.rate)) / stream.time_base)
                for sample in (first, aim)
            )
            if seeks := aim > 0 and _is_seekable(container):
                try:
                    container.seek(target, stream=stream)
                except av.FFmpegError:
                    continue
            packets = _in_sequence(container.demux(stream), _JITTER_SECONDS / stream.time_base)
            if (packet := next(packets, None)) is None:
                continue
            if seeks and (packet.pts is None or packet.pts > wanted):
                continue
            packets = chain([packet], packets)
            if first > 0:
                packets = dropwhile(partial(_ends_by, wanted), packets)
            yield from deque(packets, _EDGE_PACKETS) if only_last else packets
            return


def _ends_by(stamp: int, packet: Any) -> bool:
    return bool(packet.duration) and (packet.pts or 0) + packet.duration <= stamp


def _in_sequence(packets: Iterable[Any], jitter: float) -> Iterator[Any]:
    """With time stamps that go on across the joints, up to where a file is cut off."""
    shift, expected = 0, None
    with suppress(av.FFmpegError):
        for packet in packets:
            if (stamp := packet.pts) is not None:
                if expected is not None and stamp + shift < expected - jitter:
                    shift = expected - stamp
                packet.pts = stamp + shift
                expected = stamp + shift + (packet.duration or 0)
            yield packet


def _frames(packets: Iterable[Any]) -> Iterator[Any]:
    """None stands for a packet that cannot be decoded."""
    for packet in packets:
        try:
            yield from packet.decode()
        except av.FFmpegError:
            yield None


def _blocks(track: Track, packets: Iterable[Any]) -> Generator[Block]:
    shape, zero = (track.rate, track.channels, track.sample_type), float(track.zero)
    end, is_damaged = None, False
    for frame in _frames(packets):
        kind = frame and _SAMPLE_TYPES.get(frame.format.packed.name)
        if not frame or (frame.sample_rate, frame.layout.nb_channels, kind) != shape:
            is_damaged = True
            continue
        first = end or 0
        if (time := frame.time) is not None:
            stamped = round((time - zero) * track.rate)
            if end is None or is_damaged or stamped > first + _JITTER_SECONDS * track.rate:
                first = max(stamped, first)
        if first > LONGEST_HOURS * 3600 * track.rate:
            return
        samples = frame.to_ndarray()
        samples = samples.T if frame.format.is_planar else samples.reshape(-1, track.channels)
        yield Block(first, samples, is_damaged)
        end, is_damaged = first + len(samples), False
