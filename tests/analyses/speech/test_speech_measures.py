"""Speech rate, pauses, overlaps and durations, against hand counts and brute force."""

import statistics
from collections import Counter, defaultdict
from random import Random

import pytest

from ordcorpus.errors import UsageError
from tests.support.helpers import eaf, one_after_another, rows, textgrid
from tests.support.speech_helpers import elan, tier

TIMES = ("seconds", "pauses", "pause_seconds", "overlap_seconds")


def test_rate_pauses_and_overlap_on_word_tiers(corpus, write):
    ann = [(0, 1, "we"), (1.1, 2, "went"), (2, 2.5, "sp"), (2.5, 3, "home"), (3, 4, "<unk>")]
    ann += [(4, 5, "and"), (9, 10, "slept"), (12, 13, "yes")]
    bob = [(0, 0.9, "oh"), (10.5, 11.1, "well")]
    corpus.add(
        write("a.TextGrid", textgrid({"Ann - words": ann, "Bob - words": bob})), importer="mfa"
    )
    # Ann: 5.4 s of words, a gap of 0.1 and a pause of 0.5. The other gaps hold <unk>, last 4 s,
    # or are Bob's turn.
    result = corpus.timing(per="speaker")
    assert rows(result, "speaker", *TIMES) == [("Ann", 6, 1, 0.5, 0.9), ("Bob", 1.5, 0, 0, 0.9)]
    assert rows(result, "words_per_minute") == pytest.approx([60, 80])
    assert rows(result, "articulation_rate") == pytest.approx([6 * 60 / 5.5, 80])
    assert rows(corpus.where(speaker="Bob").timing(), "overlap_seconds") == [0.9]
    assert rows(corpus.timing(per="speaker", min_pause=100, max_pause=4000), "pause_seconds") == [
        4.6,
        0,
    ]
    assert rows(corpus.timing(), "words", *TIMES) == [(8, 7.5, 1, 0.5, 1.8)]


def test_only_measured_times_count_on_a_shared_tier(corpus, write):
    phrases = [
        (0, 2, "я уже дома //", "A"),
        (2.5, 5.5, "ну *П вот *С так ?", "A"),
        (6, 8, "раз два # три //", "A#B"),
        (8, 10, "да # нет //", "A#B"),
    ]
    words = [(2.5, 3, "ну"), (3.4, 4, "вот"), (5, 5.5, "так"), (8, 9.2, "да"), (9, 10, "нет")]
    tiers = {"Frase": [p[:3] for p in phrases], "Speaker": [(*p[:2], p[3]) for p in phrases]}
    corpus.add(write("a.eaf", eaf(tiers | {"Words": words})), importer="ord")
    result = corpus.timing(per="speaker")
    # A: 2 s, a pause of 0.5, 3 s less a second's laugh, and 1.2 s of the last phrase.
    assert rows(result, "words", "timed_words", *TIMES, "shared_seconds") == [
        (9, 7, 5.7, 2, 0.9, 0.2, 4),
        (2, 1, 1, 0, 0, 0.2, 4),
    ]
    assert rows(result, "articulation_rate") == [None, 60]
    assert "Left out: 3 words" in result.notes[0]
    assert "2 gaps between words" in result.notes[1]
    assert rows(corpus.where("s.type=interrogative").timing(), "timed_words", "seconds") == [(3, 2)]


def test_an_overlap_that_is_marked_but_not_timed_is_not_given_as_zero(corpus, write):
    tiers = {"Frase": one_after_another("да //", "раз # два //", "нет //")}
    tiers["Speaker"] = one_after_another("A", "A#B", "C")
    corpus.add(write("a.eaf", eaf(tiers)), importer="ord")
    found = rows(corpus.timing(per="speaker"), "overlap_seconds", "shared_seconds")
    assert found == [(None, 1), (None, 1), (0, 0)]


def test_text_has_no_times(make_corpus):
    corpus = make_corpus("We went home.")
    assert rows(corpus.timing(per="speaker"), "words", "timed_words", "words_per_minute") == [
        (3, 0, None)
    ]
    assert rows(corpus.recordings()) == [(1, 0)]
    assert rows(corpus.where(document="none").timing(per="speaker")) == []


def test_speech_that_only_the_partner_has_is_timed_too(corpus, write):
    phrase = (0, 2, "we went home")
    write("a.TextGrid", textgrid({"Ann": [phrase, (5, 6, "and slept well")]}))
    corpus.add(write("a.eaf", eaf({"Ann": [phrase]})).parent)
    assert rows(corpus.timing(per="speaker"), "timed_words", "seconds") == [(6, 3)]
    assert rows(corpus.durations("ann"), "label", "count") == [("we went home", 1)]


