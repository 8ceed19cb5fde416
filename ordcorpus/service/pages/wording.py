"""The library's names and messages, as a page says them."""

import re

_FLAG = re.compile(r"(?<=\s)--([a-z][a-z-]+)")
_HEADINGS = {
    "log_dice": "logDice",
    "log_likelihood": "log-likelihood",
    "lc": "word, any case",
    "per_million": "Per million",
    **{name: name.upper() for name in ("dp", "arf", "mi", "mi3", "lrc", "ttr", "sd", "ml")},
}
# Statisticians' symbols, and the features' own names, lose their meaning in another case.
_PLAIN_WORDS = re.compile(r"(?!alpha|beta|gamma|lambda|theta)[a-z]{3,}(_[a-z\d]+)*")


def heading(name: str) -> str:
    """A column's or an option's name.

    >>> heading("corpus_frequency"), heading("Vm"), heading("lc:the")
    ('Corpus frequency', 'Vm', 'lc:the')
    """
    if name in _HEADINGS:
        return _HEADINGS[name]
    return name.replace("_", " ").capitalize() if _PLAIN_WORDS.fullmatch(name) else name


def choice(name: str) -> str:
    return _HEADINGS.get(name, name.replace("_", " "))


def for_screen(message: str) -> str:
    """A page has controls where a terminal has flags.

    >>> for_screen("Runs are chosen by part of speech; --raw counts them all.")
    'Runs are chosen by part of speech; “raw” counts them all.'
    """
    return _FLAG.sub(r"“\1”", message)


def sentence(message: str) -> str:
    message = for_screen(message).strip()
    return message[:1].upper() + message[1:] + "." * message[-1:].isalnum()
