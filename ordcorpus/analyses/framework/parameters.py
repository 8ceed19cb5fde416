"""Options: how they are declared, and how a user's values are checked."""

import inspect
import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, wraps
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from ordcorpus.analyses.framework.subjects import Holder
from ordcorpus.errors import UsageError, suggestion
from ordcorpus.search.subcorpus import Subcorpus

InputSource = str | os.PathLike[str] | Holder[Subcorpus] | None
"""The type of an option that names a file or another corpus, or in Python is a corpus."""
_Returned = TypeVar("_Returned")


@dataclass(frozen=True)
class Help:
    """Goes in a parameter's `Annotated` type."""

    text: str
    least: int = 0
    most: int | None = None
    exclusive: bool = False
    """Whether a decimal number must lie strictly between `least` and `most`."""
    unit: str | None = None
    """What a number is in, such as seconds."""
    metavar: str | None = None
    """What stands for the value in a command's help, if not NAME, N or PATH."""
    as_written: bool = False
    """Whether help adds nothing to the text: no choices, default or word on repeating it."""
    alias: str | None = None
    """Another spelling of its flag."""
    listed_in_file: str | None = None
    """What to call one of its values, if a command also takes them from a file."""
    is_argument: bool = False
    """Whether a command takes it without a flag, though it may be left out."""


By = Annotated[str, Help("The attribute to count: lc, word, lemma, pos, ...")]
Per = Annotated[
    str | None,
    Help("Count apart by a field, or by several, or in bins: gender,place; date:decade; age:10."),
]
Columns = Annotated[
    Sequence[str],
    Help(
        "Add a column: an attribute, a tier, a field, duration, or such as lemma@-1.",
        metavar="FORM",
    ),
]
MinFrequency = Annotated[int, Help("Leave out what is rarer than this.")]
ListedPos = Annotated[str | None, Help("List only words with this tag: NOUN, or NOUN|VERB.")]
AllTokens = Annotated[bool, Help("Count punctuation and transcription marks too.")]
Limit = Annotated[int | None, Help("Give only the first rows.")]


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: type
    choices: tuple[str, ...]
    default: Any
    help: Help
    takes_paths: bool = False

    @classmethod
    def of(cls, parameter: inspect.Parameter) -> "Parameter":
        annotation, help = get_args(parameter.annotation)
        members = _members(annotation)
        origins = {get_origin(member) for member in members}
        takes_paths = os.PathLike in origins
        choices = get_args(members[0]) if Literal in origins else ()
        kind: type
        if origins & {Sequence, Iterable}:
            kind = list
        elif takes_paths:
            kind = os.PathLike
        else:
            [kind] = [str] if choices else members
        return cls(parameter.name, kind, choices, parameter.default, help, takes_paths)

    @property
    def description(self) -> str:
        """The help text, with the choices."""
        if self.help.as_written or not self.choices:
            return self.help.text
        return self.help.text + f" One of {', '.join(self.choices)}."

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
                raise self._wrong_number("a whole number", allowed, value)
            return int(value)
        if self.is_source:
            if isinstance(value, str | os.PathLike) or hasattr(type(value), "where"):
                return value
            raise UsageError(f"{self.name} must be a corpus or a path, not {value!r}")
        if self.kind is float:
            return self._checked_decimal(value)
        if self.kind is list:
            values = [str(value)] if isinstance(value, str | Real) else list(map(str, value or ()))
            if self.required and not values:
                raise UsageError(f"{self.name} is empty; give at least one")
            return values
        if self.kind is bool and isinstance(value, Integral) and value in (0, 1):
            return bool(value)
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
        raise self._wrong_number("a number", allowed, value)

    def _wrong_number(self, kind: str, allowed: str, value: Any) -> UsageError:
        unit = f" in {self.help.unit}," if self.help.unit else ""
        return UsageError(f"{self.name} must be {kind}{unit} {allowed}, not {value!r}")


def _members(kind: Any) -> list[Any]:
    members = get_args(kind) if get_origin(kind) in (Union, UnionType) else [kind]
    return [member for member in members if member is not NoneType]


@cache
def parameters_of(declaration: Callable[..., Any]) -> list[Parameter]:
    """The parameters of a function, or the fields of a dataclass, that have `Help`."""
    return [
        Parameter.of(parameter)
        for parameter in inspect.signature(declaration).parameters.values()
        if get_origin(parameter.annotation) is Annotated
    ]


def options_by_keyword(function: Callable[..., _Returned]) -> Callable[..., _Returned]:
    """Turn a function's last parameter, a dataclass of options, into a keyword for each field."""
    signature = inspect.signature(function)
    *leading, last = signature.parameters.values()
    fields = inspect.signature(last.annotation).parameters.values()

    @wraps(function)
    def call(*arguments: Any, **options: Any) -> _Returned:
        return function(*arguments, last.annotation(**options))

    keywords = [field.replace(kind=field.KEYWORD_ONLY) for field in fields]
    vars(call)["__signature__"] = signature.replace(parameters=[*leading, *keywords])
    return call
