"""The service with the programs around it: Caddy, PostgreSQL, Firefox and LibreOffice."""

import csv
import shutil
import socket
import ssl
import subprocess
from contextlib import suppress

import httpx
import pytest
from marionette_driver import By, Keys
from marionette_driver.marionette import Marionette

import ordcorpus
from tests.conftest import missing
from tests.support.helpers import rows
from tests.support.serving import PASSWORD, SAMPLES, service, serving  # noqa: F401
from tests.support.waiting import PATIENCE, until

# ruff: noqa: F811


def program(*names, package):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or missing(f"install {names[0]} (on Debian: apt-get install {package})")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.mark.parametrize("new_target", ["postgresql"], indirect=True)
def test_a_group_works_on_postgresql_behind_caddy(new_target, tmp_path, write):
    caddy, target, port = program("caddy", package="caddy"), new_target(), free_port()
    ordcorpus.open(target, create=True)
    with serving(f"speech={target}", accounts=tmp_path / "accounts.db") as running:
        # The manual's Caddyfile, with a certificate of Caddy's own and only this port.
        options = "admin off\nskip_install_trust\nauto_https disable_redirects\n"
        site = f"bind 127.0.0.1\ntls internal\nreverse_proxy {running.url}\n"
        settings = write("Caddyfile", f"{{\n{options}}}\nlocalhost:{port} {{\n{site}}}\n")
        homes = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(tmp_path))
        command = [caddy, "run", "--config", settings]
        with subprocess.Popen(command, env=homes, stderr=subprocess.DEVNULL) as proxy:
            try:
                work_through(f"https://localhost:{port}", tmp_path / "caddy/pki/authorities/local")
            finally:
                proxy.terminate()
        assert rows(running.corpus().history("ordS03-02"), "user") == ["administer"] * 2


def work_through(url, authority):
    def connected():
        with suppress(OSError, httpx.TransportError):
            trust = ssl.create_default_context(cafile=authority / "root.crt")
            httpx.get(url, verify=trust, trust_env=False)
            return clients.append(httpx.Client(base_url=url, verify=trust, trust_env=False)) or True

    clients = []
    until(connected)
    client = clients[0]
    client.timeout, client.headers["Origin"] = PATIENCE, url
    logging_in = client.post("/login", data={"name": "administer", "password": PASSWORD})
    assert "Secure" in logging_in.headers["set-cookie"]

    def is_idle():
        return 'id="running"' not in client.get("/corpus/speech/add").text

    files = [("file", (p.name, p.read_bytes())) for p in (SAMPLES / "ord").glob("ordS03-02*")]
    client.post("/corpus/speech/add/files", files=files)
    until(is_idle)
    client.post("/corpus/speech/add", data={"action": "import", "importer": "ord"})
    until(is_idle)
    assert client.get("/api/speech/kwic?query=пирог").json()["total"] == 1
    assert (
        client.get("/corpus/speech/sound?document=ordS03-02&start=0&end=1").content[:4] == b"RIFF"
    )
    edited = (SAMPLES / "ord" / "ordS03-02.eaf").read_text("utf-8").replace("чай с", "обед с")
    upload = client.post("/corpus/speech/checks/import", files={"file": ("ordS03-02.eaf", edited)})
    assert "is at version 2" in upload.text
    form = {"action": "invite", "user": "anna", "role": "read"}
    assert f"{url}/invitation?secret=" in client.post("/corpus/speech/people", data=form).text
    foreign = {"Origin": "https://elsewhere.example"}
    assert client.post("/corpus/speech/people", data=form, headers=foreign).status_code == 403


def test_firefox_searches_and_opens_a_context(service, tmp_path):
    firefox = program("firefox-esr", "firefox", package="firefox-esr")
    options = {"gecko_log": str(tmp_path / "log"), "workspace": str(tmp_path), "headless": True}
    browser = Marionette(bin=firefox, port=free_port(), startup_timeout=PATIENCE, **options)
    try:
        browser.start_session()
        browser.timeout.implicit = PATIENCE

        def element(selector):
            return browser.find_element(By.CSS_SELECTOR, selector)

        browser.navigate(service.url)
        element("[name=name]").send_keys("listen")
        element("[name=password]").send_keys(PASSWORD, Keys.ENTER)
        element("#query").send_keys("пирог", Keys.ENTER)
        assert element("#total").text == f"{len(service.corpus().search('пирог'))} lines"
        # Before the page's scripts have run, the click would follow the link to another page.
        until(lambda: browser.execute_script("return document.readyState") == "complete")
        element(".line:has(.sound) .match a").click()
        assert "а пирог ?" in element(".opened .timeline").text
        until(lambda: element(".spectrum img").get_property("naturalWidth"))
    finally:
        browser.instance.close(clean=True)


def test_libreoffice_opens_the_downloads(service, tmp_path):
    office = [program("soffice", package="libreoffice-calc-nogui libreoffice-writer-nogui")]
    office += [f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    client, query = service.browser(), '"@" | "вот"'
    expected = rows(service.corpus().search(query).kwic(context=12), "left", "match")
    for format, target in (
        ("xlsx", "csv:Text - txt - csv (StarCalc):44,34,76"),
        ("docx", "txt:Text (encoded):UTF8"),
    ):
        download = client.get(
            "/corpus/speech/download/search", params={"query": query, "format": format}
        )
        (path := tmp_path / f"lines.{format}").write_bytes(download.content)
        command = [*office, "--convert-to", target, "--outdir", tmp_path, path]
        subprocess.run(command, check=True, capture_output=True, timeout=PATIENCE)
    with (tmp_path / "lines.csv").open(encoding="utf-8", newline="") as file:
        assert [(row["left"], row["match"]) for row in csv.DictReader(file)] == expected
    text = (tmp_path / "lines.txt").read_text("utf-8")
    assert all(left in text for left, _ in expected) and len(expected) > 20
