"""Results that further analyses can be run on."""

from dataclasses import fields
from typing import Any, Self, TypeVar, cast

from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.results.result import Result

SomeResult = TypeVar("SomeResult", bound=Result)


def converted(result: Result, result_class: type[SomeResult], **added: Any) -> SomeResult:
    """The same result in another class, with the fields that it adds."""
    # Reading the attributes instead would work out the deferred ones.
    values = vars(result) | added
    return result_class(**{field.name: values[field.name] for field in fields(result_class)})


class ChainableResult(Result):
    """A result whose methods include the analyses that fit its table."""

    @classmethod
    def _of(cls, result: Result) -> Self:
        return converted(result, cls)

    @classmethod
    def _of_study(cls, result: Result) -> Self:
        """A study's result has the class of its last analysis, whose plot and view must stay."""
        classes: tuple[type[ChainableResult], ...] = (cls, *ChainableResult.__subclasses__())
        chosen = next((c for c in classes if type(result) in c.__mro__), None)
        return cast(Self, chosen._of(result) if chosen else result)

    def _subject(self) -> InputTable:
        return InputTable(self)
