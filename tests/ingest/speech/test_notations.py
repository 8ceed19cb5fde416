"""Jefferson's notation, GAT and field spellings. The transcripts here are model-written."""

import random
from collections import Counter
from pathlib import Path

import pytest

import ordcorpus
from ordcorpus.errors import UsageError
from ordcorpus.ingest.importer_files import load_importer, shipped_importers, stored_importer
from tests.support.helpers import textgrid
from tests.support.speech_helpers import Speech

CASES = Path(__file__).parents[2] / "data" / "notations"


def in_turn(labels, start=0):
    return [(start + 2 * n, start + 2 * n + 1, label) for n, label in enumerate(labels)]


def said(*labels, importer="speech", tier="Ann"):
    return Speech(textgrid({tier: in_turn(labels)}), importer=importer)


def words(speech, column="lc"):
    return [row.get(column) for row in speech.rows if row["kind"] == "word"]


def having(speech, attribute):
    return " ".join(r["lc"] for r in speech.rows if r["kind"] == "word" and r.get(attribute))


def notation(speech):
    return next((note.split(",")[0] for note in speech.notes if "by its labels" in note), None)


def test_an_annotators_words_stay_whole():
    speech = Speech((CASES / "field-word-tier.TextGrid").read_bytes())
    typed = ["ʔu˦ɾu", "ma˥", "ma˩", "wa:ri", "ka.mi", "ts'i'", "ni=ka"]
    assert speech.tokens("word", "lc", "kind") == [(word, word, "word") for word in typed]


@pytest.mark.parametrize(
    "word",
    ["ma˩˥", "tʰv̩˧-kv̩˥", "ʐwæ˩~ʐwæ˩", "wa:ri", "x̱.áa", "k'a", "ni=ka", "ka.mi", "tsa´u", "U.S."],
)
@pytest.mark.parametrize("tier", ["words", "Ann"])
def test_one_word_is_enough_to_be_kept_whole(word, tier):
    labels = [word, "nu"] if tier == "words" else [f"nu {word}, nu."]
    assert word in words(said(*labels, tier=tier), "word")


def test_a_field_spelling_has_letters_at_the_edges_of_words_too():
    speech = said("'ama wa:ri ts'i' ma: =ka, s<um>ulat ka(n)a.", "nu: «ni=ka»")
    assert words(speech) == [
        "'ama",
        "wa:ri",
        "ts'i'",
        "ma:",
        "=ka",
        "s<um>ulat",
        "ka(n)a",
        "nu",
        "ni=ka",
    ]


def test_quotation_marks_and_colons_are_no_part_of_english_words():
    speech = said("she said: 'hello there' and left.Then", "I'm goin' home")
    assert words(speech) == [
        "she",
        "said",
        "hello",
        "there",
        "and",
        "left",
        "then",
        "i'm",
        "goin'",
        "home",
    ]


def test_the_aligners_words_stay_whole():
    typed = ["ma˥", "wa:ri", "ka.mi", "ts'i'", "ni=ka", "'s"]
    assert words(said(*typed, importer="mfa", tier="words")) == typed


def test_overlapped_and_lengthened_words_count():
    speech = Speech((CASES / "jefferson.eaf").read_bytes())
    counts = Counter(words(speech))
    assert [counts[word] for word in ("yeah", "early", "train", "long")] == [2, 1, 1, 1]
    assert notation(speech) == "Jefferson's notation"


