"""The rule behind `make test-quick`. It names no test, so new files are included by themselves."""

from collections import defaultdict

import pytest

from tests.support.paths import ROOT

TESTS_A_FILE = 2
_OUTSIDE_HELP = {"real_corpora", "postgresql_server", "chromium"}


def quick_subset(items):
    """Every doctest, and one case each of the first tests in every file that are quick."""
    by_file = defaultdict(dict)
    for item in items:
        if isinstance(item, pytest.Function) and _is_quick(item):
            by_file[item.path].setdefault(item.originalname, item)
    chosen = {item for tests in by_file.values() for item in list(tests.values())[:TESTS_A_FILE]}
    return [item for item in items if item in chosen or isinstance(item, pytest.DoctestItem)]


def _is_quick(item):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    return not (
        item.get_closest_marker("slow")
        or item.path.is_relative_to(ROOT / "tests" / "system")
        or _OUTSIDE_HELP.intersection(item.fixturenames)
        or parameters.get("new_target") == "postgresql"
    )
