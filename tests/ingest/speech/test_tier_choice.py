"""Which tiers are counted, and as whose speech, in files such as people make."""

import random

import pytest

from ordcorpus.export.speech.documents import save_document
from ordcorpus.ingest.readers.transcripts import read_annotations
from tests.support.helpers import eaf, one_after_another, textgrid
from tests.support.paths import TEST_DATA
from tests.support.speech_helpers import Speech, elan, tier, words_of

ANN = [(0, 2, "we went to town"), (4, 6, "it was shut")]
BOB = [(2, 4, "what did you buy"), (6, 8, "what a pity")]
ANN_SAID, BOB_SAID = "we went to town it was shut", "what did you buy what a pity"
RUSSIAN = [(0, 2, "мы пошли в город"), (4, 6, "там было закрыто")]


def relabelled(intervals, *labels):
    return [(start, end, label) for (start, end, _), label in zip(intervals, labels, strict=True)]


def phones_of(intervals):
    return words_of(*((start, end, " ".join(word)) for start, end, word in words_of(*intervals)))


@pytest.mark.parametrize("name", ["Bob", "F1", "Head", "Topic", "Speech therapist", "Speaker 2"])
def test_aligner_output_with_several_speakers(name):
    tiers = {"Ann - words": words_of(*ANN), "Ann - phones": phones_of(ANN)}
    tiers |= {f"{name} - words": words_of(*BOB), f"{name} - phones": phones_of(BOB)}
    assert Speech(textgrid(tiers)).said == {"Ann": ANN_SAID, name: BOB_SAID}


def test_webmaus_output():
    words = words_of(*ANN)
    canonical = [(start, end, " ".join(word.upper())) for start, end, word in words]
    grid = textgrid({"ORT-MAU": words, "KAN-MAU": canonical, "MAU": phones_of(ANN)})
    assert Speech(grid).said == {None: ANN_SAID}


@pytest.mark.parametrize("name", ["F1", "F2", "MB", "PS", "Kan", "Ru", "Voice 2", "Head teacher"])
def test_a_speaker_named_like_a_hint(name):
    assert Speech(textgrid({"Ann": ANN, name: BOB})).said == {"Ann": ANN_SAID, name: BOB_SAID}


def test_initials_that_take_turns_are_a_speakers():
    grid = textgrid({"Ann": ANN, "MB": relabelled(BOB, "oh really", "how sad")})
    assert Speech(grid).said == {"Ann": ANN_SAID, "MB": "oh really how sad"}


@pytest.mark.parametrize(("name", "speaker"), [("Annotation", None), ("Ann-Trans", "Ann")])
def test_a_doubtful_name_is_the_transcripts_only_if_there_is_no_other(name, speaker):
    assert Speech(textgrid({name: ANN})).said == {speaker: ANN_SAID}
    assert Speech(textgrid({name: ANN, "Bob": BOB})).said == {"Bob": BOB_SAID}


def test_numbered_turns_are_no_speakers():
    tiers = {"Ann": one_after_another("we went", "to town", "by bus")}
    assert list(Speech(textgrid(tiers | {"turn": one_after_another(*"123")})).said) == ["Ann"]


def test_a_word_tier_in_another_spelling_is_not_counted_again():
    grid = textgrid(
        {"Аня": [(0, 3, "щас грю всё")], "words": words_of((0, 3, "сейчас говорю все"))}
    )
    assert Speech(grid).said == {"Аня": "щас грю всё"}


def test_short_japanese_answers_are_segmented_like_the_other_speakers_phrases():
    grid = textgrid({"田中": [(0, 1, "行きました。")], "佐藤": [(1, 2, "そうですか")]})
    assert Speech(grid).said == {"田中": "行き まし た", "佐藤": "そう です か"}


def test_a_participant_named_like_a_hint():
    file = eaf({"Ann": ANN, "POS": BOB}, {"Ann": "Ann", "POS": "POS"})
    assert Speech(file).said == {"Ann": ANN_SAID, "POS": BOB_SAID}


