"""The library's names and messages, as a page says them."""

import re

from ordcorpus.messages import Option
from ordcorpus.service.wording import ServiceWording

_HEADINGS = {
    "log_dice": "logDice",
    "log_likelihood": "log-likelihood",
    "per_million": "Per million",
    **{name: name.upper() for name in ("dp", "arf", "mi", "mi3", "lrc", "ttr", "sd", "ml")},
}
_LABELS = {
    "by": "Count by",
    "per": "Apart for each",
    "pos": "Part of speech",
    "pre_pos": "Part of speech before",
    "post_pos": "Part of speech after",
    "min_frequency": "Least frequency",
    "expressions": "Headword",
    "where": "Subcorpus",
}
_CHOICES = {
    "lc": "word, in any case",
    "pos": "part of speech",
    "lc@-1": "the word before",
    "lc@+1": "the word after",
}
BUTTONS = {
    "prefer file": "Take my side",
    "prefer corpus": "Take the corpus’s side",
    "replace": "Replace the document",
    "new": "It is a new document",
}
# Statisticians' symbols, and the features' own names, lose their meaning in another case.
_PLAIN_WORDS = re.compile(
    r"(?!(?:df|alpha|beta|gamma|lambda|theta|mu|nu|pi)(?![a-z]))[a-z]{2,}(_[a-z\d]+)*"
)


def heading(name: str) -> str:
    """A column's or an option's name.

    >>> heading("corpus_frequency"), heading("Vm"), heading("lc:the")
    ('Corpus frequency', 'Vm', 'lc:the')
    """
    if name in _HEADINGS:
        return _HEADINGS[name]
    return name.replace("_", " ").capitalize() if _PLAIN_WORDS.fullmatch(name) else name


def label(option: str) -> str:
    return _LABELS.get(option) or heading(option)


def choice(name: str) -> str:
    return _CHOICES.get(name) or _HEADINGS.get(name, name.replace("_", " "))


class _PageWording(ServiceWording):
    def parameter(self, option: Option) -> str:
        """
        >>> PAGE.parameter(Option("raw", True)), PAGE.parameter(Option("by", "word"))
        ('“Raw”', '“Count by” word')
        """
        name = f"“{label(option.name)}”"
        if option.value is None or option.value is True:
            return name
        return f"{name} {', '.join(map(str, option.values))}"


class _UploadWording(ServiceWording):
    """The page that tells of an upload has a button for each way on."""

    def parameter(self, option: Option) -> str:
        button = f"prefer {option.value}" if option.name == "prefer" else option.name
        return f"“{BUTTONS[button]}”" if button in BUTTONS else "its button"


PAGE = _PageWording()
# That page also has a table of the clashes, and restores no version.
UPLOAD_PAGE = _UploadWording(leaves_out=["import options", "typing", "clashes", "restoring"])


def sentence(message: str) -> str:
    message = PAGE(message).strip()
    # A file's name or a study's keeps its case.
    if re.match(r"[a-z]+ ", message):
        message = message[0].upper() + message[1:]
    return f"{message}." if message[-1:].isalnum() or message.endswith("”") else message
