"""The commands spectrum, vocabulary, growth and accuracy, on texts that are counted by hand."""

import gzip

import pytest

import ordcorpus
from ordcorpus.errors import SourceError, UsageError
from ordcorpus.formats.tables.zipfr import read_zipfr
from tests.support.text_corpora import imported, rows, zipfian

TEXTS = {
    "b": "The cat saw the dog. The dog, the Café cat!",
    "a": "one two one 12 34",
    "empty": "?!",
}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("small"), TEXTS)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    texts = {f"t{n}": zipfian(n, 4000 * (1 + n % 3)) for n in range(8)}
    texts |= {"long": zipfian(8, 26_000), "odd": zipfian(9, 4000, 1.8)}
    return imported(tmp_path_factory.mktemp("large"), texts)


def test_a_spectrum_is_the_same_from_a_corpus_its_hits_and_its_list(small):
    expected = [(1, 5), (2, 3), (4, 1)]
    for subject in (small, small.search('[kind="word"]'), small.freq()):
        assert rows(subject.spectrum(), "m", "Vm") == expected


def test_the_groups_column_goes_first(small):
    expected = [("a", 1, 3), ("a", 2, 1), ("b", 1, 2), ("b", 2, 2), ("b", 4, 1)]
    for subject in (small, small.search('[kind="word"]'), small.freq(per="document")):
        found = subject.spectrum(per="document")
        assert [tuple(row.values()) for row in found] == expected


@pytest.mark.parametrize(
    ("variant", "size"),
    [("raw", (15, 12)), ("lower_case", (15, 11)), ("tokenised", (18, 13)), ("normalised", (15, 8))],
)
def test_variants(small, variant, size):
    found = small.where("document!=empty").vocabulary(variant=variant)
    assert rows(found, "tokens", "types") == [size]


def test_growth_follows_the_documents_in_order_of_name(small):
    expected = [(4, 3, 2), (8, 7, 6), (12, 8, 5), (15, 9, 5)]
    for subject in (small, small.search('[kind="word"]')):
        assert rows(subject.growth(step=4), "tokens", "types", "hapaxes") == expected
        assert rows(subject.growth(batch="document"), "tokens", "types") == [(5, 4), (15, 9)]


def test_chunks_and_cuts_leave_out_what_is_too_short(small):
    found = small.vocabulary(per="document", chunk=10)
    assert rows(found, "document", "chunk", "types") == [("b", 1, 5)]
    assert found.notes == ("Left out: 2 texts of fewer than 10 tokens.",)
    assert rows(small.vocabulary(per="document", cut=3), "types") == [(2,), (3,)]
    with pytest.raises(UsageError, match="the longest has 15"):
        small.vocabulary(cut=16)


def test_nothing_selected_gives_no_points(small):
    nothing = small.where(document="nobody")
    for subject in (nothing, small.search("absent")):
        assert len(subject.growth(model="all")) == len(subject.spectrum()) == 0
        assert rows(subject.vocabulary(twins=True), "tokens", "ttr") == [(0, None)]
    assert len(nothing.quality()) == len(nothing.vocabulary(per="document", variant="raw")) == 0


@pytest.mark.parametrize("kind", ["typos", "recurring", "confusions"])
def test_errors_are_seeded_and_add_types(large, kind):
    def types(**options):
        return rows(large.where(document="t0").vocabulary(error_kind=kind, **options), "types")

    assert types() < types(errors=20) == types(errors=20) != types(errors=20, seed=1)


def test_only_the_text_from_another_distribution_is_an_outlier(large):
    found = rows(large.vocabulary(per="document"), "document", "outlier", "compared_at")
    assert [row for row in found if row[1]] == [("odd", "steep", 4000)]


def test_a_forecast_from_half_a_text_comes_near_the_whole(large, tmp_path):
    text = large.where(document="t2")
    forecast = text.growth(cut=6000, until=12_000)
    [(types,)] = rows(text.vocabulary(), "types")
    assert rows(forecast, "tokens", "types", "gigp_types")[-1] == (
        12_000,
        None,
        pytest.approx(types, rel=0.05),
    )
    assert "unreliable" in text.growth(until=25_000).notes[0]
    assert rows(forecast.side("models"), "model") == [("gigp",)]
    with pytest.raises(UsageError, match="forecast"):
        forecast.save(tmp_path / "forecast.vgc")


def test_the_tables_can_be_fitted(large):
    text = large.where(document="long")
    assert rows(text.growth(until=30_000).fit("weibull"), "R2")[0][0] > 0.99
    assert rows(text.spectrum().fit("fzm"), "X2") == rows(
        text.growth(model="fzm").side("models"), "X2"
    )


