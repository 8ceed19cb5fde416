"""The dependencies that say who asks, and let them at a corpus."""

import shutil
import tempfile
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Concatenate, ParamSpec, TypeVar

from fastapi import Depends, Request

from ordcorpus.api.corpus import Corpus
from ordcorpus.service.api.errors import Refusal
from ordcorpus.service.auth.users import AccountUsers, Role, SingleUser, User
from ordcorpus.service.settings import ServedCorpus, ServiceSettings
from ordcorpus.service.workers.pool import DisconnectCheck, Pool
from ordcorpus.service.workers.worker import Job
from ordcorpus.store.location import Folder

Arguments = ParamSpec("Arguments")
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Service:
    settings: ServiceSettings
    users: SingleUser | AccountUsers
    pool: Pool
    corpora: dict[str, ServedCorpus]
    """Those of the settings, and the ones that were made since."""
    scratch: Path

    def serve(self, served: ServedCorpus) -> ServedCorpus:
        if isinstance(served.location, Folder):
            served = replace(served, shelf=self.scratch / f"shelf-{len(self.corpora)}")
        self.corpora[served.name] = served
        return served


def service_of(request: Request) -> Service:
    return request.app.state.service


def cookie_name(request: Request) -> str:
    """Browsers share a host's cookies among its ports, and each port may be another service."""
    return f"ordcorpus-{(request.scope.get('server') or ('', 0))[1]}"


def known_user(request: Request) -> User | None:
    users = service_of(request).users
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return users.with_token(token.strip())
    session = request.cookies.get(cookie_name(request))
    return users.with_session(session) if session else None


def current_user(request: Request) -> User:
    if (user := known_user(request)) is None:
        message = "Log in, or send a valid token in the header Authorization: Bearer TOKEN."
        raise Refusal(401, message, {"WWW-Authenticate": "Bearer"})
    return user


CurrentUser = Annotated[User, Depends(current_user)]


def corpora_of(request: Request, user: User) -> dict[str, Role]:
    """The served corpora in which the user has a role."""
    names = list(service_of(request).corpora)
    return {name: user.roles[name] for name in names if name in user.roles}


@dataclass(frozen=True)
class RequestContext:
    """A user's request to a corpus, once their role has been checked."""

    request: Request
    user: User
    served: ServedCorpus

    @property
    def name(self) -> str:
        return self.served.name

    def may(self, role: Role) -> bool:
        return self.user.may(role, self.name)

    async def run(
        self, function: Callable[Concatenate[Corpus, Arguments], Outcome], *arguments: Any
    ) -> Outcome:
        """Call `function(corpus, *arguments)` in a worker, under the limits.

        Read the request's body first: looking whether the client has left would swallow it.
        """
        return await self._submit(function, arguments, self.request.is_disconnected)

    async def change(
        self, function: Callable[Concatenate[Corpus, Arguments], Outcome], *arguments: Any
    ) -> Outcome:
        """Like `run`, but it goes on if the client leaves."""
        return await self._submit(function, arguments, None)

    async def change_at_length(
        self, function: Callable[Concatenate[Corpus, Arguments], Outcome], *arguments: Any
    ) -> Outcome:
        """Like `change`, without the limit of time."""
        return await self._submit(function, arguments, None, has_time_limit=False)

    async def _submit(
        self,
        function: Callable[..., Outcome],
        arguments: tuple[Any, ...],
        has_left: DisconnectCheck | None,
        *,
        has_time_limit: bool = True,
    ) -> Outcome:
        service = service_of(self.request)
        memory = service.settings.limits.memory
        job = Job(self.served, memory, function, arguments, self.may(Role.LISTEN), has_time_limit)
        return await service.pool.run(job, self.user.name, has_left)


def demand(role: Role) -> Callable[..., Awaitable[RequestContext]]:
    async def request_context(request: Request, corpus: str, user: CurrentUser) -> RequestContext:
        # Without a role, one does not even learn that a corpus exists.
        if corpus not in corpora_of(request, user):
            raise Refusal(404, f'There is no corpus "{corpus}" that is open to you.')
        if not user.may(role, corpus):
            raise Refusal(
                403, f'This needs the role "{role}", and yours is "{user.roles[corpus]}".'
            )
        return RequestContext(request, user, service_of(request).corpora[corpus])

    return request_context


ReaderContext = Annotated[RequestContext, Depends(demand(Role.READ))]
ListenerContext = Annotated[RequestContext, Depends(demand(Role.LISTEN))]
AnnotatorContext = Annotated[RequestContext, Depends(demand(Role.ANNOTATE))]
AdministratorContext = Annotated[RequestContext, Depends(demand(Role.ADMINISTER))]


def _scratch() -> Iterator[Path]:
    folder = tempfile.mkdtemp(prefix="ordcorpus-")
    try:
        yield Path(folder)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


RequestFolder = Annotated[Path, Depends(_scratch)]
"""A folder that lasts until the response has been sent."""
