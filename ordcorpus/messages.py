"""Messages that name options and commands, which each interface spells in its own way.

An error, a note or a help text refers to options with `advise`, and is put together with `+`:

>>> name = "word"
>>> message = f"{name} is an attribute; " + advise("use {by}, not {per}", by=name)
>>> print(message)
word is an attribute; use by="word", not `per`
>>> COMMAND_LINE(message)
'word is an attribute; use --by word, not --per'

An f-string, `str` and `str.join` give plain text, in Python's terms. So add to a message, or to
an error's `message`, with `+` and `join_messages`.
"""

import json
from collections.abc import Callable, Collection, Iterable
from string import Formatter
from typing import Literal, LiteralString, NamedTuple, get_args

OptionValue = str | int | float | bool | tuple[str, ...] | None
Owner = Literal["import", "open", "study"]
TextTopic = Literal["import options", "typing", "clashes", "restoring", "shells"]


class Option(NamedTuple):
    name: str
    """As in Python."""
    value: OptionValue = None
    """True for a switch, and a tuple for several values to choose from."""
    of: Owner | None = None
    """What takes it, if the call that fails may not: an import, opening a corpus, or a study."""
    quoted: bool = False
    """Whether a shell needs the value in quotes."""
    metavar: str = ""
    """What stands for the value in a command, if none is suggested."""
    step: str = ""
    """The analysis that takes it, if that follows another in one request."""

    @property
    def values(self) -> tuple[str | int | float, ...]:
        if self.value is None:
            return ()
        return self.value if isinstance(self.value, tuple) else (self.value,)


class Command(NamedTuple):
    name: str
    option: Option | None = None


class OptionalText(NamedTuple):
    """Words that an interface leaves out, or replaces, if their topic does not apply to it."""

    topic: TextTopic
    text: str
    instead: str = ""


MessagePart = str | Option | Command | OptionalText


class Message(str):
    """A string in Python's terms that remembers its parts, for other interfaces to spell."""

    parts: tuple[MessagePart, ...]

    def __new__(cls, *parts: MessagePart) -> "Message":
        flat = tuple(inner for part in parts for inner in _parts(part))
        message = super().__new__(cls, "".join(map(PYTHON.spelled, flat)))
        message.parts = flat
        return message

    def __getnewargs__(self) -> tuple[MessagePart, ...]:  # type: ignore[override]
        return self.parts

    def __add__(self, other: str) -> str:
        return Message(self, other)

    def __radd__(self, other: str) -> str:
        return Message(other, self)


def _parts(part: MessagePart) -> tuple[MessagePart, ...]:
    return part.parts if isinstance(part, Message) else (part,)


def advise(template: LiteralString, /, **values: OptionValue) -> str:
    """Each field of the template is an option, for which `values` may suggest a value.

    After a colon may stand what takes the option, or "quoted", or a metavar: see `Option`.

    >>> COMMAND_LINE(advise("{importer:import}, {ignore:quoted}, {chunks:N}", ignore="a b"))
    '--as, --ignore "a b", --chunks N'
    """
    parts: list[MessagePart] = []
    for text, name, detail, _ in Formatter().parse(template):
        parts.append(text)
        if name:
            owner = next((owner for owner in get_args(Owner) if owner == detail), None)
            metavar = detail if detail and detail.isupper() else ""
            parts.append(Option(name, values.get(name), owner, detail == "quoted", metavar))
    return Message(*parts)


def option(name: str, value: OptionValue = None, *, of: Owner | None = None) -> str:
    """A reference to an option on its own, or to one whose name varies."""
    return Message(Option(name, value, of))


def command(name: str, option: str | None = None, value: OptionValue = None) -> str:
    """A reference to another command, perhaps with one of its options.

    >>> advice = command("remove", "force", True)
    >>> advice, COMMAND_LINE(advice)
    ('remove(force=True)', 'remove --force')
    """
    return Message(Command(name, Option(option, value) if option else None))


def passage(topic: TextTopic, text: str, instead: str = "") -> str:
    return Message(OptionalText(topic, text, instead))


