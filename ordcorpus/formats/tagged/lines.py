"""Files with a token on each line. Lines repeat, so only the distinct ones are ever parsed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.formats.io.decoding import TextFile
from ordcorpus.formats.io.requoting import unquoter
from ordcorpus.util.arrays import Ints, Mask, cut_lines, edges_of, encode, gather, strings
from ordcorpus.util.parallel import Job, Mapper, Outcome, mapped_in_threads

_THREADS = 2
# Enough to keep a thread busy while the caller works on a window.
_BLOCKS_AHEAD = 16
# Long lines that seldom repeat would fill the memory before their number is reached.
_WINDOW_BYTES = 96 << 20


@dataclass(frozen=True)
class DistinctLines:
    """Consecutive lines of a file: line `first_line + i` is `distinct[ids[i]]`."""

    distinct: pa.Array
    ids: Ints
    first_line: int = 1

    @classmethod
    def of(cls, data: bytes, first_line: int = 1) -> "DistinctLines":
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if data and not data.endswith(b"\n"):
            data += b"\n"
        distinct, ids = encode(cut_lines(data))
        distinct.validate(full=True)
        if pc.starts_with(distinct, "\ufeff").true_count:
            # Files that were joined end to end keep their byte-order marks.
            distinct = pc.replace_substring_regex(distinct, "^\ufeff([^\t\n])", r"\1")
        return cls(pc.ascii_rtrim(distinct, "\n"), ids, first_line)

    @classmethod
    def joined(cls, runs: Sequence["DistinctLines"]) -> "DistinctLines":
        if len(runs) == 1:
            return runs[0]
        distinct, numbers = encode(pa.concat_arrays([run.distinct for run in runs]))
        firsts = edges_of([len(run.distinct) for run in runs])
        ids = [gather(numbers[first:], run.ids) for run, first in zip(runs, firsts, strict=False)]
        return cls(distinct, np.concatenate(ids), runs[0].first_line)

    def __len__(self) -> int:
        return len(self.ids)

    def used(self) -> Mask:
        """Which of the distinct lines occur."""
        used = np.zeros(len(self.distinct), bool)
        used[self.ids] = True
        return used

    def part(self, start: int, end: int) -> "DistinctLines":
        part = DistinctLines(self.distinct, self.ids[start:end])
        used = part.used()
        ids = gather(np.cumsum(used, dtype=np.int32) - 1, part.ids)
        return DistinctLines(self.distinct.filter(used), ids, self.first_line + start)

    def line_of(self, among_distinct: Mask) -> int:
        """The number, in the file, of the first line that is one of these."""
        return self.first_line + int(np.argmax(among_distinct[self.ids]))


def in_threads(work: Callable[[Job], Outcome], jobs: Iterable[Job]) -> Iterator[Outcome]:
    """Arrow tells lines apart without Python's lock, so threads do, and need no copies."""
    return mapped_in_threads(work, jobs, _THREADS, _BLOCKS_AHEAD)


def read_lines(
    file: TextFile,
    block_bytes: int,
    mapper: Mapper = in_threads,
    place_to_cut: Callable[[str], int] | None = None,
) -> Iterator[DistinctLines]:
    """Yield each block's lines. `mapper` tells them apart while the next are read."""
    blocks = file.utf8_blocks(block_bytes)
    if place_to_cut:
        blocks = map(str.encode, file.blocks(block_bytes, place_to_cut))
    first_line, unquoted = 1, unquoter(file.start)
    for lines in mapper(_sound_lines, blocks):
        if lines is None:
            file.refuse()
        if unquoted and (quoted := pc.match_substring(lines.distinct, '"')).true_count:
            plain = strings(list(map(unquoted, lines.distinct.filter(quoted).to_pylist())))
            lines = replace(lines, distinct=pc.replace_with_mask(lines.distinct, quoted, plain))
        yield replace(lines, first_line=first_line)
        first_line += len(lines)


def _sound_lines(data: bytes) -> DistinctLines | None:
    try:
        return None if b"\0" in data else DistinctLines.of(data)
    except pa.ArrowInvalid:
        return None


class LineWindow:
    """As many of a file's lines as are worked on at once. A reader puts back what it leaves."""

    def __init__(self, file: TextFile, block_bytes: int, most_lines: int, mapper: Mapper) -> None:
        self.path, self.most_lines = file.path, most_lines
        self._blocks = read_lines(file, block_bytes, mapper)
        self._held: list[DistinctLines] = []

    def fill(self) -> tuple[DistinctLines, bool]:
        """The next lines, and whether they are the last and few enough to be taken whole."""
        held, self._held = self._held, []
        count, size = sum(map(len, held)), 0
        while count <= self.most_lines and size <= _WINDOW_BYTES:
            if (block := next(self._blocks, None)) is None:
                return DistinctLines.joined(held), True
            held.append(block)
            count += len(block)
            size += block.distinct.nbytes
        return DistinctLines.joined(held), False

    def put_back(self, lines: DistinctLines) -> None:
        self._held = [lines]


def split_columns(lines: pa.Array, fewest: int = 1) -> tuple[list[pa.Array], Ints]:
    """The tab-separated columns of some lines, "" where one is short, and each line's width."""
    cells = pc.split_pattern(lines, "\t")
    edges = cells.offsets.to_numpy()
    widths = np.diff(edges)
    padded = pa.concat_arrays([cells.values, pa.array([""])])
    columns = [
        padded.take(np.where(widths > column, edges[:-1] + column, len(padded) - 1))
        for column in range(widths.max(initial=fewest))
    ]
    return columns, widths
