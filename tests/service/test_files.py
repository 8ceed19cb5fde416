"""The ELAN and Praat files of a served corpus: corrected, checked, handed out and heard."""

import io
import json
import pickle
import re
import zipfile

import pytest
from lxml import html

import ordcorpus
from ordcorpus.index.publishing import writing
from tests.support.serving import SAMPLES, serving, speech_corpus
from tests.support.waiting import until

ORD = SAMPLES / "ord"
EPISODE = (ORD / "ordS03-02.eaf").read_text("utf-8")
GRID = (ORD / "ordS03-02.TextGrid").read_bytes()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return speech_corpus(tmp_path_factory.mktemp("files")).parent


@pytest.fixture(scope="module")
def running(folder):
    with serving(folder / "speech.ordc", warm=True, seconds=60) as own:
        yield own


def send(running, action, name, content):
    return running.client().post(f"/api/speech/{action}", files={"file": (name, content)})


@pytest.mark.parametrize(
    "stem",
    [
        *("ordS03-02 (1)", "ordS03-02(2)", "ORDS03-02", "ordS03-02 - Copy (2)"),
        *("ordS03-02 — копия", "ordS03-02 - コピー", "ordS03-02 copy 2", "ordS03-02 (1) (1)"),
    ],
)
def test_a_copy_that_a_browser_renamed_is_not_counted_beside_its_original(running, stem):
    answer = send(running, "import", f"{stem}.eaf", EPISODE).json()
    assert (answer["document"], answer["rows"][0]["status"]) == ("ordS03-02", "unchanged")
    assert len(running.corpus().documents()) == 8


def test_half_of_a_pair_is_checked_with_the_half_that_the_corpus_has(running, folder):
    alone = send(running, "check", "ordS03-02.TextGrid", GRID).json()
    assert alone["rows"] == []
    assert "the corpus's ordS03-02.eaf" in alone["notes"][1]
    changed = EPISODE.replace("пирог", "торт")
    found = send(running, "check", "ordS03-02.eaf", changed).json()
    assert {row["rule"] for row in found["rows"]} >= {"partner-mismatch"}
    shown = running.client().post(
        "/corpus/speech/checks", files={"file": ("ordS03-02.eaf", changed)}
    )
    offered = html.fromstring(shown.text).xpath("//a/@download")
    assert offered == ["ordS03-02.eaf", "ordS03-02-findings.xlsx"]


