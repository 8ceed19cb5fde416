"""The application: the API and the pages, behind one guard."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.exceptions import HTTPException

from ordcorpus.errors import OrdcorpusError, QueryError, SourceError, UsageError, log
from ordcorpus.service import pages
from ordcorpus.service.api import routes
from ordcorpus.service.api.errors import Refusal, indented
from ordcorpus.service.auth import login
from ordcorpus.service.auth.access import Service
from ordcorpus.service.auth.middleware import SecurityMiddleware, refuse_cross_site
from ordcorpus.service.auth.users import AccountUsers, SingleUser
from ordcorpus.service.pages.form_tokens import FormTokens
from ordcorpus.service.pages.manual import Manual
from ordcorpus.service.pages.rendering import error_page
from ordcorpus.service.settings import ServiceSettings
from ordcorpus.service.warmup import keep_origins, warm_up
from ordcorpus.service.wording import API
from ordcorpus.service.workers.pool import Pool
from ordcorpus.service.workers.worker import FAILED
from ordcorpus.store.location import Folder


def create_app(settings: ServiceSettings, *, warm: bool = False) -> FastAPI:
    """With `warm`, workers are started before the first request instead of by it."""
    users: SingleUser | AccountUsers
    if settings.accounts:
        users = AccountUsers(settings.accounts)
    elif settings.token:
        users = SingleUser(settings.token, settings.corpora)
    else:
        raise UsageError("the service needs a token or accounts")
    pool, temporary = Pool(settings.limits), TemporaryDirectory(prefix="ordcorpus-")
    corpora = {
        name: replace(served, shelf=Path(temporary.name, str(number)))
        for number, (name, served) in enumerate(settings.corpora.items())
        if isinstance(served.location, Folder)
    }
    settings = replace(settings, corpora={**settings.corpora, **corpora})

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with temporary:
            if warm:
                await warm_up(pool, settings)
            keeping = asyncio.create_task(keep_origins(pool, settings, ahead=warm))
            yield
            keeping.cancel()
            await pool.close()

    # FastAPI's own reference pages load their scripts from another site.
    app = FastAPI(lifespan=lifespan, openapi_url=None, dependencies=[Depends(refuse_cross_site)])
    app.state.service, app.state.throttles = Service(settings, users, pool), login.LoginThrottles()
    app.state.tickets = FormTokens()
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
        wanted = request.url.path + (f"?{request.url.query}" if request.url.query else "")
        back = f"?{urlencode({'next': wanted})}" if request.method == "GET" else ""
        return RedirectResponse(f"/login{back}", 303)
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
