"""Packages in which each module is a plug-in, so that adding one touches no list."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any


@cache
def plugin_names(package: str) -> tuple[str, ...]:
    """The package's modules, in order of name. None of them is loaded."""
    modules = pkgutil.iter_modules(import_module(package).__path__)
    return tuple(sorted(module.name for module in modules if not module.name.startswith("_")))


def load_plugin(package: str, name: str, attribute: str) -> Any:
    """What the module `name` offers as its `attribute`."""
    return getattr(import_module(f"{package}.{name}"), attribute)
