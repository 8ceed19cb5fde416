"""Import is atomic and repeatable."""

import pytest

import ordcorpus
from ordcorpus import UsageError
from ordcorpus.ingest.readers.reading import Sizes
from tests.support.helpers import eaf, one_after_another, rows, textgrid, tokens


def statuses(report):
    return rows(report, "status")


def sizes(corpus):
    return dict(rows(corpus.documents(), "document", "words"))


def revision(corpus):
    return corpus.info().provenance["revision"]


def test_an_unchanged_file_is_skipped(corpus, write):
    path = write("a.txt", "one two")
    assert statuses(corpus.add(path)) == ["imported"]
    before = revision(corpus)
    assert statuses(corpus.add(path)) == ["unchanged"]
    assert revision(corpus) == before


def test_a_corrected_file_replaces_its_old_version(corpus, write):
    corpus.add(write("a.txt", "one tow"), write("b.txt", "one"))
    assert statuses(corpus.add(write("a.txt", "one two three"))) == ["replaced"]
    assert tokens(corpus, "word") == ["one", "two", "three", "one"]
    assert len(corpus.search("tow")) == 0


def test_other_options_make_a_file_new(corpus, write):
    path = write("a.txt", "cats")
    corpus.add(path)
    assert statuses(corpus.add(path, columns="word,pos")) == ["unchanged"]
    assert statuses(corpus.add(path, lang="en")) == ["replaced"]
    assert tokens(corpus, "lemma") == ["cat"]


def test_the_same_name_and_bytes_elsewhere_is_a_move(corpus, write):
    corpus.add(write("old/a.txt", "one"))
    moved = write("new/a.txt", "one")
    assert statuses(corpus.add(moved)) == ["moved"]
    assert statuses(corpus.add(write("new/a.txt", "one two"))) == ["replaced"]
    assert sizes(corpus) == {"a": 2}


def test_copies_in_one_call_are_counted_once(corpus, write, tmp_path):
    write("x/a.txt", "one"), write("y/a.txt", "one")
    assert statuses(corpus.add(tmp_path)) == ["imported", "unchanged"]
    assert statuses(corpus.add(tmp_path)) == ["unchanged", "unchanged"]
    assert sizes(corpus) == {"a": 1}


def test_a_namesake_is_kept_beside_the_old_file_unless_told_to_replace_it(corpus, write):
    corpus.add(write("x/a.txt", "one"))
    [message] = rows(corpus.add(write("y/a.txt", "one two")), "message")
    assert 'kept as "y/a"' in message
    assert statuses(corpus.add(write("z/a.txt", "1 2 3"), replace=True)) == ["refused"]
    assert statuses(corpus.add(write("new/y/a.txt", "1 2 3 4"), replace=True)) == ["replaced"]
    assert sizes(corpus) == {"a": 1, "y/a": 4}


def test_replace_never_takes_a_file_of_another_kind(corpus, write):
    corpus.add(write("x/a.txt", "one"))
    corpus.add(write("y/a.vrt", "one\ntwo\n"), replace=True)
    assert sizes(corpus) == {"a": 1, "y/a": 2}


def test_ids_that_are_taken_get_the_name_of_their_file(corpus, write):
    text = '<doc id="1">\nx\n</doc>\n<doc id="{}">\ny\n</doc>\n'
    corpus.add(write("a.vrt", text.format(2)), write("b.vrt", text.format(3)))
    assert list(sizes(corpus)) == ["1", "2", "3", "b/1"]


@pytest.mark.parametrize("block_bytes", [20, 10**6])
def test_a_bad_file_is_refused_whole_and_the_others_go_in(corpus, write, block_bytes):
    good = "<doc>\none\n</doc>\n"
    bad = write("bad.vrt", good)
    corpus.add(bad)
    write("bad.vrt", good * 20 + "</s>\n")
    limits = Sizes(partition_tokens=2, document_tokens=6, block_bytes=block_bytes)
    report = corpus.add(bad, write("good.txt", "two three"), "missing.txt", sizes=limits)
    assert not report.ok
    assert rows(report, "status", "message")[:2] == [
        ("refused", "no such file or folder"),
        ("refused", "line 61: </s> closes nothing; the stored version is kept"),
    ]
    assert sizes(corpus) == {"bad": 1, "good": 2}


def test_folders_and_patterns_pass_over_litter(corpus, write, tmp_path):
    for name in ("a.TXT", "deep/b.txt", "._a.txt", ".git/c.txt", "~$a.txt", "a.wav", "a.odt"):
        write(name, f"text of {name}")
    report = corpus.add(tmp_path)
    assert (list(sizes(corpus)), report.ok) == (["a", "b"], True)
    assert "1 file of other kinds (.odt)" in report.notes[0]
    assert statuses(corpus.add(tmp_path / "**" / "b.*")) == ["unchanged"]
    assert statuses(corpus.add(tmp_path / "a.odt")) == ["refused"]
    assert statuses(corpus.add(tmp_path / "a.odt", importer="text")) == ["imported"]


