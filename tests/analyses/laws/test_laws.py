"""Lengths, motifs and grammars of random texts, against counts made word by word."""

import random
import re
from collections import Counter, defaultdict
from statistics import mean, pvariance

import numpy as np
import pytest

import ordcorpus
from ordcorpus.errors import UsageError
from ordcorpus.ingest.readers.reading import Sizes
from ordcorpus.stats.lexical.grammar import shortest_grammar
from ordcorpus.stats.lexical.motifs import Motifs
from tests.support.helpers import rows
from tests.support.laws_helpers import plain_grammar, plain_motifs

WORDS = "в с я он дом мама окно страна молоко говорил черепаха удивительно 7"


def random_text(seed):
    draw = random.Random(seed)

    def sentence():
        rest = [
            word + draw.choice(",    ").strip()
            for word in draw.choices(WORDS.split(), k=draw.randint(0, 9))
        ]
        return " ".join([draw.choice(["Он", "Мама", "Молоко"]), *rest, "дом."])

    return [sentence() for _ in range(draw.randint(8, 20))]


TEXTS = {f"t{number}": random_text(number) for number in range(6)}
GENRES = {name: "ab"[number % 2] for number, name in enumerate(TEXTS)}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """In several segments, whose documents are not in order of name."""
    folder = tmp_path_factory.mktemp("laws")
    for name, sentences in TEXTS.items():
        (folder / f"{name}.txt").write_text(" ".join(sentences), encoding="utf-8")
    sheet = "document,genre\n" + "".join(f"{n},{genre}\n" for n, genre in GENRES.items())
    (folder / "genres.csv").write_text(sheet, encoding="utf-8")
    made = ordcorpus.open(folder / "laws.ordc", create=True)
    for names in ("t4", "t5"), ("t0", "t3"), ("t1", "t2"):
        made.add([folder / f"{name}.txt" for name in names], sizes=Sizes(partition_tokens=1))
    made.add(metadata=folder / "genres.csv")
    assert len(made._subject().scopes) > 1
    return made


def words_of(*sentences):
    return re.findall(r"\w+", " ".join(sentences).lower())


def length(word):
    return None if word.isdigit() else sum(letter in "аеёиоуыэюя" for letter in word)


def lengths_of(name, least):
    return [n for n in map(length, words_of(*TEXTS[name])) if n is not None and n >= least]


@pytest.mark.parametrize(("vowelless", "least"), [("join", 1), ("keep", 0)])
def test_word_lengths_by_group_and_text(corpus, vowelless, least):
    result = corpus.word_lengths(per="genre", vowelless=vowelless)
    expected = Counter((GENRES[name], n) for name in TEXTS for n in lengths_of(name, least))
    assert {(genre, x): n for genre, x, n, _ in rows(result)} == expected
    each = {name: lengths_of(name, least) for name in TEXTS}
    for name, m1, m2, p4 in rows(result.side("texts"), "document", "m1", "m2", "p4"):
        own = each[name]
        assert (m1, m2, p4) == pytest.approx((mean(own), pvariance(own), own.count(4) / len(own)))
    means = [mean(mean(each[name]) for name in TEXTS if GENRES[name] == g) for g in "ab"]
    assert rows(result.side("means"), "m1") == pytest.approx(means)


def test_types_hits_and_empty_classes(corpus):
    assert rows(corpus.word_lengths(types=True), "frequency") == [3, 3, 2, 1, 1]
    overlapping = corpus.search('"мама" []? []?', strategy="all")
    once = corpus.search('[] within ("мама" []{0,2})', strategy="all")
    assert rows(overlapping.word_lengths()) == rows(once.word_lengths())
    hits = corpus.search("черепаха")
    assert rows(hits.word_lengths(), "frequency") == [0, 0, 0, len(hits)]


def test_sentence_lengths(corpus):
    sentences = [words_of(own) for text in TEXTS.values() for own in text]

    def counts(result):
        return {x: n for x, n, _ in rows(result) if n}

    assert counts(corpus.sentence_lengths()) == Counter(map(len, sentences))
    joined = (sum(length(word) != 0 for word in own) for own in sentences)
    assert counts(corpus.sentence_lengths(vowelless="join")) == Counter(joined)
    spoken = (sum(map(length, own)) for own in sentences if "7" not in own)
    assert counts(corpus.sentence_lengths(unit="syllables")) == Counter(spoken)
    holding = (len(own) for own in sentences if "окно" in own)
    assert counts(corpus.search("окно").sentence_lengths()) == Counter(holding)


