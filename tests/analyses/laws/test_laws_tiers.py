"""Laws over tiers, treebanks and users' tables, counted by hand."""

import math

import pytest

import ordcorpus
from ordcorpus.errors import UsageError
from tests.support.helpers import rows, textgrid
from tests.support.laws_helpers import corpus_of


def timed(start, *labelled):
    """Intervals that follow each other, from pairs of a label and its tenths of a second."""
    found = []
    for label, tenths in zip(labelled[::2], labelled[1::2], strict=True):
        found.append((start / 10, (start := start + tenths) / 10, label))
    return found


@pytest.fixture(scope="module")
def aligned(tmp_path_factory):
    """Bob talks over Ann's second word."""
    tiers = {
        "Ann - words": timed(0, "да", 2, "мама", 6, "там", 3),
        "Ann - phones": timed(
            0,
            *("d", 1, "a", 1, "m", 1, "a", 2, "m", 1, "a", 2),
            *("t", 1, "a", 1, "m", 1, "sil", 1),
        ),
        "Bob - words": timed(3, "ну", 4),
        "Bob - phones": timed(3, "n", 1, "u", 3),
    }
    folder = tmp_path_factory.mktemp("aligned")
    return corpus_of(folder, textgrid(tiers), extension="TextGrid", importer="mfa", lang="ru")


def test_phonemes_of_a_tier(aligned):
    result = aligned.phonemes(tier="* - phones", per="speaker")
    assert rows(result, "speaker", "phoneme", "frequency") == [
        *[("Ann", "a", 4), ("Ann", "m", 3), ("Ann", "d", 1), ("Ann", "t", 1)],
        *[("Bob", "n", 1), ("Bob", "u", 1)],
    ]
    assert result.notes == ("Left out, as pauses or noise: sil.",)
    assert rows(aligned.search("да").phonemes(tier="*phones"), "phoneme") == ["a", "d"]
    with pytest.raises(UsageError, match='unknown unit "phone"'):
        aligned.phonemes(tier="phone")


def test_menzerath_between_tiers_keeps_speakers_apart(aligned):
    result = aligned.menzerath(construct="*words", constituent="*phones", unit="seconds")
    expected = [(2, 0.6 / 4, 2), (3, 0.1, 1), (4, 0.15, 1)]
    assert rows(result) == [pytest.approx(row) for row in expected]
    assert rows(aligned.menzerath(unit="seconds")) == [pytest.approx((1, 0.3, 3)), (2, 0.3, 1)]
    lengths = aligned.sentence_lengths(of="*words", unit="*phones")
    assert rows(lengths, "frequency") == [0, 2, 1, 1]


def test_menzerath_with_nothing_to_measure_is_refused(make_corpus):
    with pytest.raises(UsageError, match="no word can be measured in seconds"):
        make_corpus("Мама дома.").menzerath(unit="seconds")


def test_motifs_of_durations(aligned):
    ann = aligned.where(speaker="Ann")
    assert rows(ann.motifs(of="duration"), "motif") == ["200-600", "300"]
    assert rows(ann.motifs(of="duration", step=400), "motif") == ["400", "400-800"]
    assert rows(aligned.motifs(of="duration", tier="Bob - phones"), "motif") == ["100-300"]


def sentence(*words):
    cells = (word.split() for word in words)
    lines = (
        f"{n}\t{form}\t{lemma}\t{pos}\t_\t_\t{head}\t{relation}\t_\t_\n"
        for n, (form, lemma, pos, head, relation) in enumerate(cells, 1)
    )
    return "".join(lines) + "\n"


TREEBANK = "".join(
    [
        sentence("Он он PRON 2 nsubj", "читал читать VERB 0 root", "её она PRON 2 obj"),
        sentence("Её она PRON 2 obj", "читал читать VERB 0 root", "он он PRON 2 nsubj"),
        sentence(
            "Он он PRON 2 nsubj:pass", "хотел хотеть VERB 0 root", "читать читать VERB 2 xcomp"
        ),
        sentence("Дома дом NOUN 2 obl", "спи спать VERB 0 root"),
        sentence("Спи спать VERB 0 root"),
    ]
)


