"""Which transcript an added recording belongs to."""

from pathlib import Path

import pytest

from ordcorpus.ingest.added_recordings import AddedRecordings
from ordcorpus.model.document import Media


@pytest.mark.parametrize(
    ("urls", "added", "heard"),
    [
        ({"a/x": "audio.wav", "b/y": "audio.wav"}, "audio.wav", []),
        ({"a/x": "file:///C:/a/audio.wav", "b/y": "file:///C:/b/audio.wav"}, "audio.wav", []),
        ({"a/x": "audio.wav", "b/y": "audio.wav"}, "b/audio.wav", ["b/y"]),
        ({"a/x": "audio.wav", "a/y": "audio.wav"}, "audio.wav", ["a/x", "a/y"]),
        (dict.fromkeys(["a/x", "b/y"], "file:///C:/all/audio.wav"), "audio.wav", ["a/x", "b/y"]),
    ],
)
def test_a_name_that_means_several_recordings_plays_for_none(tmp_path, urls, added, heard):
    (tmp_path / added).parent.mkdir(exist_ok=True)
    (tmp_path / added).touch()
    links = {Path(f"{name}.eaf"): [Media(url, None, None, 0)] for name, url in urls.items()}
    recordings = AddedRecordings(tmp_path, links)
    assert [name for name in urls if recordings.named_by(Path(f"{name}.eaf"))] == heard
