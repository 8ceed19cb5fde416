"""The Jinja environment that makes all HTML. A template's name is its path in the package."""

from functools import cache
from typing import TYPE_CHECKING, Any

from ordcorpus.errors import counted, listing
from ordcorpus.messages import flag
from ordcorpus.results.display import printable

if TYPE_CHECKING:
    from jinja2 import Environment


@cache
def environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader("ordcorpus", ""),
        autoescape=True,
        extensions=["jinja2.ext.do"],
        # Markup, which macros give, is a subclass of str and keeps its line breaks.
        finalize=lambda value: printable(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "clock": clock,
        "counted": counted,
        "flag": flag,
        "grouped": lambda number: f"{int(number):,}",
        "listing": listing,
    }
    return templates


def render(template: str, **values: Any) -> str:
    return environment().get_template(template).render(values)


def clock(seconds: float) -> str:
    """A time as ELAN shows it, and takes it in Search > Go To.

    >>> clock(83.4), clock(-0.1)
    ('00:01:23.400', '-00:00:00.100')
    """
    minutes, milliseconds = divmod(round(min(abs(seconds), 1e12) * 1000), 60_000)
    sign = "-" if seconds < 0 else ""
    return f"{sign}{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