def test_readability_and_arens(corpus):
    def means(sentences, least):
        kept = [n for n in map(length, words_of(*sentences)) if n is None or n >= least]
        return len(kept) / len(sentences), mean(n for n in kept if n is not None)

    for name, x, y, ease, *_ in rows(corpus.readability(per="document")):
        assert (x, y) == pytest.approx(means(TEXTS[name], 0))
        assert ease == pytest.approx(206.835 - 60.1 * y - 1.3 * x)
    found = {name: (x, y) for _, x, y, name, *_ in rows(corpus.arens(per="genre"))}
    assert found == {name: pytest.approx(means(own, 1)) for name, own in TEXTS.items()}
    holding = [own for text in TEXTS.values() for own in text if "окно" in own]
    assert rows(corpus.search("окно").readability())[0][:2] == pytest.approx(means(holding, 0))


def test_menzerath(corpus):
    assert rows(corpus.menzerath()) == [
        (1, 2, 3),
        (2, 14 / 6, 3),
        (3, 13 / 6, 2),
        (4, 2, 1),
        (5, 2.2, 1),
    ]
    words = [w for text in TEXTS.values() for w in words_of(*text) if length(w) == 2]
    found = rows(corpus.menzerath(tokens=True))[1]
    assert found == pytest.approx((2, mean(map(len, words)) / 2, len(words)))
    sentences = defaultdict(list)
    for own in (words_of(own) for text in TEXTS.values() for own in text if "7" not in own):
        sentences[len(own)].append(mean(map(length, own)))
    found = {x: y for x, y, _ in rows(corpus.menzerath(construct="sentence"))}
    assert found == pytest.approx({x: mean(own) for x, own in sentences.items()})
    with pytest.raises(UsageError, match="name a smaller unit"):
        corpus.menzerath(construct="sentence", constituent="syllables", unit="words")


def test_graphemes_and_s12(corpus):
    letters = {
        name: Counter("".join(words_of(*own)).replace("7", "")) for name, own in TEXTS.items()
    }
    total = sum(letters.values(), Counter())
    result = corpus.graphemes(pair="а,о")
    assert dict(rows(result, "grapheme", "frequency")) == total
    assert rows(result.side("summary"), "s12") == pytest.approx(
        [(total["а"] - total["о"]) / total.total()]
    )
    each = [(own["а"] - own["о"]) / own.total() for own in letters.values()]
    assert rows(result.side("means"), "s12") == pytest.approx([mean(each)])
    (_, first), (_, second) = total.most_common(2)
    assert rows(corpus.graphemes().side("summary"), "s12") == pytest.approx(
        [(first - second) / total.total()]
    )


def values_of(name, of, boundary="none"):
    """With None at each boundary."""
    counted = TEXTS.values() if of == "corpus_frequency" else [TEXTS[name]]
    counts = Counter(word for text in counted for word in words_of(*text))
    stops = {"none": "", "sentence": "|[.]", "punctuation": "|[.,]"}[boundary]
    tokens = re.findall(rf"\w+{stops}", " ".join(TEXTS[name]).lower())
    value = length if of == "length" else counts.get
    return [n for n in (None if own in ".," else value(own) for own in tokens) if n != 0]


@pytest.mark.parametrize("of", ["length", "frequency", "corpus_frequency"])
@pytest.mark.parametrize("boundary", ["none", "sentence", "punctuation"])
@pytest.mark.parametrize("order", ["non_decreasing", "non_increasing"])
@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_motifs(corpus, of, boundary, order, direction):
    expected = Counter()
    for name in TEXTS:
        values = values_of(name, of, boundary)[:: 1 if direction == "forward" else -1]
        for motif in plain_motifs(values, order == "non_increasing"):
            expected[GENRES[name], "-".join(map(str, motif))] += 1
    result = corpus.motifs(of=of, boundary=boundary, order=order, direction=direction, per="genre")
    assert {(genre, motif): n for genre, _, n, motif, *_ in rows(result)} == expected
    types = Counter((genre, motif.count("-") + 1) for genre, motif in expected)
    assert {(genre, x): n for genre, x, n, _ in rows(result.side("types")) if n} == types


