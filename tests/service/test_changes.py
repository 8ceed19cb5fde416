"""Uploads and restorings through HTTP: no correction is lost, and no speech counts twice."""

import base64
import io
import json
import subprocess
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from threading import Event

import psutil
import pytest
from lxml import html

import ordcorpus
from ordcorpus.export.exporting import export
from ordcorpus.export.speech.documents import stored_document
from ordcorpus.index.manifest import read_manifest, unnamed_files
from ordcorpus.store.connect import transaction
from tests.support.helpers import eaf, one_after_another, textgrid
from tests.support.serving import serving
from tests.support.waiting import PATIENCE, until

_NUMBERS = count(1)


class Talk:
    """A new document of ten words that no other has, imported from a file."""

    def __init__(self, running, folder):
        number = next(_NUMBERS)
        self.name, self.corpus = f"talk{number}", running.corpus("c")
        self.words = [f"t{number}{letter}" for letter in "abcdefghij"]
        self.client, self.path = running.client("annotate"), folder / f"{self.name}.eaf"
        self.path.write_text(self.file(), "utf-8")
        assert self.corpus.add(self.path).ok

    def file(self, **changed):
        """The word that ends in each keyword's letter is changed to its value."""
        labels = [changed.get(word[-1], word) for word in self.words]
        return eaf({"speech": one_after_another(*labels)})

    def upload(self, content, name=None, status=200, **answers):
        files = {"file": (name or self.path.name, content)}
        answer = self.client.post("/api/c/import", files=files, data=answers)
        assert answer.status_code == status, answer.text
        assert "--" not in answer.text and tempfile.gettempdir() not in answer.text
        return answer.json()

    def submit(self, content, name=None, **fields):
        files = {"file": (name or self.path.name, content)}
        answer = self.client.post("/corpus/c/checks/import", files=files, data=fields)
        assert answer.status_code == 200, answer.text
        return html.fromstring(answer.text)

    def labels(self):
        return [a.value for a in self.corpus.document(self.name).tiers[0].annotations]


@pytest.fixture(scope="module")
def running(new_target, tmp_path_factory):
    ordcorpus.open(target := new_target(), create=True)
    accounts = tmp_path_factory.mktemp("accounts") / "accounts.db"
    with serving(f"c={target}", accounts=accounts) as service:
        yield service


@pytest.fixture
def talk(running, tmp_path):
    return Talk(running, tmp_path)


def statuses(answer):
    return [row["status"] for row in answer["rows"]]


def downloaded(client, document):
    answer = client.get("/api/c/export", params={"document": document})
    assert answer.status_code == 200, answer.text
    with zipfile.ZipFile(io.BytesIO(answer.content)) as archive:
        return {n: archive.read(n) for n in archive.namelist() if n != "provenance.json"}


def test_two_annotators_corrections_are_both_kept(talk):
    first = talk.upload(talk.file(a="one"))
    assert first["provenance"] == {"analysis": "import", "corpus": "c", "importer": "speech"}
    assert (statuses(first), first["total"], first["document"]) == (["replaced"], 1, talk.name)
    assert statuses(talk.upload(talk.file(b="two"))) == ["merged"]
    assert talk.labels() == ["one", "two", *talk.words[2:]]
    history = talk.client.get("/api/c/history", params={"document": talk.name}).json()["rows"]
    assert [(row["user"], row["action"]) for row in history[1:]] == [
        ("annotate", "replaced"),
        ("annotate", "merged"),
    ]


def test_a_retag_is_the_users_version_and_names_no_pipeline(talk, tmp_path):
    given = {"where": f"document={talk.name}", "lang": "de"}
    assert statuses(talk.client.post("/api/c/retag", params=given).json()) == ["retagged"]
    last = list(talk.corpus.history(talk.name))[-1]
    assert (last["user"], last["action"]) == ("annotate", "retagged")
    for name in ("tagger", "corrections"):
        refusal = talk.client.post("/api/c/retag", params={name: f"spacy:{tmp_path}"})
        assert refusal.status_code == 400 and name in refusal.json()["error"]


