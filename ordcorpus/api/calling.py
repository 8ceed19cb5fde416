"""Mistakes in a call, said as the other interfaces say them."""

import inspect
from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar, cast

from ordcorpus.errors import UsageError
from ordcorpus.util.arguments import refuse_unknown_options

_Function = TypeVar("_Function", bound=Callable[..., Any])
_signature = cache(inspect.signature)


def checked_call(function: _Function) -> _Function:
    """Raise a `UsageError` with advice where Python would raise a `TypeError`."""

    @wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        signature = _signature(function)
        parameters = signature.parameters.values()
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
            refuse_unknown_options(options, [p.name for p in parameters if p.name != "self"])
        try:
            signature.bind(*arguments, **options)
        except TypeError as error:
            advice = "Options go by name, and a query goes to search()."
            raise UsageError(f"{function.__name__.replace('_', '-')}: {error}. {advice}") from None
        return function(*arguments, **options)

    return cast(_Function, call)
