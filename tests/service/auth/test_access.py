import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import httpx
import pytest
from click.testing import CliRunner

import ordcorpus
from ordcorpus.cli.main import cli
from ordcorpus.errors import StoreError, UsageError
from ordcorpus.ingest.identity.matching import Answers
from ordcorpus.service import checking, media
from ordcorpus.service.auth.login import Throttle
from ordcorpus.service.auth.users import SESSION_SECONDS, AccountUsers, Role
from ordcorpus.service.settings import served_corpora
from tests.support.helpers import eaf
from tests.support.serving import PASSWORD, SAMPLES, service, serving  # noqa: F401
from tests.support.waiting import PATIENCE, child_process

# ruff: noqa: F811


def test_a_program_needs_a_valid_token(service):
    client = service.client(None)
    for header in ("", "Bearer", "Bearer wrong", f"Basic {service.tokens['read']}"):
        answer = client.get("/api/speech/info", headers={"Authorization": header})
        assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert client.get(f"/api/speech/info?token={service.tokens['read']}").status_code == 401


def test_a_corpus_without_a_role_looks_like_none(service):
    client = service.client("nobody")
    hidden, absent = (client.get(f"/api/{name}/info") for name in ("speech", "spooch"))
    assert (hidden.status_code, hidden.text) == (404, absent.text.replace("spooch", "speech"))
    assert client.get("/api").json()["corpora"] == {}
    assert '"speech"' not in client.get("/api/openapi.json").text


def test_a_session_ends_at_log_out_and_is_no_token(service):
    browser = service.browser("read")
    [(name, session)] = browser.cookies.items()
    stolen = {"Cookie": f"{name}={session}"}
    assert service.client(None).get("/api", headers=stolen).json()["user"] == "read"
    as_token = {"Authorization": f"Bearer {session}"}
    assert service.client(None).get("/api", headers=as_token).status_code == 401
    browser.post("/logout")
    assert service.client(None).get("/api", headers=stolen).status_code == 401


def test_the_cookie_is_hidden_from_scripts_and_secure_behind_tls(service):
    form = {"name": " READ", "password": PASSWORD}
    answer = service.client(None).post("/login", data=form, headers={"X-Forwarded-Proto": "https"})
    assert {"HttpOnly", "SameSite=lax", "Secure"} <= set(answer.headers["set-cookie"].split("; "))


@pytest.mark.parametrize(
    ("asked", "given"),
    [("/api?a=1", "/api?a=1"), ("//x.invalid", "/"), ("/\\x.invalid", "/"), ("/\t/x.invalid", "/")],
)
def test_log_in_leads_only_to_our_own_pages(service, asked, given):
    form = {"name": "read", "password": PASSWORD, "next": asked}
    assert service.client(None).post("/login", data=form).headers["location"] == given


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_a_form_from_elsewhere_is_refused(service, headers):
    browser = service.browser()
    del browser.headers["Origin"]
    form = {"user": "nobody", "role": "read"}
    assert browser.post("/api/speech/roles", data=form, headers=headers).status_code == 403
    assert "nobody" not in browser.get("/api/speech/roles").json()


def test_an_administrator_gives_and_takes_roles(service):
    def give(user, role):
        return service.client().post("/api/speech/roles", data={"user": user, "role": role})

    assert give("nobody", "listen").json()["nobody"] == "listen"
    assert service.client("nobody").get("/api").json()["corpora"] == {"speech": "listen"}
    assert "nobody" not in give("nobody", "none").json()
    assert give("administer", "read").json() == {"error": "you cannot change your own role"}


def test_each_failure_past_the_free_ones_doubles_the_wait():
    now = [0.0]
    throttle, waits = Throttle(3, lambda: now[0]), []
    for _ in range(14):
        throttle.count("anna")
        waits.append(throttle.wait("anna"))
        now[0] += waits[-1]
        assert throttle.wait("anna") == throttle.wait("boris") == 0
    assert waits == [0, 0, 2, 4, 8, 16, 32, 64, 128, 256, 512, 900, 900, 900]
    now[0] += 3600
    throttle.count("anna")
    assert throttle.wait("anna") == 0