@pytest.mark.parametrize(("side", "word"), [("file", "mine"), ("corpus", "theirs")])
def test_a_clash_is_held_back_with_both_sides(talk, side, word):
    talk.upload(talk.file(a="theirs", b="two"))
    held = talk.upload(mine := talk.file(a="mine", c="three"), status=409)
    assert statuses(held) == ["held back"] and "prefer=file or prefer=corpus" in held["error"]
    [clash] = held["clashes"]
    assert (clash["before"], clash["in_corpus"], clash["in_file"]) == (
        talk.words[0],
        "theirs",
        "mine",
    )
    assert talk.labels()[:3] == ["theirs", "two", talk.words[2]]
    files = {"file": (talk.path.name, mine)}
    assert talk.client.post(f"/api/c/import?prefer={side}", files=files).is_success
    assert talk.labels()[:3] == [word, "two", "three"]


@pytest.mark.slow
@pytest.mark.parametrize("labels", [[], [(40, 41, "another"), (41, 42, "recording")]])
def test_an_upload_that_would_lose_the_document_is_held_back(talk, labels):
    held = talk.upload(other := eaf({"speech": labels}), status=409)
    assert "10" in held["error"] and "replace=true" in held["error"]
    assert talk.labels() == talk.words
    assert statuses(talk.upload(other, replace="true")) == ["replaced"]
    assert talk.labels() == [label for _, _, label in labels]
    restored = talk.client.post("/api/c/restore", data={"document": talk.name, "version": 1})
    assert statuses(restored.json()) == ["restored"]
    assert restored.json()["rows"][0]["file"] == talk.path.name
    assert talk.labels() == talk.words
    assert list(talk.corpus.history(talk.name))[-1]["user"] == "annotate"


def test_wrong_answers_are_refused_in_the_terms_of_the_api(talk):
    assert "drop new=true" in talk.upload(talk.file(), status=400, new=True, replace=True)["error"]
    assert "no document" in talk.upload(talk.file(), status=400, into="absent")["error"]
    assert "corpus" in talk.upload(talk.file(), status=400, prefer="mine")["error"]
    assert "unknown option" in talk.upload(talk.file(), status=400, prune=True)["error"]
    for fields, cause in (({"version": 2}, "only version 1"), ({}, "version is missing")):
        answer = talk.client.post("/api/c/restore", params={"document": talk.name, **fields})
        assert answer.status_code == 400 and cause in answer.json()["error"]


@pytest.mark.parametrize("pattern", ["{}_fixed.eaf", "{} (1).eaf", "[{}].eaf", "whatever.eaf"])
def test_a_renamed_upload_is_a_version(talk, pattern):
    before = len(talk.corpus.documents())
    assert talk.upload(talk.file(a="one"), pattern.format(talk.name))["document"] == talk.name
    assert (talk.labels()[0], len(talk.corpus.documents())) == ("one", before)


def test_the_download_of_a_renamed_file_is_a_version(talk):
    talk.path = talk.path.rename(talk.path.with_stem(f"renamed{talk.name}"))
    assert talk.corpus.add(talk.path).ok
    talk.name, before = talk.path.stem, len(talk.corpus.documents())
    [(name, content)] = downloaded(talk.client, talk.name).items()
    talk.upload(content.replace(talk.words[0].encode(), b"one"), name)
    assert (talk.labels()[0], len(talk.corpus.documents())) == ("one", before)


def test_a_textgrid_becomes_the_partner_of_an_elan_file(talk):
    talk.upload(textgrid({"phones": one_after_another("a", "b")}), f"{talk.name}.TextGrid")
    assert statuses(talk.upload(talk.file(a="one"))) == ["replaced"]
    assert downloaded(talk.client, talk.name).keys() == {talk.path.name, f"{talk.name}.TextGrid"}


def test_the_copy_with_findings_brings_no_findings_in(talk):
    files = {"file": (talk.path.name, talk.file(a="one  two"))}
    page = html.fromstring(talk.client.post("/corpus/c/checks", files=files).text)
    [link] = page.xpath("//a[@download=$name]/@href", name=talk.path.name)
    copy = base64.b64decode(link.partition(",")[2])
    assert b"ordcorpus findings" in copy
    talk.upload(copy.replace(b">one  two<", b">one<"))
    assert [tier.name for tier in talk.corpus.document(talk.name).tiers] == ["speech"]
    assert talk.labels()[0] == "one"