def test_a_tier_named_speaker_may_hold_the_speech():
    assert Speech(textgrid({"Speaker": ANN})).said == {"Speaker": ANN_SAID}


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("F1", ["512", "640 Hz"]),
        ("Voice", ["creaky", "whisper"]),
        ("Head", ["nod", "shake"]),
        ("Comments", ["the door slams here", "somebody walks by outside"]),
    ],
)
def test_measurements_and_notes_are_not_speech(name, labels):
    assert Speech(textgrid({"Ann": ANN, name: relabelled(BOB, *labels)})).said == {"Ann": ANN_SAID}


@pytest.mark.parametrize("declared", [True, False])
def test_flex_export(declared):
    def interlinear(who, phrases, plural):
        labels, person = [label for _, _, label in phrases], who if declared else "***"
        words = " ".join(labels).split()
        number, word = f"{who}_phrase-segnum-en", f"{who}_word-txt-qaa"
        return [
            tier(number, relabelled(phrases, "1", "2"), who=person, type="phrase"),
            tier(f"{who}_phrase-gls-en", ["free one", "free two"], number, "one", person),
            tier(word, labels, number, "parts", person, "word"),
            tier(f"{who}_word-pos-en", [plural] * len(words), word, "one", person),
            tier(f"{who}_morph-txt-qaa", words, word, "parts", person, "morph"),
        ]

    title = tier("interlinear-text-title-en", [(0, 8, "A trip to the town")])
    speech = Speech(elan(title, *interlinear("A", ANN, "n"), *interlinear("B", BOB, "v")))
    assert speech.said == {"A": ANN_SAID, "B": BOB_SAID}
    assert set(speech.tokens("speaker", "pos")) == {("A", "n"), ("B", "v")}


@pytest.mark.parametrize(("suffix", "speaker"), [("@Ann", "Ann"), ("@unknown", None), ("", None)])
def test_toolbox_export(suffix, speaker):
    ref, tx, mb = (marker + suffix for marker in ("ref", "tx", "mb"))
    speech = Speech(
        elan(
            tier(ref, relabelled(ANN, "town.001", "town.002")),
            tier("ft" + suffix, ["fuimos a la ciudad", "estaba cerrado"], ref, "one"),
            tier(tx, [label for _, _, label in ANN], ref, "parts"),
            tier(mb, ["we", "go -ed", "to", "town", "it", "be -ed", "shut"], tx, "parts"),
            tier("ps" + suffix, ["x"] * 9, mb, "one"),
        )
    )
    assert speech.said == {speaker: ANN_SAID}
    assert speech.sentences == ["we went to town", "it was shut"]
    assert set(speech.tokens("pos")) == {(None,)}


SPANISH = relabelled(ANN, "fuimos a la ciudad", "estaba cerrado")


@pytest.mark.parametrize(
    ("tiers", "participants"),
    [
        ({"Ann": ANN, "Tier 2": SPANISH}, None),
        ({"Ann": ANN, "Смысл": RUSSIAN}, None),
        ({"Ann": ANN, "Second": SPANISH}, {"Ann": "Ann", "Second": "Ann"}),
        ({"Meaning": SPANISH, "text": ANN}, None),
        ({"Ann": ANN, "Spanish": [(0.1, 1.9, "fuimos a la ciudad"), (4.1, 6.2, "cerrado")]}, None),
        ({"Ann": ANN, "mood": relabelled(ANN, "happy", "sad")}, None),
    ],
)
def test_a_translation_or_description_with_an_unhelpful_name(tiers, participants):
    assert list(Speech(eaf(tiers, participants)).said.values()) == [ANN_SAID]


def test_a_translation_is_known_by_the_lengths_of_its_phrases():
    english = ["yes", "we went to town by bus", "why", "to buy some bread and milk for the week"]
    spanish = ["sí", "fuimos a la ciudad en bus", "por qué", "a comprar pan y leche para la semana"]
    tiers = {"Ann": one_after_another(*english * 2), "Meaning": one_after_another(*spanish * 2)}
    assert list(Speech(textgrid(tiers)).said) == ["Ann"]


def test_a_child_translation_is_never_counted():
    file = elan(tier("Ann", ANN), tier("X", ["fuimos a la ciudad", "cerrado"], "Ann", "one"))
    assert Speech(file).said == {"Ann": ANN_SAID}