def test_repeated_log_ins_are_slowed_even_with_the_right_password(service, monkeypatch):
    monkeypatch.setattr(service.app.state.throttles, "names", Throttle(2, lambda: 0))
    tries = [("listen", "a"), ("Listen", "b"), ("listen", PASSWORD), ("read", PASSWORD)]
    answers = [
        service.client(None).post("/login", data={"name": n, "password": p}) for n, p in tries
    ]
    assert [answer.status_code for answer in answers] == [401, 401, 429, 303]
    assert answers[2].headers["Retry-After"] == "2"


@pytest.fixture
def user(tmp_path):
    def run(*words, password=PASSWORD):
        words = ["user", *words, "--accounts", str(tmp_path / "accounts.db")]
        return CliRunner().invoke(cli, words, input=f"{password}\r\n", catch_exceptions=False)

    return run


def test_the_first_account_makes_the_folder_of_its_file(tmp_path):
    AccountUsers(path := tmp_path / "new" / "accounts.db", create=True).add("anna", PASSWORD)
    assert [account.name for account in AccountUsers(path).accounts()] == ["anna"]


def test_the_user_command_changes_what_a_running_service_sees(user, tmp_path):
    assert "at least 10 characters" in user("add", "Анна", password="short").stderr
    assert user("add", "Анна").exit_code == 0
    group = AccountUsers(tmp_path / "accounts.db")
    assert "already" in user("add", "анна").stderr
    user("role", "Анна", "data/speech.ordc", "Listen")
    token, session = user("token", "анна", "laptop").stdout.strip(), group.log_in("АННА", PASSWORD)
    assert group.with_token(token).roles == {"speech": Role.LISTEN}
    assert user("list", "--format", "csv").stdout.splitlines()[1] == "анна,speech=listen,laptop"
    stored = (tmp_path / "accounts.db").read_bytes()
    assert b"$argon2id$" in stored
    assert not any(secret.encode() in stored for secret in (token, session, PASSWORD))

    user("password", "анна", password="another long one")
    assert (group.with_session(session), group.log_in("анна", PASSWORD)) == (None, None)
    assert 'Did you mean "laptop"' in user("revoke", "анна", "lapto").stderr
    user("revoke", "анна", "laptop")
    assert group.with_token(token) is None

    session = group.log_in("анна", "another long one")
    user("remove", "анна")
    user("add", "анна")
    assert group.with_session(session) is None
    assert group.accounts() == [("анна", {}, [])]


def test_a_session_expires(tmp_path, monkeypatch):
    group = AccountUsers(tmp_path / "accounts.db", create=True)
    group.add("anna", PASSWORD)
    monkeypatch.setattr("time.time", lambda: 0)
    session = group.log_in("anna", PASSWORD)
    monkeypatch.setattr("time.time", lambda: SESSION_SECONDS - 1)
    assert group.with_session(session).name == "anna"
    monkeypatch.setattr("time.time", lambda: SESSION_SECONDS)
    assert group.with_session(session) is None


def test_other_files_are_not_taken_for_accounts(tmp_path, write):
    with pytest.raises(StoreError, match="not a database"):
        AccountUsers(write("notes.txt", "my notes " * 100))
    with closing(sqlite3.connect(tmp_path / "other.db")) as database:
        database.execute("CREATE TABLE mine (x)")
    with pytest.raises(UsageError, match="another program's"):
        AccountUsers(tmp_path / "other.db")
    AccountUsers(tmp_path / "later.db", create=True)
    with closing(sqlite3.connect(tmp_path / "later.db")) as database:
        database.execute("PRAGMA user_version = 1000")
    with pytest.raises(StoreError, match="newer ordcorpus"):
        AccountUsers(tmp_path / "later.db")