def form_of(page, path="//*[@id='upload']//form"):
    return {field.name: field.value for field in page.xpath(f"{path}//input[@type='hidden']")}


def buttons(page):
    return [
        (button.get("name"), button.get("value")) for button in page.xpath("//form/*/button[@name]")
    ]


@pytest.mark.parametrize("answer", [{}, {"replace": "true"}, {"prefer": "file"}, {"new": "true"}])
def test_reloading_the_page_changes_nothing(talk, answer):
    blank = html.fromstring(talk.client.get("/corpus/c/checks").text)
    fields = form_of(blank, "//main//form") | answer
    assert talk.submit(talk.file(a="mine"), **fields).xpath("//*[@class='success']")
    talk.upload(talk.file(a="newer"), replace="true", into=talk.name)
    revision = talk.corpus.info().provenance["revision"]
    assert "was imported once" in talk.submit(talk.file(a="mine"), **fields).text_content()
    from_an_earlier_start = fields | {"ticket": "0" * 32}
    talk.submit(talk.file(a="mine"), **from_an_earlier_start)
    assert talk.corpus.info().provenance["revision"] == revision


def test_a_choice_on_the_page_overrules_only_the_version_that_it_showed(talk):
    talk.upload(talk.file(a="theirs"))
    held = talk.submit(mine := talk.file(a="mine"))
    assert [cell.text_content() for cell in held.xpath("//tbody//td")][3:6] == [
        talk.words[0],
        "theirs",
        "mine",
    ]
    assert [name for name, _ in buttons(held)] == ["prefer", "prefer", "replace", "new"]
    assert "press “Take my side”" in held.text_content()
    talk.upload(talk.file(a="theirs", b="unseen"))
    again = talk.submit(mine, **form_of(held), replace="true")
    assert "your choice was not followed" in again.text_content()
    assert talk.labels()[:2] == ["theirs", "unseen"]
    done = talk.submit(mine, **form_of(again), prefer="file")
    assert talk.labels()[:2] == ["mine", "unseen"]
    history, differences = (talk.client.get(url) for url in done.xpath("//*[@id='upload']//@href"))
    assert len(html.fromstring(history.text).xpath("//tbody/tr")) == 4
    [change] = html.fromstring(differences.text).xpath("//tbody/tr")
    assert [cell.text_content() for cell in change][3:5] == ["theirs", "mine"]


def test_the_page_offers_the_documents_that_an_upload_could_be(talk):
    alike = talk.file(a="one", b="two", c="three")
    held = talk.submit(alike, "unknown.eaf")
    assert buttons(held) == [("into", talk.name), ("new", "true")]
    talk.submit(alike, "unknown.eaf", **form_of(held), into=talk.name)
    assert talk.labels()[:3] == ["one", "two", "three"]


def test_each_change_is_one_line_of_the_log(running, talk, caplog):
    odd = f'{talk.name}\n{{"user": "другой"}}\u2028\x85'
    talk.upload(talk.file(a="one"), f"{talk.name}\u2028fixed.eaf")
    talk.upload(eaf({"speech": []}), status=409)
    talk.client.post("/api/c/restore", data={"document": talk.name, "version": 1})
    talk.client.post("/api/c/restore", data={"document": odd, "version": 1})
    running.client().post("/api/c/roles", data={"user": "read", "role": "listen"})
    logged = [r.getMessage() for r in caplog.records if r.name == "ordcorpus.changes"]
    entries = list(map(json.loads, "\n".join(logged).splitlines()))
    assert [(e["user"], e["action"], e.get("document"), e.get("outcome")) for e in entries] == [
        ("annotate", "upload", talk.name, "replaced"),
        ("annotate", "upload", talk.name, "held back"),
        ("annotate", "restore", talk.name, "restored"),
        ("annotate", "restore", odd, "failed"),
        ("administer", "role", None, None),
    ]
    assert entries[0]["files"] == [f"{talk.name}\u2028fixed.eaf"]
    assert (entries[-1]["account"], entries[-1]["role"]) == ("read", "listen")
    assert all(entry["corpus"] == "c" and entry["time"].endswith("+00:00") for entry in entries)


