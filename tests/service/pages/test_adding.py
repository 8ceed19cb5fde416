"""Making corpora, and adding and removing files, through the pages' own forms."""

import io
import re
import shutil
import zipfile

import pytest

import ordcorpus
from tests.support.helpers import eaf, rows
from tests.support.serving import SAMPLES, serving
from tests.support.waiting import until

TALK = eaf({"Ann": [(0, 1, "we went home at last")], "notes": [(0, 1, "a door is shut")]})


@pytest.fixture
def running(tmp_path):
    with serving(folder=tmp_path / "corpora") as running:
        assert running.browser().post("/corpora", data={"name": "mine"}).status_code == 303
        yield running


def finished(client):
    until(lambda: 'id="running"' not in client.get("/corpus/mine/add").text)
    return re.sub(r"\s+", " ", re.sub("<[^>]*>", " ", client.get("/corpus/mine/add").text))


def drop(client, **files):
    sent = [("file", (name.replace("_", "."), content)) for name, content in files.items()]
    assert client.post("/corpus/mine/add/files", files=sent).status_code == 303
    return finished(client)


def press(client, action, **fields):
    assert client.post("/corpus/mine/add", data={"action": action, **fields}).status_code == 303
    return finished(client)


def kept(running):
    folder = running.app.state.service.corpora["mine"].location.files_folder
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_nothing_is_stored_until_the_choice_of_tiers_is_accepted(running):
    client, corpus = running.browser(), running.corpus("mine")
    assert "talk.eaf would be imported 5 words" in drop(client, talk_eaf=TALK)
    assert "would be imported 4 words" in press(client, "preview", speech_tier="notes")
    assert (len(corpus.documents()), kept(running)) == (0, {})
    press(client, "import", speech_tier="notes")
    assert rows(corpus.history("talk"), "user", "words") == [("owner", 4)]
    assert "waiting" not in press(client, "import")


def test_a_file_that_stays_out_leaves_the_earlier_one_in_place(running):
    client = running.browser()
    drop(client, talk_eaf=TALK)
    press(client, "import")
    drop(client, talk_eaf="<broken", story_txt="So it goes.")
    assert "1 file waiting" in press(client, "import", replace="true")
    assert kept(running) == {"talk.eaf": TALK.encode(), "story.txt": b"So it goes."}
    assert "waiting" not in press(client, "clear")


def test_a_removal_erases_what_was_added_with_it(running):
    client, sound = running.browser(), (SAMPLES / "ord" / "ordS03-02.wav").read_bytes()
    sheet = "document,place\ntalk,Leeds\nstory,York\n"
    drop(client, talk_eaf=TALK, talk_wav=sound, story_txt="So it goes.", places_csv=sheet)
    press(client, "import", **{"sheet.places.csv": "metadata"})
    assert rows(running.corpus("mine").documents(), "place") == ["York", "Leeds"]
    assert client.get("/corpus/mine/sound?document=talk&start=0&end=1").status_code == 200
    for typed, status, left in (("story", 400, 3), ("talk", 303, 1)):
        answer = client.post(
            "/corpus/mine/document/remove", data={"document": "talk", "typed": typed}
        )
        assert (answer.status_code, len(kept(running))) == (status, left)
    answer = client.post("/corpus/mine/document/remove", data={"document": "*", "typed": "*"})
    assert answer.status_code == 400
    assert rows(running.corpus("mine").documents(), "document") == ["story"]


def test_no_importer_is_a_file_of_the_servers(running, write):
    client, own = running.browser(), write("own.toml", 'extends = "text"')
    drop(client, story_txt="So it goes.")
    answer = client.post("/corpus/mine/add", data={"action": "import", "importer": str(own)})
    assert answer.status_code == 400 and "There is no importer" in answer.text


@pytest.mark.parametrize("name", ["", "../up", "a/b", "con", "MINE", "x" * 61])
def test_a_new_corpus_has_a_plain_and_free_name(running, name):
    assert running.browser().post("/corpora", data={"name": name}).status_code == 400
    assert [path.name for path in running.settings.folder.iterdir()] == ["mine.ordc"]


