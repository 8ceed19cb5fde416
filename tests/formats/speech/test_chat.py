"""CHAT files. The expected words are those that CLAN's FREQ (20-Feb-2025) lists for each line."""

import json
import random
from pathlib import Path

import pytest

import ordcorpus
from ordcorpus.errors import SourceError
from ordcorpus.ingest.readers.transcripts import read_annotations
from tests.support.helpers import rows, tokens
from tests.system.test_fuzzing import fuzz

HEAD = """@UTF8
@Begin
@Languages:\teng
@Participants:\tCHI Eve Target_Child, MOT Mother
@ID:\teng|Kitchen|CHI|2;06.15|female|||Target_Child|||
@ID:\teng|Kitchen|MOT|||||Mother|||
@Birth of CHI:\t02-MAY-2008
@Media:\ttea, audio
@Date:\t17-NOV-2010
@Situation:\tat the table ,
\tbefore tea
"""
TALK = (
    HEAD
    + """@Bg:\tmeal
*CHI:\t<I want> [/] I wanna [: want to] &-um eat cookies . \x151000_3000\x15
%mor:\tpro:sub|I v|want inf|to v|eat
\tn|cookie-PL .
%com:\tpoints at the jar
*MOT:\tit's ice+cream , dear . \x152800_4000\x15
%mor:\tpro:per|it~cop|be&3S n|+n|ice+n|cream cm|cm co|dear .
%wor:\tit's \x152800_3000\x15 ice+cream \x153000_3600\x15 , dear \x153700_4000\x15 .
@Eg:\tmeal
*CHI:\tthe [/] the doggie@c 0is go(ing) xxx . [+ imit] \x155000_6500\x15
%mor:\tdet:art|the chi|doggie part|go-PRESP .
@End
"""
)


def words(corpus, *columns):
    return [row[1:] for row in tokens(corpus, "kind", *columns) if row[0] == "word"]


def read(text):
    return read_annotations(text.encode(), Path("tea.cha"))


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("&-um &+fr &~gaga &=laughs &*MOT:mhm yes .", "yes"),
        ("xxx yyy www 0is 0 no .", "no"),
        ("(be)cause do(n't) ye:s ba^nana .", "because don't yes banana"),
        ("the [/] the <big dog> [//] cat .", "the cat"),
        ("<<a a> [/] b> [//] c .", "c"),
        (
            "gonna [: going to] [* p] go [=! sings] [?] (.) (1.5) home +... [+ bch]",
            "going to go home",
        ),
        ("goed [: went] [/] went .", "went"),
        ('+< +" <so it> [>] is +"/.', "so it is"),
        ("perro@s:spa b@l choo_choo@o ice+cream .", "perro b choo_choo ice+cream"),
        ("⌈ °quite° ⌉2 ↑so ↫s-s↫soft ⇗", "quite so soft"),
        ("我 搵工 搵 成 点 ?", "我 搵工 搵 成 点"),
        ("お母さん が 食べました .", "お母さん が 食べました"),
    ],
)
def test_codes_are_never_words(corpus, write, line, said):
    assert corpus.add(write("a.cha", f"{HEAD}*CHI:\t{line}\n@End\n")).ok
    assert [lc for (lc,) in words(corpus, "lc")] == said.split()


def test_mor_gives_lemmas_and_classes_to_the_right_words(corpus, write):
    corpus.add(write("tea.cha", TALK))
    assert words(corpus, "lc", "lemma", "pos") == [
        ("i", "I", "pro:sub"),
        ("want", "want", "v"),
        ("to", "to", "inf"),
        ("eat", "eat", "v"),
        ("cookies", "cookie", "n"),
        ("it's", "it~be", "pro:per~cop"),
        ("ice+cream", "ice+cream", "n"),
        ("dear", "dear", "co"),
        ("the", "the", "det:art"),
        ("doggie", "doggie", "chi"),
        ("going", "go", "part"),
    ]


def test_a_child_who_says_single_words_keeps_its_lemmas(corpus, write):
    said = "*CHI:\tcookies .\n%mor:\tn|biscuit-PL .\n" * 25
    corpus.add(write("a.cha", f"{HEAD}{said}@End\n"))
    assert words(corpus, "lemma") == [("biscuit",)] * 25


def test_each_word_gets_its_own_item_whatever_codes_stand_between(corpus, write):
    """All the words are spelled alike, so that only their places can tell."""
    chance, lines, expected = random.Random(3), [], []
    codes = ["a [/]", "<a a> [//]", "&-a", "xxx", "(.)", "0a", "&=coughs", "<a &+a> [/-]"]
    for _ in range(40):
        main, mor = ["a a"], ["n|x n|x"]
        expected += ["x", "x"]
        for _ in range(chance.randint(1, 6)):
            main += chance.sample(codes, chance.randint(0, 2))
            typed, count = chance.choice([("a", 1), ("b [: a a]", 2), ("<a> [?]", 1), ("a@c", 1)])
            lemmas = [f"l{len(expected) + n}" for n in range(count)]
            main.append(typed)
            mor += (f"n|{lemma}" for lemma in lemmas)
            expected += lemmas
        lines.append(f"*CHI:\t{' '.join(main)} .\n%mor:\t{' '.join(mor)} .\n")
    corpus.add(write("a.cha", f"{HEAD}{''.join(lines)}@End\n"))
    assert [lemma for (lemma,) in words(corpus, "lemma")] == expected