def test_a_corrected_file_is_checked_and_handed_out_under_its_own_name(running, folder):
    original = (ORD / "ordS01-01.eaf").read_text("utf-8")
    latin = original.replace("каша", "кaша", 1)
    assert send(running, "import", "ordS01-01.eaf", latin).is_success
    client = running.client()
    answer = client.get("/api/speech/check")
    assert [(row["file"], row["rule"]) for row in answer.json()["rows"]] == [
        ("ordS01-01.eaf", "look-alike")
    ]
    page = client.get("/corpus/speech/checks/corpus")
    assert "ordS01-01.eaf" in page.text
    for text in (answer.text, page.text):
        assert folder.name not in text
    assert client.get("/api/speech/check?where=document=ordS03-02").json()["rows"] == []

    zipped = client.get("/api/speech/export?document=ordS01-01&document=ordS03-02")
    with zipfile.ZipFile(io.BytesIO(zipped.content)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert folder.name.encode() not in files.pop("provenance.json")
    assert files == {
        "ordS01-01.eaf": latin.encode(),
        "ordS03-02.eaf": (ORD / "ordS03-02.eaf").read_bytes(),
        "ordS03-02.TextGrid": GRID,
    }
    assert client.get("/api/speech/export?document=absent").status_code == 400
    assert "unknown option" in client.get("/api/speech/export?media=/").text


def test_sound_and_checks_go_on_while_an_import_holds_the_store(running, folder, write):
    corpus, client = ordcorpus.open(folder / "speech.ordc"), running.client()
    assert corpus.add(write("more.txt", "one more")).ok
    revision = corpus.info().provenance["revision"]
    shelf = running.app.state.service.corpora["speech"].shelf
    until(lambda: shelf.exists() and pickle.loads(shelf.read_bytes())[0] == revision)
    stretch = "document=ordS03-02&start=1&end=2"
    with writing(corpus._subject().location, 1000):
        assert client.get(f"/corpus/speech/sound?{stretch}").content.startswith(b"RIFF")
        assert "<polygon" in client.get(f"/corpus/speech/context?{stretch}").text
        checked = send(running, "check", "ordS04-01.eaf", (ORD / "ordS04-01.eaf").read_bytes())
        assert checked.json()["rows"] == []
    corpus.remove("more")


def test_importing_the_old_folder_again_does_not_undo_a_correction(tmp_path):
    corpus = ordcorpus.open(tmp_path / "speech.ordc", create=True)
    pair = [ORD / "ordS03-02.eaf", ORD / "ordS03-02.TextGrid"]
    assert corpus.add(pair, importer="ord").ok
    with serving(tmp_path / "speech.ordc") as running:
        answer = send(running, "import", "ordS03-02.eaf", EPISODE.replace("пирог", "торт"))
    assert [(row["file"], row["status"]) for row in answer.json()["rows"]] == [
        ("ordS03-02.eaf", "replaced")
    ]
    assert [row["status"] for row in corpus.add(pair, importer="ord")] == ["unchanged"] * 2
    assert len(corpus.documents()) == 1
    corrected = corpus.where(document="ordS03-02")
    assert len(corrected.search("торт")) == 1
    assert len(corrected.annotations(tier="Phones")) == 40
    assert corpus.add(pair, importer="ord", replace=True).ok
    assert (len(corpus.search("торт")), len(corpus.search("пирог"))) == (0, 1)


FAULTY = (
    EPISODE.replace(">F6<", ">X9<")
    .replace("</TIME_ORDER>", '<TIME_SLOT TIME_SLOT_ID="far" TIME_VALUE="900000"/></TIME_ORDER>')
    .replace('"./ordS03-02.wav"', '"./sound.wav"')
)
FAULTY = re.sub(r'(TIME_SLOT_REF2=")\w+(">\s*<ANNOTATION_VALUE>вкусно !)', r"\1far\2", FAULTY)


def places(rows):
    return [(row["tier"], row["start"], row["rule"], row["message"]) for row in rows]


@pytest.mark.parametrize("state", ["on disk", "deleted", "only uploaded"])
def test_every_route_gives_the_same_findings(tmp_path, write, run, monkeypatch, state):
    """The working directory has a recording too, which belongs to no document."""
    sound, sheet = (ORD / "ordS03-02.wav").read_bytes(), ORD / "speakers.csv"
    monkeypatch.chdir(write("here/sound.wav", sound).parent)
    path, corpus = write("in/x.eaf", FAULTY), ordcorpus.open(tmp_path / "speech.ordc", create=True)
    if state != "only uploaded":
        write("in/sound.wav", sound)
    printed = run("check", path, "--as", "ord", "--speakers", sheet, "--format", "json").stdout
    expected = places(json.loads(printed))
    heard = "missing-media" if state == "only uploaded" else "past-end"
    assert {heard, "unknown-speaker"} <= {rule for _, _, rule, _ in expected}

    assert corpus.add(ORD / "ordS04-01.eaf", importer="ord", speakers=sheet).ok
    with serving(tmp_path / "speech.ordc") as running:
        if state == "only uploaded":
            assert send(running, "import", "x.eaf", FAULTY).is_success
            write("here/x.eaf", FAULTY)
        else:
            assert corpus.add(path, importer="ord").ok
            send(running, "import", "x.eaf", FAULTY + "\n")
        if state == "deleted":
            path.unlink()
        assert places(corpus.check()) == expected
        assert places(running.client().get("/api/speech/check").json()["rows"]) == expected
        for name in ("x.eaf", "x_fixed.eaf", "x (1).eaf"):
            answer = send(running, "check", name, FAULTY)
            assert places(answer.json()["rows"]) == expected
            assert {row["file"] for row in answer.json()["rows"]} == {name}
            page = running.client().post("/corpus/speech/checks", files={"file": (name, FAULTY)})
            shown = html.fromstring(page.text).xpath("//article/*[@class='place']/b/text()")
            assert shown == [rule for _, _, rule, _ in expected]
            assert tmp_path.name not in answer.text + page.text


def test_a_renamed_half_is_checked_with_its_document_s_partner(running):
    changed = EPISODE.replace("пирог", "торт")
    plain = send(running, "check", "ordS03-02.eaf", changed).json()
    renamed = send(running, "check", "ordS03-02_fixed.eaf", changed).json()
    assert "partner-mismatch" in {row["rule"] for row in renamed["rows"]}
    assert places(renamed["rows"]) == places(plain["rows"])
    assert renamed["provenance"]["document"] == "ordS03-02"


def test_a_recording_in_the_media_folder_is_measured_by_every_route(tmp_path, write):
    media = write("media/sound.wav", (ORD / "ordS03-02.wav").read_bytes()).parent
    corpus = ordcorpus.open(tmp_path / "speech.ordc", create=True)
    assert corpus.add(write("in/x.eaf", FAULTY), importer="ord").ok
    with serving(tmp_path / "speech.ordc", media=[media]) as running:
        whole = running.client().get("/api/speech/check").json()["rows"]
        assert whole == send(running, "check", "x.eaf", FAULTY).json()["rows"]
    assert {"past-end", "missing-media"} & {row["rule"] for row in whole} == {"past-end"}
