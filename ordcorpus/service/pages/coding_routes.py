"""Where a concordance's form sends its codes."""

from urllib.parse import parse_qsl

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from ordcorpus.errors import UsageError
from ordcorpus.service import changes
from ordcorpus.service.api.routes import posted
from ordcorpus.service.auth.access import AnnotatorContext
from ordcorpus.service.pages.address import Address

router = APIRouter()


@router.post("/corpus/{corpus}/codes")
async def save_codes(request_context: AnnotatorContext) -> Response:
    """Each line has `code.ID`, and `was.ID` for what the page showed. Only changes are stored."""
    form = Address(request_context.name, "search", tuple(await posted(request_context)))
    shown = dict(form.under("was.").pairs)
    changed = {hit: code for hit, code in form.under("code.").pairs if code != shown.get(hit)}
    if changed:
        change = await changes.give_codes(request_context, form.get("column"), changed)
        if causes := [row["message"] for row in change.rows if row["status"] == "refused"]:
            raise UsageError("not all codes were saved: " + causes[0])
    if not form.get("view"):
        return Response(status_code=204)
    return RedirectResponse(
        str(Address.of(form.corpus, "search", parse_qsl(form.get("view")))), 303
    )
