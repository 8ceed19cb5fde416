"""The library's names and messages, as a page says them."""

import re
from collections.abc import Collection

from ordcorpus.messages import COMMAND_LINE, Option, Wording
from ordcorpus.results.headings import SPELLINGS, in_words
from ordcorpus.service.wording import KEEPERS_COMMANDS, ServiceWording

_LABELS = {
    "by": "Count by",
    "per": "Apart for each",
    "pos": "Part of speech",
    "pre_pos": "Part of speech before",
    "post_pos": "Part of speech after",
    "lang": "Language",
    "min_frequency": "Least frequency",
    "expressions": "Headword",
    "where": "Subcorpus",
    "against": "Compare with",
    "negative": "The other side's words",
    "column": "Add a column",
    "interlinear": "Interlinear lines",
    "turns": "Turns around the hit",
}
_CHOICES = {
    "lc": "word, in any case",
    "pos": "part of speech",
    "lc@-1": "the word before",
    "lc@+1": "the word after",
}
_ADDING = {
    "importer": "Read as",
    "lang": "Language",
    "encoding": "Encoding",
    "text_column": "Text column",
    "speech_tier": "Speech",
    "replace": "Replace stored versions",
    "new": "Add as new documents",
    "metadata": "a row for each document",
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
    if name in SPELLINGS:
        return SPELLINGS[name]
    return name.replace("_", " ").capitalize() if _PLAIN_WORDS.fullmatch(name) else name


def label(option: str) -> str:
    return _LABELS.get(option) or heading(option)


def choice(name: str) -> str:
    return _CHOICES.get(name) or in_words(name)


def _in_a_terminal(option: Option) -> str:
    return f"{COMMAND_LINE.option(option)} in a terminal"


class PageWording(ServiceWording):
    def __init__(self, lacking: Collection[str] = ()) -> None:
        """`lacking` are the options that an analysis has and its form does not, such as files."""
        super().__init__(leaves_out=["shells"])
        self._lacking = lacking

    def option(self, option: Option) -> str:
        is_for_keeper = option.of in KEEPERS_COMMANDS
        return _in_a_terminal(option) if is_for_keeper else self.parameter(option)

    def parameter(self, option: Option) -> str:
        """
        >>> PAGE.parameter(Option("raw", True)), PAGE.parameter(Option("by", "word"))
        ('“Raw”', '“Count by” word')
        """
        if option.name in self._lacking:
            return _in_a_terminal(option)
        name = f"“{label(option.name)}”"
        if option.value is None or option.value is True:
            return name
        return f"{name} {', '.join(map(str, option.values))}"


class _UploadWording(ServiceWording):
    """The page that tells of an upload has a button for each way on."""

    def parameter(self, option: Option) -> str:
        button = f"prefer {option.value}" if option.name == "prefer" else option.name
        return f"“{BUTTONS[button]}”" if button in BUTTONS else "its button"


class _AddingWording(PageWording):
    """The page that adds files has a field for most options of an import."""

    def option(self, option: Option) -> str:
        if option.name in _ADDING:
            return f"“{_ADDING[option.name]}”" + (
                f" {option.value}" if option.name == "importer" and option.value else ""
            )
        return _in_a_terminal(option)


PAGE, ADDING_PAGE = PageWording(), _AddingWording()
# That page also has a table of the clashes, and restores no version.
UPLOAD_PAGE = _UploadWording(leaves_out=["import options", "typing", "clashes", "restoring"])


def sentence(message: str, wording: Wording = PAGE) -> str:
    message = wording(message).strip()
    # A file's name or a study's keeps its case.
    if re.match(r"[a-z]+ ", message):
        message = message[0].upper() + message[1:]
    return f"{message}." if message[-1:].isalnum() or message.endswith("”") else message
