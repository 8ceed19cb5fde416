"""Results that further analyses can be run on."""

from dataclasses import fields
from typing import Self, cast

from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.results.result import Result


class ChainableResult(Result):
    """A result whose methods include the analyses that fit its table."""

    @classmethod
    def _of(cls, result: Result) -> Self:
        # Reading the attributes instead would work out the deferred ones.
        values = vars(result)
        return cls(**{field.name: values[field.name] for field in fields(cls)})

    @classmethod
    def _of_study(cls, result: Result) -> Self:
        """A study's result has the class of its last analysis, whose plot and view must stay."""
        classes: tuple[type[ChainableResult], ...] = (cls, *ChainableResult.__subclasses__())
        chosen = next((c for c in classes if type(result) in c.__mro__), None)
        return cast(Self, chosen._of(result) if chosen else result)

    def _subject(self) -> InputTable:
        return InputTable(self)
