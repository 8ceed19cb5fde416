"""What holds for every request: no posts from other sites, a limit on size, and safe headers."""

import re
from urllib.parse import urlsplit

from fastapi import HTTPException, Request
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ordcorpus.service.api.errors import Refusal
from ordcorpus.service.auth.access import cookie_name, known_user, service_of
from ordcorpus.service.auth.users import Role

_STRANGERS_BYTES = 16_000
_ADDING = re.compile("/corpus/([^/]+)/add/files")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; media-src 'self' blob:; "
        "style-src 'self' 'unsafe-inline'; object-src 'none'; base-uri 'none'; "
        "form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}


def refuse_cross_site(request: Request) -> None:
    """Browsers say where a form was sent from, and no page can make them say otherwise."""
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return
    headers = request.headers
    if "sec-fetch-site" in headers:
        is_ours = headers["sec-fetch-site"] in ("same-origin", "none")
    elif "origin" in headers:
        is_ours = headers["origin"].partition("://")[2] == urlsplit(str(request.url)).netloc
    else:
        is_ours = cookie_name(request) not in request.cookies
    if not is_ours:
        raise Refusal(403, "This form was not sent from one of the service's own pages.")


class SecurityMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, received, most = Request(scope), 0, _STRANGERS_BYTES

        async def limited() -> Message:
            # FastAPI reads a form before it asks who sent it, and passes on only this error.
            nonlocal received, most
            message = await receive()
            received += len(message.get("body", b""))
            size = max(received, int(request.headers.get("content-length", 0)))
            if size > most == _STRANGERS_BYTES:
                if (user := known_user(request)) is None:
                    raise HTTPException(401, "Log in first.", {"WWW-Authenticate": "Bearer"})
                limits = service_of(request).settings.limits
                adding = _ADDING.fullmatch(scope["path"])
                may_add = adding and user.may(Role.ADMINISTER, adding[1])
                most = limits.addition if may_add else limits.upload
            if size > most:
                raise HTTPException(413, f"An upload may have at most {most / 1e6:g} MB.")
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                # Else Back would show a page after logging out, and a form as it was left.
                if not request.url.path.startswith(("/static/", "/manual/")):
                    headers.setdefault("Cache-Control", "no-store")
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await self._app(scope, limited, with_headers)
