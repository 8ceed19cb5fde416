"""Each analysis and study as a page with its form, and as files to download."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse, RedirectResponse

from ordcorpus.api.corpus import Corpus
from ordcorpus.errors import OrdcorpusError, SourceError, UsageError
from ordcorpus.results.result import BARS, Result
from ordcorpus.results.saving import PICTURES
from ordcorpus.service.api.answers import FORMAT, answer
from ordcorpus.service.api.errors import Refusal
from ordcorpus.service.auth.access import ReaderContext, RequestContext, RequestFolder
from ordcorpus.service.auth.users import Role
from ordcorpus.service.pages import downloads, drilldown
from ordcorpus.service.pages.address import ON_HITS, Address
from ordcorpus.service.pages.catalogue import MenuItem, has_own_page, model_names, offers
from ordcorpus.service.pages.options import STRATEGY, as_menus, controls, with_attributes
from ordcorpus.service.pages.outline import outline
from ordcorpus.service.pages.rendering import address_of, corpus_page
from ordcorpus.service.pages.results import GROUP_ROWS, is_side_by_side, outcome
from ordcorpus.service.pages.subjects import CONTEXT, PageCall
from ordcorpus.service.pages.tables import PAGE_ROWS
from ordcorpus.service.pages.wording import PAGE

# A result's own page has its style and script inline. It runs as a stranger, and reaches nothing.
_SANDBOX = (
    "sandbox allow-scripts; default-src 'none'; img-src data:; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'"
)
_TEMPLATES = {"search": "search.html", "entry": "entry.html"}

router = APIRouter()


@router.get("/corpus/{corpus}/download/{view:path}")
async def download(request_context: ReaderContext, view: str, folder: RequestFolder) -> Response:
    offer, address = _offer(view), address_of(request_context, view)
    format, side = address.get("format", "xlsx"), address.get("table")
    is_plot = format in (*PICTURES, "plot")
    limit = BARS if is_plot and _stops_early(offer, address) else None
    call = PageCall.for_view(offer, address, folder, limit=limit, table=not is_plot and side)
    name = "-".join(filter(None, [offer.command, address.get("then"), side]))
    return await as_file(request_context, call.result, folder, name, format)


async def as_file(
    request_context: RequestContext,
    make: Callable[[Corpus], Result],
    folder: Path,
    name: str,
    format: str,
) -> Response:
    """The API's formats, with provenance for JSON and CSV, and two that are for the screen."""
    if format == "plot":
        picture = await request_context.run(downloads.plot_for_screen, make)
        return Response(picture, media_type="image/svg+xml")
    if format == "page":
        page = await answer(request_context, make, folder, name, "html", wording=PAGE)
        del page.headers["Content-Disposition"]
        page.headers["Content-Security-Policy"] = _SANDBOX
        return page
    if format == "zip":
        await request_context.run(downloads.write_zip, make, path := folder / "answer")
    elif format == "json":
        path = Path((await answer(request_context, make, folder, name, wording=PAGE)).path)
    else:
        return await answer(
            request_context, make, folder, name, FORMAT.checked(format), wording=PAGE
        )
    filename = f"{request_context.name}-{name}.{format}"
    return FileResponse(path, media_type=f"application/{format}", filename=filename)


@router.get("/corpus/{corpus}/{view:path}")
async def analysis_page(
    request_context: ReaderContext, view: str, folder: RequestFolder
) -> Response:
    offer, address = _offer(view), address_of(request_context, view)
    answered, steps = None, []
    error: OrdcorpusError | None = None
    try:
        steps = list(map(drilldown.described, address.steps()))
        if _is_asked(offer, address):
            page = address.number("page", 1, 1)
            call, served = _call(offer, address, folder, page), request_context.served
            heard = served if request_context.may(Role.LISTEN) else None
            coder = request_context.user.name if request_context.may(Role.ANNOTATE) else None
            answered = await request_context.run(outcome, call, page, heard, coder)
            if page > answered.paging.pages:
                return RedirectResponse(str(address.set(page=answered.paging.pages)), 303)
    except (UsageError, SourceError, Refusal) as refusal:
        error = refusal
    names, form = await request_context.run(outline), controls(offer.parameters, address)
    if "by" in form and has_own_page(offer.command):
        of_hits = offer.command == "freq" and address.has_hits
        form["by"] = with_attributes(form["by"], names, of_hits=of_hits)
    if has_own_page(offer.command):
        form = as_menus(form, names)
    may_fit = offer.command == "fit" or address.get("then") or (answered and answered.may_be_fitted)
    return corpus_page(
        request_context,
        address,
        _TEMPLATES.get(view, "analysis.html"),
        error,
        offer=offer,
        outcome=answered,
        steps=steps,
        usual_context=CONTEXT,
        outline=names,
        controls=form,
        fit_controls=controls(offers()["analyses/fit"].parameters, address, "fit."),
        strategy=controls([STRATEGY], address, ON_HITS)["strategy"],
        models=await asyncio.to_thread(model_names) if may_fit else [],
    )


def _offer(view: str) -> MenuItem:
    if view not in offers():
        raise Refusal(404, "There is no page at this address.")
    return offers()[view]


def _is_asked(offer: MenuItem, address: Address) -> bool:
    """Until it is, the page explains what to ask."""
    if offer.needs_a_query:
        return address.has_hits
    if not offer.takes_corpus:
        return bool(address.get("pasted"))
    if offer.command == "keywords":
        return bool(address.with_subcorpus("").pairs or address.get("against"))
    is_complete = all(
        address.get(parameter.name) for parameter in offer.parameters if parameter.required
    )
    return bool(address.get("run")) or (offer.runs_unasked and is_complete)


def _stops_early(offer: MenuItem, address: Address) -> bool:
    return offer.stops_early and not (address.get("then") or address.get("table"))


def _call(offer: MenuItem, address: Address, folder: Path, page: int) -> PageCall:
    if offer.command == "kwic":
        return PageCall.for_view(offer, address, folder, page=page, limit=PAGE_ROWS)
    if is_side_by_side(offer.command, address):
        top = None if address.get("top") else GROUP_ROWS
        return PageCall.for_view(offer, address, folder, top=top)
    is_in_order = _stops_early(offer, address) and not address.get("order")
    limit = page * PAGE_ROWS if is_in_order else None
    return PageCall.for_view(offer, address, folder, limit=limit)
