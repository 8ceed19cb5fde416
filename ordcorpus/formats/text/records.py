"""Documents that come with their own metadata, often many to a file."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d:\d\d(?::\d\d)?)(?:\.\d+)?(?:Z|[-+]\d\d:?\d\d)?")


class Token(NamedTuple):
    """A token that the file itself marks, and the white space after it."""

    word: str
    space: str
    attributes: Mapping[str, str] | None
    """None for unmarked text between tokens, which is still to be divided."""


class Turn(NamedTuple):
    """What one speaker says. A narrator's text between speeches is a turn without a speaker."""

    text: str
    speaker: str | None = None
    tokens: Sequence[Token] = ()
    """The same text, if the file divides it. Then it does so in all the record's turns."""


class Record(NamedTuple):
    """A document's text, with what its file says of it."""

    text: str
    fields: Mapping[str, str]
    name: str | None = None
    turns: Sequence[Turn] = ()
    """The same text in pieces, if it has speakers. `of_turns` makes both."""
    speaker_fields: Mapping[str, Mapping[str, str]] = {}
    marks_sentences: bool = False
    """Whether each sentence is a paragraph, so that punctuation ends none."""

    @classmethod
    def of_turns(
        cls, turns: Iterable[Turn], fields: Mapping[str, str], name: str | None = None
    ) -> "Record":
        r"""Each turn ends its line, and one without text is dropped.

        >>> Record.of_turns([Turn("Well?", "Ann"), Turn(" ", "Bob"), Turn("No.", "Eve")], {}).text
        'Well?\nNo.\n'
        """
        kept = [
            turn if turn.text.endswith("\n") else turn._replace(text=turn.text + "\n")
            for turn in turns
            if turn.text.strip()
        ]
        return cls("".join(turn.text for turn in kept), fields, name, kept)


class Page(NamedTuple):
    """A page as it was served, and what its archive says of it."""

    content: bytes
    encoding: str | None
    fields: Mapping[str, str]
    served_as: str | None = None
    """The charset that its server named. `encoding` is the user's, and comes first."""


def standard_moment(text: str) -> str:
    """An ISO timestamp as fields spell it, in its own time zone. Other text stays as it is.

    >>> standard_moment("2019-04-25T12:57:54.120Z")
    '2019-04-25 12:57:54'
    """
    moment = _MOMENT.fullmatch(text)
    return f"{moment[1]} {moment[2]}" if moment else text
