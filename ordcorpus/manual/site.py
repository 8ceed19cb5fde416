"""Building the site with Zensical, in a temporary folder, since an installation is read-only."""

import hashlib
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml
import zensical

from ordcorpus.errors import OrdcorpusError
from ordcorpus.manual.command_reference import command_reference
from ordcorpus.manual.python_reference import python_reference

_CONFIG = "mkdocs.yml"
_INLINE_SCRIPT = re.compile(r"<script>(.*?)</script>", re.DOTALL)


class ManualError(OrdcorpusError):
    """A strict build met a fault in the pages."""


def build_site(docs: Path, target: Path, *, strict: bool) -> None:
    with TemporaryDirectory(prefix="ordcorpus-manual-") as temporary:
        # Zensical tells pages by their real paths, and macOS's temporary folder is a link.
        project = Path(temporary).resolve()
        pages, site = project / "docs", project / "site"
        pages.mkdir()
        for source in docs.iterdir():
            if source.suffix == ".md":
                text = _unescape_pipes(source.read_text("utf-8"))
                (pages / source.name).write_text(text, "utf-8")
            elif source.suffix in (".png", ".svg", ".css"):
                shutil.copyfile(source, pages / source.name)
        config = shutil.copyfile(docs / _CONFIG, project / _CONFIG)
        (pages / "command-reference.md").write_text(command_reference(docs), "utf-8")
        (pages / "python-reference.md").write_text(python_reference(docs), "utf-8")
        if strict:
            _check_navigation(config, pages)
        try:
            zensical.build(str(config), {"clean": False, "strict": strict})
        except RuntimeError as error:
            raise ManualError(f"the manual was not built: {error}") from None
        _move_scripts_to_files(site)
        shutil.copytree(site, target, dirs_exist_ok=True)


def _unescape_pipes(page: str) -> str:
    r"""In a table's code, GitHub needs \| for a pipe, and Python-Markdown shows both signs."""

    def unescaped(row: re.Match[str]) -> str:
        return re.sub("`[^`]*`", lambda code: code[0].replace(r"\|", "|"), row[0])

    return re.sub(r"^\|.*", unescaped, page, flags=re.MULTILINE)


def _check_navigation(config: Path, pages: Path) -> None:
    """Zensical checks links and anchors, but not the navigation."""
    listed = set(_navigation_pages(yaml.safe_load(config.read_text("utf-8"))["nav"]))
    present = {page.name for page in pages.glob("*.md")}
    faults = [f"{name} is not in its nav" for name in sorted(present - listed)]
    faults += [f"{name} is in its nav, but does not exist" for name in sorted(listed - present)]
    if faults:
        raise ManualError(f"docs/{_CONFIG}: {'; '.join(faults)}")


def _navigation_pages(item: Any) -> Iterator[str]:
    if isinstance(item, str):
        yield item
    else:
        for child in item.values() if isinstance(item, dict) else item:
            yield from _navigation_pages(child)


def _move_scripts_to_files(site: Path) -> None:
    """The service's Content-Security-Policy lets no inline script run, and the theme has some."""

    def as_file(script: re.Match[str]) -> str:
        code = script[1].encode()
        name = f"assets/javascripts/{hashlib.sha256(code).hexdigest()[:8]}.js"
        (site / name).write_bytes(code)
        return f'<script src="{name}"></script>'

    for page in site.glob("*.html"):
        page.write_text(_INLINE_SCRIPT.sub(as_file, page.read_text("utf-8")), "utf-8")
