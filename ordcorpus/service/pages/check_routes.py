"""The page on which an annotator checks a file, and imports it."""

from functools import partial
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Form, Response, UploadFile

from ordcorpus.errors import OrdcorpusError, SourceError, UsageError
from ordcorpus.ingest.matching import Answers
from ordcorpus.service import corrections, holdings
from ordcorpus.service.access import Annotating, Reading, Scratch, Visit
from ordcorpus.service.api import export_files
from ordcorpus.service.pages.address import Address
from ordcorpus.service.pages.analysis_routes import as_file
from ordcorpus.service.pages.findings import findings
from ordcorpus.service.pages.rendering import corpus_page
from ordcorpus.service.refusals import Refusal
from ordcorpus.service.uploads import saved
from ordcorpus.service.users import Role

router = APIRouter()


@router.get("/corpus/{corpus}/checks")
async def checks_page(visit: Reading) -> Response:
    return _page(visit)


@router.get("/corpus/{corpus}/checks/corpus")
async def check_corpus(visit: Reading, folder: Scratch, format: str = "html") -> Response:
    make = partial(holdings.checked_corpus, served=visit.served, where=())
    return await as_file(visit, make, folder, "check", format)


router.get("/corpus/{corpus}/files")(export_files)


@router.post("/corpus/{corpus}/checks")
async def check_upload(visit: Reading, file: list[UploadFile], folder: Scratch) -> Response:
    return await _checked(visit, file, folder, importing=False)


@router.post("/corpus/{corpus}/checks/import")
async def import_upload(
    visit: Annotating,
    file: list[UploadFile],
    folder: Scratch,
    despite_errors: Annotated[bool, Form()] = False,
) -> Response:
    return await _checked(visit, file, folder, importing=True, despite_errors=despite_errors)


async def _checked(
    visit: Visit,
    files: list[UploadFile],
    folder: Path,
    *,
    importing: bool,
    despite_errors: bool = False,
) -> Response:
    found = report = None
    try:
        paths = [await saved(file, folder) for file in files]
        found = await visit.run(findings, visit.served, paths, visit.may(Role.LISTEN))
        if importing and (despite_errors or not found.has_errors):
            report = await visit.change(
                corrections.imported, visit.served, paths, visit.user.name, Answers()
            )
    except (UsageError, SourceError, Refusal) as error:
        return _page(visit, error, found=found)
    return _page(visit, found=found, report=report, held_back=importing and report is None)


def _page(visit: Visit, error: OrdcorpusError | None = None, **values: object) -> Response:
    values = {"found": None, "report": None, "held_back": False, **values}
    return corpus_page(visit, Address(visit.name, "checks"), "checks.html", error, **values)
