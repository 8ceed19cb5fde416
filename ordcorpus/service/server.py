"""Listening on a port."""

import ipaddress
import os
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import cast
from urllib.parse import urlencode

import uvicorn
from fastapi import FastAPI

from ordcorpus.errors import UsageError, listing
from ordcorpus.index.publishing import current_index
from ordcorpus.service.app import create_app
from ordcorpus.service.settings import ServiceSettings

_USUAL_PORT = 8000
_SECONDS_TO_FINISH = 10


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Queries end at once. Imports and downloads get some seconds to finish."""
        cast(FastAPI, self.config.app).state.service.pool.is_stopping = True
        await super().shutdown(sockets)


def serve(
    settings: ServiceSettings, host: str, port: int | None, say: Callable[[str], None]
) -> None:
    app = create_app(settings, warm=True)
    for served in settings.corpora.values():
        current_index(served.location)
    with _listening(host, port) as listener:
        address, port = listener.getsockname()[:2]
        shown = "localhost" if ipaddress.ip_address(address).is_unspecified else address
        link = f"http://{f'[{shown}]' if ':' in shown else shown}:{port}/"
        if settings.token:
            link += f"login?{urlencode({'token': settings.token})}"
        if settings.folder:
            say(f"New corpora are kept in {settings.folder}.")
        names = listing(settings.corpora) or "no corpus yet"
        say(f"Serving {names}. Open this link, and press Ctrl-C to stop:")
        say(link)
        if not ipaddress.ip_address(address).is_loopback:
            say("Other computers can connect, and nothing is encrypted: use a TLS proxy.")
        # A log of requests would hold the token, and what each user looked for.
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        with suppress(KeyboardInterrupt):
            _Server(config).run([listener])


def _listening(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if port is None:
        with suppress(UsageError):
            return _listening(host, _USUAL_PORT)
    try:
        listener = socket.create_server((host, port or 0), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise UsageError(f"cannot listen on {host}, port {port or 'any'}: {cause}") from None
    # Connections inherit this. Without it, each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
