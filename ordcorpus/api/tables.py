"""A user's own table, as the subject of analyses."""

from typing import Any

from ordcorpus.analyses.framework import table_input
from ordcorpus.api.generated.results import TableResult
from ordcorpus.results.result import Result


def table(data: Any, *, encoding: str | None = None) -> TableResult:
    """Take your own table, for `fit` and the other analyses that take one.

    Args:
        data: The path of a file, a pandas or Arrow table, a dictionary of columns, or a result
            that does not itself offer the analysis that you want.
        encoding: The file's encoding, if it is not detected.

    Example:
        >>> lengths = ordcorpus.table({"x": [1, 2, 3], "y": [109, 18, 7]})
        >>> [row["model"] for row in lengths.fit("geometric")]
        ['geometric']
    """
    result = data if isinstance(data, Result) else table_input.table(data, encoding=encoding)
    return TableResult._of(result)
