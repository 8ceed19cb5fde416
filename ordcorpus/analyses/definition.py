"""An analysis is one function. Its signature gives the method, the command and the reference."""

import inspect
import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from numbers import Integral, Real
from pathlib import Path
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Concatenate,
    Literal,
    ParamSpec,
    Protocol,
    TypeVar,
    Union,
    get_args,
    get_origin,
)

from ordcorpus.analyses.given_table import GivenTable
from ordcorpus.errors import UsageError, suggestion
from ordcorpus.model.families import load_families
from ordcorpus.results.deferred import deferred
from ordcorpus.results.result import Result
from ordcorpus.search.matches import Matches
from ordcorpus.search.selection import Selection
from ordcorpus.version import VERSION

Options = ParamSpec("Options")
Subject = Selection | Matches | GivenTable
Subject_co = TypeVar("Subject_co", bound=Subject, covariant=True)


class Holder(Protocol[Subject_co]):
    """A `Corpus`, `Hits` or `Result`, on which analyses are methods."""

    def _subject(self) -> Subject_co: ...


Source = str | os.PathLike[str] | Holder[Selection] | None
"""The type of an option that names a file or another corpus, or in Python is a corpus."""


@dataclass(frozen=True)
class Help:
    """Goes in a parameter's `Annotated` type."""

    text: str
    least: int = 0
    most: int | None = None
    exclusive: bool = False
    """Whether a decimal number must lie strictly between `least` and `most`."""
    metavar: str = "NAME"
    """What stands for a text value in a command's help."""


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: type
    choices: tuple[str, ...]
    default: Any
    help: Help

    @classmethod
    def of(cls, parameter: inspect.Parameter) -> "Parameter":
        kind, help = get_args(parameter.annotation)
        if kind == Source:
            kind = os.PathLike
        elif get_origin(kind) in (Union, UnionType):
            [kind] = [option for option in get_args(kind) if option is not NoneType]
        kind = list if get_origin(kind) is Sequence else kind
        choices = get_args(kind) if get_origin(kind) is Literal else ()
        return cls(parameter.name, str if choices else kind, choices, parameter.default, help)

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty

    @property
    def is_source(self) -> bool:
        """Such an option makes the analysis read what it names, so no stranger may set it."""
        return self.kind is os.PathLike

    def parsed(self, text: str) -> Any:
        """The value that a user typed. `checked` refuses one that stays text but should not."""
        if self.kind is bool:
            return {"true": True, "yes": True, "false": False, "no": False}.get(text.lower(), text)
        try:
            return self.kind(text) if self.kind in (int, float) else text
        except ValueError:
            return text

    def checked(self, value: Any) -> Any:
        if value is None and self.default is None:
            return None
        if self.kind is int:
            least, most = self.help.least, self.help.most
            if not isinstance(value, Integral) or not least <= int(value) <= (most or 2**62):
                allowed = f"from {least} to {most:,}" if most else f"of {least} or more"
                raise UsageError(f"{self.name} must be a whole number {allowed}, not {value!r}")
            return int(value)
        if self.is_source:
            if isinstance(value, str | os.PathLike) or hasattr(type(value), "where"):
                return value
            raise UsageError(f"{self.name} must be a corpus or a path, not {value!r}")
        if self.kind is float:
            return self._checked_decimal(value)
        if self.kind is list:
            values = [value] if isinstance(value, str) else list(map(str, value or ()))
            if self.required and not values:
                raise UsageError(f"{self.name} is empty; give at least one")
            return values
        if not isinstance(value, self.kind):
            raise UsageError(f"{self.name} must be a {self.kind.__name__}, not {value!r}")
        if not self.choices:
            return value
        # log_dice is also written logDice and log-dice.
        spelled = {choice.replace("_", ""): choice for choice in self.choices}
        if choice := spelled.get(str(value).lower().replace("-", "").replace("_", "")):
            return choice
        raise UsageError(f'unknown {self.name} "{value}". {suggestion(str(value), self.choices)}')

    def _checked_decimal(self, value: Any) -> float:
        least, most = self.help.least, self.help.most or math.inf
        number = float(value) if isinstance(value, Real) else math.nan
        on_edge = number in (least, most) and math.isfinite(number)
        if least < number < most or (on_edge and not self.help.exclusive):
            return number
        allowed = f"above {least}" if self.help.exclusive else f"of {least} or more"
        if self.help.most:
            allowed += f" and {'below' if self.help.exclusive else 'up to'} {most:,}"
        raise UsageError(f"{self.name} must be a number {allowed}, not {value!r}")