@pytest.mark.parametrize(
    ("importer", "typed", "attribute", "value"),
    [
        *[
            (importer, typed, attribute, value)
            for importer in ("jefferson", "gat")
            for typed, attribute, value in [
                ("ye::s", "lengthened", "yes"),
                ("ye[s", "overlap", "yes"),
                ("[yes]", "overlap", "yes"),
                ("(yes)", "doubtful", "yes"),
                ("(yes/guess)", "doubtful", "yes"),
                ("=yes", "latched", "yes"),
                ("ye(h)s", "laughing", "yes"),
                ("↑yes", "pitch", "up"),
            ]
        ],
        ("jefferson", "°yes°", "quiet", "yes"),
        ("jefferson", "YES", "loud", "yes"),
        ("jefferson", ">yes<", "fast", "yes"),
        ("jefferson", "<yes>", "slow", "yes"),
        ("jefferson", "yes-", "cut_off", "yes"),
        ("jefferson", "£yes£", "smiling", "yes"),
        ("jefferson", "#yes#", "creaky", "yes"),
        ("jefferson", "⌈yes⌉", "overlap", "yes"),
        ("jefferson", "[2yes2]", "overlap", "yes"),
        ("jefferson", "y//es", "overlap", "yes"),
        ("jefferson", "yehhs", "breathy", "yes"),
        ("jefferson", "ye.:s", "lengthened", "yes"),
        ("jefferson", "ye↻s", "overlap", None),
        ("jefferson", "↫y-y↫ye↗s", "overlap", None),
        ("dubois", "ye=s", "lengthened", "yes"),
        ("dubois", "[2yes2]", "overlap", "yes"),
        ("dubois", "<XyesX>", "doubtful", "yes"),
        ("dubois", "<PYesP>", "quiet", "yes"),
        ("dubois", "@yes", "laughing", "yes"),
        ("dubois", "^yes", "stressed", "yes"),
        ("gat", "YES", "stressed", "yes"),
        ("gat", "!YES!", "stressed", "yes"),
        ("gat", "yesʔ", "cut_off", "yes"),
        ("gat", "<<pp>yes>", "quiet", "yes"),
        ("gat", "<<f, len>yes>", "slow", "yes"),
        ("gat", "y<<creaky>es>", "manner", "creaky"),
        ("gat", "ˇYES", "contour", "ˇ"),
    ],
)
def test_a_sign_becomes_an_attribute(importer, typed, attribute, value):
    speech = said(typed, "no", importer=importer)
    assert speech.tokens("word", "lc", attribute) == [(typed, "yes", value), ("no", "no", None)]


@pytest.mark.parametrize(
    ("importer", "kind", "typed"),
    [
        ("jefferson", "pause", ["(.)", "(0.4)", "(12.0)", "(∙)", "(0.[5)"]),
        ("jefferson", "breath", [".hhh", "hh", "∙h", ".h[hh]", "°.hh°"]),
        ("jefferson", "laughter", ["heh", "HAH", "hahaha", ".hih", "eheh", "huhhuh"]),
        ("jefferson", "noise", [".tch", ".pt", "&=coughs"]),
        ("jefferson", "unintelligible", ["( )", "(xxx)", "xxx"]),
        ("jefferson", "comment", ["((door slams))", "[((nods))]", "[laughs]", "(inaudible)"]),
        ("jefferson", "word", ["huh", "he", "ah", "oh", "aha", "uh-huh", "hm", "10:30", "'em"]),
        ("gat", "pause", ["(.)", "(-)", "(---)", "(1.25)"]),
        ("gat", "breath", ["°h", "hh°", "°h[h]", ".hh"]),
        ("gat", "laughter", ["haha", "hihihi"]),
        ("gat", "unintelligible", ["(xxx xxx)", "+++"]),
        ("gat", "comment", ["((lacht, 2 Sek.))"]),
        ("gat", "word", ["hm_hm", "ja_a", "ha"]),
    ],
)
def test_each_is_one_token_of_its_kind(importer, kind, typed):
    assert said(*typed, importer=importer).tokens("word", "kind") == [(t, kind) for t in typed]


def test_latched_and_joined_words_are_two():
    speech = said("gibt_s das;=ja so=n ding", importer="gat")
    assert words(speech) == ["gibt", "s", "das", "ja", "so", "n", "ding"]
    assert having(speech, "latched") == "das ja so n"


def test_brackets_go_on_in_the_next_annotation():
    labels = ["a [b", "c", "d] e °f", "g° i ((door", "slams)) j >k", "l< m"]
    speech = said(*labels, importer="jefferson")
    assert "".join(words(speech)) == "abcdefgijklm"
    assert [having(speech, name) for name in ("overlap", "quiet", "fast")] == [
        "b c d",
        "f g",
        "k l",
    ]


def test_an_overlap_that_is_never_closed_ends_with_its_annotation():
    speech = said("a [b c", "d", "e [f] g", "i< j <k", importer="jefferson")
    assert [having(speech, name) for name in ("overlap", "fast", "slow")] == ["b c f", "", ""]


def test_on_a_shared_tier_each_speaker_closes_their_own_brackets():
    tiers = {"text": in_turn(["so [we", "no no", "left] then"]), "Speaker": in_turn("ABA")}
    assert having(Speech(textgrid(tiers), importer="jefferson"), "overlap") == "we left"


def test_japanese_is_segmented_without_its_signs():
    speech = said("°猫[が°好::き]", importer="jefferson")
    assert speech.tokens("word", "lc") == [("°猫", "猫"), ("[が°", "が"), ("好::き]", "好き")]


