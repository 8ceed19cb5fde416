"""Undoing the quotes that a spreadsheet puts around cells when it saves lines with tabs."""

import re
from collections.abc import Callable
from functools import partial

_WHOLE_CELL = r'(?<![^\t\r\n])"{}((?:[^"\t\r\n]|"")++)"(?![^\t\r\n])'
_QUOTED = re.compile(_WHOLE_CELL.format(""))
# Excel quotes only a cell that holds a quote or the list separator.
_NEEDFULLY_QUOTED = re.compile(_WHOLE_CELL.format(r'(?=[^"\t\r\n,;]*+(?:""|[,;]))'))
# Opening a file, Excel takes the tabs between two lone quotes for one cell, and saves them so.
_ACROSS_TABS = re.compile(r'(?<![^\t\r\n])"\t(?:[^"\r\n]*\t)?"(?![^\t\r\n])')


def is_requoted(start: str) -> bool:
    """Whether a file's first lines have a spreadsheet's quotes, and none that it would not write.

    >>> is_requoted('","\\tPUNCT\\n'), is_requoted('","\\tPUNCT\\n5"\\tNUM\\n')
    (True, False)
    """
    if '"' not in start or not _NEEDFULLY_QUOTED.search(start):
        return False
    whole_lines = start[: max(start.rfind("\n"), start.rfind("\r")) + 1] or start
    return '"' not in _ACROSS_TABS.sub("", _QUOTED.sub("", whole_lines))


def unquoter(start: str) -> Callable[[str], str] | None:
    """What gives back the lines of the file that starts so, or None if its quotes are its own."""
    if is_requoted(start):
        return partial(_QUOTED.sub, _content)
    return None if '"' in start else partial(_NEEDFULLY_QUOTED.sub, _content)


def _content(cell: re.Match[str]) -> str:
    return cell[1].replace('""', '"')
