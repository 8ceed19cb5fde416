"""Results that further analyses can be run on."""

from dataclasses import fields
from typing import Self

from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.results.result import Result


class ChainableResult(Result):
    """A result whose methods include the analyses that fit its table."""

    @classmethod
    def _of(cls, result: Result) -> Self:
        # Reading the attributes instead would work out the deferred ones.
        values = vars(result)
        return cls(**{field.name: values[field.name] for field in fields(cls)})

    def _subject(self) -> InputTable:
        return InputTable(self)
