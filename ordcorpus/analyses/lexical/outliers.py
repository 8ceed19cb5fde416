"""Texts whose Zipf slope is unusual among texts of the same size."""

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.lexical.preparation import CodedTexts
from ordcorpus.stats.lexical.spectra import zipf_slope

SHORTEST = 500
FEWEST_PEERS = 6
_FENCE = 1.5


def outliers(texts: CodedTexts) -> dict[str, pa.Array]:
    """The slope grows with size, so equal runs from the middle of the texts are compared.

    Each text is judged at the largest of 500, 1,000, 2,000, ... tokens that it and enough others
    have, or whole if all are equally long.
    """
    lengths = texts.lengths
    sizes = SHORTEST << np.arange(30) if len(set(lengths.tolist())) > 1 else lengths[:1]
    compared_at, verdicts = np.zeros(len(lengths), np.int64), np.full(len(lengths), "", object)
    for size in sizes.tolist():
        peers = np.flatnonzero(lengths >= size)
        if len(peers) < FEWEST_PEERS:
            break
        slopes, _ = zipf_slope(texts.runs(peers, (lengths[peers] - size) // 2, size).spectra())
        peers, slopes = peers[~np.isnan(slopes)], slopes[~np.isnan(slopes)]
        if len(peers) >= FEWEST_PEERS:
            low, high = np.percentile(slopes, [25, 75])
            reach = _FENCE * (high - low) + 1e-9
            beyond = [slopes < low - reach, slopes > high + reach]
            compared_at[peers], verdicts[peers] = size, np.select(beyond, ["flat", "steep"], "")
    return {
        "outlier": pa.array(verdicts, pa.string(), mask=verdicts == ""),
        "compared_at": pa.array(compared_at, mask=compared_at == 0),
    }
