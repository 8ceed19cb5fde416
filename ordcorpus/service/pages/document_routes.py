"""The list of documents, and a page for each with its text, findings and history."""

from typing import Annotated

from fastapi import APIRouter, Form, Response
from fastapi.responses import RedirectResponse

from ordcorpus.errors import OrdcorpusError, UsageError
from ordcorpus.service import changes
from ordcorpus.service.auth.access import (
    AdministratorContext,
    AnnotatorContext,
    ReaderContext,
    RequestContext,
)
from ordcorpus.service.auth.users import Role
from ordcorpus.service.pages.address import Address
from ordcorpus.service.pages.documents import document_list, document_view
from ordcorpus.service.pages.outline import outline
from ordcorpus.service.pages.rendering import address_of, corpus_page

Text = Annotated[str, Form()]
Number = Annotated[int, Form(ge=1, le=10**9)]

router = APIRouter()


@router.get("/corpus/{corpus}/documents")
async def documents_page(request_context: ReaderContext) -> Response:
    address, listed, error = address_of(request_context, "documents"), None, None
    try:
        listed = await request_context.run(document_list, request_context.served, address)
    except UsageError as refusal:
        error = refusal
    if listed and listed.paging.page > listed.paging.pages:
        return RedirectResponse(str(address.set(page=listed.paging.pages)), 303)
    names = await request_context.run(outline)
    values: dict[str, object] = {"listed": listed, "outline": names, "controls": {}}
    return corpus_page(request_context, address, "documents.html", error, **values)


@router.get("/corpus/{corpus}/document")
async def document_page(request_context: ReaderContext) -> Response:
    return await _page(request_context, address_of(request_context, "document"))


@router.post("/corpus/{corpus}/document/restore")
async def restore(
    request_context: AnnotatorContext, document: Text, version: Number, current: Number
) -> Response:
    address = Address(request_context.name, "document").set(document=document, show="history")
    try:
        await changes.restore_version(request_context, document, version, current)
    except UsageError as error:
        return await _page(request_context, address, error)
    return RedirectResponse(str(address), 303)


@router.post("/corpus/{corpus}/document/remove")
async def remove(
    request_context: AdministratorContext, document: Text, typed: Text = ""
) -> Response:
    address = Address(request_context.name, "document").set(document=document, show="remove")
    if typed.strip() != document:
        error = UsageError("nothing was removed: that is not the document's name")
        return await _page(request_context, address, error)
    await changes.remove_document(request_context, document)
    return RedirectResponse(str(address.bare("documents").set(removed="yes")), 303)


async def _page(
    request_context: RequestContext, address: Address, error: OrdcorpusError | None = None
) -> Response:
    may_listen = request_context.may(Role.LISTEN)
    view = await request_context.run(document_view, request_context.served, address, may_listen)
    ticket = request_context.request.app.state.tickets.issue()
    return corpus_page(request_context, address, "document.html", error, shown=view, ticket=ticket)
