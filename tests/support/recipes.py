"""The files and commands on the manual's pages for a new format, annotator and analysis."""

import re
import shlex

from tests.support.paths import ROOT

PAGES = ("new-format.md", "new-annotator.md")


def _pages(pages):
    return "".join((ROOT / "docs" / page).read_text("utf-8") for page in pages)


def listed_files(pages=PAGES):
    """By their names, which may go on to say where in a file the text belongs."""
    listings = re.findall(r"(?ms)^\*\*`([^`]+)`\*\*([^\n]*)\n\n```\w+\n(.*?)^```", _pages(pages))
    return {name + where: text for name, where, text in listings}


def listed_commands(pages=PAGES, program="ordcorpus"):
    """Each of the program's as its words, without the program's name."""
    blocks = re.findall(r"(?ms)^```sh\n(.*?)^```", _pages(pages))
    commands = (shlex.split(line) for block in blocks for line in block.splitlines())
    return [words[1:] for words in commands if words[0] == program]
