"""A command's arguments and options, made from the library's declarations."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import click

from ordcorpus.analyses.framework.parameters import Parameter
from ordcorpus.cli.parameter_types import IMPORTER, PATH, Name
from ordcorpus.messages import COMMAND_LINE, flag


def command_parameters(parameters: Iterable[Parameter]) -> list[click.Parameter]:
    return [
        _argument(parameter)
        if parameter.required or parameter.help.is_argument
        else _option(parameter)
        for parameter in parameters
    ]


def taken_from(options: dict[str, Any], parameters: Iterable[Parameter]) -> dict[str, Any]:
    """Take these parameters' values out of a command's."""
    return {parameter.name: options.pop(parameter.name) for parameter in parameters}


def _argument(parameter: Parameter) -> click.Argument:
    count = -1 if parameter.kind is list else 1
    if parameter.help.listed_in_file:
        metavar = f"{parameter.help.metavar}..."
        return click.Argument([parameter.name], nargs=count, metavar=metavar)
    return click.Argument([parameter.name], nargs=count, required=parameter.required)


def _option(parameter: Parameter) -> click.Option:
    help = parameter.help
    names = [flag(parameter.name), *([flag(help.alias)] if help.alias else []), parameter.name]
    text = COMMAND_LINE(parameter.description)
    if parameter.kind is bool:
        return click.Option(names, is_flag=True, default=False, help=text)
    kind, metavar = _type_of(parameter), help.metavar or _usual_metavar(parameter)
    if parameter.kind is list:
        text = text if help.as_written else f"{text} Repeatable."
        return click.Option(names, type=kind, multiple=True, metavar=metavar, help=text)
    return click.Option(
        names,
        type=kind,
        default=parameter.default,
        show_default=not help.as_written,
        metavar=metavar,
        help=text,
    )


def _type_of(parameter: Parameter) -> "click.ParamType[Any] | type":
    if parameter.name == "importer":
        return IMPORTER
    if parameter.takes_paths:
        return PATH
    if parameter.choices:
        return Name(lambda: parameter.choices)
    return str if parameter.kind is list else parameter.kind


def _usual_metavar(parameter: Parameter) -> str:
    if parameter.takes_paths:
        return "PATH"
    return "N" if parameter.kind in (int, float) else "NAME"


class LazyCommand(click.Command):
    """Its declaration is loaded only when it is used, since that would slow down every other."""

    def __init__(
        self, *arguments: Any, declare: Callable[[], list[click.Parameter]], **settings: Any
    ) -> None:
        super().__init__(*arguments, **settings)
        self._declare = declare
        del self.params

    @cached_property
    def params(self) -> list[click.Parameter]:  # type: ignore[override]
        return self._declare()