def test_in_a_group_it_takes_an_administrator_and_inherits_no_roles(running, tmp_path):
    folder = running.settings.folder
    with serving(folder / "mine.ordc", folder=folder, accounts=tmp_path / "a.db") as group:
        group.app.state.service.users.set_role("read", "elsewhere", "read")
        statuses = [
            group.browser(user).post("/corpora", data={"name": name}).status_code
            for user, name in (
                ("annotate", "new"),
                ("administer", "elsewhere"),
                ("administer", "new"),
            )
        ]
        assert statuses == [403, 400, 303]
        assert group.client().get("/api/new/roles").json() == {"administer": "administer"}


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_added_files_go_with_their_corpus(tmp_path, carry):
    sound = (SAMPLES / "ord" / "ordS03-02.wav").read_bytes()
    with serving(folder=tmp_path / "here") as running:
        (client := running.browser()).post("/corpora", data={"name": "mine"})
        drop(client, talk_eaf=TALK, talk_wav=sound, story_txt="So it goes.")
        press(client, "import")
    carry(tmp_path / "here", tmp_path / "там 100%")
    with serving(tmp_path / "там 100%" / "mine.ordc") as running:
        client = running.browser()
        assert client.get("/corpus/mine/sound?document=talk&start=0&end=1").status_code == 200
        drop(client, story_txt="So it went.")
        assert "story.txt replaced" in press(client, "import", replace="true")
        client.post("/corpus/mine/document/remove", data={"document": "talk", "typed": "talk"})
        assert kept(running) == {"story.txt": b"So it went."}
    left = list((tmp_path / "here").glob("mine.ordc/files/*"))
    assert len(left) == (3 if carry is shutil.copytree else 0)


def test_a_namesake_replaces_nothing_unasked(running):
    client, corpus = running.browser(), running.corpus("mine")
    first = {"a_txt": "One text.", "a_wav": "one sound", "m_csv": "document,place\na,Leeds\n"}
    drop(client, **first)
    press(client, "import", lang="de")
    before = kept(running)
    for name, content in first.items():
        assert "would be held back" in drop(client, **{name: content.replace("e", "o")})
        assert 'value="de"' not in client.get("/corpus/mine/add").text
        assert "would be held back" in press(client, "import")
        assert "would be replaced" in press(client, "preview", replace="true") or name == "m_csv"
        press(client, "clear")
    assert (kept(running), rows(corpus.documents(), "place")) == (before, ["Leeds"])
    drop(client, a_txt="<ANNOTATION_DOCUMENT \0", a_wav="another sound")
    assert "2 files waiting" in press(client, "import", replace="true")
    assert kept(running) == before


def test_a_zip_files_recordings_play_and_go_one_by_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sound, packed = (SAMPLES / "ord" / "ordS03-02.wav").read_bytes(), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in "xy":
            archive.writestr(f"day/{name}.eaf", TALK.replace("home", name))
            archive.writestr(f"day/{name}.wav", sound)
        archive.writestr("day/places.csv", "document,place\nx,Leeds\ny,York\n")
        archive.writestr("../photo.jpg", "none")
        archive.writestr("__MACOSX/day/._places.csv", "\0")
    with serving(folder=tmp_path / "corpora") as running:
        (client := running.browser()).post("/corpora", data={"name": "mine"})
        cut = client.post("/corpus/mine/add/files", files={"file": ("b.zip", b"PK")})
        assert cut.status_code == 400 and "b.zip cannot be unpacked" in cut.text
        assert "all/day/x.eaf would be imported" in drop(client, all_zip=packed.getvalue())
        assert "The import is done" in press(client, "import")
        assert rows(running.corpus("mine").documents(), "place") == ["Leeds", "York"]
        client.post("/corpus/mine/document/remove", data={"document": "x", "typed": "x"})
        assert set(kept(running)) == {"all/day/y.eaf", "all/day/y.wav"}
    (media := tmp_path / "media").mkdir()
    with serving(tmp_path / "corpora" / "mine.ordc", media=[str(media)]) as running:
        assert running.browser().get("/corpus/mine/sound?document=y&start=0&end=1").is_success
        running.browser().post("/corpus/mine/document/remove", data={"document": "y", "typed": "y"})
    assert not list((tmp_path / "corpora" / "mine.ordc" / "files").iterdir())


