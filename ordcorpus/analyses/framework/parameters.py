"""An analysis's options: how they are declared, and how a user's values are checked."""

import inspect
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from ordcorpus.analyses.framework.subjects import Holder
from ordcorpus.errors import UsageError, suggestion
from ordcorpus.search.subcorpus import Selection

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
    is_argument: bool = False
    """Whether a command takes it without a flag, though it may be left out."""


By = Annotated[str, Help("The attribute to count: lc, word, lemma, pos, ...")]
Per = Annotated[
    str | None,
    Help("Count apart for each value of this field, or in bins: date:year, date:decade, age:10."),
]
MinFrequency = Annotated[int, Help("Leave out what is rarer than this.")]
AllTokens = Annotated[bool, Help("Count punctuation and transcription marks too.")]
Limit = Annotated[int | None, Help("Give only the first rows.")]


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
