"""The registry of readers, and how a transcript's reader is found."""

import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from praatio.textgrid import openTextgrid
from pympi import Eaf

import ordcorpus
from ordcorpus.errors import SourceError, UsageError
from ordcorpus.ingest.importer_files import default_importers, load_importer, transcript_importers
from ordcorpus.ingest.readers.transcripts import TranscriptFile, transcript_extensions
from ordcorpus.ingest.recognition import SHARED_EXTENSIONS
from tests.support.helpers import eaf, one_after_another, rows, textgrid
from tests.support.waiting import PATIENCE

TIERS = {"text": one_after_another("we went", "home")}


def test_loading_every_reader_loads_no_library_of_one():
    program = (
        "import sys\n"
        "from ordcorpus.ingest.readers.registry import all_readers\n"
        "print('by_format.' in ' '.join(sys.modules))\n"
        "import ordcorpus.ingest.readers.reading\n"
        "def libraries(): return {name.partition('.')[0] for name in sys.modules}\n"
        "before = libraries()\n"
        "all_readers()\n"
        "print(sorted(libraries() - before - sys.stdlib_module_names))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True, timeout=PATIENCE)
    assert printed.splitlines() == ["False", "[]"]


def test_an_extension_has_one_importer_and_every_transcript_has_one():
    claimed = Counter(e.lower() for importer in default_importers() for e in importer.extensions)
    assert set(claimed.values()) == {1}
    tiered = {e.lower() for importer in transcript_importers() for e in importer.extensions}
    assert tiered == set(transcript_extensions()) - set(SHARED_EXTENSIONS)


def test_an_unknown_format_gets_a_suggestion(write):
    with pytest.raises(UsageError, match=r'mine\.toml: format: .*Did you mean "conllu"'):
        load_importer(write("mine.toml", 'format = "conlu"'))


def test_an_importer_of_transcripts_cannot_name_a_reader(write):
    with pytest.raises(UsageError, match=r'format: .*extends = "speech"'):
        load_importer(write("mine.toml", 'format = "elan"'))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("name", ["talk.eaf", "talk.TextGrid", "talk.xml"])
@pytest.mark.parametrize(("save", "reader"), [(eaf, "elan"), (textgrid, "praat")])
def test_the_content_chooses_a_transcripts_reader(save, reader, name, encoding):
    assert TranscriptFile(save(TIERS).encode(encoding), Path(name)).reader.name == reader


def test_other_xml_is_not_taken_for_elan():
    with pytest.raises(SourceError, match="none of the known kinds of transcript"):
        TranscriptFile(b'<?xml version="1.0"?><catalogue/>', Path("list.xml")).document()


@pytest.mark.parametrize("save", [eaf, textgrid])
def test_a_transcript_is_refused_as_text(save, write, tmp_path):
    corpus = ordcorpus.open(tmp_path / "c", create=True)
    [row] = corpus.add(write("talk.txt", save(TIERS)), importer="text")
    assert row["status"] == "refused" and "markup would be counted as words" in row["message"]


def test_estimated_times_stay_estimated_and_keep_their_values_on_every_way_out(write, tmp_path):
    name, words = "words (estimated times)", [(0, 1, "we"), (1, 2, "went")]
    corpus = ordcorpus.open(tmp_path / "c", create=True)
    corpus.add(write("talk.TextGrid", textgrid({name: words})))
    [tier] = corpus.document("talk").tiers
    assert [(a.start_measured, a.end_measured) for a in tier.annotations] == [(False, False)] * 2
    assert set(rows(corpus.check(), "rule")) == {"unaligned"}

    corpus.export(tmp_path / "praat", to="textgrid")
    grid = openTextgrid(str(tmp_path / "praat/talk.TextGrid"), includeEmptyIntervals=False)
    assert list(map(tuple, grid.getTier(name).entries)) == words
    corpus.export(tmp_path / "elan", to="eaf")
    exported = tmp_path / "elan/talk.eaf"
    in_elan = Eaf(str(exported)).get_annotation_data_for_tier(name)
    assert in_elan == [(0, 1000, "we"), (1000, 2000, "went")]
    [tier] = TranscriptFile(exported.read_bytes(), exported).document().tiers
    assert [a.timing for a in tier.annotations] == ["unaligned"] * 2


@pytest.mark.parametrize(
    ("content", "importer"),
    [
        (eaf(TIERS), "elan"),
        (textgrid(TIERS), "praat"),
        ("# sent_id = 1\n1\thome\thome\tNOUN\t_\t_\t0\troot\t_\t_\n\n", "conllu"),
    ],
    ids=["elan", "praat", "conllu"],
)
def test_the_advice_works_for_a_folder_of_files_saved_as_text(content, importer, write, tmp_path):
    folder = write("talks/talk.txt", content).parent
    corpus = ordcorpus.open(tmp_path / "c", create=True)
    [row] = corpus.add(folder, importer="text")
    assert row["message"].endswith(f'use importer="{importer}"')
    write("talks/readme.txt", "These were recorded at home.")
    assert rows(corpus.add(folder, importer=importer), "status") == ["imported"]
    assert rows(corpus.add(folder), "status") == ["unchanged"]
    assert len(corpus.search("home")) == 1
