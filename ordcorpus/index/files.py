"""An index file: named arrays and tables in one Arrow file, mapped and never copied."""

import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeVar
from uuid import uuid4

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ordcorpus.errors import StoreError
from ordcorpus.util.arrays import as_numpy, flat

SUFFIX = ".arrow"

Fields = TypeVar("Fields", bound=NamedTuple)


class FileRecord(NamedTuple):
    """How a manifest knows a file, and that it is still as it was written."""

    name: str
    size: int
    modified: int
    checksum: int

    def untouched(self, folder: Path) -> bool:
        try:
            # Every query asks this of every file, and a Path takes longer to make than the answer.
            stat = os.stat(f"{folder}{os.sep}{self.name}")  # noqa: PTH116
        except FileNotFoundError:
            return False
        return (stat.st_size, stat.st_mtime_ns) == (self.size, self.modified)

    def is_intact(self, folder: Path) -> bool:
        """Check the file by reading it all, since a failing disk changes neither size nor time."""
        return self._if_intact(folder) is not None

    def verified(self, folder: Path) -> "FileRecord | None":
        """The record as of now if the content is intact, as it is after a copy; else None."""
        return self if self.untouched(folder) else self._if_intact(folder)

    def _if_intact(self, folder: Path) -> "FileRecord | None":
        if not (folder / self.name).is_file():
            return None
        now = _record(folder / self.name)
        return now if (now.size, now.checksum) == (self.size, self.checksum) else None


def _record(path: Path) -> FileRecord:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    stat = path.stat()
    return FileRecord(path.name, stat.st_size, stat.st_mtime_ns, checksum)


def _arrays(contents: Mapping[str, Any]) -> dict[str, pa.Array]:
    arrays: dict[str, pa.Array] = {}
    for name, content in contents.items():
        if isinstance(content, pa.Table):
            arrays |= {f"{name}/{key}": flat(content[key]) for key in content.column_names}
        elif isinstance(content, tuple):
            arrays |= _arrays({f"{name}.{k}": v for k, v in content._asdict().items()})  # type: ignore[attr-defined]
        elif content is not None:
            is_arrow = isinstance(content, pa.Array | pa.ChunkedArray)
            arrays[name] = flat(content) if is_arrow else pa.array(content)
    return arrays


def write_file(folder: Path, contents: Mapping[str, Any]) -> FileRecord:
    """Write arrays, and tables or named tuples of them, leaving out what is None.

    The name is new, since a file that is mapped cannot be overwritten.
    """
    arrays = _arrays(contents)
    # Columns must be equally long, so each array is the one list in a column of its own.
    row = pa.record_batch(
        {name: pa.LargeListArray.from_arrays([0, len(a)], a) for name, a in arrays.items()}
    )
    path = folder / f"{uuid4().hex}{SUFFIX}"
    with durably(path) as file, pa.ipc.new_file(file, row.schema) as writer:
        writer.write_batch(row)
    return _record(path)


@contextmanager
def durably(path: Path) -> Iterator[IO[bytes]]:
    """A file to write, which is on the disk when the block ends."""
    try:
        with path.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise StoreError(
            f"cannot write the index in {path.parent}: {error.strerror}. "
            "Nothing stored is lost. Make room, and run the command again."
        ) from None


class InFile:
    """Something read from one mapped file, and pickled as no more than that."""

    def __init__(self, file: "MappedFile") -> None:
        self._file = file

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._file,)


class MappedFile:
    """It is mapped at once, so it outlives its name, and looked into when it is first used."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._arrays: dict[str, NDArray[Any]] = {}
        self._content: pa.Buffer | None = self._mapped()

    def __getstate__(self) -> dict[str, Any]:
        """Another process maps it for itself, if it comes to need it."""
        return {"_path": self._path, "_arrays": {}, "_content": None}

    def _mapped(self) -> pa.Buffer:
        with pa.memory_map(str(self._path)) as file:
            return file.read_buffer()

    @cached_property
    def _row(self) -> pa.RecordBatch:
        content = self._mapped() if self._content is None else self._content
        return pa.ipc.open_file(content).get_batch(0)

    @cached_property
    def _names(self) -> list[str]:
        return self._row.schema.names

    def array(self, name: str) -> pa.Array:
        return self._row.column(name).values

    def numpy(self, name: str) -> NDArray[Any]:
        if name not in self._arrays:
            self._arrays[name] = as_numpy(self.array(name))
        return self._arrays[name]

    def named_tuple(self, name: str, kind: type[Fields]) -> Fields:
        return kind._make(self.numpy(f"{name}.{field}") for field in kind._fields)

    def has(self, name: str) -> bool:
        return name in self._names

    def holds(self, contents: Mapping[str, Any]) -> bool:
        """Whether `write_file` would write the same values."""
        arrays = _arrays(contents)
        return arrays.keys() == set(self._names) and all(
            np.array_equal(as_numpy(array), self.numpy(name), equal_nan=True)
            if pa.types.is_floating(array.type)
            else array.equals(self.array(name))
            for name, array in arrays.items()
        )

    def columns(self, table: str) -> list[str]:
        return [name.partition("/")[2] for name in self._names if name.startswith(f"{table}/")]

    def table(self, name: str) -> pa.Table:
        return pa.table({key: self.array(f"{name}/{key}") for key in self.columns(name)})
