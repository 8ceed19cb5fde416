"""Parsing XML, with nothing fetched and with errors that name the line."""

import re
from pathlib import Path
from typing import Any, cast

from lxml import etree

from ordcorpus.errors import SourceError

Element = etree._Element


class _NothingOutside(etree.Resolver):
    """Without this, libxml2 would open the DTD that a file names, or fail for lack of it."""

    def resolve(self, _url: str, _public_id: str, context: Any) -> Any:  # type: ignore[override]
        return self.resolve_string("", context, base_url=None)


def line_of(element: Element) -> int | None:
    return cast("int | None", element.sourceline)


def parse_xml(data: bytes, path: Path, *, keep_comments: bool = False) -> Element:
    parser = etree.XMLParser(
        resolve_entities="internal",  # type: ignore[arg-type]
        no_network=True,
        remove_comments=not keep_comments,
        remove_pis=not keep_comments,
        collect_ids=False,
    )
    parser.resolvers.add(_NothingOutside())
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        cause = re.sub(r", line \d+, column \d+$", "", error.msg or "the file is empty")
        raise SourceError(path, f"not well-formed XML: {cause}", error.lineno) from None
