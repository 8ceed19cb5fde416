"""The files and commands on the manual's pages for a new format and a new annotator."""

import re
import shlex

from tests.support.paths import ROOT

PAGES = ("new-format.md", "new-annotator.md")


def _pages():
    return "".join((ROOT / "docs" / page).read_text("utf-8") for page in PAGES)


def listed_files():
    return dict(re.findall(r'(?ms)^```\w+ title="([^"]+)"\n(.*?)^```', _pages()))


def listed_commands():
    """Each as its words, without the program's name."""
    blocks = re.findall(r"(?ms)^```sh\n(.*?)^```", _pages())
    return [shlex.split(line)[1:] for block in blocks for line in block.splitlines()]
