"""An analysis's options: as the controls of a form, and as read back from an address."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

from ordcorpus.analyses.framework.definition import Analysis
from ordcorpus.analyses.framework.parameters import Help, Parameter
from ordcorpus.messages import options_in
from ordcorpus.search.cql.ast import Strategy
from ordcorpus.service.api.calls import client_parameters
from ordcorpus.service.pages.address import Address
from ordcorpus.service.pages.outline import CorpusSummary
from ordcorpus.service.pages.wording import PAGE, label

_SUGGESTIONS = {
    **dict.fromkeys(("per", "label", "parts", "batch", "work"), "fields"),
    **dict.fromkeys(("tier", "interlinear", "translation", "beside"), "tiers"),
    **dict.fromkeys(("model", "fit.model"), "models"),
    "by": "attributes",
    "column": "columns",
}
STRATEGY = Parameter(
    "strategy",
    str,
    get_args(Strategy),
    "standard",
    Help("Which matches are hits: standard is as in CQP, and all as in Sketch Engine."),
)


@dataclass(frozen=True)
class Control:
    name: str
    label: str
    help: str
    kind: str
    """checkbox, select, whole, decimal or text."""
    values: list[str]
    default: str
    choices: Sequence[str] = ()
    suggestions: str = ""
    """The id of a list of the corpus's own names."""
    required: bool = False
    repeats: bool = False


def with_defaults(definition: Analysis, address: Address) -> dict[str, Any]:
    """The options as the address or else the definition sets them, if either does."""

    def value(parameter: Parameter) -> object:
        if not (texts := address.all(parameter.name)):
            return parameter.default
        return texts if parameter.kind is list else parameter.parsed(texts[-1])

    known = (p for p in client_parameters(definition) if not p.required or address.get(p.name))
    return {parameter.name: parameter.checked(value(parameter)) for parameter in known}


def remedies(message: str, address: Address, names: Collection[str]) -> list[tuple[str, Address]]:
    """This view again with each value that a message suggests for one of the form's options."""
    links = {}
    for option in options_in(message):
        if option.of is None and len(option.values) == 1 and option.name in (*names, "where"):
            value = "true" if option.value is True else option.value
            values = [*address.all("where"), value] if option.name == "where" else value
            name = f"{option.step}.{option.name}" if option.step else option.name
            links[PAGE.option(option)] = address.set({name: values}, page=None)
    return list(links.items())


def as_menus(form: dict[str, Control], outline: CorpusSummary) -> dict[str, Control]:
    """Options whose likely values the corpus tells."""
    conditions = [f"{f.short_name}={value}" for f in outline.facets for value in f.words]
    menus = {"pos": (outline.tags, "any"), "against": (conditions, "its other values")}
    return form | {
        name: replace(form[name], kind="select", choices=choices, default=default)
        for name, (choices, default) in menus.items()
        if name in form and choices
    }


def with_attributes(control: Control, outline: CorpusSummary, *, of_hits: bool) -> Control:
    """`by` as a menu. Hits can also be counted by their neighbours, and by tiers."""
    choices = [*outline.attributes, *(["lc@-1", "lc@+1", *outline.tiers] if of_hits else [])]
    return replace(control, kind="select", choices=choices)


def controls(
    parameters: Iterable[Parameter], address: Address, prefix: str = ""
) -> dict[str, Control]:
    by_name = {}
    for parameter in parameters:
        default = None if parameter.required else parameter.default
        kinds = {bool: "checkbox", int: "whole", float: "decimal"}
        kind, choices = (
            "select" if parameter.choices else kinds.get(parameter.kind, "text"),
            parameter.choices,
        )
        if default is True:
            kind, choices, default = "select", ("yes", "no"), "yes"
        if isinstance(default, list | tuple):
            default = ", ".join(map(str, default))
        by_name[parameter.name] = Control(
            prefix + parameter.name,
            label(parameter.name),
            re.sub(r"`(\w+)`", r"“\1”", PAGE(parameter.help.text)),
            kind,
            address.all(prefix + parameter.name)
            or (["all"] if parameter.name == "model" and parameter.required else []),
            "" if default is None else str(default),
            choices,
            _SUGGESTIONS.get(prefix + parameter.name, ""),
            parameter.required,
            parameter.kind is list,
        )
    return by_name
