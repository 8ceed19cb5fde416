"""What a book or an office document says of itself, as fields."""

import re
from collections.abc import Iterable, Mapping

# What programs and systems fill in when the writer has not.
_PLACEHOLDER = re.compile(
    r"""(?:
        untitled(?:[ -]?document)? | no[ ]title | (?:word[ ])?document | unknown | unspecified
        | none | anonymous | author | title | subject | und
        | (?:(?:microsoft[ ]office|windows)[ ])?user
        | admin(?:istrator)? | owner | python-docx | [(](?:anonymous|unspecified)[)]
        | без[ ](?:имени|названия) | документ | автор | неизвестный(?:[ ]автор)? | администратор
        | пользователь(?:[ ](?:windows|microsoft[ ]office))? | 無題 | 不明
    )[ -]?\d?""",
    re.IGNORECASE | re.VERBOSE,
)
_FILE_NAME = re.compile(
    r"^Microsoft \w+ - |^[a-z]:\\|\.(?:docx?|rtf|odt|pdf|dvi|tex|ps|txt|indd|qx[dp]|p65|pmd)$",
    re.IGNORECASE,
)
_YEAR = re.compile(r"(?<!\d)(?:1\d|20)\d\d(?!\d)")
_CONTROL = re.compile("[\0-\x1f\ud800-\udfff]")


def stated_fields(properties: Mapping[str, Iterable[str | None]]) -> dict[str, str]:
    """Each property's values on one line, without those that tell nothing.

    >>> stated_fields({"title": ["Microsoft Word - a.doc"], "author": ["Ann", "User", " Bob"]})
    {'author': 'Ann; Bob'}
    """
    fields = {}
    for name, values in properties.items():
        lines = (" ".join(_CONTROL.sub(" ", value).split()) for value in values if value)
        if telling := dict.fromkeys(filter(_is_telling, lines)):
            fields[name] = "; ".join(telling)
    return fields


def _is_telling(value: str) -> bool:
    return bool(value) and not _PLACEHOLDER.fullmatch(value) and not _FILE_NAME.search(value)


def earliest_year(dates: Iterable[str | None]) -> str | None:
    """The first of the years that these dates name, however they are spelled.

    >>> earliest_year(["2009-03-21", "London, c. 1871-72", None])
    '1871'
    """
    return min((year for date in dates for year in _YEAR.findall(date or "")), default=None)
