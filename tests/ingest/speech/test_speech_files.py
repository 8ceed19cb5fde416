"""Real and troublesome annotation files, imported into both databases."""

import csv
from pathlib import Path

import pytest

import ordcorpus
from tests.support.helpers import eaf, rows, textgrid, tokens
from tests.support.paths import TEST_DATA
from tests.support.speech_helpers import Speech, words_of

CASES = TEST_DATA / "speech"


def own(*names):
    return [(name, name) for name in names]


# Each file's speech tiers with their speakers, settled by reading its tiers and labels.
SPEECH = {
    "elanfst_*": [("orth@JAI-M-1939", "JAI-M-1939"), ("orth@NTP-M-1986", "NTP-M-1986")],
    "lingview_*": [("A'ingae", "Fausto Criollo")],
    "nzilbb_elan_annotations.*": own("Interviewer", "mop03-2b"),
    "nzilbb_elan_word_phone.*": [("I", "interviewer"), ("P", "participant")],
    "nzilbb_expected_serialize_*": own("interviewer", "participant"),
    "nzilbb_mop03-2b.*": [("I", "interviewer"), ("P", "mop03-2b")],
    "nzilbb_participant_check.*": [("Interviewer", "mop03-2b"), ("mop03-2b", "mop03-2b")],
    "nzilbb_test_utterance_word.*": [("I", "interviewer"), ("p", "participant")],
    "poio_example.*": [("K-Spch", "K"), ("W-Spch", "W")],
    "poio_turkish.*": [("P-Spch", "P")],
    "pygamma_*": [],  # every label is the code S
    "pympi_*": [("text", None)],
    "speach_blank.*": [],
    "speach_fables_*": [("Story", "P001")],
    "speach_test*": [("Person1 (Utterance)", "P001")],
    "annatto_complex.*": [("sentence", None)],
    "annatto_doc1_overlap.*": own("A", "B"),
    "annatto_doc1_utf16.*": [("tok", None)],
    "annatto_empty.*": [],
    "annatto_maryjohn_*": [],
    "mfa_mfa_michael.*": [("words", None)],
    "mfa_michaelandsickmichael_*": own("michael", "sickmichael"),
    "mfa_vietnamese.*": own("talker"),
    "mytextgrid_Mary_John_*": [],  # the labels are the letters a to g
    "mytextgrid_text-[IU]*": own("John", "Mary"),
    "mytextgrid_text-linux-*": own("a", "b"),
    "nzilbb_expected_selected_*": [("word - participant", "participant")] * 2,
    "nzilbb_performance.*": own("s14"),
    "nzilbb_t2.*": [(f"utterance - {who}", who) for who in ("interviewer", "participant")],
    "nzilbb_test_utterance_[lu]*": own("interviewer", "participant"),
    "polyglotdb_2speakers.*": [(f"{who} - word", who) for who in ("Speaker 1", "Speaker 2's")],
    "polyglotdb_acoustic_*": [("word", None)],
    "polyglotdb_mfa_*": [("words", None)],
    "praat_sineWithNoise.*": [],
    "praatio_all_tiers_*": own("Mary") * 3,
    "praatio_bobby_phones*": [],
    "praatio_bobby_words_*": [("phrase", None)],
    "praatio_damon_*": [("words", None)],
    "praatio_empty_*": [],
    "praatio_mary*": [("word", None)],
    "readtextgrid_comment.*": [],
    "readtextgrid_hard-to-parse*": own('Embedded "String" here'),  # not "! Fake Comment"
    "readtextgrid_okay-*": own("intervals"),
    "readtextgrid_quoted.*": [("sentence", None)],
    "readtextgrid_utf_16_be.*": own("John"),
}


def listed(path):
    lines = [line for line in path.read_text("utf-8").splitlines() if not line.startswith("#")]
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def annotation_files(folder, pattern):
    return [path for path in folder.glob(f"*/{pattern}") if path.suffix != ".wav"]


def imported(target, listing):
    corpus = ordcorpus.open(target, create=True)
    report = corpus.add([listing.parent / row["file"] for row in listed(listing)])
    refused = {Path(r["file"]).stem: r["message"] for r in report if r["status"] == "refused"}
    return corpus, refused


def assert_counts(corpus, refused, listing):
    found = {row["document"]: (row["tiers"], row["annotations"]) for row in corpus.documents()}
    found |= dict.fromkeys(refused, ("refused", "refused"))
    assert {name: tuple(map(str, counts)) for name, counts in found.items()} == {
        Path(row["file"]).stem: (row["tiers"], row["non_empty_annotations"])
        for row in listed(listing)
    }


@pytest.fixture(scope="module")
def cases(new_target):
    return imported(new_target(), CASES / "cases.tsv")


def test_real_files_give_the_expected_counts(target, real_corpora):
    listing = real_corpora / "speech" / "EXPECTED.tsv"
    assert len(listed(listing)) == 61
    assert_counts(*imported(target, listing), listing)


@pytest.mark.parametrize("pattern", SPEECH)
def test_speech_tiers_and_speakers_of_real_files(real_corpora, pattern):
    paths = annotation_files(real_corpora / "speech", pattern)
    assert paths
    for path in paths:
        speech = Speech(path.read_bytes())
        assert sorted(speech.with_role("speech")) == SPEECH[pattern], path.name
        assert set(speech.said) == {who for _, who in SPEECH[pattern]}, path.name
        # In these files, no word tier has a word that its phrases lack.
        assert not [note for note in speech.notes if note.startswith("also")], path.name


