"""Results that further analyses can be run on."""

from dataclasses import fields
from typing import Self, cast

from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.results.result import Result


class ChainableResult(Result):
    """A result whose methods include the analyses that fit its table."""

    @classmethod
    def _of(cls, result: Result) -> Self:
        # A study's result has the class of its last analysis, whose plot and pages must stay.
        classes = (cls, *ChainableResult.__subclasses__())
        chosen = next((c for c in classes if issubclass(c, type(result))), type(result))
        # Reading the attributes instead would work out the deferred ones.
        values = vars(result)
        return cast(Self, chosen(**{field.name: values[field.name] for field in fields(chosen)}))

    def _subject(self) -> InputTable:
        return InputTable(self)
