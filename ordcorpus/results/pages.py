"""The format to save in, for the results that can also be an HTML page."""

from pathlib import Path

from ordcorpus.errors import UsageError
from ordcorpus.results.saving import format_of


def format_or_page(path: Path) -> str:
    if path.suffix.lower() in (".html", ".htm"):
        return "html"
    try:
        return format_of(path)
    except UsageError as error:
        raise UsageError(error.message + ", or .html for a page") from None