def test_two_speakers_on_one_grid():
    tiers = {"Ann": ANN, "Bob": relabelled(ANN, "what did you buy", "what a pity")}
    assert Speech(textgrid(tiers)).said == {"Ann": ANN_SAID, "Bob": BOB_SAID}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([(0, 1, "hello")], [(0, 1, "hello")]),
        ([(0, 1, "good morning"), *ANN[1:]], [(0, 1, "good morning")]),
        ([(0, 9, "yes well so right we went there")], words_of((1, 8, "yes well so right"))),
    ],
)
def test_two_speakers_say_the_same_at_once(first, second):
    said = Speech(textgrid({"Ann": first, "Bob": second})).said
    assert said == {
        "Ann": " ".join(label for _, _, label in first),
        "Bob": " ".join(label for _, _, label in second),
    }


def test_a_duplicated_tier_of_few_words_is_counted_once():
    answers = [(n, n + 1, word) for n, word in enumerate(["yes", "no", "no", "yes"])]
    assert Speech(textgrid({"Ann": answers, "backup": answers})).said == {"Ann": "yes no no yes"}
    echoed = [(start + 0.1, end, word) for start, end, word in answers]
    assert set(Speech(textgrid({"Ann": answers, "Bob": echoed})).said) == {"Ann", "Bob"}


def test_the_report_names_tiers_that_may_be_a_copy_or_a_chorus():
    def doubts(second):
        notes = Speech(textgrid({"Ann": [(0, 1, "yes")], "Bob": second})).notes
        return [note for note in notes if "the same labels at the same times" in note]

    [doubt] = doubts([(0, 1, "yes")])
    assert '"Ann"' in doubt
    assert '"Bob"' in doubt
    assert not doubts([(0.1, 1, "yes")])


def test_declared_participants_may_read_in_chorus():
    assert Speech(eaf({"1": ANN, "2": ANN}, {"1": "Ann", "2": "Bob"})).said == {
        "Ann": ANN_SAID,
        "Bob": ANN_SAID,
    }


def test_a_listener_who_only_responds_is_a_speaker():
    story = [(n, n + 1, f"and then came number {n}") for n in range(25)]
    nods = [(n + 0.5, n + 0.8, "угу") for n in range(25)]
    codes = [(n + 0.2, n + 0.4, "rise") for n in range(25)]
    said = Speech(textgrid({"Ann": story, "Bob": nods, "Contour": codes})).said
    assert list(said) == ["Ann", "Bob"]
    assert said["Bob"].split() == ["угу"] * 25


def test_russian_tier_names():
    tiers = {"Фразы": RUSSIAN, "Слова": words_of(*RUSSIAN), "Перевод": ANN}
    tiers |= {
        "Говорящий": relabelled(RUSSIAN, "Аня", "Боря"),
        "Комментарий": [(2, 4, "шум у двери")],
    }
    assert Speech(textgrid(tiers)).said == {"Аня": "мы пошли в город", "Боря": "там было закрыто"}


def test_japanese_tier_names():
    tiers = {"A発話": [(0, 2, "猫が好きです。")], "B発話": [(2, 3, "私も。")]}
    tiers |= {"英訳": [(0, 3, "I like cats. Me too.")], "コメント": [(3, 4, "ドアが閉まる音")]}
    assert Speech(textgrid(tiers)).said == {"A": "猫 が 好き です", "B": "私 も"}


def test_japanese_tokens_take_the_time_of_the_word_that_holds_them():
    words = [(0, 1, "東京都"), (1, 2, "に"), (2, 3, "行きました")]
    speech = Speech(textgrid({"発話": [(0, 3, "東京都に行きました")], "単語": words}))
    assert speech.tokens("word", "start", "end", "measured") == [
        ("東京", 0, 1, (True, False)),
        ("都", 0, 1, (False, True)),
        ("に", 1, 2, (True, True)),
        ("行き", 2, 3, (True, False)),
        ("まし", 2, 3, (False, False)),
        ("た", 2, 3, (False, True)),
    ]


def test_a_japanese_word_tier_alone_keeps_its_division():
    grid = textgrid({"単語": one_after_another("東京都", "に", "行きました")})
    assert Speech(grid).said == {None: "東京都 に 行きました"}