@pytest.mark.parametrize("at_a_time", [1, 10**6])
def test_second_order_motifs_and_attributes(corpus, at_a_time, monkeypatch):
    monkeypatch.setattr("ordcorpus.analyses.laws.motif_attributes._TOKENS_AT_A_TIME", at_a_time)

    def hapaxes(items):
        return list(Counter(items).values()).count(1)

    result = corpus.motif_attributes()
    for row in result:
        name = row["document"]
        first, in_text, overall = (
            plain_motifs(values_of(name, of)) for of in ("length", "frequency", "corpus_frequency")
        )
        of_lengths = plain_motifs(map(len, in_text))
        of_frequencies = plain_motifs(map(in_text.count, in_text))
        words = words_of(*TEXTS[name])
        ranked = sorted(Counter(overall).values(), reverse=True)
        ranks = np.repeat(np.arange(len(ranked)) + 1, ranked)
        expected = {
            "A1": hapaxes(first) / len(first),
            "A3": hapaxes(of_lengths) / len(set(of_lengths)),
            "A4": hapaxes(of_frequencies) / len(set(of_frequencies)),
            "A4_tokens": hapaxes(of_frequencies) / len(of_frequencies),
            "A5": ranks.var() / ranks.mean(),
            "A6": np.mean((ranks - ranks.mean()) ** 3) / ranks.var(),
            "A9": hapaxes(words) / len(set(words)),
        }
        assert {key: row[key] for key in expected} == pytest.approx(expected)
        own = corpus.where(document=name).motifs(of="frequency", second="frequency")
        spelled = Counter("-".join(map(str, motif)) for motif in of_frequencies)
        assert dict(rows(own, "motif", "frequency")) == spelled
    assert rows(result, "document") == list(TEXTS)


def test_reading_backward_gives_the_cuts_of_the_opposite_order():
    values = np.random.default_rng(1).integers(1, 5, 500)
    backward, falling = Motifs.of(values, backward=True), Motifs.of(values, falling=True)
    assert backward.lengths[::-1].tolist() == falling.lengths.tolist()


@pytest.mark.parametrize("repair", [False, True])
def test_grammars_against_trying_every_pair(repair):
    draw, sizes = random.Random(5), set()
    for _ in range(30):
        words = ["".join(draw.choices("aaabcdefg", k=draw.randint(1, 7))) for _ in range(4)]
        text = "".join(draw.choices(words, k=draw.randint(0, 45)))
        found = shortest_grammar(text, repair=repair)
        assert found.phrases == plain_grammar(text, repair), text
        for phrase, frequency in zip(found.phrases, found.frequencies, strict=True):
            assert 2 <= frequency <= text.count(phrase)
        sizes.add(found.vocabulary)
    assert len(sizes) > 4


def test_the_grammar_reads_documents_in_order_of_name(corpus):
    whole = " ".join(own for text in TEXTS.values() for own in text)
    result = corpus.grammar(characters=900)
    phrases = plain_grammar(whole[:900], False)
    assert rows(result) == [(900, len(phrases) + 1, 1)]
    found = [own.replace("␣", " ") for own in rows(result.side("phrases"), "phrase")]
    assert sorted(found) == sorted(phrases)
    assert rows(corpus.grammar(), "characters") == [len(whole)]


def test_utility_by_group(corpus):
    for genre in "ab":
        counts = Counter(
            w for n, text in TEXTS.items() if GENRES[n] == genre for w in words_of(*text)
        )
        expected = Counter(2 ** (n.bit_length() - 1) for n in counts.values())
        found = rows(corpus.utility(per="genre"), "genre", "level", "types")
        assert {level: n for own, level, n in found if own == genre and n} == expected


ON_A_CORPUS = (
    "word_lengths sentence_lengths motifs motif_attributes graphemes phonemes syllable_types "
    "menzerath readability arens grammar"
)


@pytest.mark.parametrize("name", ON_A_CORPUS.split())
def test_nothing_selected_gives_no_rows(corpus, name):
    for subject in (corpus.where(genre="none"), corpus.search("нет")):
        options = {} if name == "grammar" else {"lang": "ru"}
        assert len(getattr(subject, name)(per="genre", **options)) == 0


def test_the_chain_from_a_subcorpus_to_a_plot(corpus):
    lengths = corpus.where(genre="a").word_lengths()
    fitted = lengths.fit("singh-poisson")
    [(alpha, theta)] = rows(fitted, "alpha", "theta")
    own = [n for name in TEXTS if GENRES[name] == "a" for n in lengths_of(name, 1)]
    assert 1 + alpha * theta == pytest.approx(mean(own))
    assert fitted.plot().axes
    assert lengths.plot().axes[0].lines[0].get_ydata().tolist() == np.bincount(own)[1:].tolist()
