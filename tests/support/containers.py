"""Recordings in the containers that recorders and cameras write."""

from fractions import Fraction

import av
import numpy as np

RATE = 48000


def noise(seconds, channels=2, seed=0):
    """It swells and fades, so that an encoder's bit rate varies."""
    length = round(seconds * RATE)
    swell = 0.1 * np.abs(np.sin(np.arange(length) / RATE))[:, None]
    return np.random.default_rng(seed).normal(0, 1, (length, channels)) * swell


def encode(path, samples, codec, picture=None, *, late=0.0, gap=None, **options):
    """The sound starts `late` seconds after the picture. Nothing is stored for the `gap`."""
    layout = ("mono", "stereo")[samples.shape[1] - 1]
    with av.open(str(path), "w", container_options=options) as container:
        sound = container.add_stream(codec, RATE, layout=layout, bit_rate=128000)
        if picture:
            video = container.add_stream(picture, 25, width=32, height=32)
            for number in range(len(samples) * 25 // RATE):
                frame = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))
                frame.pts = number
                container.mux(video.encode(frame))
            container.mux(video.encode())
        for first in range(0, len(samples), 4800):
            if gap and gap[0] <= first / RATE < gap[1]:
                continue
            block = np.ascontiguousarray(samples[first : first + 4800].T, np.float32)
            frame = av.AudioFrame.from_ndarray(block, "fltp", layout)
            frame.rate, frame.time_base = RATE, Fraction(1, RATE)
            frame.pts = first + round(late * RATE)
            container.mux(sound.encode(frame))
        container.mux(sound.encode())
    return path


def full_decode(path):
    """Every frame from the first to the last, with full scale at 1."""
    with av.open(str(path)) as container:
        resampler = av.AudioResampler("dblp")
        frames = (f for frame in container.decode(audio=0) for f in resampler.resample(frame))
        return np.hstack([frame.to_ndarray() for frame in frames]).T
