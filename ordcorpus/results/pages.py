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


def whole_page(title: str, content: str, *allowed: str) -> str:
    """A document around `content`, which is a <style> and then the <body>.

    The page can load nothing and run nothing, except by the policy's directives in `allowed`.
    """
    policy = "; ".join(["default-src 'none'", "style-src 'unsafe-inline'", *allowed])
    # An import knows our own pages by their generator, and passes over them.
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="generator" content="ordcorpus">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f"<title>{as_html(title)}</title>\n{content}</html>\n"
    )


def template(package: str, name: str) -> Template:
    from importlib.resources import files

    return Template(files(package).joinpath(name).read_text("utf-8"))