def test_one_speaker_interval_over_several_phrases():
    phrases = one_after_another("we went", "to town", "did you", "yes")
    grid = textgrid({"Transkript": phrases, "Speaker": [(0, 2, "A"), (2, 3, "B"), (3, 4, "A")]})
    assert Speech(grid).turns == [("A", "we went to town"), ("B", "did you"), ("A", "yes")]


def test_a_phrase_across_two_speakers_intervals_has_no_known_speaker():
    grid = textgrid({"text": [(0, 4, "we went did you")], "Speaker": [(0, 3, "A"), (3, 4, "B")]})
    assert Speech(grid).said == {None: "we went did you"}


def test_speaker_labels_prevail_over_the_participant_of_a_shared_tier():
    file = eaf({"text": ANN, "Speaker": relabelled(ANN, "A", "B")}, {"text": "A"})
    assert Speech(file).said == {"A": "we went to town", "B": "it was shut"}


@pytest.mark.parametrize("frame", ["Episode", "Scene"])
def test_speech_inside_the_stretches_of_another_tier(frame):
    file = elan(
        tier(frame, [(0, 8, "kitchen")]),
        tier("Ann text", ANN, frame, "in"),
        tier("Bob text", BOB, frame, "in"),
    )
    assert Speech(file).said == {"Ann": ANN_SAID, "Bob": BOB_SAID}


@pytest.mark.parametrize(
    ("label", "words", "marks"),
    [
        ("well (laughs loudly) yes", "well yes", ["(laughs loudly)"]),
        (
            "well [door] {noise} <unk> ((cough))",
            "well",
            ["[door]", "{noise}", "<unk>", "((cough))"],
        ),
        ("sil well sp yes spn (0.5)", "well yes", ["sil", "sp", "spn", "(0.5)"]),
        ("5 < 6 and 7 > 3", "5 6 and 7 3", []),
        ("5<6 and 7>3", "5 6 and 7 3", []),
        ("an open ( bracket loses nothing", "an open bracket loses nothing", []),
    ],
)
def test_comments_and_silences_are_marks(label, words, marks):
    speech = Speech(textgrid({"text": [(0, 1, label)]}))
    assert speech.said == {None: words}
    tokens = speech.tokens("word", "kind")
    assert [word for word, kind in tokens if kind not in ("word", "punctuation")] == marks


@pytest.mark.parametrize("name", ["words", "aligned", "Ann words", "Ann-cp"])
@pytest.mark.parametrize("words_first", [True, False])
def test_a_word_tier_gives_times_and_is_not_counted_again(name, words_first):
    tiers = [("Ann", ANN), (name, words_of(*ANN))]
    speech = Speech(textgrid(tiers[::-1] if words_first else tiers))
    assert speech.said == {"Ann": ANN_SAID}
    assert speech.tokens("word", "start", "end")[:2] == [("we", 0, 0.5), ("went", 0.5, 1)]


def test_one_word_tier_serves_two_speakers():
    speech = Speech(textgrid({"Ann": ANN, "Bob": BOB, "words": words_of(*sorted(ANN + BOB))}))
    assert speech.said == {"Ann": ANN_SAID, "Bob": BOB_SAID}
    assert ("did", 2.5, 3) in speech.tokens("word", "start", "end")
    assert [a["speaker"] for a in speech.annotations if a["value"] == "did"] == ["Bob"]


def test_words_outside_every_phrase_are_counted_but_silences_are_not():
    speech = Speech(
        textgrid({"phrases": ANN[:1], "words": words_of(ANN[0], (2, 4, "sil"), ANN[1])})
    )
    assert speech.sentences == ["we went to town", "it was shut"]


def test_a_word_just_past_its_phrases_boundary_is_not_counted_twice():
    speech = Speech(textgrid({"phrases": [(0.55, 2, ANN[0][2])], "words": words_of(ANN[0])}))
    assert speech.said == {None: "we went to town"}


def test_unnamed_phones_are_not_words():
    grid = textgrid(
        {"Ann": words_of(*ANN), "Detail": [(a, b, c + ":") for a, b, c in phones_of(ANN)]}
    )
    assert Speech(grid).said == {"Ann": ANN_SAID}


