"""An analysis is one function. Its signature gives the method, the command and the reference."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar, get_args

from ordcorpus.analyses.framework.parameters import (
    AllTokens,
    By,
    Help,
    Limit,
    MinFrequency,
    Parameter,
    Per,
    Source,
)
from ordcorpus.analyses.framework.table_input import GivenTable
from ordcorpus.errors import UsageError
from ordcorpus.model.families import Holder, load_families
from ordcorpus.results.deferred import deferred
from ordcorpus.results.result import Result
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Selection
from ordcorpus.util.arguments import refuse_unknown_options
from ordcorpus.version import VERSION

# An analysis's module finds here all that its signature needs.
__all__ = [
    "ANALYSES",
    "AllTokens",
    "Analysis",
    "By",
    "Help",
    "Limit",
    "MinFrequency",
    "Per",
    "Source",
    "Subject",
    "analysis",
    "analysis_named",
    "every_analysis",
    "methods_for",
]

Options = ParamSpec("Options")
Subject = Selection | Matches | GivenTable
Subject_co = TypeVar("Subject_co", bound=Subject, covariant=True)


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
        refuse_unknown_options(options, [parameter.name for parameter in self.parameters])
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
