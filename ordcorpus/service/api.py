"""The HTTP API."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response, UploadFile
from fastapi.responses import JSONResponse

from ordcorpus import studies
from ordcorpus.corpus import Corpus
from ordcorpus.errors import UsageError
from ordcorpus.results.result import Result
from ordcorpus.service.access import (
    Administering,
    CurrentUser,
    Reading,
    Scratch,
    Visit,
    corpora_of,
    service_of,
)
from ordcorpus.service.answers import FORMAT, answer
from ordcorpus.service.calls import STUDY, Call, served_analyses
from ordcorpus.service.openapi import description
from ordcorpus.service.uploads import saved
from ordcorpus.service.users import Group, Role, user_name

router = APIRouter(prefix="/api")


@router.get("")
def contents(request: Request, user: CurrentUser) -> dict[str, Any]:
    return {
        "user": user.name,
        "corpora": {name: str(role) for name, role in corpora_of(request, user).items()},
        "commands": sorted([*served_analyses(), STUDY]),
    }


@router.get("/openapi.json")
def openapi(request: Request, user: CurrentUser) -> Response:
    return JSONResponse(description(list(corpora_of(request, user))))


@router.get("/{corpus}/roles")
def roles(visit: Administering) -> dict[str, str]:
    accounts = _group(visit).accounts()
    return {own.name: own.roles[visit.name] for own in accounts if visit.name in own.roles}


@router.post("/{corpus}/roles")
def set_role(
    visit: Administering, user: Annotated[str, Form()], role: Annotated[str, Form()]
) -> dict[str, str]:
    group = _group(visit)
    if user_name(user) == visit.user.name:
        raise UsageError("you cannot change your own role")
    if user_name(user) not in (own.name for own in group.accounts()):
        raise UsageError(f'there is no user "{user}"')
    group.set_role(user, visit.name, None if role == "none" else Role.named(role))
    return roles(visit)


def _group(visit: Visit) -> Group:
    if not isinstance(users := service_of(visit.request).users, Group):
        raise UsageError("this service has one user and no accounts")
    return users


@router.get("/{corpus}/{command}")
async def analyse(visit: Reading, command: str, folder: Scratch) -> Response:
    format, items = _format_and_rest(visit.request.query_params.multi_items())
    if command == STUDY and not items:
        return await answer(visit, _shipped_studies, folder, "studies", format)
    return await _answered(visit, Call.of(command, items), folder, format)


@router.post("/{corpus}/{command}")
async def analyse_table(
    visit: Reading, command: str, file: UploadFile, folder: Scratch
) -> Response:
    fields = (await visit.request.form()).multi_items()
    typed = [(name, value) for name, value in fields if isinstance(value, str)]
    format, items = _format_and_rest([*visit.request.query_params.multi_items(), *typed])
    call = Call.of(command, items, upload=await saved(file, folder))
    return await _answered(visit, call, folder, format)


async def _answered(visit: Visit, call: Call, folder: Scratch, format: str | None) -> Response:
    last = call.steps[-1]
    name = last.options["name"] if last.command == STUDY else last.command
    return await answer(visit, call.result, folder, name, format, call.shared.get("limit"))


def _format_and_rest(items: list[tuple[str, str]]) -> tuple[str | None, list[tuple[str, str]]]:
    formats = [value for name, value in items if name == FORMAT.name and value]
    if len(formats) > 1:
        raise UsageError(f"format takes one value, and is given {len(formats)}")
    rest = [item for item in items if item[0] != FORMAT.name]
    return FORMAT.checked(formats[0] if formats else None), rest


def _shipped_studies(corpus: Corpus) -> Result:
    return studies.shipped()
