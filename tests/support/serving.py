"""A real server on loopback, with the sample corpus and a user for each role."""

import shutil
import socket
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field

import httpx
import pytest
import uvicorn

import ordcorpus
from ordcorpus.service.app import create_app
from ordcorpus.service.auth.users import AccountUsers, Role
from ordcorpus.service.settings import Limits, ServiceSettings, served_corpora
from tests.support.paths import SAMPLE_DATA
from tests.support.waiting import PATIENCE, join, until

SAMPLES = SAMPLE_DATA
PASSWORD = "correct horse battery"
USERS = ("nobody", *map(str, Role))
"""Each is called by their role."""


@dataclass
class Running:
    url: str
    app: object
    settings: ServiceSettings
    tokens: dict = field(default_factory=dict)

    def client(self, user="administer"):
        """A program with that user's token or, with None, a stranger."""
        token = self.tokens.get(user, self.settings.token)
        headers = {"Authorization": f"Bearer {token}"} if user else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=PATIENCE, trust_env=False)

    def browser(self, user="administer"):
        """A client that has logged in by the form."""
        client = self.client(None)
        client.headers["Origin"] = self.url
        form = {"name": user, "password": self.settings.token or PASSWORD}
        assert client.post("/login", data=form).status_code == 303
        return client

    def corpus(self, name="speech"):
        return ordcorpus.Corpus(self.app.state.service.corpora[name].location)


@contextmanager
def serving(
    *targets,
    media=(),
    accounts=None,
    folder=None,
    token="the-one-user's-token",
    warm=False,
    **limits,
):
    """`accounts` is a file to make, with a user for each role in every corpus."""
    corpora = served_corpora(list(map(str, targets)), list(map(str, media)))
    tokens = {}
    if accounts:
        group = AccountUsers(accounts, create=True)
        for name, role in zip(USERS, (None, *Role), strict=True):
            group.add(name, PASSWORD)
            tokens[name] = group.new_token(name, "tests")
            for corpus in corpora:
                group.set_role(name, corpus, role)
    settings = ServiceSettings(
        corpora, None if accounts else token, accounts, Limits(**limits), folder
    )
    app = create_app(settings, warm=warm)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        until(lambda: server.started or not thread.is_alive())
        assert server.started
        try:
            yield Running(f"http://127.0.0.1:{listener.getsockname()[1]}", app, settings, tokens)
        finally:
            server.should_exit = True
            join(thread)


def speech_corpus(folder):
    """Imports a copy of the sample recordings, which it leaves in `folder`/ord."""
    files = shutil.copytree(SAMPLES / "ord", folder / "ord")
    report = ordcorpus.open(folder / "speech.ordc", create=True).add(
        sorted([*files.glob("*.eaf"), *files.glob("*.TextGrid")]),
        importer="ord",
        metadata=files / "episodes.csv",
        speakers=files / "speakers.csv",
    )
    assert report.ok, report
    return folder / "speech.ordc"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """The corpus "speech" with its recording, for a group."""
    folder = tmp_path_factory.mktemp("served")
    target = speech_corpus(folder)
    with serving(
        target, media=[folder / "ord"], accounts=folder / "accounts.db", folder=folder
    ) as running:
        yield running
