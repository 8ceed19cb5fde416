"""What work may use: so much memory, and perhaps a cluster."""

import os
import re
from dataclasses import dataclass
from typing import Any

from ordcorpus.errors import UsageError

CORES = min(os.cpu_count() or 1, 8)
USUAL_MEMORY = 2_000_000_000
LEAST_MEMORY = 500_000_000
"""The work on one part cannot be made smaller than this."""

_SIZE = re.compile(r"\s*([0-9]+(?:[.,][0-9]+)?)\s*([MGT])I?B?\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Resources:
    memory: int = USUAL_MEMORY
    """In bytes, for a query's working tables in each process."""
    client: Any = None
    """A Dask client, whose workers take the work on each segment."""

    @classmethod
    def of(cls, memory: int | str | None, client: Any) -> "Resources":
        """
        >>> Resources.of("1.5 GB", None).memory
        1500000000
        """
        if isinstance(memory, str) and (size := _SIZE.fullmatch(memory)):
            power = 6 + 3 * "MGT".index(size[2].upper())
            memory = int(float(size[1].replace(",", ".")) * 10**power)
        if memory is not None and not (isinstance(memory, int) and memory >= LEAST_MEMORY):
            raise UsageError(f"memory is a size of 500MB or more, such as 4GB, not {memory!r}")
        if client is not None and not hasattr(client, "submit"):
            raise UsageError("client is a dask.distributed.Client, not its address")
        return cls(memory or USUAL_MEMORY, client)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker does its share itself."""
        return Resources, (self.memory,)


ONE_MACHINE = Resources()
