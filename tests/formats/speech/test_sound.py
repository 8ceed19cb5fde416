"""Stretches of recordings, against libsndfile and against a decode from start to end."""

import io
import random
import struct
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile
from scipy.io import wavfile

from ordcorpus.errors import SourceError
from ordcorpus.formats.speech.recordings import length_of
from ordcorpus.formats.speech.sound import DAMAGE, as_floats, open_sound
from ordcorpus.formats.speech.wav_writing import wav_of
from tests.support.containers import RATE, encode, full_decode, noise

CASES = Path(__file__).parents[2] / "data" / "recordings"
ENCODED = {
    "a.mp3": ("libmp3lame",),
    "a.m4a": ("aac",),
    "lossless.m4a": ("alac",),
    "a.aac": ("aac",),
    "a.opus": ("libopus",),
    "a.wma": ("wmav2",),
    "a.mp4": ("aac", "mpeg4"),
    "a.mov": ("pcm_s24le", "mpeg4"),
    "a.mpg": ("mp2", "mpeg1video"),
    "a.avi": ("libmp3lame", "mpeg4"),
    "a.mkv": ("libopus", "mpeg4"),
    "a.mts": ("ac3", "mpeg2video"),
}


def stretches(length):
    """The edges, and others in no order, some of which overlap or touch."""
    draw = random.Random(length)
    firsts = [draw.randrange(length - 9000) for _ in range(8)]
    inner = [(f + step, f + step + 3000) for f in firsts for step in (0, 3000, 5999)]
    return [(length - 5, length), (0, 1), *inner, (0, length)]


def assert_clips_match(path, expected):
    with open_sound(path) as sound:
        assert sound.length == len(expected)
        for first, end in stretches(len(expected)):
            clip, rate = soundfile.read(io.BytesIO(wav_of(sound, first, end)), always_2d=True)
            assert rate == sound.rate
            assert np.array_equal(clip, expected[first:end]), (first, end)
        assert len(sound.read(sound.length - 2, sound.length + 9)) == 2
        assert len(sound.read(sound.length + 2, sound.length + 9)) == 0


