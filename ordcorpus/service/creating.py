"""Corpora that users make in the browser. They lie in the service's folder."""

import asyncio
import re

import ordcorpus
from ordcorpus.errors import UsageError
from ordcorpus.model.values import composed
from ordcorpus.service.api.errors import Refusal
from ordcorpus.service.auth.access import Service
from ordcorpus.service.auth.users import AccountUsers, Role, User
from ordcorpus.service.settings import CORPUS_SUFFIX, ServedCorpus
from ordcorpus.util.paths import is_unfit_for_windows

_NAME = re.compile(r"\w[\w-]{0,59}")


def may_create(service: Service, user: User) -> bool:
    is_administrator = not service.settings.accounts or Role.ADMINISTER in user.roles.values()
    return bool(service.settings.folder) and is_administrator


async def create_corpus(service: Service, user: User, typed: str) -> ServedCorpus:
    """Its maker administers it."""
    if not (folder := service.settings.folder):
        raise Refusal(403, "This service was started without a folder for new corpora.")
    if not may_create(service, user):
        raise Refusal(403, f'This needs the role "{Role.ADMINISTER}" in some corpus.')
    name = "-".join(composed(typed).split())
    if not _NAME.fullmatch(name) or is_unfit_for_windows(name):
        raise UsageError("a corpus's name is up to 60 letters, digits and hyphens")
    path = folder / f"{name}{CORPUS_SUFFIX}"
    try:
        if name.casefold() in map(str.casefold, _taken(service, user)):
            raise FileExistsError
        path.mkdir(parents=True)
    except FileExistsError:
        raise UsageError(f'the name "{name}" is taken; choose another') from None
    await asyncio.to_thread(ordcorpus.open, path, create=True)
    if isinstance(service.users, AccountUsers):
        service.users.set_role(user.name, name, Role.ADMINISTER)
    return service.serve(ServedCorpus.at(str(path)))


def _taken(service: Service, user: User) -> set[str]:
    """Roles go by a corpus's name, so those of one that is not served must not open a new one."""
    accounts = service.users.accounts() if isinstance(service.users, AccountUsers) else []
    with_roles = {name for account in accounts for name in account.roles}
    return {*service.corpora, *(n for n in with_roles if not user.may(Role.ADMINISTER, n))}
