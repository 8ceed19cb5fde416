"""The shortest cases of faults that random histories brought to light."""

import shutil

import pytest

from ordcorpus.ingest.pipeline import ImportRequest, import_files
from ordcorpus.store.location import locate
from tests.support.helpers import eaf, one_after_another, rows, textgrid

LABELS = ["one", "two", "three", "four", "five", "six", "seven", "eight"]
OTHERS = ["red", "blue", "pink", "grey", "black", "white", "brown", "amber"]


def talk(labels=LABELS, form=eaf, **corrections):
    return form({"Ann": one_after_another(*(corrections.get(label, label) for label in labels))})


def statuses(report):
    return sorted(rows(report, "status"))


def labels_of(corpus):
    return rows(corpus.annotations(), "value")


def names_of(corpus):
    return sorted(rows(corpus.documents(), "document"))


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "files"


@pytest.fixture
def upload(target, write):
    def send(name, content):
        request = ImportRequest([write(f"uploads/{name}", content)], author="anna", is_upload=True)
        assert import_files(locate(target), request).ok

    return send


def test_a_copy_that_is_renamed_and_edited_counts_once(corpus, write, folder):
    write("files/a/talk.eaf", talk())
    copy = write("files/b/talk.eaf", talk())
    corpus.add(folder)
    copy.unlink()
    write("files/b/chat.eaf", talk(two="TWO"))
    assert statuses(corpus.add(folder)) == ["replaced", "unchanged"]
    assert labels_of(corpus) == ["one", "TWO", *LABELS[2:]]


def test_a_file_that_could_come_from_a_stale_copy_undoes_nothing(corpus, write, folder):
    write("files/a/talk.eaf", talk())
    write("files/b/talk.eaf", talk())
    corpus.add(folder)
    write("files/a/talk.eaf", talk(one="ONE"))
    corpus.add(folder)
    shutil.rmtree(folder)
    renamed = write("files/chat.eaf", talk(two="TWO"))
    assert statuses(corpus.add(renamed)) == ["held back"]
    assert statuses(corpus.add(renamed, into="talk")) == ["merged"]
    assert labels_of(corpus) == ["ONE", "TWO", *LABELS[2:]]


def test_an_edited_copy_does_not_name_a_document_whose_file_moved(corpus, write, folder):
    write("files/b/talk.eaf", talk())
    copy = write("files/c/talk.eaf", talk())
    corpus.add(folder)
    copy.rename(copy.with_stem("chat"))
    corpus.add(folder)
    write("files/c/chat.eaf", talk(two="TWO"))
    (folder / "b").rename(folder / "d")
    corpus.add(folder)
    assert names_of(corpus) == ["talk"]


def test_edited_texts_may_be_renumbered_in_a_renamed_folder(corpus, write, folder):
    write("files/old/0.txt", "This one stays as it is.")
    write("files/old/1.txt", " ".join(LABELS))
    write("files/old/2.txt", " ".join(OTHERS))
    corpus.add(folder, metadata=write("sheet.csv", "document,topic\n1,numbers\n2,colours\n"))
    (folder / "old").rename(folder / "new")
    write("files/new/2.txt", " ".join([*LABELS, "nine"]))
    write("files/new/1.txt", " ".join([*OTHERS, "green"]))
    corpus.add(folder)
    assert rows(corpus.where(topic="numbers").search("nine").concordance(), "document") == ["2"]


def test_a_removed_text_does_not_return_at_a_deleted_ones_path(corpus, write, folder):
    kept, removed = write("files/1.txt", "Fit for all."), write("files/2.txt", "A secret.")
    corpus.add(folder)
    corpus.remove("2")
    removed.replace(kept)
    assert statuses(corpus.add(folder)) == ["missing", "skipped"]
    assert sorted(rows(corpus.freq(), "item")) == ["all", "fit", "for"]


def test_prune_spares_corrections_of_a_file_whose_path_was_taken(corpus, write, folder, upload):
    first, second = write("files/1.eaf", talk()), write("files/2.eaf", talk(OTHERS))
    corpus.add(folder)
    upload("1.eaf", talk(two="TWO"))
    second.replace(first)
    assert statuses(corpus.add(folder, prune=True)) == ["missing", "moved"]
    assert "TWO" in labels_of(corpus)


