"""Finds the analyses by name. Each is loaded when first asked for, so a query starts quickly."""

from functools import cache
from importlib import import_module

from ordcorpus.analyses.framework.definition import Analysis
from ordcorpus.analyses.framework.registry_index import MODULES


def analysis_named(command: str) -> Analysis | None:
    name = command.replace("-", "_")
    return _loaded(name) if name in MODULES else None


@cache
def every_analysis() -> dict[str, Analysis]:
    """All analyses, by the names of their methods."""
    return {name: _loaded(name) for name in MODULES}


def _loaded(name: str) -> Analysis:
    return getattr(import_module(MODULES[name]), name)