def random_words(chance):
    """One speaker's (start, end, label), in hundredths of a second."""
    time, words = chance.randrange(300), []
    for _ in range(chance.randrange(1, 25)):
        end = time + chance.randrange(5, 60)
        words.append((time, end, chance.choice(["we", "went", "home", "so", "sp", "spn"])))
        time = end + chance.choice([0, 0, 10, 25, 80, 200, 201, 700])
    return words


def brute_force(talk, who):
    """One speaker's figures, by looking at every hundredth of a second."""
    spoken = {name: [w for w in own if w[2] not in ("sp", "spn")] for name, own in talk.items()}

    def ticks(intervals):
        return {tick for start, end, _ in intervals for tick in range(start, end)}

    others = ticks(word for name in talk if name != who for word in spoken[name])
    noises, own = ticks(word for word in talk[who] if word[2] == "spn"), ticks(spoken[who])
    found = Counter(words=len(spoken[who]), seconds=len(own), overlap_seconds=len(own & others))
    for before, after in zip(spoken[who], spoken[who][1:], strict=False):
        gap = set(range(before[1], after[0]))
        if len(gap) <= 200 and not gap & (others | noises):
            found["seconds"] += len(gap)
            found["pauses"] += 100 * (len(gap) >= 25)
            found["pause_seconds"] += len(gap) * (len(gap) >= 25)
    return found


def test_figures_equal_brute_force_on_random_tiers(corpus, write):
    chance, genders = Random(3), {"Ann": "F", "Bob": "M", "Eve": "f"}
    expected, lengths, paths = defaultdict(Counter), defaultdict(list), []
    for number in range(30):
        talk = {who: random_words(chance) for who in chance.sample(sorted(genders), 2 + number % 2)}
        tiers = {f"{w} - words": [(a / 100, b / 100, x) for a, b, x in talk[w]] for w in talk}
        paths.append(write(f"{number}.TextGrid", textgrid(tiers)))
        for who, words in talk.items():
            for group in (who, genders[who].upper()):
                expected[group] += brute_force(talk, who)
            for start, end, label in words:
                lengths[genders[who].upper(), label].append((end - start) / 100)
    sheet = write("speakers.csv", "speaker,gender\nAnn,F\nBob,M\nEve,f\n")
    assert corpus.add(paths, importer="mfa", speakers=sheet).ok

    found = rows(corpus.timing(per="speaker"), "speaker", *TIMES) + rows(
        corpus.timing(per="gender"), "gender", *TIMES
    )
    assert {group: figures for group, *figures in found} == {
        group: pytest.approx([own[name] / 100 for name in TIMES]) for group, own in expected.items()
    }
    measures = (len, len, sum, statistics.mean, statistics.median, statistics.stdev, min, max)
    assert {row[:2]: row[2:] for row in rows(corpus.durations("* - words", per="gender"))} == {
        key: pytest.approx([measure(own) for measure in measures], abs=1e-6)
        for key, own in lengths.items()
    }
    women = corpus.where(gender="F").durations("*words")
    assert dict(rows(women, "label", "count")) == {
        label: len(own) for (gender, label), own in lengths.items() if gender == "F"
    }


def test_an_inherited_length_counts_only_if_it_is_all_of_the_parents(corpus, write):
    file = elan(
        tier("Frase", [(0, 2, "да да //"), (3, 3.5, "да ?")]),
        tier("Words", ["да да", "да"], "Frase", "parts"),
        tier("Tag", ["x", "y", "y"], "Words", "one"),
    )
    corpus.add(write("a.eaf", file), importer="ord")
    result = corpus.durations("Words")
    assert rows(result) == [("да", 3, 1, 0.5, 0.5, 0.5, None, 0.5, 0.5)]
    assert result.notes == ("Counted, but without a measured length: 2 annotations.",)
    tagged = corpus.durations("Words", beside="Tag", per="s.type")
    assert rows(tagged, "s.type", "Tag", "count", "total") == [
        ("declarative", "x", 1, None),
        ("declarative", "y", 1, None),
        ("interrogative", "y", 1, 0.5),
    ]
    assert rows(corpus.where(document="none").durations("Words", beside="Tag")) == []
    with pytest.raises(UsageError, match='Did you mean "Words"'):
        corpus.durations("Wrds")
    with pytest.raises(UsageError, match="name a field of documents"):
        corpus.recordings(per="speaker")
