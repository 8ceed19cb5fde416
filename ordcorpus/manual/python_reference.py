"""The reference of the Python API, from the signatures and docstrings that `help()` shows."""

import ast
import inspect
import re
import textwrap
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import ordcorpus
from ordcorpus.analyses.framework.definition import Analysis, Topic
from ordcorpus.analyses.framework.registry import every_analysis
from ordcorpus.api.generated.results import TableResult
from ordcorpus.manual.markup import code_block, definitions, escaped, guide_links

_INTRODUCTION = """\
# Python reference

All that `import ordcorpus` offers, as `help()` describes it. [Concepts](concepts.md) shows how the
objects belong together. The analyses are methods too, and are listed by topic after the classes."""

_RECEIVERS = {"corpus": ordcorpus.Corpus, "hits": ordcorpus.Hits, "table": TableResult}
"""What analyses are called on. A table comes from `ordcorpus.table`, or is a result that fits."""
_FOR_THE_INTERFACES = {
    *("chart", "inputs", "last_needed_column", "location", "messages", "verbatim"),
    *("view", "worth_showing"),
}
"""The members of a result that only the command line and the service have a use for."""
_LINE_WIDTH = 76


def python_reference(docs: Path) -> str:
    public = [getattr(ordcorpus, name) for name in ordcorpus.__all__]
    classes = [member for member in public if inspect.isclass(member)]
    errors = [cls for cls in classes if issubclass(cls, Exception)]
    central = [ordcorpus.Corpus, ordcorpus.Hits, ordcorpus.Result]
    analyses, guides = every_analysis().values(), guide_links(docs)

    blocks = [_INTRODUCTION, "## Functions"]
    for module in (ordcorpus, *filter(inspect.ismodule, public)):
        for name in module.__all__:
            if inspect.isfunction(function := getattr(module, name)):
                blocks += _function(f"{module.__name__}.{name}", function)
    for cls in dict.fromkeys(central + [cls for cls in classes if cls not in errors]):
        blocks += [f"## {cls.__name__}", *_class(cls)]
    blocks += ["## Errors", definitions((f"`{cls.__name__}`", _summary(cls)) for cls in errors)]
    for topic in Topic:
        blocks.append(f"## {topic}")
        for analysis in analyses:
            if analysis.topic is topic:
                blocks += _analysis(analysis, guides.get(analysis.command))
    return "\n\n".join(blocks) + "\n"


def _class(cls: type) -> Iterator[str]:
    yield from _docstring(cls)
    yield definitions(_attributes(cls))
    for name, method in _methods(cls):
        if method.__name__ in every_analysis() and method.__name__ != name:
            yield f"### {cls.__name__}.{escaped(name)}"
            yield f"Another name for [`{method.__name__}`](#{method.__name__})."
        elif name not in every_analysis():
            yield from _function(f"{cls.__name__}.{name}", method)


def _analysis(analysis: Analysis, guide: str | None) -> Iterator[str]:
    receivers = [name for name, cls in _RECEIVERS.items() if hasattr(cls, analysis.name)]
    yield from _function(analysis.name, getattr(_RECEIVERS[receivers[0]], analysis.name))
    calls = ", ".join(f"`{receiver}.{analysis.name}()`" for receiver in receivers)
    yield f"Call it as {calls}. More in {guide}." if guide else f"Call it as {calls}."
    result = analysis.result_type
    members = _attributes(result) + [(f"`{n}()`", _summary(m)) for n, m in _methods(result)]
    usual = {term for term, _ in _attributes(ordcorpus.Result)}
    usual |= {f"`{name}()`" for name, _ in _methods(ordcorpus.Result)}
    if additions := [(term, text) for term, text in members if text and term not in usual]:
        yield "Beside what every [result](#result) has, this one has:"
        yield definitions(additions)


