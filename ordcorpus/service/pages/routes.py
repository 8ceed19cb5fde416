"""The pages that run no analysis of the user's choosing."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, JSONResponse, RedirectResponse

from ordcorpus.errors import UsageError
from ordcorpus.service.api.errors import Refusal
from ordcorpus.service.auth.access import (
    CurrentUser,
    ListenerContext,
    ReaderContext,
    corpora_of,
    service_of,
)
from ordcorpus.service.auth.users import Role, User
from ordcorpus.service.creating import may_create
from ordcorpus.service.pages import context, spectrogram
from ordcorpus.service.pages.address import Address
from ordcorpus.service.pages.catalogue import offers
from ordcorpus.service.pages.overview import overview
from ordcorpus.service.pages.query_form import composed_query
from ordcorpus.service.pages.rendering import address_of, corpus_page, render
from ordcorpus.service.pages.wording import sentence

# Windows takes a file's type from its registry, where .js is often plain text.
_STATIC = {
    "workbench.css": "text/css",
    "workbench.js": "text/javascript",
    "builder.js": "text/javascript",
    "coding.js": "text/javascript",
    "adding.js": "text/javascript",
    "icon.svg": "image/svg+xml",
}

router = APIRouter()


@router.get("/static/{name}")
async def static_file(name: str) -> Response:
    if name not in _STATIC:
        raise Refusal(404, "There is no such file.")
    return FileResponse(Path(__file__).parent / "static" / name, media_type=_STATIC[name])


@router.get("/")
async def corpora(request: Request, user: CurrentUser) -> Response:
    roles = corpora_of(request, user)
    if len(roles) == 1 and not may_create(service_of(request), user):
        return RedirectResponse(str(Address(next(iter(roles)), "")), 303)
    return corpora_page(request, user)


def corpora_page(
    request: Request, user: User, error: UsageError | None = None, name: str = ""
) -> Response:
    values = {"roles": corpora_of(request, user), "error": error, "name": name}
    may_make = may_create(service_of(request), user)
    return render(
        request, user, "corpora.html", 400 if error else 200, **values, may_create=may_make
    )


@router.get("/corpus/{corpus}/")
async def overview_page(request_context: ReaderContext) -> Response:
    summary = await request_context.run(overview)
    return corpus_page(
        request_context, Address(request_context.name, ""), "overview.html", overview=summary
    )


@router.get("/corpus/{corpus}/analyses")
async def catalogue_page(request_context: ReaderContext) -> Response:
    groups: dict[str, list[object]] = {}
    for offer in offers().values():
        groups.setdefault(offer.group, []).append(offer)
    return corpus_page(
        request_context, address_of(request_context, "analyses"), "catalogue.html", groups=groups
    )


@router.get("/corpus/{corpus}/context")
async def context_page(request_context: ReaderContext) -> Response:
    address = address_of(request_context, "context")
    place = await request_context.run(
        context.context, request_context.served, address, request_context.may(Role.LISTEN)
    )
    longest = context.LONGEST_REACH
    return corpus_page(request_context, address, "context.html", place=place, longest_reach=longest)


@router.get("/corpus/{corpus}/sound")
async def sound(request_context: ListenerContext) -> Response:
    data = await request_context.run(
        context.clip, request_context.served, address_of(request_context, "sound")
    )
    return Response(data, media_type="audio/wav")


@router.get("/corpus/{corpus}/spectrogram")
async def spectrogram_picture(request_context: ListenerContext) -> Response:
    address = address_of(request_context, "spectrogram")
    picture = await request_context.run(spectrogram.picture, request_context.served, address)
    return Response(picture, media_type="image/svg+xml")


@router.get("/corpus/{corpus}/query")
async def built_query(request_context: ReaderContext) -> Response:
    """The search for what the query builder's fields say or, as a preview, only its CQL."""
    address = address_of(request_context, "search")
    if address.get("preview"):
        try:
            return JSONResponse({"query": composed_query(address)})
        except UsageError as error:
            return JSONResponse({"error": sentence(error.message)})
    return RedirectResponse(str(address.set(query=composed_query(address))), 303)
