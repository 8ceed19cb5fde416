"""Text as a value in CQL."""

import re

from ordcorpus.messages import passage


def escaped(text: str) -> str:
    """A regular expression for just this text, that may stand in double quotes."""
    return re.sub(r'[\\.^$*+?()\[\]{}|"]', r"\\\g<0>", text)


def quoted(text: str) -> str:
    r"""
    >>> print(quoted("Ann (words)"), quoted("?"))
    "Ann \(words\)" "\?"
    """
    return f'"{escaped(text)}"'


def quoting_advice(value: str) -> str:
    in_a_shell = f" If your shell removes double quotes, write '{value}'."
    return f'Write "{value}".' + passage("shells", in_a_shell)
