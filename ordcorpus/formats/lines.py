"""Files with a token on each line. Lines repeat, so only the distinct ones are ever parsed."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.formats.decoding import TextFile, unix_lines
from ordcorpus.model.arrays import Ints, Mask, cut_text, edges_of, encode, gather
from ordcorpus.model.parallel import mapped_ahead

LINE_END = r"\n|\r(?=[^\n])"

_THREADS = 2


@dataclass(frozen=True)
class Lines:
    """Consecutive lines of a file: line `first_line + i` is `distinct[ids[i]]`."""

    distinct: pa.Array
    ids: Ints
    first_line: int = 1

    @classmethod
    def of(cls, text: str, first_line: int = 1) -> "Lines":
        data = unix_lines(text).encode()
        if data and not data.endswith(b"\n"):
            data += b"\n"
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1
        distinct, ids = encode(cut_text(data, np.concatenate([[0], ends])))
        return cls(pc.ascii_rtrim(distinct, "\n"), ids, first_line)

    @classmethod
    def joined(cls, runs: Sequence["Lines"]) -> "Lines":
        if len(runs) == 1:
            return runs[0]
        distinct, numbers = encode(pa.concat_arrays([run.distinct for run in runs]))
        firsts = edges_of([len(run.distinct) for run in runs])
        ids = [gather(numbers[first:], run.ids) for run, first in zip(runs, firsts, strict=False)]
        return cls(distinct, np.concatenate(ids), runs[0].first_line)

    def __len__(self) -> int:
        return len(self.ids)

    def part(self, start: int, end: int) -> "Lines":
        ids = self.ids[start:end]
        used = np.zeros(len(self.distinct), bool)
        used[ids] = True
        numbers = np.cumsum(used, dtype=np.int32) - 1
        return Lines(self.distinct.filter(used), gather(numbers, ids), self.first_line + start)

    def line_of(self, among_distinct: Mask) -> int:
        """The number, in the file, of the first line that is one of these."""
        return self.first_line + int(np.argmax(among_distinct[self.ids]))


def read_lines(
    file: TextFile, block_bytes: int, breaks: tuple[str, ...] = (LINE_END,)
) -> Iterator[Lines]:
    """Yield each block's lines. They are told apart in threads, while the next is decoded."""
    first_line = 1
    with ThreadPoolExecutor(_THREADS) as pool:
        for lines in mapped_ahead(pool, Lines.of, file.blocks(block_bytes, breaks), _THREADS):
            yield replace(lines, first_line=first_line)
            first_line += len(lines)


def split_columns(lines: pa.Array) -> tuple[list[pa.Array], Ints]:
    """The tab-separated columns of some lines, "" where one is short, and each line's width."""
    cells = pc.split_pattern(lines, "\t")
    edges = cells.offsets.to_numpy()
    widths = np.diff(edges)
    padded = pa.concat_arrays([cells.values, pa.array([""])])
    columns = [
        padded.take(np.where(widths > column, edges[:-1] + column, len(padded) - 1))
        for column in range(widths.max(initial=1))
    ]
    return columns, widths
