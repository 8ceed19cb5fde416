"""An analysis is one function. Its signature gives the method, the command and the reference."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar, cast, get_args

from ordcorpus.analyses.framework.drilldown import Drilldown, RowHits
from ordcorpus.analyses.framework.parameters import (
    AllTokens,
    By,
    Help,
    InputSource,
    Limit,
    ListedPos,
    MinFrequency,
    Parameter,
    Per,
)
from ordcorpus.analyses.framework.subjects import Subject, TableKind
from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.analyses.framework.topics import Topic
from ordcorpus.results.deferred import deferred
from ordcorpus.results.result import Result
from ordcorpus.search.matches import Matches
from ordcorpus.util.arguments import refuse_unknown_options
from ordcorpus.version import VERSION

# An analysis's module finds here all that its signature needs.
__all__ = [
    "AllTokens",
    "Analysis",
    "By",
    "Help",
    "InputSource",
    "Limit",
    "ListedPos",
    "MinFrequency",
    "Per",
    "Subject",
    "TableKind",
    "Topic",
    "analysis",
]

Arguments = ParamSpec("Arguments")
SomeResult = TypeVar("SomeResult", bound=Result)


def split_docstring(function: Callable[..., Any]) -> tuple[str, str, str]:
    """The description, which every interface shows, then Python's `Args:` and `Example:`."""
    text, _, example = (inspect.getdoc(function) or "").partition("\n\nExample:\n")
    description, _, arguments = text.partition("\n\nArgs:\n")
    return description, arguments, example


@dataclass(frozen=True)
class Analysis:
    """The fields after `function` are described by `analysis`."""

    name: str
    function: Callable[..., Result]
    topic: Topic
    gives: tuple[TableKind, ...]
    takes: tuple[TableKind, ...]
    title: str
    own_page: str | None
    first_options: tuple[str, ...] | None
    runs_unasked: bool
    served: bool
    upload: str | None
    unserved_options: tuple[str, ...]
    last_needed_column: str | None
    verbatim: bool
    drilldown: Drilldown | None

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
        return InputTable in self.subjects

    @property
    def may_take_corpus(self) -> bool:
        return self.subjects != (InputTable,)

    @property
    def result_type(self) -> type[Result]:
        return self._signature.return_annotation

    @property
    def page_formats(self) -> tuple[str, ...]:
        return self.result_type.page_formats

    @property
    def description(self) -> str:
        return split_docstring(self.function)[0]

    @cached_property
    def parameters(self) -> list[Parameter]:
        return [Parameter.of(p) for p in list(self._signature.parameters.values())[1:]]

    def run(self, subject: Subject, /, *arguments: Any, **options: Any) -> Result:
        refuse_unknown_options(options, [parameter.name for parameter in self.parameters])
        bound = self._signature.bind(subject, *arguments, **options)
        bound.apply_defaults()
        options = {p.name: p.checked(bound.arguments[p.name]) for p in self.parameters}
        result = self.function(subject, **options)
        sources = (options[p.name] for p in self.parameters if p.is_source)
        inputs = [Path(source) for source in sources if isinstance(source, str | os.PathLike)]
        inputs += subject.result.inputs if isinstance(subject, InputTable) else ()

        def provenance() -> dict[str, Any]:
            asked = {"analysis": self.command, **subject.provenance(), **options}
            return {**asked, **result.provenance, "ordcorpus": VERSION}

        def available() -> int | None:
            # A table that fills its limit and does not say so must not pass as whole.
            if result.available is None and len(result) == options.get("limit"):
                return self.function(subject, **options | {"limit": None}).total
            return result.available

        return replace(
            result,
            provenance=deferred(provenance),
            available=deferred(available),
            notes=(*subject.notes, *result.notes),
            location=subject.location,
            inputs=(*inputs, *result.inputs),
            last_needed_column=self.last_needed_column,
            verbatim=self.verbatim,
            row_hits=self.row_hits(subject, options),
        )

    def row_hits(self, subject: Subject, options: dict[str, Any]) -> RowHits | None:
        """The way to the hits behind the rows that `run` would give, for checked options."""
        if self.drilldown is None or isinstance(subject, InputTable):
            return None
        defaults = {p.name: p.default for p in self.parameters if not p.required}
        return RowHits(self.command, self.drilldown, subject, defaults, options)


class CallableAnalysis(Analysis, Generic[Arguments, SomeResult]):
    """Code that knows which analysis it wants calls it, and has the call's types checked."""

    def __call__(self, *arguments: Arguments.args, **options: Arguments.kwargs) -> SomeResult:
        return cast(SomeResult, self.run(*cast(Any, arguments), **options))


def analysis(
    *,
    topic: Topic,
    gives: TableKind | tuple[TableKind, ...] = (),
    takes: tuple[TableKind, ...] = (),
    title: str | None = None,
    own_page: str | None = None,
    first_options: tuple[str, ...] | None = None,
    runs_unasked: bool = False,
    served: bool = True,
    upload: str | None = None,
    unserved_options: tuple[str, ...] = (),
    last_needed_column: str | None = None,
    verbatim: bool = False,
    drilldown: Drilldown | None = None,
) -> Callable[[Callable[Arguments, SomeResult]], CallableAnalysis[Arguments, SomeResult]]:
    """Declare an analysis, with what the interfaces cannot tell from its signature.

    Args:
        topic: Its heading in `--help`, in the pages' catalogue and in the reference.
        gives: What its table holds, if further analyses may be run on that. It may be of several
            kinds. The function must then be annotated with the very class that it returns.
        takes: The kinds of result that have it as a method. A user's table always has.
        title: Its page's title, if not its name.
        own_page: The address of a page that was designed for it, instead of the general one.
        first_options: The options that its form shows unfolded, if not the first three.
        runs_unasked: Whether it is quick enough to run as soon as its page is opened.
        served: Whether the service offers it.
        upload: The option that a file stands for, if the service runs it only with an upload.
        unserved_options: Those that are of no use without a file on the server.
        last_needed_column: A narrow screen may leave out the columns after this one.
        verbatim: Whether the user chose the columns, so that a screen leaves out none.
        drilldown: How to find the hits that a row counts, if its rows count occurrences.
    """

    def declare(
        function: Callable[Arguments, SomeResult],
    ) -> CallableAnalysis[Arguments, SomeResult]:
        name = function.__name__
        return CallableAnalysis(
            name,
            function,
            topic,
            gives if isinstance(gives, tuple) else (gives,),
            takes,
            title or name.replace("_", " ").capitalize(),
            own_page,
            first_options,
            runs_unasked,
            served,
            upload,
            unserved_options,
            last_needed_column,
            verbatim,
            drilldown,
        )

    return declare