def test_a_deletion_on_disk_clashes_with_a_correction(corpus, write, folder, upload):
    write("files/talk.eaf", talk())
    corpus.add(folder)
    write("files/talk.eaf", talk([*LABELS, "nine"]))
    corpus.add(folder)
    upload("talk.eaf", talk([*LABELS, "nine"], one="ONE", two="TWO"))
    upload("talk.eaf", talk([*LABELS, "NINE"], one="ONE", two="TWO"))
    write("files/talk.eaf", talk())
    assert statuses(corpus.add(folder)) == ["held back"]


def test_a_pair_with_an_uploaded_half_follows_its_file(corpus, write, folder, upload):
    path = write("files/talk.TextGrid", talk(form=textgrid))
    corpus.add(folder)
    upload("talk.eaf", talk())
    path.rename(path.with_stem("chat"))
    corpus.add(folder)
    assert names_of(corpus) == ["chat"]


def test_a_pair_that_is_held_back_has_moved_all_the_same(corpus, write, folder, upload):
    write("files/talk.eaf", talk())
    write("files/talk.TextGrid", talk(form=textgrid))
    corpus.add(folder)
    upload("talk.eaf", talk(one="ONE"))
    shutil.rmtree(folder)
    write("files/chat.eaf", talk(one="won"))
    write("files/chat.TextGrid", talk(form=textgrid, two="TWO"))
    assert statuses(corpus.add(folder, prune=True)) == ["held back", "held back"]


@pytest.mark.parametrize("gone, left, genre", [("u1", "b/u1", "song"), ("b/u1", "u1", "tale")])
def test_the_row_of_a_removed_namesake_matches_nothing(corpus, write, gone, left, genre):
    corpus.add(write("a/b/u1.txt", "Once upon a time."))
    corpus.add(write("b/u1.txt", "La la la."))
    sheet = write("sheet.csv", "document,genre\nu1,tale\nb/u1,song\n")
    corpus.remove(gone)
    assert corpus.add(metadata=sheet).ok
    assert rows(corpus.documents(), "document", "genre") == [(left, genre)]


def test_new_options_and_an_edit_replace_only_the_edited_line(corpus, write):
    corpus.add(write("news.jsonl", '{"text": "a b c d e f"}\n{"text": "u v w x y z"}\n'))
    edited = write("news.jsonl", '{"text": "a b c d e f g"}\n{"text": "u v w x y z"}\n')
    corpus.add(edited, lang="de")
    assert rows(corpus.history(), "action") == ["imported", "replaced", "imported", "reread"]


def test_a_correction_is_not_taken_for_its_removed_namesake(corpus, write, upload):
    corpus.add(write("a/talk.eaf", talk(OTHERS)))
    corpus.add(write("b/talk.eaf", talk()))
    corpus.remove("talk")
    upload("b_talk_fixed.eaf", talk(two="TWO"))
    assert labels_of(corpus) == ["one", "TWO", *LABELS[2:]]


def test_a_copy_of_a_renamed_copy_counts_once(corpus, write, folder):
    write("files/a/tale.txt", "Once upon a time.")
    copy = write("files/b/tale.txt", "Once upon a time.")
    corpus.add(folder)
    copy.rename(copy.with_stem("story"))
    corpus.add(folder)
    shutil.copytree(folder / "b", folder / "c")
    corpus.add(folder)
    assert names_of(corpus) == ["tale"]


def test_a_deleted_copy_does_not_hide_a_renumbering(corpus, write, folder):
    write("files/a/1.txt", " ".join(LABELS))
    copy = write("files/b/1.txt", " ".join(LABELS))
    corpus.add(folder)
    copy.unlink()
    write("files/a/2.txt", " ".join([*LABELS, "nine"]))
    write("files/a/1.txt", " ".join(OTHERS))
    assert statuses(corpus.add(folder)) == ["imported", "replaced"]


def test_prune_spares_the_uploaded_half_of_a_deleted_file(corpus, write, folder, upload):
    write("files/note.txt", "This one stays.")
    path = write("files/talk.eaf", talk())
    corpus.add(folder)
    upload("talk.TextGrid", talk(form=textgrid))
    path.unlink()
    corpus.add(folder, prune=True)
    assert statuses(corpus.add(folder, prune=True)) == ["unchanged"]
    assert labels_of(corpus) == LABELS