@pytest.mark.parametrize(
    ("expected", "labels"),
    [
        ("Jefferson's notation", [".hh well (0.4) I don't know", "°no°"]),
        ("Jefferson's notation", ["u:m (.) we went home", "and so:: on"]),
        ("Jefferson's notation", ["ну да:: (.) по[том пришли", "°вот°"]),
        ("GAT", ["°hh also (-) das war so;", "ja: (.) geNAU;"]),
        ("GAT", ["<<lachend> na ja> (.) gut"]),
        ("a phonetic or field spelling", ["wa:ri ni=ka (0.5) ta:na", "[noise] ka:ma ((laughs))"]),
        ("a phonetic or field spelling", ["ɾaː↑ŋə ni=ka ɔ:na (.) ʃi=", "↓ɛ:ʔ [ɬa ɲi"]),
        (None, ["well [noise] I think (0.5) so", "[door slams] yes (laughs) it is (.) fine"]),
        (None, ["it was 20°C at 10:30, and 5 < 6", "he said: no"]),
        (None, ["the word[w3:d] is (sic) here", "wor[ds] and ((so on))"]),
    ],
)
def test_the_labels_tell_the_notation(expected, labels):
    assert notation(said(*labels)) == expected


def test_brackets_are_overlaps_if_another_speaker_has_some_at_that_time():
    ann = in_turn(["we went [home] then", "and it [rained]", "all [day] long"])
    answers = ["[yes] I know", "[did it] really", "[oh dear] me"]
    together = Speech(textgrid({"Ann": ann, "Bob": in_turn(answers, start=0.5)}))
    assert having(together, "overlap") == "home yes rained did it day oh dear"
    apart = Speech(textgrid({"Ann": ann, "Bob": in_turn(answers, start=20)}))
    assert notation(apart) is None


def conversation(labels):
    """Two speakers in turn, as when times were given to the lines of a printed transcript."""
    timed = in_turn(labels)
    return Speech(textgrid({"Ann": timed[::2], "Bob": timed[1::2]}))


def test_brackets_are_overlaps_if_they_hold_the_words_of_neighbouring_turns():
    labels = ["yes we went [there]", "[yes] I know you went there", "[ I know ]", "[we] did"]
    assert having(conversation(labels * 2), "overlap") == " ".join(["there yes i know we"] * 2)


@pytest.mark.parametrize(
    "labels",
    [
        [
            "we left [smiles] (0.5) then",
            "[nods] yes (.) we did",
            "so [door slams] no",
            "[shrugs] oh",
        ],
        ["he said [the] war was over (0.5)", "was it", "the war was over", "I see", "yes he said"],
    ],
)
def test_frequent_comments_and_insertions_are_no_overlaps(labels):
    assert notation(conversation(labels * 6)) is None