def give(name: str, value: OptionValue = True) -> str:
    """Ask for an answer to an import's question, for which a page has a button."""
    return passage("typing", "give ", instead="press ") + option(name, value)


def join_messages(separator: str, messages: Iterable[str]) -> str:
    """As `separator.join(messages)`, but the references in them are kept."""
    pieces = [piece for message in messages for piece in (separator, message)][1:]
    has_references = any(isinstance(piece, Message) for piece in pieces)
    return Message(*pieces) if has_references else "".join(pieces)


def edited(message: str, edit: Callable[[str], str]) -> str:
    """Change the plain text in a message, and keep its references."""
    if not isinstance(message, Message):
        return edit(message)
    return Message(*(edit(part) if isinstance(part, str) else part for part in message.parts))


def of_step(message: str, step: str, names: Collection[str]) -> str:
    """Mark the references to these options as those of a later step in a chain."""
    return Message(
        *(
            part._replace(step=step) if isinstance(part, Option) and part.name in names else part
            for part in _parts(message)
        )
    )


def without_topic(topic: TextTopic, message: str) -> str:
    parts = _parts(message)
    return Message(
        *(p.instead if isinstance(p, OptionalText) and p.topic == topic else p for p in parts)
    )


def capitalised(message: str) -> str:
    """The message with a capital first letter, unless it starts with a reference."""
    first, *rest = _parts(message)
    return Message(first[:1].upper() + first[1:], *rest) if isinstance(first, str) else message


def options_in(message: str) -> list[Option]:
    return [part for part in _parts(message) if isinstance(part, Option)]


def mentions(message: str, name: str) -> bool:
    """Whether a message refers to this option."""
    return any(option.name == name for option in options_in(message))


def flag(name: str) -> str:
    """The command line's name for an option.

    >>> flag("min_frequency"), flag("importer"), flag("or_")
    ('--min-frequency', '--as', '--or')
    """
    return "--as" if name == "importer" else f"--{name.rstrip('_').replace('_', '-')}"


class Wording:
    """How an interface spells references. Called with a message, it gives plain text."""

    def __init__(self, *, leaves_out: Collection[TextTopic] = ()) -> None:
        self._leaves_out = leaves_out

    def __call__(self, message: str) -> str:
        return "".join(map(self.spelled, _parts(message)))

    def spelled(self, part: MessagePart) -> str:
        if isinstance(part, Option):
            return self.option(part)
        if isinstance(part, Command):
            return self.command(part)
        if isinstance(part, OptionalText):
            return self(part.instead if part.topic in self._leaves_out else part.text)
        return part

    def option(self, option: Option) -> str:
        raise NotImplementedError

    def command(self, command: Command) -> str:
        raise NotImplementedError


class _Python(Wording):
    def option(self, option: Option) -> str:
        values = ", ".join(
            json.dumps(value, ensure_ascii=False) if isinstance(value, str) else str(value)
            for value in option.values
        )
        if option.of is None and option.name in _METHODS:
            return f"{_METHODS[option.name]}({values})"
        return f"{option.name}={values}" if values else f"`{option.name}`"

    def command(self, command: Command) -> str:
        if command.option is None:
            return f"{command.name}()"
        if command.option.value is None:
            return f"{command.name}({command.option.name}=...)"
        return f"{command.name}({self.option(command.option)})"


class _CommandLine(Wording):
    def option(self, option: Option) -> str:
        value = ", ".join(map(str, option.values)) or option.metavar
        if option.of == "study":
            return f"--set {flag(option.name)[2:]}={value}"
        if option.quoted:
            return f'{flag(option.name)} "{value}"'
        has_value = value and option.value is not True
        return f"{flag(option.name)} {value}" if has_value else flag(option.name)

    def command(self, command: Command) -> str:
        if command.option is None:
            return f"ordcorpus {command.name}"
        return f"{command.name} {self.option(command.option)}"


_METHODS = {"where": "where", "query": "search", "near": "near", "table": "side"}
"""What is an option elsewhere, and a method in Python."""

PYTHON = _Python()
COMMAND_LINE = _CommandLine()
