"""An import's messages name the command's flags, which the API and the pages do not have."""

import re
from collections.abc import Callable

_FLAG = re.compile(r"(give |(?<![^ ]))--(prefer file|prefer corpus|replace|new|into)\b")
_NOT_FOR_AN_UPLOAD = {
    " (name one with --lang)": "",
    "name the file's encoding (--encoding)": "save it as UTF-8",
    "name its encoding (--encoding)": "save it as UTF-8",
    "name one with --speech-tier": "it has",
    "the tiers of --as": "the tiers of the importer",
}


def reworded(message: str, spell: Callable[[str, str], str]) -> str:
    """Spell the command's flags another way. `spell` also gets the word "give " before one."""
    for advice, instead in _NOT_FOR_AN_UPLOAD.items():
        message = message.replace(advice, instead)
    return _FLAG.sub(lambda match: spell(match[1], match[2]), message)


def as_parameters(message: str) -> str:
    """The API has parameters where the command has flags.

    >>> as_parameters("give --prefer file, or say which with --into, or --new")
    'give prefer=file, or say which with into=DOCUMENT, or new=true'
    """
    spellings = {"replace": "replace=true", "new": "new=true", "into": "into=DOCUMENT"}
    return reworded(message, lambda verb, flag: verb + spellings.get(flag, flag.replace(" ", "=")))
