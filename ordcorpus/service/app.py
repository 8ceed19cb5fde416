"""The application: the API and the pages, behind one guard."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode, urlsplit

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.exceptions import HTTPException

from ordcorpus.errors import OrdcorpusError, QueryError, SourceError, UsageError, log
from ordcorpus.service import pages
from ordcorpus.service.additions import Additions
from ordcorpus.service.api import routes
from ordcorpus.service.api.errors import Refusal, indented
from ordcorpus.service.auth import login
from ordcorpus.service.auth.access import Service
from ordcorpus.service.auth.middleware import SecurityMiddleware, refuse_cross_site
from ordcorpus.service.auth.users import AccountUsers, SingleUser
from ordcorpus.service.pages.form_tokens import FormTokens
from ordcorpus.service.pages.manual import Manual
from ordcorpus.service.pages.rendering import error_page
from ordcorpus.service.settings import ServedCorpus, ServiceSettings
from ordcorpus.service.warmup import keep_origins, warm_up
from ordcorpus.service.wording import API
from ordcorpus.service.workers.pool import Pool
from ordcorpus.service.workers.worker import FAILED


def create_app(settings: ServiceSettings, *, warm: bool = False) -> FastAPI:
    """With `warm`, workers are started before the first request instead of by it."""
    users: SingleUser | AccountUsers
    corpora: dict[str, ServedCorpus] = {}
    if settings.accounts:
        users = AccountUsers(settings.accounts)
    elif settings.token:
        users = SingleUser(settings.token, corpora)
    else:
        raise UsageError("the service needs a token or accounts")
    pool, temporary = Pool(settings.limits), TemporaryDirectory(prefix="ordcorpus-")
    service = Service(settings, users, pool, corpora, Path(temporary.name))
    for served in settings.corpora.values():
        service.serve(served)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with temporary:
            if warm:
                await warm_up(service)
            keeping = asyncio.create_task(keep_origins(service, ahead=warm))
            yield
            keeping.cancel()
            await pool.close()

    # FastAPI's own reference pages load their scripts from another site.
    app = FastAPI(lifespan=lifespan, openapi_url=None, dependencies=[Depends(refuse_cross_site)])
    app.state.service, app.state.throttles = service, login.LoginThrottles()
    app.state.tickets = FormTokens()
    app.state.additions = Additions(Path(temporary.name, "additions"))
    app.state.manual = Manual(Path(temporary.name, "manual"))
    app.add_middleware(SecurityMiddleware)
    app.include_router(routes.router)
    app.include_router(login.router)
    pages.install(app)
    for kind in (OrdcorpusError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _refused)
    return app


def _refused(request: Request, error: Exception) -> Response:
    status, message, headers = _explained(error)
    if request.url.path == "/api" or request.url.path.startswith("/api/"):
        place = {"start": error.start, "end": error.end} if isinstance(error, QueryError) else {}
        return JSONResponse({"error": API(message), **place}, status, headers)
    if status == 401:
        is_form = request.method != "GET"
        page = urlsplit(request.headers.get("referer", "/") if is_form else str(request.url))
        back = {"next": page._replace(scheme="", netloc="").geturl()}
        back |= {"unsent": "yes"} if is_form else {}
        return RedirectResponse(f"/login?{urlencode(back)}", 303)
    response = error_page(request, status, message)
    response.headers.update(headers)
    return response


def _explained(error: Exception) -> tuple[int, str, Mapping[str, str]]:
    if isinstance(error, Refusal):
        return error.status, error.message, error.headers
    if isinstance(error, HTTPException):
        return error.status_code, error.detail, error.headers or {}
    if isinstance(error, RequestValidationError):
        causes = (f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())
        return 400, "; ".join(causes), {}
    if isinstance(error, UsageError | SourceError):
        return 400, error.message, {}
    log.error("%s", indented(str(error)))
    return 500, FAILED, {}