@dataclass(frozen=True)
class Analysis:
    name: str
    function: Callable[..., Result]

    @property
    def command(self) -> str:
        return self.name.replace("_", "-")

    @cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self.function)

    @cached_property
    def subjects(self) -> tuple[type, ...]:
        kind = next(iter(self._signature.parameters.values())).annotation
        return get_args(kind) or (kind,)

    @property
    def takes_query(self) -> bool:
        return self.subjects == (Matches,)

    @property
    def may_take_query(self) -> bool:
        return Matches in self.subjects

    @property
    def may_take_table(self) -> bool:
        return GivenTable in self.subjects

    @property
    def may_take_corpus(self) -> bool:
        return self.subjects != (GivenTable,)

    @property
    def has_page(self) -> bool:
        return self._signature.return_annotation.has_page

    @property
    def description(self) -> str:
        return inspect.getdoc(self.function) or ""

    @cached_property
    def parameters(self) -> list[Parameter]:
        return [Parameter.of(p) for p in list(self._signature.parameters.values())[1:]]

    def run(self, subject: Subject, /, *arguments: Any, **options: Any) -> Result:
        names = [parameter.name for parameter in self.parameters]
        for unknown in options.keys() - names:
            raise UsageError(f'unknown option "{unknown}". {suggestion(unknown, names)}')
        try:
            bound = self._signature.bind(subject, *arguments, **options)
        except TypeError as error:
            advice = "Options go by name, and a query goes to search()."
            raise UsageError(f"{self.command}: {error}. {advice}") from None
        bound.apply_defaults()
        options = {p.name: p.checked(bound.arguments[p.name]) for p in self.parameters}
        result = self.function(subject, **options)
        sources = (options[p.name] for p in self.parameters if p.is_source)
        inputs = [Path(source) for source in sources if isinstance(source, str | os.PathLike)]
        inputs += subject.result.inputs if isinstance(subject, GivenTable) else ()

        def provenance() -> dict[str, Any]:
            asked = {"analysis": self.command, **subject.provenance(), **options}
            return {**asked, **result.provenance, "ordcorpus": VERSION}

        return replace(
            result,
            provenance=deferred(provenance),
            available=deferred(lambda: result.available),
            notes=(*subject.notes, *result.notes),
            location=subject.location,
            inputs=(*inputs, *result.inputs),
        )

    @cached_property
    def method(self) -> Callable[..., Result]:
        @wraps(self.function)
        def method(holder: Holder[Any], /, *arguments: Any, **options: Any) -> Result:
            return self.run(holder._subject(), *arguments, **options)

        return method


ANALYSES: dict[str, Analysis] = {}
"""The analyses that have been loaded, by the names of their methods."""


def every_analysis() -> dict[str, Analysis]:
    load_families()
    return ANALYSES


def analysis_named(command: str) -> Analysis | None:
    name = command.replace("-", "_")
    return ANALYSES.get(name) or every_analysis().get(name)


def methods_for(subject: Subject) -> dict[str, Callable[..., Result]]:
    fitting = (own for own in every_analysis().values() if isinstance(subject, own.subjects))
    return {own.name: own.method for own in fitting}


def analysis(
    function: Callable[Concatenate[Subject_co, Options], Result],
) -> Callable[Concatenate[Holder[Subject_co], Options], Result]:
    """Register an analysis, and make it fit to be a method of `Corpus`, `Hits` or `Result`."""
    definition = ANALYSES[function.__name__] = Analysis(function.__name__, function)
    return definition.method


By = Annotated[str, Help("The attribute to count: lc, word, lemma, pos, ...")]
Per = Annotated[
    str | None,
    Help("Count apart for each value of this field, or in bins: date:year, date:decade, age:10."),
]
MinFrequency = Annotated[int, Help("Leave out what is rarer than this.")]
AllTokens = Annotated[bool, Help("Count punctuation and transcription marks too.")]
Limit = Annotated[int | None, Help("Give only the first rows.")]
