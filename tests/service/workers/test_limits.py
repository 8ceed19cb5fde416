"""Jobs end only when a test lets them, so nothing here depends on the machine's speed."""

import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import psutil
import pytest

import ordcorpus
from ordcorpus.service.auth.access import ReaderContext
from ordcorpus.service.workers import pool
from tests.support import service_jobs
from tests.support.serving import serving
from tests.support.waiting import PATIENCE, child_process, until


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    (folder / "one.txt").write_text("a rose is a rose")
    ordcorpus.open(folder / "small.ordc", create=True).add(folder / "one.txt")
    return folder / "small.ordc"


@contextmanager
def with_jobs(target, **options):
    async def job(visit: ReaderContext, name: str, folder: str):
        return await visit.run(getattr(service_jobs, name), folder)

    with serving(target, **options) as running:
        running.app.get("/api/{corpus}/jobs/{name}")(job)
        yield running


@pytest.fixture(scope="module")
def shared(small):
    with with_jobs(small, accounts=small.with_name("accounts.db")) as running:
        yield running


def ask(running, name, folder, user="read"):
    return running.client(user).get(f"/api/small/jobs/{name}", params={"folder": str(folder)})


def workers_in(folder):
    return [int(note.stem) for note in folder.glob("*.pid")]


def roses(running, user="read"):
    return running.client(user).get("/api/small/count?query=rose").json()["rows"][0]["hits"]


def test_a_query_is_stopped_at_the_time_limit_and_leaves_nothing(small, tmp_path):
    with with_jobs(small, seconds=2) as running:
        answer = ask(running, "wait", tmp_path)
    assert answer.status_code == 422
    assert "limit of 2 seconds" in answer.json()["error"]
    for note in tmp_path.glob("*.pid"):
        assert not psutil.pid_exists(int(note.stem))
        assert not Path(note.read_text()).exists()


def test_a_query_is_stopped_at_the_memory_limit(small, tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "_OWN_MEMORY", 0)
    with with_jobs(small, memory=190_000_000) as running:
        answer = ask(running, "hoard", tmp_path)
    assert answer.status_code == 422
    assert "more memory" in answer.json()["error"]


def test_a_large_query_is_stopped_when_the_machine_is_full(shared, tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "_LARGE_JOB", 190_000_000)
    monkeypatch.setattr(pool, "_LEAST_FREE_MEMORY", psutil.virtual_memory().total)
    assert "short of memory" in ask(shared, "hoard", tmp_path).json()["error"]


def test_a_query_is_stopped_when_its_client_leaves(shared, tmp_path):
    address = ("127.0.0.1", int(shared.url.rpartition(":")[2]))
    with socket.create_connection(address, timeout=PATIENCE) as client:
        client.sendall(
            f"GET /api/small/jobs/wait?folder={quote(str(tmp_path))} HTTP/1.1\r\n"
            f"Host: localhost\r\nAuthorization: Bearer {shared.tokens['read']}\r\n\r\n".encode()
        )
        until(lambda: workers_in(tmp_path))
    [worker] = workers_in(tmp_path)
    until(lambda: not psutil.pid_exists(worker))
    assert roses(shared) == 2


def test_one_users_endless_queries_do_not_block_another_user(shared, tmp_path):
    sent = pool.JOBS_OF_A_USER + 3
    with ThreadPoolExecutor(sent) as threads:
        try:
            heavy = [threads.submit(ask, shared, "wait", tmp_path) for _ in range(sent)]
            until(lambda: len(workers_in(tmp_path)) >= pool.JOBS_OF_A_USER)
            assert roses(shared, "listen") == 2
            assert len(workers_in(tmp_path)) == pool.JOBS_OF_A_USER
            assert not any(job.done() for job in heavy)
        finally:
            (tmp_path / "go").touch()
    assert [job.result().json() for job in heavy] == ["finished"] * sent


@pytest.mark.parametrize("job", ["die", "fail"])
def test_a_failure_tells_nothing_of_the_server_which_goes_on(shared, tmp_path, job):
    answer = ask(shared, job, tmp_path)
    assert answer.status_code == 500
    assert answer.json() == {"error": "The service failed to answer. Its log says why."}
    assert roses(shared) == 2


def test_an_upload_past_the_limit_is_refused_even_without_a_stated_length(small):
    table = b"x,y\n" + b"1,2\n" * 30_000
    with serving(small, upload=100_000) as running:
        client = running.client()
        request = client.build_request("POST", "/api/small/fit", files={"file": ("t.csv", table)})
        stated = client.send(request)
        kind = {"Content-Type": request.headers["Content-Type"]}
        chunked = client.post("/api/small/fit", content=iter([request.read()]), headers=kind)
        stranger = running.client(None).post("/login", data={"name": "x" * 50_000})
    assert (stated.status_code, chunked.status_code) == (413, 413)
    assert stated.json() == {"error": "An upload may have at most 0.1 MB."}
    assert stranger.status_code == 303


def test_an_import_by_another_process_shows_without_a_restart(target, write):
    ordcorpus.open(target, create=True).add(write("one.txt", "a rose is a rose"))
    command = [sys.executable, "-m", "ordcorpus", "import", target, write("two.txt", "one rose")]
    with serving(f"small={target}") as running:
        seen = [roses(running)]
        with child_process(command, stdout=subprocess.DEVNULL) as importing:
            while importing.poll() is None:
                seen.append(roses(running))
                time.sleep(0.1)
        seen.append(roses(running))
        described = running.client().get("/api/small/info").text
    assert seen == sorted(seen) and set(seen) == {2, 3}
    assert "postgresql" not in described and ".ordc" not in described