def _function(title: str, function: Callable[..., Any]) -> Iterator[str]:
    yield f"### {escaped(title)}"
    yield code_block(_signature(title.rpartition(".")[2], function), "python")
    yield from _docstring(function)


def _methods(cls: type) -> list[tuple[str, Callable[..., Any]]]:
    return [pair for pair in inspect.getmembers(cls, inspect.isfunction) if _is_public(pair[0])]


def _attributes(cls: type) -> list[tuple[str, str]]:
    """The fields that the class itself declares, and its properties, with their docstrings."""
    rows = []
    [definition] = ast.parse(inspect.getsource(cls)).body
    assert isinstance(definition, ast.ClassDef)
    for node, following in pairwise([*definition.body, None]):
        if isinstance(node, ast.AnnAssign) and _is_public(name := ast.unparse(node.target)):
            text = ast.literal_eval(following.value) if isinstance(following, ast.Expr) else ""
            if not (kind := ast.unparse(node.annotation)).startswith("ClassVar"):
                rows.append((f"`{name}: {_plain_type(kind)}`", escaped(text)))
    for name, member in inspect.getmembers(cls, inspect.isdatadescriptor):
        if isinstance(member, property) and _is_public(name):
            rows.append((f"`{name}`", _summary(member)))
    return rows


def _is_public(name: str) -> bool:
    return not name.startswith("_") and name not in _FOR_THE_INTERFACES


def _signature(name: str, function: Callable[..., Any]) -> str:
    signature = inspect.signature(function)
    parts: list[str] = []
    for parameter in signature.parameters.values():
        has_star = any(part.startswith("*") for part in parts)
        if parameter.kind is parameter.KEYWORD_ONLY and not has_star:
            parts.append("*")
        if parameter.name != "self":
            bare = parameter.replace(annotation=parameter.empty, default=parameter.empty)
            default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
            parts.append(f"{bare}: {_plain_type(parameter.annotation)}{default}")
    returned = _plain_type(signature.return_annotation)
    line = f"{name}({', '.join(parts)}) -> {returned}"
    if len(line) <= _LINE_WIDTH:
        return line
    return "\n".join([f"{name}(", *(f"    {part}," for part in parts), f") -> {returned}"])


def _plain_type(annotation: Any) -> str:
    """
    >>> _plain_type(list[Path] | None)
    'list[Path] | None'
    """
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    text = re.sub(r"^'(.*)'$", r"\1", text)
    return re.sub(r"\b(?:ordcorpus|collections|os|pathlib|typing)\.(?:\w+\.)*", "", text)


def _summary(member: object) -> str:
    return escaped((inspect.getdoc(member) or "").partition("\n\n")[0])


def _docstring(member: Any) -> Iterator[str]:
    """It is in Google's style: paragraphs, and then sections such as `Args:` and `Example:`."""
    text = inspect.getdoc(member) or ""
    # A dataclass without a docstring is given its signature for one.
    if text.startswith(f"{member.__name__}("):
        return
    description, *sections = re.split(r"^([A-Z]\w+):\n", text, flags=re.MULTILINE)
    yield from _paragraphs(description)
    for heading, indented in zip(sections[::2], sections[1::2], strict=True):
        body = textwrap.dedent(indented).strip()
        if heading in ("Args", "Attributes", "Raises"):
            entries = (entry.partition(":") for entry in re.split(r"\n(?=\S)", body))
            yield definitions((f"`{name}`", escaped(said)) for name, _, said in entries)
        elif heading.startswith("Example"):
            yield from _paragraphs(body)
        else:
            yield f"**{heading}:** {escaped(body)}"


def _paragraphs(text: str) -> Iterator[str]:
    for paragraph in text.strip("\n").split("\n\n"):
        if ">>>" in paragraph:
            yield code_block(textwrap.dedent(paragraph), "pycon")
        elif paragraph.startswith(" "):
            yield code_block(textwrap.dedent(paragraph))
        else:
            yield escaped(paragraph)
