"""How fast new words and n-grams keep coming: what makes a large corpus hard to index."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.generator import Generator
from benchmarks.verticals import Text
from ordcorpus.util.arrays import Ints

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_NAMES = ("words", "bigrams", "trigrams")


def growth_rows(model: Text, tokens: int, seed: int = 0) -> Iterator[str]:
    """Distinct forms in generated text and in the model or, beyond its size, on its trend."""
    size = len(model.stream)
    fitted = [size // 4, size // 2, size]
    real = _distinct(_shuffled(model, seed), fitted)
    sizes = sorted({min(limit, tokens) for limit in (size // 4, size, tokens)})
    made = _distinct(_generated(model, tokens, seed), sizes)
    for name, real_counts, made_counts in zip(_NAMES, real, made, strict=True):
        exponent = np.polyfit(np.log(fitted), np.log(real_counts), 1)[0]
        for length, count in zip(sizes, made_counts, strict=True):
            trend = real_counts[-1] * (length / size) ** exponent
            expected = dict(zip(fitted, real_counts, strict=True)).get(length, trend)
            source = "counted" if length in fitted else f"projected, exponent {exponent:.2f}"
            yield (
                f"{name} | {length:,} | {count:,} | {expected:,.0f} ({source}) | "
                f"{count / expected:.2f}×"
            )


def _shuffled(model: Text, seed: int) -> Ints:
    """Sentences in random order, since a text sorted by genre grows in steps."""
    sentences = np.split(model.codes("word")[model.stream], model.edges[1:-1])
    order = np.random.default_rng(seed).permutation(len(sentences))
    return np.concatenate([sentences[number] for number in order])


def _generated(model: Text, tokens: int, seed: int) -> Ints:
    def words(block: pa.Buffer) -> pa.Array:
        lines = pc.split_pattern(pa.array([block.to_pybytes()], pa.string()), "\n").flatten()
        fields = pc.split_pattern(lines.filter(pc.match_substring(lines, "\t")), "\t")
        return pc.list_element(fields, 0)

    blocks = Generator(model, seed).blocks(tokens)
    coded = pa.chunked_array([words(block) for block in blocks]).dictionary_encode()
    return np.concatenate([chunk.indices.to_numpy() for chunk in coded.chunks])


def _distinct(words: Ints, sizes: Sequence[int]) -> Iterable[list[int]]:
    """For each n-gram length, the number of distinct hashes within each size."""
    hashes = np.zeros(len(words) + 1, np.uint64)
    for offset in range(len(_NAMES)):
        hashes = hashes[:-1] * _MIXER + words[offset:].astype(np.uint64)
        yield [1 + int(np.count_nonzero(np.diff(np.sort(hashes[:size])))) for size in sizes]
