"""The HTTP API."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response, UploadFile
from fastapi.responses import FileResponse, JSONResponse

from ordcorpus.errors import UsageError
from ordcorpus.ingest.identity.matching import Answers
from ordcorpus.service import changes
from ordcorpus.service.api.answer_files import shipped_studies
from ordcorpus.service.api.answers import FORMAT, answer
from ordcorpus.service.api.calls import (
    DOCUMENT,
    ON_COVERAGE,
    STUDY,
    WHERE,
    AnalysisCall,
    served_analyses,
    upload_options,
    values_of,
)
from ordcorpus.service.api.openapi import description
from ordcorpus.service.auth import invitations
from ordcorpus.service.auth.access import (
    AdministratorContext,
    AnnotatorContext,
    CurrentUser,
    ReaderContext,
    RequestContext,
    RequestFolder,
    corpora_of,
)
from ordcorpus.service.checking import checked_files
from ordcorpus.service.corrections import ChangeReport
from ordcorpus.service.stored_files import checked_corpus, coverage_of, zipped_files
from ordcorpus.service.uploads import saved
from ordcorpus.service.wording import API_UPLOAD

_ON_FILES = ("check", "coverage", "export", "import", "restore", "retag")

router = APIRouter(prefix="/api")


@router.get("")
def contents(request: Request, user: CurrentUser) -> dict[str, Any]:
    return {
        "user": user.name,
        "corpora": {name: str(role) for name, role in corpora_of(request, user).items()},
        "commands": sorted([*served_analyses(), *upload_options(), STUDY, *_ON_FILES]),
    }


@router.get("/openapi.json")
def openapi(request: Request, user: CurrentUser) -> Response:
    return JSONResponse(description(list(corpora_of(request, user))))


@router.get("/{corpus}/roles")
def roles(request_context: AdministratorContext) -> dict[str, str]:
    members = invitations.members(request_context)
    return {account.name: account.roles[request_context.name] for account in members}


@router.post("/{corpus}/roles")
def set_role(
    request_context: AdministratorContext,
    user: Annotated[str, Form()],
    role: Annotated[str, Form()],
) -> dict[str, str]:
    invitations.set_role(request_context, user, role)
    return roles(request_context)


@router.post("/{corpus}/check")
async def check_files(
    request_context: ReaderContext, file: list[UploadFile], folder: RequestFolder
) -> Response:
    format, rest = _format_and_rest(request_context.request.query_params.multi_items())
    if rest:
        name, _ = rest[0]
        raise UsageError(f'unknown option "{name}". The corpus\'s own rules are used.')
    paths = [await saved(upload, folder) for upload in file]
    make = partial(checked_files, served=request_context.served, paths=paths)
    return await answer(request_context, make, folder, "check", format, wording=API_UPLOAD)


@router.get("/{corpus}/check")
async def check_corpus(request_context: ReaderContext, folder: RequestFolder) -> Response:
    format, rest = _format_and_rest(request_context.request.query_params.multi_items())
    where = values_of([WHERE], rest).get("where", ())
    make = partial(checked_corpus, served=request_context.served, where=where)
    return await answer(request_context, make, folder, "check", format)


@router.get("/{corpus}/coverage")
async def coverage(request_context: ReaderContext, folder: RequestFolder) -> Response:
    format, rest = _format_and_rest(request_context.request.query_params.multi_items())
    make = partial(coverage_of, served=request_context.served, **values_of(ON_COVERAGE, rest))
    return await answer(request_context, make, folder, "coverage", format)


@router.get("/{corpus}/export")
async def export_files(request_context: AnnotatorContext, folder: RequestFolder) -> Response:
    given = values_of([WHERE, DOCUMENT], request_context.request.query_params.multi_items())
    where, documents = given.get("where", ()), given.get("document", ())
    path = await request_context.run(zipped_files, where, documents, folder)
    name = (
        documents[0].rpartition("/")[2] if len(documents) == 1 else f"{request_context.name}-files"
    )
    return FileResponse(path, media_type="application/zip", filename=f"{name}.zip")


@router.post("/{corpus}/import")
async def import_files(
    request_context: AnnotatorContext, file: list[UploadFile], folder: RequestFolder
) -> Response:
    given = values_of(changes.ANSWERS, await posted(request_context))
    paths = [await saved(upload, folder) for upload in file]
    try:
        return _reported(await changes.import_upload(request_context, paths, Answers(**given)))
    except UsageError as error:
        raise UsageError(API_UPLOAD(error.message)) from None


@router.post("/{corpus}/restore")
async def restore(request_context: AnnotatorContext) -> Response:
    given = values_of(changes.TO_RESTORE, await posted(request_context))
    return _reported(await changes.restore_version(request_context, **given))


@router.post("/{corpus}/retag")
async def retag(request_context: AnnotatorContext) -> Response:
    given = values_of([WHERE, *changes.TO_RETAG], await posted(request_context))
    return _reported(await changes.retag_corpus(request_context, **given))


def _reported(change: ChangeReport) -> Response:
    rows = [{**row, "message": API_UPLOAD(row["message"])} for row in change.rows]
    report = {
        "rows": rows,
        "total": len(rows),
        "document": change.document,
        "clashes": change.clashes,
        "provenance": change.provenance,
    }
    if change.statuses.isdisjoint(("refused", "held back")):
        return JSONResponse(report)
    error = "\n".join("{file}: {status}: {message}".format(**row) for row in rows)
    return JSONResponse({"error": error, **report}, 400 if "refused" in change.statuses else 409)


async def posted(request_context: RequestContext) -> list[tuple[str, str]]:
    """The parameters in the address, and the form's fields apart from its files."""
    fields = (await request_context.request.form()).multi_items()
    typed = [(name, value) for name, value in fields if isinstance(value, str)]
    return [*request_context.request.query_params.multi_items(), *typed]


@router.get("/{corpus}/{command}")
async def analyse(request_context: ReaderContext, command: str, folder: RequestFolder) -> Response:
    format, items = _format_and_rest(request_context.request.query_params.multi_items())
    if command == STUDY and not items:
        return await answer(request_context, shipped_studies, folder, "studies", format)
    return await _answered(request_context, AnalysisCall.of(command, items), folder, format)


@router.post("/{corpus}/{command}")
async def analyse_table(
    request_context: ReaderContext, command: str, file: UploadFile, folder: RequestFolder
) -> Response:
    format, items = _format_and_rest(await posted(request_context))
    call = AnalysisCall.of(command, items, upload=await saved(file, folder))
    return await _answered(request_context, call, folder, format)


async def _answered(
    request_context: RequestContext, call: AnalysisCall, folder: Path, format: str | None
) -> Response:
    last = call.steps[-1]
    name = last.options["name"] if last.analysis == STUDY else last.analysis
    return await answer(
        request_context, call.result, folder, name, format, call.shared.get("limit")
    )


def _format_and_rest(items: list[tuple[str, str]]) -> tuple[str | None, list[tuple[str, str]]]:
    formats = [value for name, value in items if name == FORMAT.name and value]
    if len(formats) > 1:
        raise UsageError(f"format takes one value, and is given {len(formats)}")
    rest = [item for item in items if item[0] != FORMAT.name]
    return FORMAT.checked(formats[0] if formats else None), rest
