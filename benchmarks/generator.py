"""Any amount of text in the manner of a real one, from a seed.

A document is a run of real sentences, so its tag sequences are real, and so are many of its
collocations. Some of its words give way to others of the same tag, which makes new n-grams. Its
rare words are drawn from a Zipfian tail without end, which makes the vocabulary grow by Heaps' law.
"""

import gzip
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.verticals import DOCUMENT_END, Text, document_start, finished
from ordcorpus.util.arrays import Ints

# Set so that types and n-grams grow no slower than in the real English: see `growth`.
_EXCHANGED = 0.22
_RARE_UP_TO = 10
_HEAPS_EXPONENT = 0.57

_BLOCK_TOKENS = 2_000_000
_HEAD_LETTERS = 4


def write_generated(path: Path, model: Text, tokens: int, seed: int = 0) -> None:
    """Write whole documents until there are this many tokens. A `.gz` file is packed."""
    packed = path.suffix == ".gz"
    with (
        finished(path) as target,
        gzip.open(target, "wb", compresslevel=1) if packed else target.open("wb") as file,
    ):
        for block in Generator(model, seed).blocks(tokens):
            file.write(block)


class Generator:
    def __init__(self, model: Text, seed: int) -> None:
        self._model, self._chance = model, np.random.default_rng(seed)
        self._tags = tags = model.codes("pos")
        self._lines = _lines(*model.token_types.columns)
        self._is_rare = model.frequencies <= _RARE_UP_TO
        self._tokens_by_tag = model.stream[np.argsort(tags[model.stream], kind="stable")]
        self._tokens = np.bincount(tags[model.stream])
        self._first_token = np.cumsum(self._tokens) - self._tokens
        ranked = np.lexsort((-model.frequencies, tags))
        self._rare_by_tag = ranked[self._is_rare[ranked]]
        self._rare = np.bincount(tags[self._is_rare], minlength=len(self._tokens))
        self._first_rare = np.cumsum(self._rare) - self._rare
        self._common = np.maximum(np.bincount(tags) - self._rare, 1)
        words = pc.utf8_lower(
            model.token_types["word"].filter(pc.utf8_is_alpha(model.token_types["word"]))
        )
        self._heads = pc.utf8_slice_codeunits(words, 0, _HEAD_LETTERS).unique()
        first_sentences = np.searchsorted(model.edges, model.document_starts)
        self._document_sizes = np.diff(first_sentences, append=len(model.edges) - 1).clip(1, 2000)

    def blocks(self, tokens: int) -> Iterator[pa.Buffer]:
        """The bytes of a vertical file."""
        documents = 0
        while tokens > 0:
            firsts, sizes = self._documents(min(tokens, _BLOCK_TOKENS))
            sentences = _ranges(firsts, sizes)
            starts = self._model.edges[sentences]
            lengths = self._model.edges[sentences + 1] - starts
            lines, stream = self._varied(self._model.stream[_ranges(starts, lengths)])
            yield _vertical(lines, stream, lengths, sizes, self._start_tags(firsts, documents))
            tokens -= len(stream) + len(sizes)
            documents += len(sizes)

    def _documents(self, tokens: int) -> tuple[Ints, Ints]:
        """The first sentence of each, and its number of sentences."""
        edges = self._model.edges
        expected = tokens * len(self._document_sizes) // len(self._model.stream)
        sizes = self._chance.choice(self._document_sizes, 2 * expected + 1)
        firsts = self._chance.integers(len(edges) - sizes)
        enough = np.searchsorted(np.cumsum(edges[firsts + sizes] - edges[firsts] + 1), tokens) + 1
        return firsts[:enough], sizes[:enough]

    def _start_tags(self, firsts: Ints, number: int) -> list[str]:
        model = self._model
        sources = np.searchsorted(model.document_starts, model.edges[firsts], side="right") - 1
        return [document_start(n, model.genres[source]) for n, source in enumerate(sources, number)]

    def _varied(self, stream: Ints) -> tuple[pa.Array, Ints]:
        """Token lines, real and coined, and each token's line."""
        chance = self._chance
        places = np.flatnonzero(chance.random(len(stream)) < _EXCHANGED)
        tags = self._tags[stream[places]]
        partners = self._first_token[tags] + chance.integers(self._tokens[tags])
        stream[places] = self._tokens_by_tag[partners]

        places = np.flatnonzero(self._is_rare[stream])
        tags = self._tags[stream[places]]
        # Where rank r has a frequency of r ** (-1 / b), n tokens hold about n ** b types.
        ranks = self._common[tags] * chance.pareto(1 / _HEAPS_EXPONENT - 1, len(places))
        laps, rows = np.divmod(ranks.clip(max=2**40).astype(np.int64), self._rare[tags])
        stream[places] = self._rare_by_tag[self._first_rare[tags] + rows]

        places, laps = places[laps > 0], laps[laps > 0]
        coined = self._coined(stream[places], laps)
        stream[places] = len(self._lines) + np.arange(len(places))
        return pa.concat_arrays([self._lines, coined]), stream

    def _coined(self, token_types: Ints, laps: Ints) -> pa.Array:
        """One word's beginning before another word, which keeps its ending, tag and capital."""
        heads = self._heads.take((token_types + laps) % len(self._heads))
        word, tag, lemma = self._model.token_types.take(token_types).columns

        def joined(tails: pa.ChunkedArray) -> pa.ChunkedArray:
            made = pc.binary_join_element_wise(heads, pc.utf8_lower(tails), "")
            is_capital = pc.utf8_is_upper(pc.utf8_slice_codeunits(tails, 0, 1))
            return pc.if_else(is_capital, pc.utf8_capitalize(made), made)

        return _lines(joined(word), tag, joined(lemma))


def _lines(*columns: pa.ChunkedArray) -> pa.Array:
    fields = pc.binary_join_element_wise(*columns, "\t")
    return pc.binary_join_element_wise(fields, "\n", "").combine_chunks()


def _ranges(starts: Ints, lengths: Ints) -> Ints:
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


def _vertical(
    lines: pa.Array, stream: Ints, lengths: Ints, sizes: Ints, start_tags: list[str]
) -> pa.Buffer:
    """Put tags between sentences of these lengths, in documents of so many sentences."""
    closing = f"</s>\n{DOCUMENT_END}"
    opening = [f"{closing if n else ''}{tag}<s>\n" for n, tag in enumerate(start_tags)]
    tags = pa.array(["</s>\n<s>\n", *opening, closing])
    before = np.zeros(len(lengths) + 1, np.int64)
    before[np.append(0, np.cumsum(sizes))] = 1 + np.arange(len(sizes) + 1)
    order = np.insert(stream, np.append(0, np.cumsum(lengths)), len(lines) + before)
    taken = pa.concat_arrays([lines, tags]).take(order)
    return pc.binary_join(pa.ListArray.from_arrays([0, len(taken)], taken), "")[0].as_buffer()