def test_all_answer_while_others_upload(running, talk):
    def correct(user, letters):
        with running.client(user) as client:
            for letter in letters:
                files = {"file": (talk.path.name, talk.file(**{letter: letter * 3}))}
                assert client.post("/api/c/import", files=files).status_code == 200

    def read(user, method, address, **body):
        """Without a pause, so that an upload ends only if readers let it in."""
        with running.client(user) as client:
            while not all(writer.done() for writer in writers):
                answer = client.request(method, f"/api/c/{address}", **body)
                assert answer.status_code == 200, answer.text

    renamed = {"file": (f"{talk.name}_fixed.eaf", talk.file())}
    with ThreadPoolExecutor(6) as threads:
        writers = [
            threads.submit(correct, "annotate", "abc"),
            threads.submit(correct, "administer", "def"),
        ]
        readers = [
            threads.submit(read, "annotate", "GET", f"export?document={talk.name}"),
            threads.submit(read, "administer", "GET", "check"),
            threads.submit(read, "read", "GET", f"history?document={talk.name}"),
            threads.submit(read, "listen", "POST", "check", files=renamed),
        ]
        for job in (*writers, *readers):
            job.result(PATIENCE)
    assert talk.labels() == [*(letter * 3 for letter in "abcdef"), *talk.words[6:]]


def test_overlapping_readers_let_a_writer_into_duckdb(tmp_path):
    location = ordcorpus.open(tmp_path / "c.ordc", create=True)._subject().location
    entries, written = [], Event()

    def read():
        """Stays until another reader has come in, or for a second."""
        while not written.is_set():
            with transaction(location):
                entries.append(place := len(entries))
                latest = time.monotonic() + 1
                while len(entries) == place + 1 and time.monotonic() < latest:
                    time.sleep(0.01)

    def write():
        with transaction(location, write=True):
            written.set()

    with ThreadPoolExecutor(4) as threads:
        readers = [threads.submit(read) for _ in range(3)]
        try:
            until(lambda: len(entries) > 3)
            threads.submit(write).result(PATIENCE)
        finally:
            written.set()
    assert [reader.exception() for reader in readers] == [None] * 3


def test_a_whole_file_is_given_although_the_corpus_changed_a_moment_before(talk, tmp_path):
    before = talk.corpus.where(document=talk.name)._subject()
    talk.upload(corrected := talk.file(a="one"))
    assert stored_document(before, talk.name).tiers[0].annotations[0].value == "one"
    report = export(before, tmp_path / "out")
    assert (tmp_path / "out" / talk.path.name).read_text("utf-8") == corrected
    assert report.provenance["revision"] == talk.corpus.info().provenance["revision"]
    talk.corpus.remove(talk.name, force=True)
    assert [row["status"] for row in export(before, tmp_path / "later")] == ["refused"]


def mapped_files():
    workers = psutil.Process().children(recursive=True)
    servers = [worker for worker in workers if "ordcorpus.service" in " ".join(worker.cmdline())]
    return {
        Path(region.path).name.split()[0]
        for w in servers
        for region in w.memory_maps()
        if region.path
    }


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS does not list a process's mappings")
def test_nothing_of_a_removed_document_stays_in_the_service(target, tmp_path):
    ordcorpus.open(target, create=True)
    with serving(f"c={target}") as running:
        talk, served = Talk(running, tmp_path), running.app.state.service.corpora["c"]
        files, folder = {"file": (talk.path.name, talk.file())}, served.location.index_folder
        assert talk.client.post("/api/c/check", files=files).is_success
        old = {record.name for record in read_manifest(folder).files()}
        assert old <= mapped_files()
        assert not served.shelf or talk.name.encode() in served.shelf.read_bytes()
        command = [sys.executable, "-m", "ordcorpus", "remove", target, talk.name]
        subprocess.run(command, check=True, capture_output=True, timeout=PATIENCE)
        # As Windows leaves it, since it was mapped.
        (folder / min(old)).touch()
        until(lambda: old.isdisjoint(mapped_files()))
        until(lambda: not unnamed_files(folder, read_manifest(folder)))
        until(lambda: not served.shelf or not list(served.shelf.parent.iterdir()))
        assert "was removed" in talk.upload(talk.file(), status=409)["error"]
