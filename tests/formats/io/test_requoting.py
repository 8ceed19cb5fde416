"""Files with a token on each line, as a spreadsheet saves them."""

import csv
import io
import random

import pytest

from tests.support.text_helpers import read

WORDS = ['"', ",", ";", "so", '5"', '"a"', "1,5", '""', "ну"]


def through_excel(text):
    """Every line gets as many cells as the widest, and a cell with a quote or a comma is quoted."""
    lines = [line.split("\t") for line in text.splitlines()]
    width, saved = max(map(len, lines)), []
    for cells in lines:
        quoted = []
        for cell in filter(None, cells):
            csv.writer(written := io.StringIO(), lineterminator="").writerow([cell])
            quoted.append(written.getvalue())
        saved.append("\t".join(quoted + [""] * (width - len(quoted))) + "\r\n")
    return "".join(saved)


def treebank(words):
    lines = (f"{n}\t{w}\t{w}\tX\t_\tA=b,c\t0\tdep\t_\t_\n" for n, w in enumerate(words, 1))
    return f'# newdoc id = a\n# text = "{" ".join(words)}\n{"".join(lines)}\n'


def vertical(words):
    lines = "".join(f"{word}\tX\t{word}\n" for word in words)
    return f'<doc id="a" title="So, then">\n<s>\n{lines}</s>\n</doc>\n'


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("name", "written"), [("a.conllu", treebank), ("a.vrt", vertical)])
def test_a_requoted_file_reads_like_the_clean_one(write, name, written, seed):
    words = random.Random(seed).choices(WORDS, k=6)
    options = {"columns": "word,pos,lemma", "block_bytes": 16 if seed % 2 else 1 << 20}
    clean = read(write(name, written(words)), **options)
    saved = read(write(name, through_excel(written(words)), "utf-16"), **options)
    assert clean.values() == saved.values() == saved.values("lemma") == words
    assert saved.documents == clean.documents
    assert ("spreadsheet" in saved.notes, "spreadsheet" in clean.notes) == (True, False)


def test_two_lone_quotes_that_excel_took_for_one_cell(write):
    saved = 'so\tso\tX\n","\t","\tX\n"\t"\tX\t\n'
    assert read(write("a.vrt", saved), columns="word,lemma,pos").values() == ["so", ",", '"']


@pytest.mark.parametrize("words", [['""""', '"'], ['"a"', "b"], ['"a,b"', '5"']])
def test_quotes_that_no_spreadsheet_would_write_are_the_files_own(write, words):
    assert read(write("a.vrt", "\n".join(words) + "\n")).values() == words


def test_quotes_that_first_come_late_in_a_file(write, monkeypatch):
    monkeypatch.setattr("ordcorpus.formats.io.decoding.LONG_STRETCH", 10)
    assert read(write("a.vrt", "so\n" * 9 + '""""\n')).values()[-1] == '"'


def test_mecab_output(write):
    text = "猫\t名詞,一般,*,*,*,*,猫,ネコ,ネコ\nEOS\n"
    reading = read(write("a.txt", through_excel(text)))
    assert (reading.values("pos"), reading.values("reading")) == (["名詞"], ["ネコ"])


@pytest.mark.parametrize(("kind", "written"), [("conllu", treebank), ("vertical", vertical)])
def test_saved_as_txt_it_is_not_taken_for_running_text(write, kind, written):
    saved = write("a.txt", through_excel(written(["so", "it", "is"])))
    assert f'use importer="{kind}"' in read(saved).refusal