def test_workers_give_what_one_process_gives(new_target, write):
    paths = [write(f"{n}.txt", f"Кошки ловят {n} мышей. " * n) for n in range(1, 30)]
    found = []
    for parallel_from_bytes in (0, 10**9):
        corpus = ordcorpus.open(new_target(), create=True)
        corpus.add(paths, sizes=Sizes(block_bytes=1000, parallel_from_bytes=parallel_from_bytes))
        found.append(tokens(corpus, "document", "word", "lemma", "sentence"))
    assert found[0] == found[1]
    assert len(found[0]) == 5 * sum(range(30))


def test_a_dry_run_stores_nothing(corpus, write):
    corpus.add(write("a.txt", "one"))
    report = corpus.add(write("a.txt", "one two"), write("b.txt", "x"), dry_run=True)
    assert statuses(report) == ["replaced", "imported"]
    assert sizes(corpus) == {"a": 1}


def test_removal_by_document_path_or_file_name(corpus, write):
    paths = [write(f"{name}.txt", name) for name in "abcd"]
    corpus.add(paths)
    assert statuses(corpus.remove("a", paths[1], "c.txt")) == ["removed"] * 3
    assert tokens(corpus, "word") == rows(corpus.sql("SELECT word FROM entries"), "word") == ["d"]
    assert all(path.exists() for path in paths)


def test_one_wrong_name_removes_nothing(make_corpus):
    corpus = make_corpus("one", "two")
    with pytest.raises(UsageError, match='Did you mean "text2"'):
        corpus.remove("text1", "txt2")
    assert list(sizes(corpus)) == ["text1", "text2"]


def test_a_removed_document_comes_back_with_its_file(corpus, write):
    path = write("a.vrt", '<doc id="x">\none\n</doc>\n<doc id="y">\ntwo\n</doc>\n')
    corpus.add(path)
    corpus.remove("x")
    assert list(sizes(corpus)) == ["y"]
    assert statuses(corpus.add(path)) == ["replaced"]
    assert list(sizes(corpus)) == ["x", "y"]


def test_half_of_a_pair_can_fail_or_go_without_the_other(corpus, write):
    elan = write("a.eaf", eaf({"Frase": one_after_another("ну вот")}))
    praat = write("a.TextGrid", textgrid({"phones": one_after_another("n")}))
    corpus.add(elan, praat)
    write("a.eaf", eaf({"Frase": one_after_another("ну вот так")})), write("a.TextGrid", "x")
    assert statuses(corpus.add(elan, praat)) == ["refused", "replaced"]
    assert rows(corpus.documents(), "tiers", "words") == [(2, 3)]
    elan.unlink()
    corpus.remove(praat, force=True)
    assert rows(corpus.documents(), "tiers", "words") == [(1, 3)]


def test_a_subcorpus_cannot_be_changed(make_corpus):
    with pytest.raises(UsageError, match="subcorpus"):
        make_corpus("one").where(document="text1").remove("text1")


def test_no_result_is_saved_over_a_source(corpus, write):
    path = write("a.txt", "one")
    for result in (corpus.add(path), corpus.freq(), corpus.search("one").count()):
        with pytest.raises(UsageError, match="is a source"):
            result.save(path)
    sheet = write("sheet.csv", "document,genre\na,tale\n")
    corpus.add(metadata=sheet)
    with pytest.raises(UsageError, match="is a source"):
        corpus.documents().save(sheet)
    assert (path.read_text(), sheet.read_text()) == ("one", "document,genre\na,tale\n")


def test_a_renamed_file_is_not_counted_twice_and_a_twin_is_named(corpus, write):
    path = write("in/a.txt", "one two")
    corpus.add(path)
    path.rename(path.with_name("b.txt"))
    assert (statuses(corpus.add(path.parent)), sizes(corpus)) == (["moved"], {"b": 2})
    [message] = rows(corpus.add(write("in/b - Copy.txt", "one two")), "message")
    assert "the same bytes as" in message


def test_names_do_not_depend_on_the_order_of_arguments(corpus, write):
    corpus.add(write("y/a.txt", "one two"), write("x/a.txt", "one"))
    assert sizes(corpus) == {"a": 1, "y/a": 2}


def test_numbered_documents_keep_their_metadata_when_their_file_grows(corpus, write):
    text = "<text>\nx\n</text>\n"
    corpus.add(write("a.vrt", text * 9), metadata=write("s.csv", "document,genre\na#2,tale\n"))
    corpus.add(write("a.vrt", text * 10))
    assert rows(corpus.where(genre="tale").documents(), "document") == ["a#2"]


def test_patterns_and_folders_name_files_to_add_and_to_remove(corpus, write, tmp_path):
    (
        write("rec [2019]/a.txt", "one"),
        write("b1.txt", "two"),
        write("b2.txt", "three"),
        write("c.txt", "x"),
    )
    assert corpus.add(tmp_path / "rec [2019]" / "*.txt", tmp_path / "*.txt").ok
    corpus.remove([tmp_path / "rec [2019]", "b*"])
    assert list(sizes(corpus)) == ["c"]


def test_renaming_a_speakers_folder_renames_the_speaker(corpus, write):
    path = write("ann/1.TextGrid", textgrid({"words": one_after_another("yes")}))
    corpus.add(path, importer="mfa")
    corpus.add(path.parent.rename(path.parent.with_name("bob")), importer="mfa")
    assert tokens(corpus, "speaker") == ["bob"]
