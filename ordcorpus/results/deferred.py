"""Dataclass fields that are worked out when first read, so a first page waits for no count."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

Value = TypeVar("Value")


class _Later(NamedTuple):
    make: Callable[[], Any]


class _Field:
    def __init__(self, default: _Later) -> None:
        self._default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, holder: object, value: Any) -> None:
        vars(holder)[self._name] = value

    def __get__(self, holder: object, owner: type | None = None) -> Any:
        if holder is None:
            return self._default
        if isinstance(value := vars(holder)[self._name], _Later):
            value = vars(holder)[self._name] = value.make()
        return value


def deferrable(default: Callable[[], Value]) -> Value:
    """A field that takes a value, or one that is `deferred`."""
    return cast(Value, _Field(_Later(default)))


def deferred(make: Callable[[], Value]) -> Value:
    return cast(Value, _Later(make))