@pytest.mark.skipif(os.name == "nt", reason="Ctrl-C cannot be sent to one process")
def test_serve_prints_a_link_that_logs_in_and_stops_at_ctrl_c(service):
    target = service.settings.corpora["speech"].location.path
    command = [sys.executable, "-m", "ordcorpus", "serve", target, "--port", "0"]
    environment = os.environ | {"ORDCORPUS_TOKEN": "my own"}
    with child_process(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            link = next(line for line in server.stdout if line.startswith("http")).strip()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/login\?token=my\+own", link)
            with httpx.Client(base_url=link.partition("/login")[0], timeout=PATIENCE) as client:
                assert client.get("/login?token=wrong").status_code == 401
                assert client.get("/api").status_code == 401
                assert client.get("/api", headers={"Authorization": "Bearer my own"}).is_success
                assert client.get(link).headers["location"] == "/"
                assert client.get("/api").json()["corpora"] == {"speech": "administer"}
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0


def linking(url, relative=""):
    link = f'<MEDIA_DESCRIPTOR MEDIA_URL="{url}" RELATIVE_MEDIA_URL="{relative}"/>'
    header = f'<HEADER TIME_UNITS="milliseconds">{link}</HEADER>'
    text = eaf({"speech": [(0, 1, "well now"), (9000, 9001, "far past the end")]})
    return text.replace('<HEADER TIME_UNITS="milliseconds"/>', header)


@pytest.fixture
def sounds(tmp_path):
    for name in ("files/own.wav", "files/deep/inner.wav", "private.wav"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(SAMPLES / "ord" / "ordS03-02.wav", tmp_path / name)
    return tmp_path


@pytest.mark.parametrize("has_media", [False, True])
def test_a_link_reaches_nothing_outside_the_media_folder(sounds, write, has_media):
    if os.name != "nt":
        (sounds / "files" / "alias.wav").symlink_to(sounds / "private.wav")
    links = {
        "beside": ("file:///C:/elsewhere/own.wav",),
        "below": ("", "./deep/inner.wav"),
        "absolute": ((sounds / "private.wav").as_uri(),),
        "above": ("", "../private.wav"),
        "escaped": ("", "%2e%2e%2fprivate.wav"),
        "backslash": ("", "deep\\..\\..\\private.wav"),
        "symbolic": ("alias.wav",),
    }
    corpus = ordcorpus.open(sounds / "c.ordc", create=True)
    assert corpus.add([write(f"files/{n}.eaf", linking(*link)) for n, link in links.items()]).ok
    served = served_corpora([str(sounds / "c.ordc")], [str(sounds / "files")] * has_media)["c"]
    found = {name: media.recording_of(corpus, served, name) for name in links}
    assert {name: own.path.name for name, own in found.items() if own} == (
        {"beside": "own.wav"} | ({"below": "inner.wav"} if has_media else {})
    )


def test_a_copy_with_findings_does_not_tell_where_the_server_keeps_the_recording(sounds, write):
    corpus = ordcorpus.open(sounds / "c.ordc", create=True)
    corpus.add(write("files/talk.eaf", linking("own.wav")), speech_tier="speech")
    served = served_corpora([str(sounds / "c.ordc")], [])["c"]
    sent = write("sent/talk.eaf", linking("own.wav"))
    upload = checking.placed_upload(corpus, served, [sent], Answers())
    checking.checked_upload(corpus, served, upload, sounds / "served")
    corpus.check(annotate=sounds / "local")
    assert "files/own.wav" in (sounds / "local" / "talk.eaf").read_text("utf-8")
    assert "files/own.wav" not in (sounds / "served" / "talk.eaf").read_text("utf-8")


def test_an_upload_learns_nothing_through_its_links_and_a_correction_keeps_its_sound(sounds, write):
    corpus = ordcorpus.open(sounds / "c.ordc", create=True)
    corpus.add(write("files/talk.eaf", linking("own.wav")), speech_tier="speech")
    with serving(sounds / "c.ordc") as running:

        def send(action, text, name="../talk.eaf"):
            answer = running.client().post(f"/api/c/{action}", files={"file": (name, text)})
            assert str(sounds) not in answer.text and "ordcorpus-" not in answer.text
            return answer.json()

        def rules(link):
            return {row["rule"] for row in send("check", linking(link))["rows"]}

        assert rules("own.wav") == {"past-end"}
        assert rules(sounds / "private.wav") == rules(sounds / "absent.wav") == {"missing-media"}
        for word, status in (("then", "replaced"), ("again", "merged")):
            [row] = send("import?prefer=file", linking("own.wav").replace("now", word))["rows"]
            assert (row["file"], row["status"]) == ("talk.eaf", status)
        assert "talk.eaf: refused" in send("import", "<broken")["error"]
        assert "only transcripts" in send("import", "text", "talk.zip")["error"]
        served = running.settings.corpora["c"]
        assert len(corpus.search("well again")) == len(corpus.search("well")) == 1
        assert media.recording_of(corpus, served, "talk").path == sounds / "files" / "own.wav"
        [row] = send("import?new=true", linking("own.wav"), "new.eaf")["rows"]
        assert row["status"] == "imported"
        assert media.recording_of(corpus, served, "new") is None
