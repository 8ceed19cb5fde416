"""Rows that count letters, types, frames and the like lead to the very words that they count."""

import pytest

import ordcorpus
from ordcorpus.analyses.framework.registry import analysis_named
from tests.support.helpers import rows
from tests.support.serving import speech_corpus
from tests.support.text_corpora import imported


def matches(hits):
    return rows(hits.concordance(), "match")


def places(hits):
    return rows(hits.concordance(), "match", "position")


def assert_rows_agree(result, most=12):
    drilldown = analysis_named(result.provenance["analysis"]).drilldown
    tables = [result] if drilldown.has_main_table else []
    for table in (*tables, *map(result.side, drilldown.sides)):
        listed = list(table)
        assert listed
        for number in range(0, len(listed), -(-len(listed) // most)):
            count = next(name for name in drilldown.counts if name in listed[number])
            assert len(table.hits(number).concordance()) == listed[number][count], listed[number]


@pytest.fixture(scope="module")
def speech(tmp_path_factory):
    return ordcorpus.open(speech_corpus(tmp_path_factory.mktemp("units")))


def test_a_word_is_given_once_for_each_time_that_it_holds_a_unit(make_corpus):
    corpus = make_corpus("Мама, он там.")
    assert matches(corpus.graphemes().hits({"grapheme": "м"})) == ["Мама", "Мама", "там"]
    assert matches(corpus.phonemes(lang="ru").hits({"phoneme": "n"})) == ["он"]
    shapes = corpus.syllable_types(lang="ru")
    assert matches(shapes.hits({"shape": "CV"})) == ["Мама", "Мама"]
    assert matches(shapes.side("syllables").hits({"syllable": "t a m"})) == ["там"]


def test_a_row_of_types_has_the_first_token_of_each(make_corpus):
    corpus = make_corpus("b a c a B d d d")
    assert places(corpus.spectrum().hits({"m": 2})) == [("b", 0), ("a", 1)]
    assert places(corpus.spectrum(cut=4).hits({"m": 1})) == [("b", 0), ("c", 2)]
    assert places(corpus.search('"a|d"').spectrum().hits({"m": 3})) == [("d", 5)]
    assert places(corpus.utility().hits({"level": 2})) == [("b", 0), ("a", 1), ("d", 5)]


def test_a_type_s_first_token_is_in_the_first_document_whenever_that_was_imported(corpus, write):
    for name in ("b.txt", "a.txt"):
        assert corpus.add(write(name, f"same {name[0]}")).ok
    assert rows(corpus.spectrum().hits({"m": 2}).concordance(), "document") == ["a"]


def test_menzerath_s_rows_have_their_constructs(make_corpus):
    corpus = make_corpus("Мама мыла маму. Мама спит.")
    assert matches(corpus.menzerath(lang="ru").hits({"length": 2})) == ["Мама", "мыла", "маму"]
    tokens = corpus.menzerath(lang="ru", tokens=True)
    assert matches(tokens.hits({"length": 2})) == ["Мама", "мыла", "маму", "Мама"]
    sentences = corpus.menzerath(lang="ru", construct="sentence")
    assert matches(sentences.hits({"length": 2})) == ["Мама спит."]


@pytest.mark.parametrize(
    ("options", "motif", "expected"),
    [
        ({}, "1-2", ["a bb", "f, gg"]),
        ({}, "1-1-3", ["c d eee"]),
        ({"direction": "backward"}, "1-1-2", ["bb c d"]),
        ({"second": "length"}, "2-3", ["a bb c d eee"]),
        ({"second": "length", "direction": "backward"}, "1-2-3", ["bb c d eee f, gg"]),
    ],
)
def test_a_motif_reaches_from_its_first_word_to_its_last(make_corpus, options, motif, expected):
    found = make_corpus("a bb c d eee f, gg").motifs(unit="letters", **options)
    assert matches(found.hits({"motif": motif})) == expected


def test_frames_lead_to_their_verbs(corpus, write):
    def sentence(*words):
        lines = (
            f"{n}\t{word}\t{lemma}\t{'VERB' if role == 'root' else 'NOUN'}\t_\t_\t"
            f"{0 if role == 'root' else 2}\t{role}\t_\t_\n"
            for n, (word, lemma, role) in enumerate(words, 1)
        )
        return "".join(lines) + "\n"

    she, it = ("she", "she", "nsubj"), ("it", "it", "obj")
    eats, ate, eaten = ((form, "eat", "root") for form in ("eats", "ate", "eaten"))
    clauses = [(she, eats, it), (she, ("slept", "sleep", "root")), (she, ate), (she, eaten, it)]
    assert corpus.add(write("a.conllu", "".join(sentence(*own) for own in clauses))).ok
    found = corpus.valency(unit="letters")
    assert [matches(found.hits(row)) for row in found] == [["slept"], ["eats"]]
    assert matches(found.side("verbs").hits({"verb": "eat"})) == ["eats", "ate"]
    assert matches(found.side("frames").hits({"frame": "nsubj obj"})) == ["eats", "eaten"]
    frequent = corpus.valency(unit="letters", min_frequency=2)
    assert [matches(frequent.hits(row)) for row in frequent] == [["eats"]]


def test_a_sense_leads_to_its_uses(corpus, write):
    lines = ["face\tface\tfront", "faced\tface\tconfront", "Faces\tface\tfront", "facing\tface\t_"]
    assert corpus.add(write("a.vrt", "\n".join(lines)), columns="word,lemma,sense").ok
    senses = corpus.senses()
    assert matches(senses.hits({"sense": "front"})) == ["face", "Faces"]
    assert matches(senses.side("words").hits(0)) == ["face", "faced", "Faces", "facing"]


def test_a_term_is_a_whole_run(corpus, write):
    tagged = ["red\tADJ", "wine\tNOUN", "is\tAUX", "wine\tNOUN", "or\tCCONJ", "Wine\tNOUN"]
    assert corpus.add(write("a.vrt", "\n".join(tagged)), columns="word,pos").ok
    terms = corpus.terms(pos="ADJ|NOUN")
    assert matches(terms.hits(0)) == ["red wine", "wine", "Wine"]
    assert places(terms.side("terms").hits({"term": "wine"})) == [("wine", 3), ("Wine", 5)]


def test_a_scored_word_leads_to_its_spellings(make_corpus, write):
    ratings = write(
        "ratings.csv", "letter,frequency,stressed_frequency,good\nм,.02,,2\nа,.04,.01,1\n"
    )
    scores = make_corpus("Мама мама ам").phonosemantics(ratings=ratings)
    assert matches(scores.side("words").hits({"word": "мама"})) == ["Мама", "мама"]


def test_a_divided_word_leads_to_itself_also_within_a_phrase(speech):
    words = speech.morphemes()
    assert_rows_agree(words)
    assert {match.lower() for match in matches(words.hits({"word": "ну"}))} == {"ну"}


@pytest.mark.parametrize(
    "options",
    [
        {"tier": "Words"},
        {"tier": "Phones", "per": "speaker"},
        {"tier": "Morphems", "beside": "Morphems-gram", "per": "gender,age:20"},
        {"tier": "Voice", "beside": "Events", "per": "s.type"},
    ],
)
def test_a_label_leads_to_its_annotations(speech, options):
    for part in (speech, speech.where("speaker!=S01")):
        assert_rows_agree(part.durations(**options))


def test_phones_and_motifs_of_durations_lead_to_annotations(speech):
    assert matches(speech.phonemes(tier="Phones").hits({"phoneme": "k"})) == ["k"] * 4
    assert_rows_agree(speech.motifs(of="duration", tier="Phones", direction="backward"))
    assert_rows_agree(speech.motifs(of="duration", per="speaker"))
    assert_rows_agree(speech.menzerath(unit="seconds"))


def test_a_compared_collocation_has_the_lines_of_both_words(speech):
    compared = speech.compare_words("знать", "говорить", min_frequency=1)
    assert len(compared) > 2
    for number, row in enumerate(compared):
        assert len(compared.hits(number)) == row["first"] + row["second"]


def test_a_suspect_leads_to_its_places(real_corpora, tmp_path):
    book = (real_corpora / "en" / "federalist.txt").read_text("utf-8")[:200_000]
    damaged = book.replace(" government ", " govrenment ", 2)
    suspects = imported(tmp_path, {"a": "A short text.", "b": damaged}).quality().side("suspects")
    lines = suspects.hits({"word": "govrenment"}).concordance()
    assert rows(lines, "document", "match") == [("b", "govrenment")] * 2
