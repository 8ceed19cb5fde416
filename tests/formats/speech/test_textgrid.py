"""The TextGrid reader, against Praat itself."""

import random
from contextlib import suppress
from pathlib import Path

import parselmouth
import pytest
from parselmouth.praat import call

from ordcorpus.errors import SourceError
from ordcorpus.formats.speech.textgrid import read_textgrid
from tests.support.helpers import textgrid
from tests.support.speech_helpers import Speech, damaged

FORMS = ["text file", "short text file", "binary file", "chronological text file"]
PIECES = ["ну", "猫", "é", "😀", '"', '""', " ", "\n", "!", "<exists>", "12", "= ", "[1]:", "a"]


def ours(data):
    return [
        (tier.name, tier.kind, [(a.start, a.end, a.value) for a in tier.annotations])
        for tier in read_textgrid(data, Path("a.TextGrid")).tiers
    ]


def praats(grid):
    tiers = []
    for tier in range(1, call(grid, "Get number of tiers") + 1):
        if call(grid, "Is interval tier", tier):
            kind, queries = "interval", ["start time of interval", "end time of interval"]
        else:
            kind, queries = "point", ["time of point"] * 2
        items = [
            tuple(call(grid, f"Get {query}", tier, n) for query in [*queries, f"label of {kind}"])
            for n in range(1, call(grid, f"Get number of {kind}s", tier) + 1)
        ]
        kept = [item for item in items if item[2] or kind == "point"]
        tiers.append((call(grid, "Get tier name", tier), kind, kept))
    return tiers


def random_grid(chance):
    grid = call("Create TextGrid", -1, 10, "фраза words bell", "bell")
    pieces = chance.choice([PIECES, PIECES[2:3] + PIECES[4:], PIECES[4:]])

    def label():
        return "".join(chance.choices(pieces, k=chance.randint(0, 5)))

    for tier in (1, 2):
        for _ in range(boundaries := chance.randint(0, 6)):
            call(grid, "Insert boundary", tier, chance.choice([1, 1e-6]) * chance.uniform(-1, 10))
        for number in range(boundaries + 1):
            call(grid, "Set interval text", tier, number + 1, label())
    for _ in range(chance.randint(0, 3)):
        call(grid, "Insert point", 3, chance.uniform(-1, 10), label())
    return grid


def saved(grid, form, folder):
    call(grid, f"Save as {form}", str(folder / "a.TextGrid"))
    return (folder / "a.TextGrid").read_bytes()


def test_real_files_have_the_labels_and_times_that_praat_reads(real_corpora):
    compared = 0
    for path in sorted((real_corpora / "speech" / "praat").glob("*.TextGrid")):
        with suppress(parselmouth.PraatError):
            expected = praats(parselmouth.read(str(path)))
            assert ours(path.read_bytes()) == expected, path.name
            compared += 1
    assert compared == 41


@pytest.mark.parametrize("form", FORMS)
def test_random_grids_come_back_as_praat_saved_them(form, tmp_path):
    for seed in range(25):
        grid = random_grid(random.Random(seed))
        assert ours(saved(grid, form, tmp_path)) == praats(grid), seed


@pytest.mark.parametrize("form", FORMS)
def test_a_damaged_file_is_imported_or_refused_but_never_crashes(form, tmp_path):
    chance = random.Random(1)
    data, refused = saved(random_grid(chance), form, tmp_path), 0
    for _ in range(60):
        try:
            Speech(damaged(data, chance))
        except SourceError:
            refused += 1
    assert 0 < refused < 60


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1251"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_encodings_and_line_ends(encoding, line_end):
    phrases = [(0, 1.5, "мы вчера ходили в магазин\nи ничего там не купили")]
    data = textgrid({"Frase": phrases}).replace("\n", line_end).encode(encoding)
    assert ours(data) == [("Frase", "interval", phrases)]


def test_a_decimal_comma_does_not_move_the_boundary():
    assert ours(textgrid({"a": [(0.25, 1.5, "x")]}).replace(".", ",").encode())[0][2] == [
        (0.25, 1.5, "x")
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not a Praat file"),
        ('File type = "ooTextFile"\nObject class = "Pitch 1"', "holds a Pitch 1, not a TextGrid"),
        (textgrid({"a": [(0, 1, "x")]}).replace('0 1 "x', '0 --undefined-- "x'), "undefined"),
        (textgrid({"a": [(0, 1, "x")]}) + 'intervals [2]: 1 2 "y"', "more items than its size"),
        (textgrid({"a": [(0, 1, "x")]}) + '1 2 "y"', "more items than its size"),
        (textgrid({"a": [], "b": [(0, 1, "x")]}).replace("\n2\n", "\n1\n"), "more tiers than"),
    ],
)
def test_refusals_name_the_cause(content, cause):
    with pytest.raises(SourceError, match=cause):
        ours(content.encode())


@pytest.mark.parametrize(
    ("label", "encoding"),
    [
        *((label, "latin-1") for label in ("voilà", "naïve", "à", "é", "ø", "5°", "più")),
        *((label, "cp1251") for label in ("Ж", "э", "ёж")),
        ("café", "mac-roman"),
    ],
)
def test_a_few_letters_are_never_read_as_other_letters(label, encoding):
    data = textgrid({"a": [(0, 1, "yes"), (1, 2, label)]}).encode(encoding)
    assert read_textgrid(data, Path(), encoding).tiers[0].annotations[1].value == label
    try:
        assert ours(data)[0][2][1][2] == label
    except SourceError as error:
        assert "too few letters to tell the encoding" in error.cause
        assert not data.splitlines()[error.line - 1].isascii()


@pytest.mark.parametrize(
    ("label", "encoding"),
    [
        *((label, "latin-1") for label in ("café", "Müller", "não")),
        *((label, "cp1251") for label in ("да", "ну вот", "я не знаю")),
        ("don’t", "cp1252"),
        ("はい", "cp932"),
    ],
)
def test_a_word_in_a_usual_encoding_is_enough(label, encoding):
    assert ours(textgrid({"a": [(0, 1, label)]}).encode(encoding))[0][2] == [(0, 1, label)]


def test_the_freest_layout_that_praat_allows(tmp_path):
    text = (
        '"ooTextFile"\n"TextGrid"\n0 4 ! seconds, from 0\n<exists> 2 tiers\n'
        '"IntervalTier" "Eva" 0 4 ! tier 1\n2 intervals [7]\n0 1.5 "so ""then""!" 1.5 4 ""\n'
        '"TextTier" "knock" 0 4\n1 point\ntime = 3 mark = "a ! b"\n'
    )
    (tmp_path / "a.TextGrid").write_text(text)
    assert ours(text.encode()) == praats(parselmouth.read(str(tmp_path / "a.TextGrid")))
