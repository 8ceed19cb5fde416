"""An analysis's options: as the controls of a form, and as read back from an address."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from ordcorpus.analyses.definition import Analysis, Help, Parameter
from ordcorpus.search.syntax import Strategy
from ordcorpus.service.calls import own_parameters
from ordcorpus.service.pages.address import Address
from ordcorpus.service.pages.wording import for_screen, heading

_SUGGESTIONS = {
    **dict.fromkeys(("per", "label", "parts", "batch", "work"), "fields"),
    **dict.fromkeys(("tier", "beside"), "tiers"),
    **dict.fromkeys(("model", "fit.model"), "models"),
    "by": "attributes",
    "against": "conditions",
}
STRATEGY = Parameter(
    "strategy",
    str,
    get_args(Strategy),
    "standard",
    Help("Which matches are hits: standard is as in CQP, and all as in Sketch Engine."),
)
_LABELS = {
    "by": "Count by",
    "per": "Apart for each",
    "pos": "Part of speech",
    "pre_pos": "Part of speech before",
    "post_pos": "Part of speech after",
    "min_frequency": "Least frequency",
    "expressions": "Headword",
    "x": "x",
    "y": "y",
}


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
    """The options that need not be given, as the address or else the definition sets them."""
    return {
        own.name: own.checked(own.parsed(text) if (text := address.get(own.name)) else own.default)
        for own in own_parameters(definition)
        if not own.required
    }


def controls(
    parameters: Iterable[Parameter], address: Address, prefix: str = ""
) -> dict[str, Control]:
    found = {}
    for own in parameters:
        default = None if own.required else own.default
        kinds = {bool: "checkbox", int: "whole", float: "decimal"}
        kind, choices = "select" if own.choices else kinds.get(own.kind, "text"), own.choices
        if default is True:
            kind, choices, default = "select", ("yes", "no"), "yes"
        if isinstance(default, list | tuple):
            default = ", ".join(map(str, default))
        found[own.name] = Control(
            prefix + own.name,
            _LABELS.get(own.name) or heading(own.name),
            for_screen(re.sub(r"`(\w+)`", r"“\1”", own.help.text)),
            kind,
            address.all(prefix + own.name),
            "" if default is None else str(default),
            choices,
            _SUGGESTIONS.get(prefix + own.name, ""),
            own.required,
            own.kind is list,
        )
    return found
