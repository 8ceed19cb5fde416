"""The errors that users see. Each says where, what, and how to proceed."""

import logging
from collections.abc import Iterable
from os import PathLike

log = logging.getLogger("ordcorpus")
"""Says why a call is taking its time. Unless a program routes it, it writes to standard error."""


class OrdcorpusError(Exception):
    """Anything that ordcorpus refuses to do.

    `str(error)` is plain text, in Python's terms. Code that passes it on uses `message`.
    """

    def __init__(self, *args: object) -> None:
        super().__init__(*(str(arg) if isinstance(arg, str) else arg for arg in args))
        self._text = args[0] if len(args) == 1 else None

    @property
    def message(self) -> str:
        """The text with its references to options, which each interface spells in its own way."""
        return self._text if isinstance(self._text, str) else super().__str__()

    def __str__(self) -> str:
        return str(self.message)


class UsageError(OrdcorpusError, ValueError):
    """A wrong call: an unknown option, field, attribute or corpus."""


class QueryError(UsageError):
    """A wrong query, shown with a marker under the place."""

    def __init__(self, cause: str, query: str, start: int, end: int, advice: str = "") -> None:
        super().__init__(cause, query, start, end, advice)
        self.cause, self.query, self.start, self.end, self.advice = cause, query, start, end, advice

    @property
    def message(self) -> str:
        from rich.cells import cell_len

        line = "".join(char if char.isprintable() else " " for char in self.query)
        indent = " " * cell_len(line[: self.start])
        marker = "^" * max(1, cell_len(line[self.start : self.end]))
        marked = self.cause + f" at column {self.start + 1}\n  {line}\n  {indent}{marker}"
        return marked + "\n" + self.advice if self.advice else marked


class SourceError(OrdcorpusError):
    """A file that cannot be read."""

    def __init__(self, path: str | PathLike[str], cause: str, line: int | None = None) -> None:
        super().__init__(path, cause, line)
        self.path, self.cause, self.line = path, cause, line

    @property
    def reason(self) -> str:
        """The place and the cause, for a report that names the file already."""
        return f"line {self.line}: " + self.cause if self.line else self.cause

    @property
    def message(self) -> str:
        return f"{self.path}: " + self.reason


class StoreError(OrdcorpusError):
    """The database cannot be reached, read or written."""


def message_of(error: Exception) -> str:
    """An error's text, with its references to options if it is one of ours."""
    return error.message if isinstance(error, OrdcorpusError) else str(error)


def listing(items: Iterable[str], most: int = 12) -> str:
    """Join names for a message, counting those that do not fit.

    >>> listing("abcd", most=2)
    'a, b and 2 more'
    """
    names = list(items)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def counted(number: int, noun: str) -> str:
    """Put a number before a regular noun.

    >>> counted(1, "word"), counted(1200, "word")
    ('1 word', '1,200 words')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def suggestion(
    wrong: str, choices: Iterable[str], lead: str = "Choose from", *, most: int = 20
) -> str:
    """Name the likeliest choice, if one is close, and then all of them.

    >>> suggestion("lema", ["word", "lemma"])
    'Did you mean "lemma"? Choose from: word, lemma.'
    """
    from difflib import get_close_matches

    known = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(wrong.casefold(), known, n=1)
    guess = f'Did you mean "{known[close[0]]}"? ' if close else ""
    return f"{guess}{lead}: {listing(known.values(), most=most) or 'none'}."


def missing_attribute(holder: object, name: str, advice: str) -> AttributeError:
    """With `advice` on where such a method is, unless the name is private."""
    cause = f"{type(holder).__name__} has no attribute {name!r}"
    return AttributeError(cause if name.startswith("_") else cause + advice, name=name, obj=holder)
