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
    STUDY,
    WHERE,
    Call,
    served_analyses,
    upload_options,
    values_of,
)
from ordcorpus.service.api.openapi import description
from ordcorpus.service.auth.access import (
    Administering,
    Annotating,
    CurrentUser,
    Reading,
    Scratch,
    Visit,
    corpora_of,
    service_of,
)
from ordcorpus.service.auth.users import Group, Role, user_name
from ordcorpus.service.checking import checked_files
from ordcorpus.service.corrections import Change
from ordcorpus.service.stored_files import checked_corpus, zipped_files
from ordcorpus.service.uploads import saved
from ordcorpus.service.wording import API_UPLOAD

_ON_FILES = ("check", "export", "import", "restore")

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
def roles(visit: Administering) -> dict[str, str]:
    accounts = _group(visit).accounts()
    return {
        account.name: account.roles[visit.name]
        for account in accounts
        if visit.name in account.roles
    }


@router.post("/{corpus}/roles")
def set_role(
    visit: Administering, user: Annotated[str, Form()], role: Annotated[str, Form()]
) -> dict[str, str]:
    group = _group(visit)
    if user_name(user) == visit.user.name:
        raise UsageError("you cannot change your own role")
    if user_name(user) not in (account.name for account in group.accounts()):
        raise UsageError(f'there is no user "{user}"')
    given = None if role == "none" else Role.named(role)
    with changes.logged(visit, "role", account=user_name(user), role=role.lower()):
        group.set_role(user, visit.name, given)
    return roles(visit)


def _group(visit: Visit) -> Group:
    if not isinstance(users := service_of(visit.request).users, Group):
        raise UsageError("this service has one user and no accounts")
    return users


@router.post("/{corpus}/check")
async def check_files(visit: Reading, file: list[UploadFile], folder: Scratch) -> Response:
    format, rest = _format_and_rest(visit.request.query_params.multi_items())
    if rest:
        name, _ = rest[0]
        raise UsageError(f'unknown option "{name}". The corpus\'s own rules are used.')
    paths = [await saved(upload, folder) for upload in file]
    make = partial(checked_files, served=visit.served, paths=paths)
    return await answer(visit, make, folder, "check", format, wording=API_UPLOAD)


@router.get("/{corpus}/check")
async def check_corpus(visit: Reading, folder: Scratch) -> Response:
    format, rest = _format_and_rest(visit.request.query_params.multi_items())
    where = values_of([WHERE], rest).get("where", ())
    make = partial(checked_corpus, served=visit.served, where=where)
    return await answer(visit, make, folder, "check", format)


@router.get("/{corpus}/export")
async def export_files(visit: Annotating, folder: Scratch) -> Response:
    given = values_of([WHERE, DOCUMENT], visit.request.query_params.multi_items())
    where, documents = given.get("where", ()), given.get("document", ())
    path = await visit.run(zipped_files, where, documents, folder)
    name = documents[0].rpartition("/")[2] if len(documents) == 1 else f"{visit.name}-files"
    return FileResponse(path, media_type="application/zip", filename=f"{name}.zip")


@router.post("/{corpus}/import")
async def import_files(visit: Annotating, file: list[UploadFile], folder: Scratch) -> Response:
    given = values_of(changes.ANSWERS, await posted(visit))
    paths = [await saved(upload, folder) for upload in file]
    try:
        return _reported(await changes.import_upload(visit, paths, Answers(**given)))
    except UsageError as error:
        raise UsageError(API_UPLOAD(str(error))) from None


@router.post("/{corpus}/restore")
async def restore(visit: Annotating) -> Response:
    given = values_of(changes.TO_RESTORE, await posted(visit))
    return _reported(await changes.restore_version(visit, **given))


def _reported(change: Change) -> Response:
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


async def posted(visit: Visit) -> list[tuple[str, str]]:
    """The parameters in the address, and the form's fields apart from its files."""
    fields = (await visit.request.form()).multi_items()
    typed = [(name, value) for name, value in fields if isinstance(value, str)]
    return [*visit.request.query_params.multi_items(), *typed]


@router.get("/{corpus}/{command}")
async def analyse(visit: Reading, command: str, folder: Scratch) -> Response:
    format, items = _format_and_rest(visit.request.query_params.multi_items())
    if command == STUDY and not items:
        return await answer(visit, shipped_studies, folder, "studies", format)
    return await _answered(visit, Call.of(command, items), folder, format)


@router.post("/{corpus}/{command}")
async def analyse_table(
    visit: Reading, command: str, file: UploadFile, folder: Scratch
) -> Response:
    format, items = _format_and_rest(await posted(visit))
    call = Call.of(command, items, upload=await saved(file, folder))
    return await _answered(visit, call, folder, format)


async def _answered(visit: Visit, call: Call, folder: Path, format: str | None) -> Response:
    last = call.steps[-1]
    name = last.options["name"] if last.analysis == STUDY else last.analysis
    return await answer(visit, call.result, folder, name, format, call.shared.get("limit"))


def _format_and_rest(items: list[tuple[str, str]]) -> tuple[str | None, list[tuple[str, str]]]:
    formats = [value for name, value in items if name == FORMAT.name and value]
    if len(formats) > 1:
        raise UsageError(f"format takes one value, and is given {len(formats)}")
    rest = [item for item in items if item[0] != FORMAT.name]
    return FORMAT.checked(formats[0] if formats else None), rest
