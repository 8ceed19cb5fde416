"""--anonymise: names with a transcriber's signs in them, or in unusual typography."""

import re

import pytest

from tests.support import dataset_helpers
from tests.support.dataset_helpers import ANONYMISED_EXPORTS, columns, everything_in
from tests.support.helpers import eaf, one_after_another

exported = dataset_helpers.exported
folders = dataset_helpers.folders
new_corpus = dataset_helpers.new_corpus

TRANSCRIPTS = {
    "jefferson": {
        "we:ll I told Ma:ry about it": "we:ll I told PERSON about it",
        "and then Jo[hn said] no": "and then PERSON said] no",
        "it was °Anna° again": "it was PERSON again",
        "STOP it SUSAN": "STOP it PERSON",
        "ask Je(h)nni:fer or ↑Pe::ter's wife": "ask PERSON or PERSON's wife",
        "my friend Christo(.)pher left": "my friend PERSON(.)PERSON left",
        "it was (really/Emily) there": "it was (really/PERSON) there",
    },
    "gat": {
        "i TOLD PEter about it": "i TOLD PERSON about it",
        "and then reBEC:ca came": "and then PERSON came",
    },
    "ord": {
        "ну-у Ма-а-аша / иди сюда //": "ну-у PERSON / иди сюда //",
        "это ната-аша сказала //": "это PERSON сказала //",
        "это Се(э)рёжа сказал //": "это PERSON(э)PERSON сказал //",
        "ну Ната:ша пришла //": "ну PERSON:PERSON пришла //",
        "это Ли=за //": "это PERSON=PERSON //",
        "а где Серё(:)жа и Ооооля ?": "а где PERSON и PERSON ?",
    },
}


@pytest.mark.parametrize("notation", TRANSCRIPTS)
def test_signs_hide_no_name(new_corpus, write, exported, notation):
    phrases = TRANSCRIPTS[notation]
    tiers = {"Frase": one_after_another(*phrases)}
    corpus = new_corpus(write("a.eaf", eaf(tiers)), importer=notation)
    labels = columns(exported(corpus, anonymise=True, unit="annotations"), "value")
    assert labels == list(phrases.values())


def test_nor_in_comments_or_in_any_format(new_corpus, write, folders):
    tiers = {
        "A": [(0, 1, "I told Ma:ry so"), (1, 2, "ye:s ((to Jo[an]na))")],
        "Comments": [(5, 6, "here Ste:phen leaves, and Ната-а-аша too")],
    }
    corpus = new_corpus(write("a.eaf", eaf(tiers)), importer="jefferson")
    for options in ANONYMISED_EXPORTS:
        corpus.export(folder := folders(), anonymise=True, **options)
        secrets = r"\bma:?ry|\bjo\[?an|ste:|phen|ната|аша"
        assert re.findall(secrets, everything_in(folder), re.I) == [], options


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Мы пошли к Сидо-\nрову вчера.", "Мы пошли к PERSON вчера."),
        ("Это Ната\u0301ша и Сер\u00adгей.", "Это PERSON и PERSON."),
        ("Then Jen\u200bni\u2060fer left.", "Then PERSON left."),
        ("Пришелъ Ѳедоръ, а съ нимъ Марія.", "Пришелъ PERSON, а съ нимъ PERSON."),
        ("Это сказала Haташa.", "Это сказала PERSON."),
        ("Then Ma:ry met Jo[hn there.", "Then PERSON:PERSON met PERSON[PERSON there."),
        ("Где же Ма(:)ша?", "Где же PERSON(:)PERSON?"),
        ("Ask Mr S m i t h now.", "Ask Mr PERSON PERSON PERSON PERSON PERSON now."),
        ("Note:see a b c d there.", "Note:see a b c d there."),
        ("昨日ﾔﾏﾀﾞさんに会った。", "昨日PERSONさんに会った。"),
    ],
)
def test_typography_hides_no_name(new_corpus, write, exported, typed, expected):
    corpus = new_corpus(write("a.txt", typed))
    assert columns(exported(corpus, anonymise=True), "text") == [expected]


def test_a_russian_name_is_known_in_latin_letters(new_corpus, write, exported):
    tiers = {
        "Frase": [(0, 1, "мы пошли к Ксюше Щукиной //"), (2, 3, "она спит //")],
        "translit": [(2, 3, "ksyusha ščukina spit")],
    }
    corpus = new_corpus(write("a.eaf", eaf(tiers)), importer="ord")
    labels = columns(exported(corpus, anonymise=True, unit="annotations"), "value")
    assert "PERSON PERSON spit" in labels


def test_no_attribute_spells_a_name(new_corpus, write, folders):
    lines = ["Jennifer\tJennifer\tdzhenifa", "saw\tsee\tsee.PST", "her\tshe\t3SG(Susan)"]
    lines.append("too\tJoanna\ttoo")
    importer = write("v.toml", 'extends = "vertical"\ncolumns = ["word", "lemma", "gloss"]\n')
    corpus = new_corpus(write("a.vrt", "\n".join(["<s>", *lines, "</s>\n"])), importer=importer)
    corpus.add(write("b.txt", "昨日渡辺さんに会った。"))
    everything = ""
    for options in ANONYMISED_EXPORTS:
        if "annotations" not in options.values():
            corpus.export(folder := folders(), anonymise=True, **options)
            everything += everything_in(folder)
    assert "3SG(PERSON)" in everything
    assert re.findall("(?i)jennif|dzhen|susan|joanna|渡辺|ワタナベ", everything) == []