def test_a_mor_line_that_does_not_fit_tags_nothing_and_is_reported(corpus, write):
    path = write("tea.cha", TALK.replace(" inf|to", ""))
    assert "1 utterance whose %mor" in corpus.add(path).table["message"][0].as_py()
    assert not any(lemma for (lemma,) in words(corpus, "lemma")[:5])
    findings = rows(ordcorpus.check(path), "message")
    assert "line 13: %mor has 4 words for the 5 spoken" in findings


def test_headers_describe_the_recording_and_its_speakers():
    document = read(TALK)
    assert document.fields == {
        "languages": "eng",
        "corpus": "Kitchen",
        "date": "2010-11-17",
        "situation": "at the table , before tea",
    }
    assert document.speaker_fields["CHI"] == {
        **{"name": "Eve", "role": "Target_Child", "sex": "female", "birth": "2008-05-02"},
        **{"age": "2;06.15", "age_months": "30.5"},
    }
    assert [link.relative_url for link in document.media] == ["./tea.wav"]


def test_tiers_times_and_fields_can_be_queried(corpus, write):
    corpus.add(write("tea.cha", TALK))
    assert len(corpus.search('[lc="eat"] within <com="points.*"/>')) == 1
    assert len(corpus.search('<morphology=".*-PL"/>')) == 1
    assert len(corpus.search('[kind="word"] within <gem="meal"/>')) == 8
    assert len(corpus.search('[said="wanna"]')) == 2
    assert len(corpus.where(role="Mother").search('[kind="word"]')) == 3
    assert rows(corpus.search("dear").concordance(), "start", "end") == [(3.7, 4.0)]


def test_a_sound_file_has_only_its_missing_recording_to_report(write):
    assert rows(ordcorpus.check(write("tea.cha", TALK)), "rule") == ["missing-media"]


def test_utterances_without_times_keep_their_order(corpus, write):
    said = (
        "*MOT:\tone .\n*CHI:\ttwo .\n*MOT:\tthree . \x15500_900\x15\n*CHI:\tfour .\n*MOT:\tfive .\n"
    )
    corpus.add(write("a.cha", f"{HEAD}{said}@End\n"))
    assert [lc for (lc,) in words(corpus, "lc")] == ["one", "two", "three", "four", "five"]


@pytest.mark.parametrize(
    "saved",
    [
        TALK.replace("\n", "\r\n").encode("utf-8-sig"),
        TALK.replace("\n", "\r").encode(),
        TALK.encode("utf-16"),
        TALK.replace("\t", "    ").encode(),
        TALK.replace("\x15", "•").encode(),
        TALK.replace("\x151000", '\x15%snd:"tea"_1000').encode(),
    ],
    ids=range(6),
)
def test_ordinary_variants_are_read_alike(saved):
    def content(document):
        labels = [(t.name, a.value, a.start, a.end) for t in document.tiers for a in t.annotations]
        return labels, document.fields, document.speaker_fields

    assert content(read_annotations(saved, Path("TEA.CHA"))) == content(read(TALK))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("*MOT:\tit's", "*MOT\tit's", "line 17.*a name and a colon"),
        (TALK, "\n", "empty"),
        ("@End", " " * (9 << 20), "8 MB"),
        ("1000_3000", "1000 3000", "line 13.*bullet is damaged"),
    ],
    ids=range(4),
)
def test_damage_is_refused_with_its_line(old, new, cause):
    with pytest.raises(SourceError, match=cause):
        read(TALK.replace(old, new))


def test_damaged_files_raise_only_our_errors(write):
    def attempt(text):
        read(text)
        ordcorpus.check(write("tea.cha", text))

    assert fuzz(attempt, [TALK], 60)["refused"]


@pytest.mark.parametrize("bullets", [("", ""), ("\x150_1000\x15", "\x155000_6000\x15")])
def test_speech_without_times_overlaps_nothing(bullets, corpus, write, tmp_path):
    first, last = bullets
    said = f"*MOT:\tone . {first}\n*CHI:\ttwo .\n*MOT:\tthree .\n*CHI:\tfour . {last}\n"
    corpus.add(write("a.cha", f"{HEAD}{said}@End\n"))
    assert len(corpus.search("<speech@CHI/> overlapping <speech@MOT/>")) == 0
    assert len(corpus.search("[] overlapping other <turn/>")) == 0
    assert len(corpus.search("[kind='word'] overlapping <speech@MOT/>")) == 2
    corpus.export(tmp_path / "out", to="jsonl")
    lines = (tmp_path / "out" / "utterances.jsonl").read_text("utf-8").splitlines()
    assert [json.loads(line)["overlap"] for line in lines] == [False] * 4


def test_no_row_is_missing_where_there_is_no_sheet(corpus, write):
    head = "@Begin\n@Participants:\tCHI Eve Child\n"
    corpus.add(write("a.cha", f"{head}*CHI:\tso .\n*MOT:\tno .\n@End\n"))
    assert "unknown-speaker" not in rows(corpus.check(), "rule")
    corpus.add(speakers=write("people.csv", "speaker,sex\nCHI,f\n"))
    assert ("speech@MOT", "unknown-speaker") in rows(corpus.check(), "tier", "rule")


def test_a_special_form_is_no_address_to_anonymise(corpus, write, tmp_path):
    corpus.add(write("a.cha", f"{HEAD}*MOT:\tEve@n sent the doggie@c to al@ex.org .\n@End\n"))
    corpus.export(tmp_path / "out", to="jsonl", anonymise=True)
    row = json.loads((tmp_path / "out" / "utterances.jsonl").read_text("utf-8"))
    assert row["raw_text"] == "PERSON sent the doggie@c to EMAIL ."
