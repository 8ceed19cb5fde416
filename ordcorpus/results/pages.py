"""What the results that can be saved as an HTML page share."""

from html import escape
from pathlib import Path
from string import Template

from ordcorpus.errors import UsageError
from ordcorpus.results.display import printable
from ordcorpus.results.saving import format_of


def format_or_page(path: Path) -> str:
    if path.suffix.lower() in (".html", ".htm"):
        return "html"
    try:
        return format_of(path)
    except UsageError as error:
        raise UsageError(f"{error}, or .html for a page") from None


def as_html(text: str) -> str:
    return escape(printable(text))


def template(package: str, name: str) -> Template:
    from importlib.resources import files

    return Template(files(package).joinpath(name).read_text("utf-8"))