def test_every_readable_real_file_has_its_speech_listed(real_corpora):
    folder = real_corpora / "speech"
    readable = {row["file"] for row in listed(folder / "EXPECTED.tsv") if row["tiers"] != "refused"}
    covered = {f"{p.parent.name}/{p.name}" for key in SPEECH for p in annotation_files(folder, key)}
    assert covered == readable


def test_cases_give_the_expected_counts(cases):
    assert_counts(*cases, CASES / "cases.tsv")


@pytest.mark.parametrize(
    ("document", "parts"),
    [
        ("fractional-milliseconds", ["ts2", "1312.5"]),
        ("cut-off-while-saving", ["ends early", '"Frase" declares 3 intervals, but 2 are there']),
        ("undoubled-quote", ["line 18", "stray quote"]),
    ],
)
def test_refused_cases_name_the_place_and_the_cause(cases, document, parts):
    assert [part for part in parts if part in cases[1][document]] == parts


@pytest.mark.parametrize(
    ("document", "tier", "columns", "expected"),
    [
        ("association-under-included-in", "Gram", "value start end", ("3sg", 0.7, 1.4)),
        ("external-vocabulary-absent", "Voice", "value start end", ("шёпот", 0, 0.8)),
        ("utf16-multiline-quotes", "Frase", "end value", (1.5, 'он сказал "стой"\nи ушёл //')),
        ("utf16-multiline-quotes", "Events", "start value", (2, 'звук "дзынь"')),
        ("negative-times", "*", "value start end", ("вдох", -0.75, 0)),
        ("negative-times", "*", "value start end", ("алло //", 0, 3)),
        ("utf8-bom", "Frase", "start end value", (1, 2, "чайник вскипел //")),
    ],
)
def test_labels_and_times_of_cases(cases, document, tier, columns, expected):
    assert expected in rows(
        cases[0].where(document=document).annotations(tier=tier), *columns.split()
    )


def stored(corpus, document, tier, *columns):
    statement = f"""SELECT {", ".join(f"a.{column}" for column in columns)} FROM annotations a
        JOIN documents d ON d.id = a.document_id
        JOIN tiers t ON t.document_id = d.id AND t.number = a.tier
        WHERE d.name = '{document}' AND t.name = '{tier}' ORDER BY a.number"""
    return rows(corpus.sql(statement), *columns)


def test_order_and_links_of_cases(cases):
    corpus, _ = cases
    morphemes = stored(corpus, "subdivision-out-of-id-order", "Morphems", "value")
    assert morphemes == ["пере", "пис", "а", "ть"]
    assert stored(corpus, "external-vocabulary-absent", "Voice", "vocabulary_entry") == ["v7"]
    namesakes = stored(corpus, "duplicate-tier-names", "Words", "tier", "value")
    assert namesakes == [(0, "сейчас"), (1, "щас")]
    columns = ("value", "start_time", "end_time", "start_measured", "end_measured")
    assert stored(corpus, "unaligned-time-slots", "Words", *columns) == [
        ("мы", 1, 4, True, False),
        ("уже", 1, 4, False, False),
        ("дома", 1, 4, False, True),
    ]


def test_original_bytes_are_stored(cases, tmp_path):
    assert cases[0].export(tmp_path).ok
    written = list(tmp_path.iterdir())
    assert len(written) == 9
    for path in written:
        assert path.read_bytes() == (CASES / path.name).read_bytes()


@pytest.mark.parametrize("elan_first", [True, False])
def test_partners_are_one_document_in_either_order(corpus, write, elan_first):
    files = [
        ("talk.eaf", eaf({"Ann": [(0, 2, "we went to town")]})),
        ("talk.TextGrid", textgrid({"words": words_of((0, 2, "we want to town"))})),
    ]
    for name, content in files if elan_first else files[::-1]:
        assert corpus.add(write(name, content)).ok
    assert rows(corpus.documents(), "document", "tiers", "words") == [("talk", 2, 4)]
    assert tokens(corpus, "word", "speaker", "start_time") == [
        ("we", "Ann", 0),
        ("went", "Ann", 0),
        ("to", "Ann", 1),
        ("town", "Ann", 1.5),
    ]


def test_a_dry_run_shows_the_choice_and_speech_tier_overrides_it(run, write, tmp_path):
    path = write("talk.TextGrid", textgrid({"Ann": [(0, 1, "we went")], "Notes": [(2, 3, "oh")]}))
    target = tmp_path / "talks.ordc"
    preview = run("import", target, path, "--dry-run")
    assert "comments, by its name" in preview.output
    assert not target.exists()
    assert run("import", target, path, "--speech-tier", "note*").exit_code == 0
    assert rows(ordcorpus.open(target).freq(), "item") == ["oh"]


def test_a_controlled_vocabulary_is_stored(write, tmp_path):
    vocabulary = (
        '<CONTROLLED_VOCABULARY CV_ID="phases"><CV_ENTRY_ML CVE_ID="p1">'
        '<CVE_VALUE LANG_REF="eng">stroke</CVE_VALUE></CV_ENTRY_ML></CONTROLLED_VOCABULARY>'
    )
    end = "</ANNOTATION_DOCUMENT>"
    path = write("talk.eaf", eaf({"Ann": [(0, 2, "we went")]}).replace(end, vocabulary + end))
    corpus = ordcorpus.open(tmp_path / "talks.ordc", create=True)
    assert corpus.add(path).ok
    stored = corpus.sql("SELECT vocabulary, entry, value FROM vocabulary_entries")
    assert rows(stored, "vocabulary", "entry", "value") == [("phases", "p1", "stroke")]
