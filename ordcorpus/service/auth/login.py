"""Logging in and out."""

import asyncio
import math
import re
import time
from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from ordcorpus.errors import counted
from ordcorpus.service.api.errors import Refusal
from ordcorpus.service.auth.access import cookie_name, service_of
from ordcorpus.service.auth.users import SESSION_SECONDS, SingleUser, user_name
from ordcorpus.service.pages.rendering import login_page

_LONGEST_WAIT = 900
_REMEMBERED_SECONDS = 3600
_FREE_TRIES_AT_A_NAME, _FREE_TRIES_FROM_AN_ADDRESS = 5, 30

router = APIRouter(include_in_schema=False)


class Throttle:
    """After some free failures, each doubles the wait. An hour without one clears them."""

    def __init__(self, free: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._free, self._clock = free, clock
        self._tries: dict[str, tuple[int, float]] = {}

    def wait(self, key: str) -> int:
        count, last = self._tries.get(key, (0, 0))
        if count < self._free:
            return 0
        pause = min(2 ** (count - self._free + 1), _LONGEST_WAIT)
        return max(math.ceil(last + pause - self._clock()), 0)

    def count(self, key: str) -> None:
        now = self._clock()
        self._tries = {
            k: tries for k, tries in self._tries.items() if tries[1] > now - _REMEMBERED_SECONDS
        }
        self._tries[key] = (self._tries.get(key, (0, 0))[0] + 1, now)

    def forget(self, key: str) -> None:
        self._tries.pop(key, None)


class LoginThrottles:
    def __init__(self) -> None:
        self.names = Throttle(_FREE_TRIES_AT_A_NAME)
        self.addresses = Throttle(_FREE_TRIES_FROM_AN_ADDRESS)
        # Many tries at once would all be heard before the first had failed, at 64 MB each.
        self.turn = asyncio.Lock()


def _local_page(address: str) -> str:
    return address if re.fullmatch(r"/(?![/\\])[^\x00-\x20]*", address) else "/"


@router.get("/login")
async def login_form(
    request: Request, next: str = "/", token: str | None = None, unsent: str = ""
) -> Response:
    """The one user's link carries the token, which the redirection takes out of sight."""
    if token is not None and isinstance(service_of(request).users, SingleUser):
        return await log_in(request, "", token, next)
    message = "You were logged out, so nothing was sent or changed. Log in, and then do it again."
    return _form(request, next, message if unsent else "")


@router.post("/login")
async def log_in(
    request: Request,
    name: Annotated[str, Form()] = "",
    password: Annotated[str, Form()] = "",
    next: Annotated[str, Form()] = "/",
) -> Response:
    what = "token" if isinstance(service_of(request).users, SingleUser) else "name or password"
    try:
        session = await session_for(request, name, password, what)
    except Refusal as refusal:
        refused = _form(request, next, refusal.message, refusal.status)
        refused.headers.update(refusal.headers)
        return refused
    response = RedirectResponse(_local_page(next), 303)
    is_secure = request.url.scheme == "https"
    response.set_cookie(
        cookie_name(request), session, SESSION_SECONDS, secure=is_secure, httponly=True
    )
    return response


async def session_for(request: Request, name: str, password: str, what: str) -> str:
    """Wherever a password is asked for, a wrong one counts against the same tries."""
    users, throttles = service_of(request).users, request.app.state.throttles
    address = request.client.host if request.client else ""
    key = "" if isinstance(users, SingleUser) else user_name(name)[:100]
    async with throttles.turn:
        if wait := max(throttles.names.wait(key), throttles.addresses.wait(address)):
            message = f"Too many tries. Wait {counted(wait, 'second')}."
            raise Refusal(429, message, {"Retry-After": str(wait)})
        session = await asyncio.to_thread(users.log_in, name, password)
        if session is None:
            throttles.names.count(key)
            throttles.addresses.count(address)
            raise Refusal(401, f"Wrong {what}.")
    throttles.names.forget(key)
    return session


@router.post("/logout")
def log_out(request: Request) -> Response:
    service_of(request).users.log_out(request.cookies.get(cookie_name(request), ""))
    response = RedirectResponse("/login", 303)
    response.delete_cookie(cookie_name(request))
    return response


def _form(request: Request, next: str, message: str = "", status: int = 200) -> Response:
    has_accounts = not isinstance(service_of(request).users, SingleUser)
    return login_page(
        request, next=_local_page(next), message=message, status=status, has_accounts=has_accounts
    )
