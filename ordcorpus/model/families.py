"""The packages of analyses that are loaded on first use, so that a plain query starts quickly."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, Protocol, TypeVar

_FAMILIES = (
    "fitting",
    "laws",
    "lexical.growth",
    "lexical.vocabulary",
    "quality.accuracy",
    "quality.report",
    "stylometry",
    "variation",
)
_Subject_co = TypeVar("_Subject_co", covariant=True)


def load_families() -> None:
    for family in _FAMILIES:
        import_module(f"ordcorpus.analyses.{family}")


class Holder(Protocol[_Subject_co]):
    """A `Corpus`, `Hits` or `Result`, on which analyses are methods."""

    def _subject(self) -> _Subject_co: ...


class WithAnalyses:
    """Has a method for each analysis that takes its kind of subject."""

    def _subject(self) -> Any:
        raise NotImplementedError

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_") or name not in (methods := self._methods()):
            cause = f"{type(self).__name__} has no attribute {name!r}"
            raise AttributeError(cause + self._advice(name), name=name)
        return methods[name].__get__(self)

    def _advice(self, name: str) -> str:
        """Where a method is that this kind of object lacks."""
        return ""

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._methods()})

    def _methods(self) -> dict[str, Any]:
        # By name, since analyses stand on the classes that call them.
        return import_module("ordcorpus.analyses.framework.definition").methods_for(self._subject())