def test_the_study_and_the_plots(large):
    study = large.where(document="long").run("van-de-camp")
    types = [rows(study.side(name), "types")[0] for name in ("cut", "errors-1", "errors-10")]
    assert types[0] < types[1] < types[2]
    growth = large.where(document="long").growth(model="gigp")
    assert growth.plot().axes[0].lines[0].get_ydata().tolist() == growth.table["types"].to_pylist()
    assert len(large.spectrum(per="document").plot(top=2).axes[0].lines) == 2
    assert [text.get_text() for text in large.vocabulary(per="document").plot().axes[0].texts] == [
        "odd"
    ]


def test_zipfrs_files_are_written_and_read(small, tmp_path):
    small.spectrum().save(spc := tmp_path / "a.spc")
    assert spc.read_bytes() == b"m\tVm\n1\t5\n2\t3\n4\t1\n"
    small.growth(step=8).save(vgc := tmp_path / "a.vgc")
    assert vgc.read_bytes() == b"N\tV\tV1\n8\t7\t6\n15\t9\t5\n"
    assert rows(ordcorpus.table(vgc), "tokens", "types") == [(8, 7), (15, 9)]
    small.freq().save(tfl := tmp_path / "a.tfl")
    assert tfl.read_text("utf-8").startswith("k\tf\ttype\n1\t4\tthe\n")
    (packed := tmp_path / "b.tfl.gz").write_bytes(gzip.compress(tfl.read_bytes()))
    for path in (spc, tfl, packed):
        assert rows(ordcorpus.table(path).vocabulary(), "tokens", "types") == [(15, 9)]
    for grouped, path in (small.spectrum(per="document"), spc), (small.freq(per="document"), tfl):
        with pytest.raises(UsageError, match="one text"):
            grouped.save(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("m\tVm\n1\t5\n2\tmany\n", 'line 3: Vm must be a number of 0 or more, not "many"'),
        ("m\tVm\n0\t5\n", "line 2: m must be a whole number of 1"),
        ("m\tVm\n1\n", "line 2: 1 cell"),
        ("1\t5\n", "needs the headings m, Vm"),
    ],
)
def test_a_bad_spectrum_file_is_refused_at_its_line(write, content, message):
    with pytest.raises(SourceError, match=message):
        read_zipfr(write("bad.spc", content))


def test_an_incomplete_list_is_refused(small):
    for partial in (small.freq(limit=2), small.freq(min_frequency=2)):
        with pytest.raises(UsageError, match="whole frequency list"):
            partial.vocabulary()


def test_a_spectrum_that_stops_early_is_doubted():
    def notes(*Vm):
        return ordcorpus.table({"m": [1, 2, 3, 4], "Vm": list(Vm)}).vocabulary().notes

    assert "commoner words" in notes(5000, 900, 400, 200)[0] and not notes(50, 9, 4, 1)


def test_counting_between_spaces_is_doubted_in_japanese(small, tmp_path):
    japanese = imported(tmp_path, {"cat": "猫が窓の外を見ている。"})
    assert "hardly any spaces" in japanese.spectrum(variant="raw").notes[-1]
    assert not small.spectrum(variant="raw", per="document").notes


def test_accuracy_counts_edits(small, write):
    # "one" for "once", and "three" is lost: 2 of 6 words, and 1 + 6 of 24 characters.
    gold = write("gold.txt", "once two\r\n  three one 12 34", "utf-16")
    [row] = small.where(document="a").accuracy(gold)
    assert (row["word_accuracy"], row["character_accuracy"]) == pytest.approx((400 / 6, 1700 / 24))
    assert rows(small.accuracy(small), "word_errors") == [(0,)] * 3
    with pytest.raises(UsageError, match="no document has the name"):
        small.accuracy(gold)


@pytest.mark.parametrize("at_a_time", [1, 15, 1000])
def test_accuracy_pairs_documents_by_name(at_a_time, small, tmp_path, monkeypatch):
    monkeypatch.setattr("ordcorpus.analyses.quality.accuracy._TOKENS_AT_A_TIME", at_a_time)
    (folder := tmp_path / "gold").mkdir()
    texts = {"0": "unpaired", "a": "one too one 12", "b": TEXTS["b"] + " Yes", "empty": "?"}
    found = small.accuracy(imported(folder, texts))
    assert rows(found, "document", "gold_words", "word_errors", "character_errors") == [
        ("a", 4, 2, 4),
        ("b", 11, 1, 4),
        ("empty", 0, 0, 1),
    ]


def test_accuracy_limits_characters_however_they_are_composed(tmp_path, write, monkeypatch):
    monkeypatch.setattr("ordcorpus.analyses.quality.accuracy.MOST_CHARACTERS", 4)
    corpus = imported(tmp_path, {"a": "caf\u00e9"})
    assert rows(corpus.accuracy(write("gold.txt", "cafe\u0301")), "character_errors") == [(0,)]
    with pytest.raises(UsageError, match="over 4 characters"):
        corpus.accuracy(write("gold.txt", "cafes"))
