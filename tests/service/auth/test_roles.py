"""Every route of the application, pages included, with every role."""

import re

import pytest
from fastapi.routing import iter_route_contexts

from ordcorpus.service.auth.users import Role
from tests.support.serving import SAMPLES, USERS, service  # noqa: F401
from tests.support.waiting import until

# ruff: noqa: F811

ANYONE, ANY_USER = -1, 0
_STRETCH = "?document=ordS03-02&start=1&end=2"
# The least that a route needs, and what fills its address so that it answers.
ROUTES = {
    "GET /login": (ANYONE, ""),
    "POST /login": (ANYONE, ""),
    "POST /logout": (ANYONE, ""),
    "GET /static/{name}": (ANYONE, ""),
    "GET /invitation": (ANYONE, ""),
    "POST /invitation": (ANYONE, ""),
    "GET /": (ANY_USER, ""),
    "GET /account": (ANY_USER, ""),
    "POST /account": (ANY_USER, ""),
    "POST /corpora": (Role.ADMINISTER, ""),
    "GET /manual/{page:path}": (ANY_USER, ""),
    "GET /api": (ANY_USER, ""),
    "GET /api/openapi.json": (ANY_USER, ""),
    "GET /api/{corpus}/{command}": (Role.READ, ""),
    "POST /api/{corpus}/{command}": (Role.READ, ""),
    "POST /api/{corpus}/check": (Role.READ, ""),
    "GET /api/{corpus}/check": (Role.READ, ""),
    "GET /api/{corpus}/coverage": (Role.READ, ""),
    "GET /api/{corpus}/export": (Role.ANNOTATE, ""),
    "POST /api/{corpus}/import": (Role.ANNOTATE, ""),
    "POST /api/{corpus}/restore": (Role.ANNOTATE, "?document=ordS04-01&version=1"),
    "POST /api/{corpus}/retag": (Role.ANNOTATE, ""),
    "GET /api/{corpus}/roles": (Role.ADMINISTER, ""),
    "POST /api/{corpus}/roles": (Role.ADMINISTER, ""),
    "GET /corpus/{corpus}/": (Role.READ, ""),
    "GET /corpus/{corpus}/analyses": (Role.READ, ""),
    "GET /corpus/{corpus}/context": (Role.READ, _STRETCH),
    "GET /corpus/{corpus}/sound": (Role.LISTEN, _STRETCH),
    "GET /corpus/{corpus}/spectrogram": (Role.LISTEN, "?document=ordS03-02&from=1&to=2"),
    "GET /corpus/{corpus}/query": (Role.READ, ""),
    "POST /corpus/{corpus}/codes": (Role.ANNOTATE, ""),
    "GET /corpus/{corpus}/documents": (Role.READ, ""),
    "GET /corpus/{corpus}/document": (Role.READ, _STRETCH),
    "POST /corpus/{corpus}/document/restore": (Role.ANNOTATE, ""),
    "POST /corpus/{corpus}/document/remove": (Role.ADMINISTER, ""),
    "GET /corpus/{corpus}/add": (Role.ADMINISTER, ""),
    "POST /corpus/{corpus}/add": (Role.ADMINISTER, ""),
    "POST /corpus/{corpus}/add/files": (Role.ADMINISTER, ""),
    "GET /corpus/{corpus}/people": (Role.ADMINISTER, ""),
    "POST /corpus/{corpus}/people": (Role.ADMINISTER, ""),
    "GET /corpus/{corpus}/checks": (Role.READ, ""),
    "GET /corpus/{corpus}/checks/corpus": (Role.READ, ""),
    "GET /corpus/{corpus}/files": (Role.ANNOTATE, "?document=ordS03-02"),
    "POST /corpus/{corpus}/checks": (Role.READ, ""),
    "POST /corpus/{corpus}/checks/import": (Role.ANNOTATE, ""),
    "GET /corpus/{corpus}/download/{view:path}": (Role.READ, "?query=ну&format=csv"),
    "GET /corpus/{corpus}/{view:path}": (Role.READ, ""),
}
_FORMS = {
    "POST /account": {"action": "revoke", "label": "none"},
    "POST /corpora": {"name": "a/b"},
    "POST /api/{corpus}/roles": {"user": "nobody", "role": "none"},
    "POST /corpus/{corpus}/people": {"action": "role", "user": "nobody", "role": "none"},
    "POST /corpus/{corpus}/codes": {"view": "query=a"},
    "POST /corpus/{corpus}/add": {"action": "clear"},
    "POST /corpus/{corpus}/document/restore": {"document": "ordS04-01", "version": 1, "current": 1},
    "POST /corpus/{corpus}/document/remove": {"document": "ordS04-01", "typed": "no"},
}
# So that they change nothing, these are sent wrong. Only who may use them is told what is wrong.
_SENT_WRONG = ("POST /account", "POST /corpora", "POST /corpus/{corpus}/document/remove")
_IN_PATHS = {
    "corpus": "speech",
    "command": "freq",
    "view": "search",
    "name": "absent.css",
    "page": "index.html",
}


def test_every_route_is_listed_here(service):
    routes = iter_route_contexts(service.app.routes)
    assert {f"{method} {own.path}" for own in routes for method in own.methods} == ROUTES.keys()


def outcome(answer):
    if answer.status_code == 401 or answer.headers.get("location", "").startswith("/login"):
        return "log in"
    return {200: "answered", 303: "answered", 403: "forbidden", 404: "hidden"}.get(
        answer.status_code, answer.status_code
    )


@pytest.mark.parametrize("way", ["client", "browser"])
@pytest.mark.parametrize("user", [None, *USERS])
def test_a_route_answers_only_the_roles_that_it_is_for(service, user, way):
    client = getattr(service, way if user else "client")(user)
    rank = USERS.index(user) if user else ANYONE
    transcript = SAMPLES / "ord" / "ordS04-01.eaf"
    seen, expected = {}, {}
    for route, (least, query) in ROUTES.items():
        if least == ANYONE:
            continue
        method, path = route.split()
        path, body = re.sub(r"{(\w+).*?}", lambda name: _IN_PATHS[name[1]], path), {}
        if route == "POST /api/{corpus}/{command}":
            path, query = "/api/speech/fit", "?model=poisson"
            body = {"files": {"file": ("t.csv", "x,count\n0,30\n1,40\n2,20\n3,10\n")}}
        elif route in _FORMS:
            body = {"data": _FORMS[route]}
        elif method == "POST" and not query:
            body = {"files": {"file": (transcript.name, transcript.read_bytes())}}
        seen[route] = outcome(client.request(method, path + query, **body))
        refusal = {ANYONE: "log in", ANY_USER: "hidden"}.get(rank, "forbidden")
        refusal = "forbidden" if refusal == "hidden" and "{corpus}" not in route else refusal
        expected[route] = refusal if rank < least else 400 if route in _SENT_WRONG else "answered"
        if route.endswith("add/files") and rank >= least:
            until(lambda: 'id="running"' not in client.get("/corpus/speech/add").text)
    assert seen == expected


def test_the_routes_for_anyone_tell_nothing_of_a_corpus(service):
    for route in (route for route, (least, _) in ROUTES.items() if least == ANYONE):
        method, path = route.format(name="..%2F..%2Fapp.py").split()
        answer = service.client(None).request(method, path)
        assert answer.status_code in (200, 303, 401, 404)
        assert "ordS0" not in answer.text and "/corpus/speech" not in answer.text
        assert "import" not in answer.text
        assert "default-src 'self'" in answer.headers["Content-Security-Policy"]
