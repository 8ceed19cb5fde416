"""The rule behind `make test-quick`. It names no test, so new files are included by themselves."""

import pytest

from tests.support.paths import ROOT

_OUTSIDE_HELP = {"real_corpora", "postgresql_server", "chromium"}


def quick_subset(items):
    """Every doctest, and the first case in every file that is quick."""
    first_by_file = {}
    for item in items:
        if isinstance(item, pytest.Function) and _is_quick(item):
            first_by_file.setdefault(item.path, item)
    chosen = set(first_by_file.values())
    return [item for item in items if item in chosen or isinstance(item, pytest.DoctestItem)]


def _is_quick(item):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    return not (
        item.get_closest_marker("slow")
        or item.path.is_relative_to(ROOT / "tests" / "system")
        or _OUTSIDE_HELP.intersection(item.fixturenames)
        or parameters.get("new_target") == "postgresql"
    )
