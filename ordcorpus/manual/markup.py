"""Markdown from the plain text of help and docstrings."""

import html
import re
from collections.abc import Iterable
from pathlib import Path

from markdown.extensions.toc import slugify

_CODE_OR_FLAG = re.compile(r"(`[^`]+`|(?<![\w-])--[a-z][a-z-]*)")


def escaped(text: str) -> str:
    r"""One line that shows the text as it is, but with `code` and --flags as code.

    >>> print(escaped("With --by, a*b | <s> is\n`a_b`."))
    With `--by`, a\*b \| &lt;s&gt; is `a_b`.
    """
    pieces = _CODE_OR_FLAG.split(" ".join(text.split()))
    return "".join(
        f"`{piece.strip('`')}`"
        if number % 2
        else re.sub(r"[\\*_|\[\]]", r"\\\g<0>", html.escape(piece, quote=False))
        for number, piece in enumerate(pieces)
    )


def code_block(code: str, language: str = "text") -> str:
    return f"```{language}\n{code}\n```"


def definitions(rows: Iterable[tuple[str, str]]) -> str:
    """A definition list, of terms and meanings that are Markdown already."""
    return "\n\n".join(f"{term}\n:   {meaning}" if meaning else term for term, meaning in rows)


def guide_links(docs: Path) -> dict[str, str]:
    """For each command, a link to the section whose heading starts with its name."""
    links = {}
    for page in sorted(docs.glob("*.md")):
        text = re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))
        title = text.partition("\n")[0].removeprefix("# ")
        for heading, command in re.findall(r"^## (([a-z-]+)(?: .*)?)$", text, re.MULTILINE):
            links[command] = f"[{title}]({page.name}#{slugify(heading, '-')})"
    return links