def test_files_that_are_much_alike_wait_until_they_are_called_new(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    episode = (SAMPLES / "ord" / "ordS03-02.eaf").read_text("utf-8")
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name in ("a", "a_long", "a_short"):
            archive.writestr(f"{name}.eaf", episode.replace("пирог", name))
    with serving(folder=tmp_path / "corpora") as running:
        (client := running.browser()).post("/corpora", data={"name": "mine"})
        assert "much like a.eaf" in drop(client, all_zip=packed.getvalue())
        assert "2 files waiting" in press(client, "import")
        assert set(kept(running)) == {"all/a.eaf"}
        assert "The import is done" in press(client, "import", new="true")
        assert rows(running.corpus("mine").documents(), "document") == ["a", "a_long", "a_short"]


def test_an_added_recording_plays_for_any_transcript_that_names_it(tmp_path):
    episode = (SAMPLES / "ord" / "ordS03-02.eaf").read_text("utf-8")
    sound = (SAMPLES / "ord" / "ordS03-02.wav").read_bytes()
    files = {"a/linking": episode, "a/named": TALK, "a/twin": TALK, "b/twin": TALK, "b/mute": TALK}
    corpus = ordcorpus.open(tmp_path / "mine.ordc", create=True)
    for name, text in files.items():
        (path := tmp_path / f"{name}.eaf").parent.mkdir(exist_ok=True)
        path.write_text(text.replace("we went home at last", f"{name} " * 3), "utf-8")
        assert corpus.add(path, new=True).ok

    def zipped(name):
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            archive.writestr(name, sound)
        return packed.getvalue()

    with serving(tmp_path / "mine.ordc") as running:
        client = running.browser()

        def heard_after(**files):
            drop(client, **files)
            assert "The import is done" in press(client, "import")
            asked = {
                n: {"document": n, "start": 0, "end": 1}
                for n in rows(corpus.documents(), "document")
            }
            return [
                n for n in asked if client.get("/corpus/mine/sound", params=asked[n]).is_success
            ]

        assert heard_after(**{"ordS03-02_wav": sound, "twin_wav": sound}) == ["linking"]
        assert heard_after(more_zip=zipped("day/named.wav")) == ["linking", "named"]
        assert heard_after(more_zip=zipped("a/twin.wav")) == ["linking", "named", "twin"]
        for name in ("linking", "named", "twin"):
            client.post("/corpus/mine/document/remove", data={"document": name, "typed": name})
        # The other twin may be the owner of this one.
        assert set(kept(running)) == {"twin.wav"}


@pytest.mark.parametrize(
    ("imported", "added", "left"),
    [
        (["a/talk.txt"], ["talk.wav"], {"talk.wav"}),
        (["a/talk.eaf", "b/talk.txt"], ["talk.wav"], set()),
        (["a/talk.eaf"], ["a/talk.wav", "b/talk.wav"], {"b/talk.wav"}),
        (["a/talk.eaf", "files/one/a/talk.eaf"], ["two/a/talk.wav"], {"two/a/talk.wav"}),
        (["files/one/talk.eaf"], ["one/talk.wav", "two/talk.wav"], {"two/talk.wav"}),
    ],
)
def test_removing_erases_only_the_added_recordings_of_that_transcript(
    tmp_path, imported, added, left
):
    corpus = ordcorpus.open(home := tmp_path / "mine.ordc", create=True)
    for number, name in enumerate(imported):
        path = (home if name.startswith("files") else tmp_path) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        said = f"story {number} " * 3
        path.write_text(eaf({"Ann": [(0, 1, said)]}) if path.suffix == ".eaf" else said, "utf-8")
        assert corpus.add(path, new=True).ok
    for name in added:
        (path := home / "files" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"sound")
    assert corpus.remove("talk", force=True).ok
    assert {name for name in added if (home / "files" / name).exists()} == left


def test_the_rows_of_a_timed_table_play_the_recording_beside_it(tmp_path, write):
    table = write("talks.csv", "file,speaker,start,end,text\nwalk,Ann,0,1,we went home\n")
    (table.parent / "walk.wav").write_bytes((SAMPLES / "ord" / "ordS03-02.wav").read_bytes())
    corpus = ordcorpus.open(tmp_path / "mine.ordc", create=True)
    assert corpus.add(table, text_column="text").ok
    with serving(tmp_path / "mine.ordc") as running:
        asked = {"document": "walk", "start": 0, "end": 1}
        sound = running.browser().get("/corpus/mine/sound", params=asked)
        assert sound.content.startswith(b"RIFF")