@pytest.mark.parametrize(
    "partner",
    [
        {"A": ANN},
        {"words": words_of(*ANN), "phones": phones_of(ANN)},
        {"Ann - words": words_of(*ANN)},
        {"A": relabelled(ANN, "an older wording", "not kept")},
        {"A": [(start + 30, end + 30, label) for start, end, label in ANN]},
        {"A": [(start + 0.7, end + 0.7, label) for start, end, label in ANN]},
    ],
)
def test_the_elan_file_is_counted_and_its_partner_is_not(partner):
    assert Speech(eaf({"A": ANN}, {"A": "Ann"}), textgrid(partner)).said == {"Ann": ANN_SAID}


def test_a_partners_extra_speech_is_counted_once():
    extra = [(10, 12, "so we came back"), (14, 15, "sadly")]
    older = [(0, 2, "we went to the town"), ANN[1], *extra]
    partner = textgrid({"A": older, "A - words": words_of(*older), "Bob": BOB})
    speech = Speech(eaf({"A": ANN}, {"A": "Ann"}), partner)
    assert speech.said == {"Ann": f"{ANN_SAID} so we came back sadly", "Bob": BOB_SAID}
    assert ("came", 11, 11.5) in speech.tokens("word", "start", "end")
    assert 'also 2 annotations that only "A" in talk.TextGrid has' in speech.notes


def test_lemma_and_pos_tiers_become_attributes():
    words = words_of(ANN[0])
    tiers = {"text": ANN[:1], "words": words, "lemma": relabelled(words, "we", "go", "to", "town")}
    tiers["POS"] = relabelled(words, "PRON", "VERB", "", "NOUN")
    assert Speech(textgrid(tiers)).tokens("word", "lemma", "pos") == [
        ("we", "we", "PRON"),
        ("went", "go", "VERB"),
        ("to", "to", ""),
        ("town", "town", "NOUN"),
    ]


def test_speakers_on_one_grid_keep_their_own_tags():
    tiers = {"Ann - words": [(0, 1, "go")], "Bob - words": [(0, 1, "no")]}
    tiers |= {"Ann - pos": [(0, 1, "VERB")], "Bob - pos": [(0, 1, "INTJ")]}
    assert Speech(textgrid(tiers)).tokens("word", "pos") == [("go", "VERB"), ("no", "INTJ")]


@pytest.mark.parametrize(
    ("patterns", "speakers"),
    [(["bob"], ["Bob"]), (["Notes"], ["Notes"]), (["A*", "?ob"], ["Ann", "Bob"])],
)
def test_named_tiers_are_the_only_speech(patterns, speakers):
    grid = textgrid({"Ann": ANN, "Bob": BOB, "Notes": [(9, 10, "really spoken")]})
    assert list(Speech(grid, speech_tiers=patterns).said) == speakers


def test_named_tiers_are_still_counted_once():
    grid = textgrid({"Ann": ANN, "words": words_of(*ANN)})
    assert Speech(grid, speech_tiers=["*"]).said == {"Ann": ANN_SAID}


def test_a_name_that_fits_no_tier_is_reported_with_the_tiers():
    notes = Speech(textgrid({"Ann": ANN}), speech_tiers=["Anne"]).notes
    assert "no speech: no labelled tier is named Anne; it has Ann" in notes


@pytest.mark.parametrize("seed", range(40))
def test_random_conversations_are_counted_once_for_each_speaker(seed):
    chance = random.Random(seed)
    lexicon = f"{ANN_SAID} {BOB_SAID} yes well so never".split()
    tiers, expected = [], {}
    for who in chance.sample(["Ann", "Bob", "F1", "M2", "Kan"], chance.randint(1, 4)):
        phrases, time = [], 0
        for _ in range(chance.randint(3, 12)):
            start = time + chance.randint(0, 300) / 100
            words = chance.choices(lexicon, k=chance.randint(3, 7))
            time = start + len(words) / 2
            phrases.append((start, time, " ".join(words)))
        expected[who] = " ".join(label for _, _, label in phrases)
        layers = [(who, phrases), (f"{who} - words", words_of(*phrases))]
        tiers += chance.sample(layers, chance.randint(1, 2))
        tiers.append((f"{who} - phones", phones_of(phrases)))
    chance.shuffle(tiers)
    assert Speech(textgrid(tiers)).said == expected


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("notes.eaf", {"AB": "mirak tolu senda tolu pa kena"}),
        ("flex-tier-names.eaf", {"A": "mi kala wan", "B": "yu go nau"}),
    ],
)
def test_notes_and_names_in_field_files(name, said):
    assert Speech((TEST_DATA / "tiers" / name).read_bytes()).said == said


