"""The picture under a waveform."""

import base64
import io

import numpy as np

from ordcorpus.analyses.acoustics import spectrogram as analysis
from ordcorpus.api.corpus import Corpus
from ordcorpus.errors import UsageError
from ordcorpus.service.pages.address import Address
from ordcorpus.service.pages.context import asked_view, required_recording
from ordcorpus.service.pages.timeline import LONGEST_SPECTROGRAM, WAVE_POINTS, samples_in
from ordcorpus.service.settings import ServedCorpus

_HEIGHT = 120


def picture(corpus: Corpus, served: ServedCorpus, address: Address) -> bytes:
    """SVG that stretches to any size: the spectrogram in grey, and the pitch as dots on it."""
    from PIL import Image

    view = asked_view(address)
    if view is None or view.seconds > LONGEST_SPECTROGRAM + 0.01:
        raise UsageError(f"a spectrogram shows up to {LONGEST_SPECTROGRAM:g} seconds")
    samples, rate = samples_in(required_recording(corpus, served, address), view)
    darkness = analysis.spectrogram(samples, rate, WAVE_POINTS)
    Image.fromarray(np.uint8(255 - 255 * darkness[::-1])).save(png := io.BytesIO(), "png")
    times, hertz = analysis.pitch(samples, rate)
    share = (hertz - analysis.PITCH_FLOOR) / (analysis.PITCH_CEILING - analysis.PITCH_FLOOR)
    places = zip(times / view.seconds * WAVE_POINTS, _HEIGHT * (1 - share), strict=True)
    dots = "".join(f"M{x:.1f} {y:.1f}h.01" for x, y in places)
    pens = ((5, "#fff"), (3, "#0b5bd3"))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WAVE_POINTS} {_HEIGHT}" '
        f'preserveAspectRatio="none"><image width="{WAVE_POINTS}" height="{_HEIGHT}" '
        'preserveAspectRatio="none" '
        f'href="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"/>'
        + "".join(
            f'<path d="{dots}" stroke="{colour}" stroke-width="{width}" stroke-linecap="round" '
            'vector-effect="non-scaling-stroke"/>'
            for width, colour in pens
        )
        + "</svg>"
    ).encode()
