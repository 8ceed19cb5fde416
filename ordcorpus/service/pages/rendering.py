"""Templates, and what all pages have in common."""

from functools import cache
from typing import Any

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import ChoiceLoader, Environment, PackageLoader

from ordcorpus.analyses.acoustics import spectrogram
from ordcorpus.analyses.dictionary.entry_pages import sections_of, word_lists_of
from ordcorpus.errors import OrdcorpusError, QueryError
from ordcorpus.results.templating import environment
from ordcorpus.service.api.errors import Refusal
from ordcorpus.service.auth.access import RequestContext, known_user, service_of
from ordcorpus.service.auth.users import Role, User
from ordcorpus.service.corrections import upload_extensions
from ordcorpus.service.pages import wording
from ordcorpus.service.pages.address import ON_HITS, TICKED, Address
from ordcorpus.service.pages.documents import PAGE_TOKENS
from ordcorpus.service.pages.options import remedies
from ordcorpus.service.pages.query_form import BUILDER, WORD_ROWS
from ordcorpus.service.pages.tables import cell, thousands
from ordcorpus.service.pages.timeline import LONGEST_SPECTROGRAM, letters_across
from ordcorpus.version import VERSION

_TABS = {
    "": "Overview",
    "documents": "Documents",
    "search": "Search",
    "frequencies": "Frequencies",
    "collocates": "Collocates",
    "circumcollocates": "Circumcollocates",
    "keywords": "Keywords",
    "entry": "Dictionary",
    "checks": "Checks",
    "analyses": "All analyses",
}
_TITLES = {403: "Not allowed", 404: "Not found", 413: "Too large", 500: "Something went wrong"}


@cache
def _templates() -> Environment:
    shared = environment()

    # Unlike a saved page, these show messages with their line breaks.
    loader = ChoiceLoader(
        [PackageLoader("ordcorpus.service.pages"), PackageLoader("ordcorpus", "")]
    )
    templates = shared.overlay(loader=loader, finalize=None)
    templates.filters = shared.filters | {
        "cell": cell,
        "sections": lambda article, measure: list(sections_of(article, measure)),
        "word_lists": word_lists_of,
        "thousands": thousands,
        "zip": lambda first, second: list(zip(first, second, strict=True)),
        "letters_across": letters_across,
        "remedies": remedies,
        "heading": wording.heading,
        "choice": wording.choice,
        "sentence": wording.sentence,
        "for_screen": wording.PAGE,
        "as_buttons": wording.UPLOAD_PAGE,
    }
    templates.tests = shared.tests | {"query_error": lambda error: isinstance(error, QueryError)}
    templates.tests["holding"] = lambda collection, item: item in collection
    templates.globals = {**shared.globals, "version": VERSION, "Role": Role, "Address": Address}
    templates.globals["upload_extensions"] = upload_extensions
    templates.globals |= {"ON_HITS": ON_HITS, "TICKED": TICKED, "BUTTONS": wording.BUTTONS}
    templates.globals |= {"BUILDER": BUILDER, "WORD_ROWS": WORD_ROWS, "PAGE": wording.PAGE}
    templates.globals |= {"ADDING_PAGE": wording.ADDING_PAGE, "spectrogram": spectrogram}
    templates.globals |= {"LONGEST_SPECTROGRAM": LONGEST_SPECTROGRAM, "PAGE_TOKENS": PAGE_TOKENS}
    return templates


def address_of(request_context: RequestContext, view: str) -> Address:
    return Address.of(
        request_context.name, view, request_context.request.query_params.multi_items()
    )


def render(
    request: Request, user: User | None, template: str, status: int = 200, **values: Any
) -> HTMLResponse:
    shared = {"user": user, "settings": service_of(request).settings, "request_context": None}
    return HTMLResponse(_templates().get_template(template).render(shared | values), status)


def corpus_page(
    request_context: RequestContext,
    address: Address,
    template: str,
    error: OrdcorpusError | None = None,
    **values: Any,
) -> HTMLResponse:
    """A page with the corpus's tabs. An `error` is shown in it, under the form that caused it."""
    status = error.status if isinstance(error, Refusal) else 400 if error else 200
    common = {
        "request_context": request_context,
        "address": address,
        "tabs": _tabs(address, request_context),
        "error": error,
    }
    return render(
        request_context.request, request_context.user, template, status, **common, **values
    )


def _tabs(address: Address, request_context: RequestContext) -> list[tuple[str, Address, bool]]:
    """Each carries along as much of this view as it can use, and the query for the next one."""
    if not address.has_hits:
        address = address.set(query=address.get("expressions") or None)
    titles = dict(_TABS)
    links = {view: address.with_hits(view) for view in _TABS}
    links |= {view: address.bare(view) for view in ("", "checks", "add", "people")}
    links["entry"] = address.with_subcorpus("entry").set(expressions=address.headwords())
    if request_context.may(Role.ADMINISTER):
        has_accounts = service_of(request_context.request).settings.accounts
        titles |= {"add": "Add files", **({"people": "People"} if has_accounts else {})}
    current = {"context": "search", "document": "documents"}.get(address.view, address.view)
    current = current if current in titles else "analyses"
    return [(title, links[view], view == current) for view, title in titles.items()]


def login_page(
    request: Request, *, next: str, message: str, status: int, has_accounts: bool
) -> HTMLResponse:
    values = {"next": next, "message": message, "has_accounts": has_accounts}
    return render(request, None, "login.html", status, **values)


def error_page(request: Request, status: int, message: str) -> HTMLResponse:
    title = _TITLES.get(status, "That did not work")
    if message == "Not Found":
        message = "There is no page at this address"
    return render(request, known_user(request), "error.html", status, title=title, message=message)
