"""The pages on which administrators invite people, and users keep their passwords and tokens."""

import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from ordcorpus.errors import OrdcorpusError, UsageError
from ordcorpus.service.api.errors import Refusal
from ordcorpus.service.auth import invitations, login
from ordcorpus.service.auth.access import (
    AdministratorContext,
    CurrentUser,
    RequestContext,
    service_of,
)
from ordcorpus.service.auth.users import INVITATION_DAYS, AccountUsers, User, user_name
from ordcorpus.service.pages.address import Address
from ordcorpus.service.pages.rendering import corpus_page, render

Text = Annotated[str, Form()]

_LONGEST_LABEL = 60

router = APIRouter()


@router.get("/corpus/{corpus}/people")
def people_page(request_context: AdministratorContext) -> Response:
    return _people(request_context)


@router.post("/corpus/{corpus}/people")
def change_people(
    request_context: AdministratorContext,
    action: Annotated[Literal["invite", "role", "link"], Form()],
    user: Text = "",
    role: Text = "",
) -> Response:
    secret = None
    try:
        if action == "invite":
            secret = invitations.invite(request_context, user, role)
        elif action == "link":
            secret = invitations.new_invitation(request_context, user)
        else:
            invitations.set_role(request_context, user, role)
    except UsageError as error:
        return _people(request_context, error)
    link = secret and f"{request_context.request.base_url}invitation?secret={secret}"
    done = {"user": user_name(user), "role": role, "link": link}
    return _people(request_context, done=done)


def _people(
    request_context: RequestContext, error: OrdcorpusError | None = None, done: object = None
) -> Response:
    people = [
        (account, invitations.may_invite_again(request_context, account))
        for account in invitations.members(request_context)
    ]
    address = Address(request_context.name, "people")
    values = {"people": people, "done": done, "days": INVITATION_DAYS}
    return corpus_page(request_context, address, "people.html", error, **values)


@router.get("/invitation")
def invitation_page(request: Request, secret: str = "") -> Response:
    return _invitation(request, secret)


@router.post("/invitation")
async def accept_invitation(
    request: Request, secret: Text = "", password: Text = "", again: Text = ""
) -> Response:
    name = _invited(request, secret).name
    try:
        await asyncio.to_thread(_accounts(request).set_password, name, _twice(password, again))
    except UsageError as error:
        return _invitation(request, secret, error)
    request.app.state.throttles.names.forget(name)
    return await login.log_in(request, name, password)


def _invited(request: Request, secret: str) -> User:
    if (user := _accounts(request).with_invitation(secret)) is None:
        raise Refusal(404, "This link has been used, or is too old. Ask for a new one.")
    return user


def _invitation(request: Request, secret: str, error: OrdcorpusError | None = None) -> Response:
    values = {"name": _invited(request, secret).name, "secret": secret, "error": error}
    return render(request, None, "invitation.html", 400 if error else 200, **values)


@router.get("/account")
def account_page(request: Request, user: CurrentUser) -> Response:
    return _account(request, user)


@router.post("/account")
async def change_account(
    request: Request,
    user: CurrentUser,
    action: Annotated[Literal["password", "token", "revoke"], Form()],
    current: Text = "",
    password: Text = "",
    again: Text = "",
    label: Text = "",
) -> Response:
    users = _accounts(request)
    try:
        if action == "revoke":
            users.revoke_token(user.name, label)
            return RedirectResponse("/account", 303)
        # A computer that was left logged in must not be enough to keep the account.
        users.log_out(await login.session_for(request, user.name, current, "password"))
        if action == "token":
            if not 0 < len(label := " ".join(label.split())) <= _LONGEST_LABEL:
                raise UsageError(f"give the token a name of up to {_LONGEST_LABEL} characters")
            return _account(request, user, token=users.new_token(user.name, label))
        await asyncio.to_thread(users.set_password, user.name, _twice(password, again))
    except (UsageError, Refusal) as error:
        return _account(request, user, error)
    return await login.log_in(request, user.name, password, "/account?changed=password")


def _account(
    request: Request, user: User, error: OrdcorpusError | None = None, token: str | None = None
) -> Response:
    [own] = (account for account in _accounts(request).accounts() if account.name == user.name)
    values = {"tokens": own.tokens, "token": token, "error": error}
    is_changed = "changed" in request.query_params
    return render(
        request, user, "account.html", 400 if error else 200, **values, changed=is_changed
    )


def _accounts(request: Request) -> AccountUsers:
    if not isinstance(users := service_of(request).users, AccountUsers):
        raise Refusal(404, "This service has one user and no accounts.")
    return users


def _twice(password: str, again: str) -> str:
    if password != again:
        raise UsageError("the two passwords differ")
    return password
