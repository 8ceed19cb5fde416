"""The pages on which a corpus is made, and files and sheets are added to it."""

import asyncio
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response, UploadFile
from fastapi.responses import RedirectResponse

from ordcorpus.errors import OrdcorpusError, UsageError
from ordcorpus.formats.io.archives import is_archive
from ordcorpus.formats.tables.records import TABLE_EXTENSIONS, headings_of
from ordcorpus.ingest.identity.matching import Answers
from ordcorpus.ingest.importer_files import shipped_importers
from ordcorpus.ingest.metadata.row_matching import is_about_speakers
from ordcorpus.ingest.options import ImportOptions
from ordcorpus.service.additions import Addition
from ordcorpus.service.api.routes import posted
from ordcorpus.service.auth.access import (
    AdministratorContext,
    CurrentUser,
    RequestContext,
    service_of,
)
from ordcorpus.service.batches import SHEET_KINDS, Choices
from ordcorpus.service.creating import create_corpus
from ordcorpus.service.pages.address import Address
from ordcorpus.service.pages.rendering import corpus_page
from ordcorpus.service.pages.routes import corpora_page
from ordcorpus.service.uploads import saved, unpack

_SHEET = "sheet."

router = APIRouter()


@router.post("/corpora")
async def new_corpus(
    request: Request, user: CurrentUser, name: Annotated[str, Form()] = ""
) -> Response:
    try:
        served = await create_corpus(service_of(request), user, name)
    except UsageError as error:
        return corpora_page(request, user, error, name)
    return RedirectResponse(str(Address(served.name, "add")), 303)


@router.get("/corpus/{corpus}/add")
def adding_page(request_context: AdministratorContext) -> Response:
    return _page(request_context)


@router.post("/corpus/{corpus}/add/files")
async def drop_files(request_context: AdministratorContext, file: list[UploadFile]) -> Response:
    addition = _addition(request_context)
    try:
        _refuse_if_running(addition)
        # The choices were for the files before.
        form = addition.form if addition.files else []
        for upload in file:
            if is_archive(path := await saved(upload, addition.folder, may_replace=True)):
                await asyncio.to_thread(unpack, path)
        _start(request_context, form, is_preview=True)
    except UsageError as error:
        return _page(request_context, error)
    return _back(request_context)


@router.post("/corpus/{corpus}/add")
async def go_on(request_context: AdministratorContext) -> Response:
    addition, form = _addition(request_context), await posted(request_context)
    given = Address.of("", "", form)
    # A second click finds the work of the first, and is shown that.
    if addition.is_running or not addition.files:
        return _back(request_context)
    try:
        if given.get("action") == "clear":
            addition.discard(addition.files)
            return _back(request_context)
        addition.discard(given.all("discard"))
        if addition.files:
            _start(request_context, form, is_preview=given.get("action") != "import")
    except UsageError as error:
        return _page(request_context, error)
    return _back(request_context)


def _addition(request_context: RequestContext) -> Addition:
    return request_context.request.app.state.additions.of(request_context)


def _refuse_if_running(addition: Addition) -> None:
    if addition.is_running:
        raise UsageError("the earlier files are still being read; choose these again afterwards")


def _start(
    request_context: RequestContext, form: list[tuple[str, str]], *, is_preview: bool
) -> None:
    addition = _addition(request_context)
    given = Address.of("", "", form).set(action=None, discard=None)
    unknown = (n for n in _tables(addition) if given.get(_SHEET + n) not in SHEET_KINDS)
    given = given.set({_SHEET + name: _likely_kind(addition, name) for name in unknown})
    # Any other name would be a file's, on the server.
    if (importer := given.get("importer") or None) not in (None, *shipped_importers()):
        raise UsageError(f'there is no importer "{importer}"')
    sheets = dict(given.under(_SHEET).pairs)
    options = ImportOptions(
        language=given.get("lang").strip() or None,
        encoding=given.get("encoding").strip() or None,
        speech_tiers=tuple(given.all("speech_tier")),
        text_column=given.get("text_column").strip() or None,
    )
    addition.form = list(given.pairs)
    answers = Answers(replace=bool(given.get("replace")), new=bool(given.get("new")))
    choices = Choices(importer, options, sheets, answers)
    request_context.request.app.state.additions.start(
        request_context, choices, is_preview=is_preview
    )


def _tables(addition: Addition) -> list[str]:
    return [name for name in addition.files if Path(name).suffix.lower() in TABLE_EXTENSIONS]


def _likely_kind(addition: Addition, name: str) -> str:
    try:
        headings = headings_of(addition.waiting / name)
    except OrdcorpusError:
        return "metadata"
    if {"id", "match"} <= set(headings):
        return "codes"
    return "speakers" if is_about_speakers(headings) else "metadata"


def _back(request_context: RequestContext) -> Response:
    return RedirectResponse(str(Address(request_context.name, "add")), 303)


def _page(request_context: RequestContext, error: OrdcorpusError | None = None) -> Response:
    addition = _addition(request_context)
    return corpus_page(
        request_context,
        Address(request_context.name, "add"),
        "add.html",
        error or addition.error,
        addition=addition,
        chosen=Address.of("", "", addition.form),
        importers=shipped_importers(),
        sheet_kinds=SHEET_KINDS,
        tables=_tables(addition),
    )