@pytest.mark.parametrize("answers", [["[yeah]", "[m:m]"], ["[yeah]", "[oh did you]", "[no way]"]])
def test_a_listener_who_is_always_overlapped_is_counted(answers):
    ann = [(n, n + 1, f"[we went to number {n}]" if n % 2 else "and so then") for n in range(60)]
    bob = [(n, n + 1, answers[n // 2 % len(answers)]) for n in range(1, 60, 2)]
    assert words(Speech(textgrid({"Ann": ann, "Bob": bob}))).count("yeah") == 30 // len(answers)


def test_restarts_breathiness_and_numbers_in_brackets():
    label = "b-but t-shirt o:hh no:hh withhold [2 days] [3 so 3] ha ha"
    expected = "b but t-shirt oh no withhold 2 days so"
    assert " ".join(words(said(label, importer="jefferson"))) == expected


def test_du_boiss_notation_is_recognised():
    speech = said("... (H) We=ll I d- .. [2don't kno=w2] --", "<VOX Oh my VOX> @@ XX (TSK) u=m")
    assert notation(speech) == "Du Bois's notation"
    assert " ".join(words(speech)) == "well i d don't know oh my um"


def imported(tmp_path, write, **files):
    paths = [write(f"in/{n}.TextGrid", textgrid({"Ann": in_turn(v)})) for n, v in files.items()]
    corpus = ordcorpus.open(tmp_path / "talk.ordc", create=True)
    corpus.add(paths[0].parent)
    return corpus


def test_a_plain_file_counts_like_those_beside_it(tmp_path, write):
    rich = [".hh we:ll (0.4) I think that they were at the house", "°and it was not there°"]
    others = {"short": ["tra::ins [trains]"], "phonetic": ["ŋa:ʃə ɔ:na"], "noisy": ["oh [a door]"]}
    corpus = imported(tmp_path, write, a=rich, b=rich, c=rich, **others)

    def listed(name, by="lc"):
        return {row["item"]: row["frequency"] for row in corpus.where(document=name).freq(by=by)}

    assert listed("phonetic") == {"ŋa:ʃə": 1, "ɔ:na": 1}
    assert listed("noisy") == {"oh": 1}
    assert listed("short") == {"trains": 2}


def test_signs_are_no_letters(tmp_path, write):
    corpus = imported(tmp_path, write, a=[".hh ye::s (.) [the] °ca(h)t°", "r[a]n"])
    lengths = corpus.word_lengths(unit="letters", lang="en")
    assert {row["length"]: row["frequency"] for row in lengths if row["frequency"]} == {3: 4}


def test_glosses_are_no_evidence():
    glosses = ["1SG=go:PST [DEM", "dog=ERG ↑see.3SG (.) 3PL="]
    tiers = {"text": in_turn(["I went there", "the dog saw them"]), "gloss": in_turn(glosses)}
    assert notation(Speech(textgrid(tiers))) is None


def test_a_named_or_self_made_notation_is_never_overruled(write):
    labels = [".hh we:ll (0.4) [yes] °no°"]
    mine = write("mine.toml", "extends = 'speech'\n[[marks]]\nkind = 'x'\npattern = ':'")
    assert "yes" not in words(said(*labels, importer="orthographic"))
    assert words(said(*labels, importer=mine))[1:3] == ["we", "ll"]


def test_the_report_tells_of_words_in_brackets_that_are_not_counted():
    speech = said("so [oh yes] we left [laughs] (0.5)", "and (I think) came [oh yes] back [noise]")
    [note] = [note for note in speech.notes if "brackets" in note]
    assert note.startswith("6 words in brackets not counted, such as [oh yes] (if that is speech")
    assert 'importer="jefferson"' in note
    for quiet in (said("so [laughs] we left"), said("so ((nods)) yes", importer="jefferson")):
        assert not any("brackets" in note for note in quiet.notes)


VOCABULARY = [
    "yes",
    "no",
    "well",
    "the",
    "train",
    "don't",
    "early",
    "uh-huh",
    "да",
    "ещё",
    "schön",
    "I",
    "he",
    "oh",
]
DECORATIONS = {
    "jefferson": {
        "inside": [":", ":::", "(h)", "↑", "↓", "[", "]", "⌈"],
        "around": [*map(tuple, ["[]", "°°", "()", "><", "<>", "££", "⌊⌋", "=="]), ("", "-")],
        "between": ["(.)", "(1.2)", ".hhh", "hh", "heh heh", "((sits down))", "( )", ",", "="],
    },
    "gat": {
        "inside": [":", "::", "↑", "`", "´", "[", "]"],
        "around": [*map(tuple, ["[]", "()", "=="]), ("<<p, all> ", ">"), ("<<:-)>", ";>")],
        "between": ["(.)", "(--)", "(0.35)", "°hh", "h°", "haha", "((steht auf))", "(xxx)", "-"],
    },
}


def decorated(plain, decorations, chance):
    pieces = []
    for word in plain:
        word = word.upper() if chance.random() < 0.2 else word
        if chance.random() < 0.5 and word.isalpha():
            place = chance.randint(1, len(word))
            word = word[:place] + chance.choice(decorations["inside"]) + word[place:]
        pieces.append(word)
    for opening, closing in chance.sample(decorations["around"], 2):
        first = chance.randrange(len(pieces))
        last = chance.randrange(first, len(pieces))
        pieces[first] = opening + pieces[first]
        pieces[last] += closing
    pieces.insert(chance.randint(0, len(pieces)), chance.choice(decorations["between"]))
    cut = chance.randint(0, len(pieces))
    return [label for part in (pieces[:cut], pieces[cut:]) if (label := " ".join(part))]


@pytest.mark.parametrize("name", DECORATIONS)
def test_decorating_words_changes_no_count(name):
    chance = random.Random(16)
    phrases = [chance.choices(VOCABULARY, k=chance.randint(1, 6)) for _ in range(400)]
    labels = [label for p in phrases for label in decorated(p, DECORATIONS[name], chance)]
    speech = said(*labels)
    assert notation(speech) == load_importer(name).title
    assert words(speech) == [word.lower() for phrase in phrases for word in phrase]
    typed = "".join(row["word"] + row["space"] for row in speech.rows)
    assert typed.split() == " ".join(labels).split()


@pytest.mark.parametrize(
    ("language", "label", "lemmas"),
    [
        ("de", "°hh (-) die KIN:der [sind] geKOMmen;", ["der", "Kind", "sein", "kommen"]),
        ("en", ".hh the chi:ldren (.) we[re °going°", ["the", "child", "be", "go"]),
        ("ru", ".hh де::ти (.) при[шли °домой°", ["ребёнок", "прийти", "домой"]),
    ],
)
def test_lemmas_are_those_of_the_plain_words(tmp_path, write, language, label, lemmas):
    corpus = ordcorpus.open(tmp_path / "talk.ordc", create=True)
    corpus.add(write("talk.TextGrid", textgrid({"Ann": in_turn([label])})), lang=language)
    listed = [row["item"] for row in corpus.freq(by="lemma")]
    assert {lemma.lower() for lemma in listed} == {lemma.lower() for lemma in lemmas}


def test_ords_rarer_marks():
    speech = Speech((CASES / "ord-rarer-marks.eaf").read_bytes(), importer="ord")
    assert words(speech) == ["там", "растёт", "хлорелла", "позови", "тёма", "я", "потом"]
    assert having(speech, "name") == "тёма"
    assert [kind for _, kind in speech.structures("s")] == ["declarative", "unfinished"]
    assert "punctuation" not in {row["kind"] for row in speech.rows}


@pytest.mark.parametrize(
    ("typed", "tokens"),
    [
        ("*PRO(тучная клетка)", [("тучная", "word", None), ("клетка", "word", None)]),
        ("Тёма%_то", [("Тёма", "word", "person"), ("то", "word", None)]),
        ("Невскому&", [("Невскому", "word", "other")]),
        ("... +", [("...", "sentence_end", None)]),
        ("/+", [("/", "syntagma_end", None)]),
        *[(f"*{letter}", [(f"*{letter}", "noise", None)]) for letter in "ХЕWSNG"],
    ],
)
def test_ords_marks_as_they_are_really_typed(typed, tokens):
    assert said(typed, importer="ord", tier="Frase").tokens("word", "kind", "name") == tokens


def test_check_reports_only_the_brackets_that_lack_a_partner(write):
    labels = ["ну [да:: (   ) <<p> вот", "так> и] °hh (--) всё;", "<<all> и ещё (xxx)", "да]"]
    path = write("talk.TextGrid", textgrid({"Ann": in_turn(labels)}))
    findings = [row["message"].split(" in ")[0] for row in ordcorpus.check(path)]
    assert findings == ["<<all> is never closed", "] closes nothing"]


def test_agreement_compares_words_without_their_signs(write):
    versions = {"a": ".hh ye::s [we did] (.) °go°", "b": ".hh yes we [did go]"}
    a, b = (write(f"{n}/t.TextGrid", textgrid({"Ann": in_turn([v])})) for n, v in versions.items())
    [row, *_] = ordcorpus.agreement(a, b)
    assert row["wer"] == 0


@pytest.mark.parametrize("name", shipped_importers())
def test_a_shipped_importer_passes_the_checks_of_a_stored_one(name):
    assert stored_importer(load_importer(name).definition) == load_importer(name)


def test_a_sign_cannot_take_the_name_of_a_spelling(write):
    path = write("mine.toml", "extends = 'jefferson'\n[[signs]]\npattern = '~'\nattribute = 'lc'")
    with pytest.raises(UsageError, match=r'signs\.1: "lc" cannot be an attribute'):
        load_importer(path)


@pytest.mark.parametrize("notation", ["orthographic", "field", "jefferson", "gat", "dubois", "ord"])
@pytest.mark.parametrize(
    "address",
    ["https://example.org/a_b?x=1&y=2#top", "www.example.co.uk/a", "ann.lee@example.org", "a.com"],
)
def test_an_address_is_one_word(notation, address):
    tokens = load_importer(notation).transcriber().tokens(f"see {address}, then")
    assert [token.lc for token in tokens if token.kind == "word"] == ["see", address, "then"]


def test_an_address_starts_where_unspaced_text_ends():
    tokens = load_importer("speech").transcriber().tokens("詳しくはwww.example.comへ")
    assert [token.word for token in tokens] == ["詳しくは", "www.example.com", "へ"]


def test_a_field_spelling_may_look_like_an_address_at_first():
    tokens = load_importer("field").transcriber().tokens("ma.de=ka ta.ru˥")
    assert [token.word for token in tokens] == ["ma.de=ka", "ta.ru˥"]
