"""Invitations, passwords and tokens."""

import re
import time

from ordcorpus.service.auth import users
from tests.support.serving import PASSWORD, service  # noqa: F401

# ruff: noqa: F811

NEW = {"password": "another long one", "again": "another long one"}


def secret_for(service, user, action="invite", role="read"):
    form = {"action": action, "user": user, "role": role}
    page = service.browser().post("/corpus/speech/people", data=form).text
    return next(iter(re.findall(r"invitation\?secret=(\w+)", page)), None)


def accept(service, secret, **form):
    stranger = service.client(None)
    stranger.headers["Origin"] = service.url
    return stranger, stranger.post("/invitation", data={"secret": secret, **NEW, **form})


def test_an_invitation_works_once(service):
    secret = secret_for(service, "Anna", role="listen")
    assert accept(service, secret, again="a different one")[1].status_code == 400
    anna, answer = accept(service, secret)
    assert answer.status_code == 303
    assert anna.get("/api").json()["corpora"] == {"speech": "listen"}
    assert accept(service, secret)[1].status_code == 404


def test_it_is_no_log_in_and_ends_with_time_or_a_newer_one(service, monkeypatch):
    first, second = secret_for(service, "ben"), secret_for(service, "ben", "link")
    as_token = service.client(None).get("/api", headers={"Authorization": f"Bearer {second}"})
    assert (as_token.status_code, accept(service, first)[1].status_code) == (401, 404)
    later = time.time() + 8 * 24 * 3600
    monkeypatch.setattr(users.time, "time", lambda: later)
    assert accept(service, second)[1].status_code == 404


def test_no_link_opens_a_corpus_that_its_maker_does_not_administer(service):
    accounts = service.app.state.service.users
    accounts.add("carl", PASSWORD)
    accounts.set_role("carl", "other", users.Role.READ)
    assert secret_for(service, "carl") is None
    assert "carl" not in service.client().get("/api/speech/roles").json()
    assert secret_for(service, "carl", "role") is None
    assert service.client().get("/api/speech/roles").json()["carl"] == "read"
    assert secret_for(service, "carl", "link") is None
    assert secret_for(service, "nobody", "link") is None


def test_users_keep_their_own_passwords_and_tokens(service):
    service.app.state.service.users.add("dora", PASSWORD)
    dora, elsewhere = service.browser("dora"), service.browser("dora")
    for action in ("token", "password"):
        form = {"action": action, "current": "wrong", "label": "laptop", **NEW}
        assert dora.post("/account", data=form).status_code == 400
    page = dora.post("/account", data={"action": "token", "current": PASSWORD, "label": "laptop"})
    bearer = {"Authorization": "Bearer " + re.search(r'value="(\w{40})"', page.text)[1]}
    assert service.client(None).get("/api", headers=bearer).json()["user"] == "dora"
    dora.post("/account", data={"action": "revoke", "label": "laptop"})
    assert service.client(None).get("/api", headers=bearer).status_code == 401
    dora.post("/account", data={"action": "password", "current": PASSWORD, **NEW})
    assert [client.get("/api").status_code for client in (dora, elsewhere)] == [200, 401]


def test_a_link_from_another_corpus_does_not_come_to_open_this_one(service):
    accounts = service.app.state.service.users
    accounts.add("eve", PASSWORD)
    accounts.set_role("eve", "other", users.Role.READ)
    secret = accounts.new_invitation("eve")
    secret_for(service, "eve", "role")
    eve, _ = accept(service, secret)
    assert "speech" not in eve.get("/api").json()["corpora"]
    secret_for(service, "eve", "role")
    assert eve.get("/api").json()["corpora"] == {"speech": "read"}