@pytest.mark.parametrize("channels", [1, 3, 8])
@pytest.mark.parametrize(
    ("kind", "stored", "written"),
    [
        *(("WAV", s, s) for s in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE")),
        *((kind, s, s) for kind in ("AIFF", "FLAC", "RF64", "WAVEX") for s in ("PCM_16", "PCM_24")),
        ("WAV", "ULAW", "PCM_16"),
        ("WAV", "ALAW", "PCM_16"),
        ("W64", "FLOAT", "FLOAT"),
        ("NIST", "PCM_16", "PCM_16"),
    ],
)
def test_clips_keep_the_stored_samples(tmp_path, kind, stored, written, channels):
    path = tmp_path / "запись 100%d.wav"
    soundfile.write(path, noise(1.50001, channels)[1:], 22050, stored, format=kind)
    assert_clips_match(path, soundfile.read(path, always_2d=True)[0])
    assert length_of(path) == soundfile.info(path).duration
    with open_sound(path) as sound:
        assert soundfile.info(io.BytesIO(wav_of(sound, 0, 9))).subtype == written


@pytest.mark.parametrize("name", [*ENCODED, "a.ogg", "vbr/talk.mp3", "video/talk.mp4"])
def test_clips_of_compressed_sound_and_video_match_a_full_decode(tmp_path, name):
    path = CASES / name if "/" in name else tmp_path / name
    if name in ENCODED:
        encode(path, noise(4), *ENCODED[name])
    elif name == "a.ogg":
        soundfile.write(path, noise(4), RATE)
    expected = full_decode(path)
    assert_clips_match(path, expected)
    with open_sound(path, exact=False) as sound:
        assert sound.seconds == pytest.approx(len(expected) / sound.rate, abs=0.003)


@pytest.mark.parametrize("name", ENCODED)
def test_a_sought_stretch_lies_where_a_full_decode_has_it(tmp_path, name):
    samples = np.zeros((5 * RATE, 1))
    samples[4 * RATE : 4 * RATE + 480, 0] = np.hanning(480) * np.sin(np.arange(480) / 8)
    path = encode(tmp_path / name, samples, *ENCODED[name])
    with open_sound(path, exact=False) as sound:
        energy = as_floats(sound.read(7 * RATE // 2, 5 * RATE))[:, 0] ** 2
    whole = full_decode(path)[7 * RATE // 2 :, 0] ** 2
    found, expected = (np.average(np.arange(len(e)), weights=e) / RATE for e in (energy, whole))
    assert found == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize("samples", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"])
def test_a_big_endian_wav_keeps_its_samples(tmp_path, samples):
    soundfile.write(path := tmp_path / "a.wav", noise(1), RATE, samples, endian="BIG")
    assert_clips_match(path, soundfile.read(path)[0])


def test_a_big_endian_wav_with_the_extensible_header(tmp_path):
    shape = struct.pack(">2H2I4H2I", 0xFFFE, 1, 8000, 16000, 2, 16, 22, 16, 4, 1) + bytes(12)
    chunks = b"WAVEfmt \0\0\0\x28" + shape + b"data\0\0\0\4\x40\0\xc0\0"
    (path := tmp_path / "a.wav").write_bytes(b"RIFX" + struct.pack(">I", len(chunks)) + chunks)
    with open_sound(path) as sound:
        assert as_floats(sound.read(0, 9)).tolist() == [[0.5], [-0.5]]


def test_a_wav_of_64_bit_integers(tmp_path):
    wavfile.write(path := tmp_path / "a.wav", 8000, np.array([2**62, -(2**61), 1]))
    with open_sound(path) as sound:
        assert wavfile.read(io.BytesIO(wav_of(sound, 1, 3)))[1].tolist() == [-(2**61), 1]


def test_damage_at_the_start_does_not_move_what_follows(tmp_path):
    encode(path := tmp_path / "a.m4a", noise(3), "alac")
    whole, content = full_decode(path), bytearray(path.read_bytes())
    with av.open(str(path)) as container:
        first = next(container.demux(audio=0)).pos
    content[first : first + 40] = b"\x5f" * 40
    (path := tmp_path / "damaged.m4a").write_bytes(content)
    with open_sound(path) as sound:
        assert np.array_equal(as_floats(sound.read(9000, 9100)), whole[9000:9100])
        with pytest.raises(DAMAGE):
            sound.read(0, 100)


def test_gsm_is_decoded_as_libsndfile_does():
    path = CASES / "gsm" / "talk.wav"
    assert_clips_match(path, soundfile.read(path, 160000, always_2d=True)[0])


def test_an_mp3_without_a_length_in_its_header_is_measured():
    assert length_of(CASES / "vbr" / "talk.mp3") == pytest.approx(20, abs=0.05)


@pytest.mark.parametrize("exact", [True, False])
def test_sound_keeps_in_step_with_the_picture(tmp_path, exact):
    samples = np.round(noise(4) * 32768) / 32768
    path = encode(tmp_path / "a.mkv", samples, "pcm_s16le", "mpeg4", late=0.5, gap=(1, 2))
    samples[RATE : 2 * RATE] = 0
    expected = np.vstack([np.zeros((RATE // 2, 2)), samples])
    with open_sound(path, exact=exact) as sound:
        assert sound.seconds == 4.5
        for first, end in stretches(sound.length):
            assert np.array_equal(as_floats(sound.read(first, end)), expected[first:end])


def test_videos_joined_end_to_end_are_heard_one_after_the_other(tmp_path):
    part = encode(tmp_path / "part.mpg", noise(3), "mp2", "mpeg1video").read_bytes()
    (path := tmp_path / "whole.mpg").write_bytes(part * 2)
    assert_clips_match(path, expected := full_decode(path))
    assert length_of(path) == len(expected) / RATE == pytest.approx(6, abs=0.1)


@pytest.mark.parametrize("declared", [0, 0xFFFFFFFF, 1 << 24])
def test_a_wav_whose_recorder_stopped_short_has_all_its_samples(tmp_path, declared):
    soundfile.write(path := tmp_path / "a.wav", noise(1), RATE)
    expected, data = soundfile.read(path)[0], path.read_bytes()
    path.write_bytes(data[:40] + declared.to_bytes(4, "little") + data[44:] + b"\1")
    assert_clips_match(path, expected)


def test_tags_in_a_windows_code_page_are_no_obstacle_and_no_sound(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", noise(1), RATE)
    expected, data = soundfile.read(path)[0], path.read_bytes()
    data += b"LIST\x14\0\0\0INFOINAM\x08\0\0\0" + "Записка\0".encode("cp1251")
    path.write_bytes(b"RIFF" + (len(data) - 8).to_bytes(4, "little") + data[8:])
    assert_clips_match(path, expected)


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize("name", ["a.m4a", "lossless.m4a"])
def test_damage_is_refused_where_it_is_and_moves_nothing_else(tmp_path, name, exact):
    path = encode(tmp_path / name, noise(6), *ENCODED[name])
    expected, data = full_decode(path), bytearray(path.read_bytes())
    with av.open(str(path)) as container:
        packet = next(packet for packet in container.demux() if packet.pts > 2 * RATE)
    data[packet.pos : packet.pos + packet.size] = b"\x41" * packet.size
    path.write_bytes(data)
    with open_sound(path, exact=exact) as sound:
        with pytest.raises(DAMAGE):
            sound.read(RATE, 3 * RATE)
        for first in (0, 5 * RATE):
            heard = as_floats(sound.read(first, first + RATE))
            assert np.corrcoef(heard[:, 0], expected[first : first + RATE, 0])[0, 1] > 0.5


def test_a_playlist_leads_to_no_other_file(tmp_path):
    soundfile.write(tmp_path / "private.wav", noise(1), RATE)
    (path := tmp_path / "talk.wav").write_text("ffconcat version 1.0\nfile private.wav\n")
    assert len(full_decode(path)) == RATE
    assert length_of(path) is None
    with pytest.raises(SourceError, match="no sound"):
        open_sound(path)


def test_a_recording_that_was_replaced_is_read_anew(tmp_path):
    for seconds, subtype in ((1, "PCM_16"), (2, "PCM_24")):
        soundfile.write(tmp_path / "a.wav", noise(seconds), RATE, subtype)
        assert length_of(tmp_path / "a.wav") == seconds


@pytest.mark.parametrize("name", [*ENCODED, "a.wav", "a.flac", "a.aiff"])
def test_a_mangled_file_gives_sound_or_a_refusal(tmp_path, name):
    path, draw = tmp_path / name, random.Random(name)
    if name in ENCODED:
        encode(path, noise(1), *ENCODED[name])
    else:
        soundfile.write(path, noise(1), RATE)
    whole, opened = path.read_bytes(), 0
    for number in range(20):
        data = bytearray(whole[: draw.choice([len(whole), draw.randrange(1, len(whole))])])
        for _ in range(draw.randrange(6)):
            data[draw.randrange(min(len(data), draw.choice([80, 1 << 20])))] = draw.randrange(256)
        (path := tmp_path / f"{number}{name}").write_bytes(data)
        assert (length_of(path) or 0) >= 0
        for exact in (True, False):
            with suppress(SourceError), open_sound(path, exact=exact) as sound:
                assert sound.length >= 0
                with suppress(*DAMAGE):
                    assert sound.read(100, 9000).shape[1] == sound.channels
                    opened += 1
    assert opened
