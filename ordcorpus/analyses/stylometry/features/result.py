"""The result of `features`."""

import pyarrow as pa

from ordcorpus.errors import counted
from ordcorpus.results.result import Result

_SHOWN_FEATURES = 8


class Features(Result):
    """A screen shows the first few of its hundreds of columns."""

    def worth_showing(self) -> pa.Table:
        return self.table.drop_columns(self._unshown)

    @property
    def _unshown(self) -> list[str]:
        return self.tables["set"]["feature"][_SHOWN_FEATURES:].to_pylist()

    @property
    def _about_unshown(self) -> list[str]:
        more = counted(len(self._unshown), "feature")
        return [f"Not shown: {more}. A saved table has them all."] if self._unshown else []

    def view(self, width: int | None = None) -> tuple[str, list[str]]:
        text, cuts = super().view(width)
        return text, [*cuts, *self._about_unshown]

    def _footnotes(self) -> list[str]:
        return [*super()._footnotes(), *self._about_unshown]