def texts(intervals):
    return [label for _, _, label in intervals]


IDS = relabelled(ANN, "t.1", "t.2")
HIERARCHIES = {
    "a second script by someone else": [
        tier("ref", IDS, who="Ann"),
        tier("tx", texts(ANN), "ref", "one", who="Ann"),
        tier("tx-cyr", texts(RUSSIAN), "ref", "one", who="Olga"),
    ],
    "a translator's own tier": [tier("Ann", ANN, who="Ann"), tier("Olga", RUSSIAN, who="Olga")],
    "speech under its translation": [
        tier("translation", RUSSIAN),
        tier("utterance", texts(ANN), "translation", "one"),
    ],
    "a Toolbox header": [
        tier("ref@Ann", IDS),
        tier("or@Ann", texts(ANN), "ref@Ann", "one", type="or"),
        tier("ref@NOBODY", [(0, 0.1, "t.0")]),
        tier("ed@NOBODY", ["not edited yet"], "ref@NOBODY", "one", type="ed"),
    ],
    "tiers that only their parents explain": [
        tier("Ann", ANN, who="Ann"),
        tier("Português", ["fomos à cidade", "estava tudo fechado"], "Ann", "one"),
        tier("gl", ["1PL go.PST ALL town", "3SG be.PST shut"], "Ann", "parts"),
        tier("phase", [(0.2, 0.9, "rise"), (4.1, 5, "fall")], "Ann", "in"),
    ],
    "a transcript with a misleading name": [
        tier("ref", IDS),
        tier("or", texts(ANN), "ref", "one", type="words spoken"),
        tier("fr", ["nous sommes allés en ville", "tout était fermé"], "ref", "one", type="ft"),
    ],
}


@pytest.mark.parametrize("name", HIERARCHIES)
def test_only_speech_counts_also_after_a_conversion_and_back(name, tmp_path):
    data, path = elan(*HIERARCHIES[name]).encode(), tmp_path / "a.eaf"
    for target in ("b.TextGrid", "c.eaf", "d.TextGrid"):
        assert list(Speech(data).said.values()) == [ANN_SAID], path.name
        path = save_document(read_annotations(data, path), tmp_path / target)
        data = path.read_bytes()


def test_parts_of_a_session_and_a_translation_of_the_type_of_ids_are_known_for_what_they_are():
    said = [(n, n + 1, "so we went to the shop") for n in range(0, 12, 2)]
    meant = [(start, end, "alors on est allé au magasin") for start, end, _ in said]
    parts = [(0, 6, "[first_task]"), (6, 12, "[second_task]")]
    tiers = tier("Ann", said), tier("Part", parts), tier("ft@Ann", meant, type="ref")
    reasons = [row["reason"] for row in Speech(elan(*tiers)).tiers]
    assert reasons == ["running speech", "comments, by its name", "translation, by its name"]


@pytest.mark.parametrize(
    ("names", "speakers"),
    [
        (["Phrase (2)"], [None]),
        (["text2"], [None]),
        (["Phrase", "Phrase (2)", "Phrase (3)"], [None, None, None]),
        (["Phrase", "Phrase 2"], [None, None]),
        (["Ann", "Ann (2)"], ["Ann", "Ann"]),
        (["tx@Ann", "tx@Ann (2)"], ["Ann", "Ann"]),
        (["text 1", "text 2"], ["1", "2"]),
        (["Child (1)", "Child (2)"], ["Child (1)", "Child (2)"]),
        (["2"], ["2"]),
    ],
)
def test_the_number_of_a_tier_is_no_speaker(names, speakers):
    labels = ["we went to town", "it was shut by then", "so they came back"]
    grid = textgrid({name: [(n, n + 1, labels[n])] for n, name in enumerate(names)})
    assert Speech(grid).with_role("speech") == list(zip(names, speakers, strict=True))