def test_frames_of_a_treebank(make_corpus):
    corpus = make_corpus(TREEBANK, extension="conllu", lang="ru")
    result = corpus.valency()
    assert rows(result.side("frames")) == [
        ("спать", "(none)", 2),
        ("хотеть", "nsubj xcomp", 1),
        ("читать", "(none)", 1),
        ("читать", "nsubj obj", 2),
    ]
    assert rows(result) == [(1, 2), (2, 1)]
    assert rows(result.side("lengths")) == [(1, 1.5, 2), (2, 2, 1)]
    assert rows(corpus.valency(relations="all")) == [(1, 1), (2, 2)]
    assert rows(corpus.valency(min_frequency=2)) == [(1, 2)]
    with pytest.raises(UsageError, match="at least two classes"):
        corpus.valency(min_frequency=2).fit("geometric")
    assert rows(corpus.search('"спи"%c').valency(relations="obl")) == [(1, 0), (2, 1)]
    with pytest.raises(UsageError, match='Did you mean "obl"'):
        corpus.valency(relations="obj,oblq")


def test_frames_need_dependencies(aligned):
    with pytest.raises(UsageError, match="Import a CoNLL-U treebank"):
        aligned.valency()


def test_a_lexicon_by_frame_or_by_verb(write):
    listed = "Verb;Frame\nдать;A B\nдать;A\nдать;A\nговорить;A\nбрать;A\nбрать;B\n"
    counted = "verb,frames,length\nдать,2,1\nговорить,1,3\nбрать,2,1\n"
    for text in (listed, counted):
        result = ordcorpus.table(write("verbs.csv", text, "utf-8-sig")).valency(lang="ru")
        assert (rows(result), rows(result.side("lengths"))) == (
            [(1, 1), (2, 2)],
            [(1, 3, 1), (2, 1, 2)],
        )


STROKES = "character,base,points,lines,arcs,continuous,crisp,crossings\n"


def test_a_diacritic_adds_to_its_base(write):
    text = STROKES + "x,,,2,,,,1\no,,,,2,2,,\nö,o,2,,,,,\n"
    result = ordcorpus.table(write("script.csv", text)).script_complexity()
    assert rows(result.side("characters")) == [("x", 7), ("o", 8), ("ö", 10)]
    assert rows(result) == [(7, 1), (8, 1), (9, 0), (10, 1)]


def test_an_omitted_letter_is_a_spelling(write):
    text = "phoneme,letters\nk,c\nk,k\nk,K\nk,ck\na,a\na,\nm,m\n"
    result = ordcorpus.table(write("spellings.csv", text)).script_uncertainty()
    assert rows(result) == [(1, 1), (2, 1), (3, 1)]
    assert rows(result.side("summary"), "U") == pytest.approx([(1 + math.log2(3)) / 3])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("script_complexity", STROKES + "x,,,two,,,,\n", 'row 1 .*lines is "two"'),
        ("script_complexity", STROKES + "x,,,1,,,,\ny,z,,1,,,,\n", 'row 2 .*base is "z"'),
        ("script_complexity", STROKES.replace("arcs", "arks") + "x,,,1,,,,\n", 'headed "arcs"'),
        ("script_complexity", "character,complexity\nx,2.5\n", "not a whole number"),
        ("script_complexity", "complexity,frequency\n2,1.250\n3,4\n", "frequency is 1.25"),
        ("script_uncertainty", "spellings,phonemes\n0,3\n", "spellings is 0"),
        ("valency", "verb,frames,length\na,1,1\na,2,1\n", "row 2 .*listed twice"),
        ("readability", "SeL,WoL\n12,\n", "WoL is empty"),
        ("utility", "word,frequency\na,-1\n", "not a number of 0 or more"),
    ],
)
def test_a_wrong_table_is_refused_with_the_file_and_the_row(write, name, text, message):
    with pytest.raises(UsageError, match=rf"mine\.csv.*{message}"):
        getattr(ordcorpus.table(write("mine.csv", text)), name)()
