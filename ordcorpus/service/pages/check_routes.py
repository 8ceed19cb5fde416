"""The page on which an annotator checks a file, and imports it."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
from fastapi import APIRouter, Response, UploadFile

from ordcorpus.analyses.framework.parameters import Help, Parameter
from ordcorpus.errors import OrdcorpusError, SourceError, UsageError
from ordcorpus.ingest.identity.matching import Answers
from ordcorpus.service import changes, stored_files
from ordcorpus.service.api.calls import values_of
from ordcorpus.service.api.errors import Refusal
from ordcorpus.service.api.routes import export_files, posted
from ordcorpus.service.auth.access import (
    AnnotatorContext,
    ReaderContext,
    RequestContext,
    RequestFolder,
)
from ordcorpus.service.auth.users import Role
from ordcorpus.service.corrections import ChangeReport
from ordcorpus.service.pages import tables
from ordcorpus.service.pages.address import Address
from ordcorpus.service.pages.analysis_routes import as_file
from ordcorpus.service.pages.findings import MOST_SHOWN, Findings, as_url, findings
from ordcorpus.service.pages.form_tokens import FormTokens
from ordcorpus.service.pages.rendering import corpus_page
from ordcorpus.service.pages.tables import PageTable
from ordcorpus.service.uploads import saved

_FIELDS = [
    *changes.ANSWERS,
    Parameter("despite_errors", bool, (), False, Help("Import even if the check finds errors.")),
    Parameter("ticket", str, (), None, Help("Tells this form from the same one sent again.")),
    Parameter("document", str, (), None, Help("The document that the upload was held back from.")),
    Parameter("version", int, (), None, Help("Its version at that time.", 1)),
]
_UNLESS_GIVEN = dict.fromkeys(
    ("report", "change", "clashes", "carried", "stopped_by_errors", "is_repeated", "is_overtaken")
)

router = APIRouter()


@router.get("/corpus/{corpus}/checks")
async def checks_page(request_context: ReaderContext) -> Response:
    return _page(request_context)


@router.get("/corpus/{corpus}/checks/corpus")
async def check_corpus(
    request_context: ReaderContext, folder: RequestFolder, format: str = "html"
) -> Response:
    make = partial(stored_files.checked_corpus, served=request_context.served, where=())
    return await as_file(request_context, make, folder, "check", format)


router.get("/corpus/{corpus}/files")(export_files)


@router.post("/corpus/{corpus}/checks")
async def check_upload(
    request_context: ReaderContext, file: list[UploadFile], folder: RequestFolder
) -> Response:
    try:
        paths = [await saved(upload, folder) for upload in file]
        return _page(request_context, report=await _findings(request_context, paths, Answers()))
    except (UsageError, SourceError, Refusal) as error:
        return _page(request_context, error)


@router.post("/corpus/{corpus}/checks/import")
async def import_upload(
    request_context: AnnotatorContext, file: list[UploadFile], folder: RequestFolder
) -> Response:
    fields = await posted(request_context)
    shown: dict[str, Any] = {}
    try:
        given = values_of(_FIELDS, fields)
        paths = [await saved(upload, folder) for upload in file]
        answers = _answers(given)
        sender = f"{request_context.name}/{request_context.user.name}"
        if (sending := _tickets(request_context).sending(sender, dict(fields), paths)) is None:
            return _page(request_context, is_repeated=True, document=answers.into)
        async with sending.turn:
            if earlier := sending.change:
                return _page(
                    request_context, is_repeated=True, change=earlier, document=earlier.document
                )
            shown["report"] = checked = await _findings(request_context, paths, answers)
            if checked.has_errors and not given.get("despite_errors"):
                return _page(request_context, stopped_by_errors=True, **shown)
            seen = given.get("version")
            change = await changes.import_upload(request_context, paths, answers, seen)
            if change.statuses.isdisjoint(("held back", "refused")):
                sending.change = change
    except (UsageError, SourceError, Refusal) as error:
        return _page(request_context, error, **shown)
    if "held back" in change.statuses:
        shown["carried"] = {path.name: as_url(path.read_bytes()) for path in paths}
        shown["clashes"] = _clash_table(change)
    is_overtaken = change.answers != answers
    return _page(
        request_context, change=change, document=change.document, is_overtaken=is_overtaken, **shown
    )


def _answers(given: Mapping[str, Any]) -> Answers:
    """A form that goes on with an upload names its document, whichever button is pressed."""
    if given.get("new"):
        return Answers(new=True)
    into = given.get("into") or given.get("document")
    return Answers(given.get("replace", False), into=into, prefer=given.get("prefer"))


async def _findings(
    request_context: RequestContext, paths: list[Path], answers: Answers
) -> Findings:
    return await request_context.run(
        findings, request_context.served, paths, answers, request_context.may(Role.LISTEN)
    )


def _clash_table(change: ChangeReport) -> PageTable | None:
    if not change.clashes:
        return None
    table = pa.Table.from_pylist(change.clashes[:MOST_SHOWN])
    names = {"in_corpus": "in_the_corpus", "in_file": "in_your_file"}
    table = table.rename_columns([names.get(name, name) for name in table.column_names])
    return tables.shown(table if len(change.rows) > 1 else table.drop_columns(["file"]))


def _tickets(request_context: RequestContext) -> FormTokens:
    return request_context.request.app.state.tickets


def _page(
    request_context: RequestContext, error: OrdcorpusError | None = None, **values: object
) -> Response:
    values = {**_UNLESS_GIVEN, "ticket": _tickets(request_context).issue(), **values}
    return corpus_page(
        request_context, Address(request_context.name, "checks"), "checks.html", error, **values
    )
