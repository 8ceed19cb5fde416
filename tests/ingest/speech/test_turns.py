"""Turns, sentences and token times."""

import random

import pytest

from tests.support.helpers import one_after_another, textgrid
from tests.support.speech_helpers import Speech, elan, tier


def test_a_turn_ends_where_someone_else_speaks_in_a_gap():
    grid = textgrid({"Ann": [(0, 1, "we went"), (2, 3, "to town")], "Bob": [(1, 2, "where to")]})
    assert Speech(grid).turns == [("Ann", "we went"), ("Bob", "where to"), ("Ann", "to town")]


@pytest.mark.parametrize("other", [(0.2, 0.8, "oh really"), (1.2, 1.8, "[coughs]")])
def test_neither_an_overlap_nor_a_noise_ends_a_turn(other):
    grid = textgrid({"Ann": [(0, 1, "we went"), (9, 10, "to town")], "Bob": [other]})
    assert Speech(grid).turns == [("Ann", "we went to town"), ("Bob", other[2])]


def test_on_a_shared_tier_a_turn_ends_where_the_speaker_changes():
    phrases = one_after_another("we went", "to town", "who knows", "not me", "it was shut")
    grid = textgrid({"text": phrases, "speaker": one_after_another("A", "A", "", "", "A")})
    assert Speech(grid).turns == [
        ("A", "we went to town"),
        (None, "who knows"),
        (None, "not me"),
        ("A", "it was shut"),
    ]


@pytest.mark.parametrize("seed", range(30))
def test_turns_agree_with_a_walk_along_the_clock(seed):
    chance = random.Random(seed)
    tiers = {}
    for who in ("Ann", "Bob", "Eve"):
        edges = sorted(chance.choices(range(60), k=12))
        spans = [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)]
        tiers[f"{who} - utterances"] = [(a, b, f"{who}{a} talks") for a, b in spans if a < b]
    busy = {name: {t for a, b, _ in own for t in range(a, b)} for name, own in tiers.items()}
    expected = []
    for name, own in tiers.items():
        others = set().union(*(seconds for other, seconds in busy.items() if other != name))
        for number, (start, _, label) in enumerate(own):
            if number == 0 or others & set(range(own[number - 1][1], start)):
                expected.append([])
            expected[-1].append(label)
    found = [text for _, text in Speech(textgrid(tiers)).turns]
    assert sorted(found) == sorted(" ".join(labels) for labels in expected)


def test_without_end_marks_a_phrase_is_a_sentence():
    grid = textgrid({"Ann": one_after_another("we went. And then", "to town")})
    assert Speech(grid).sentences == ["we went . And then", "to town"]


def test_on_a_word_tier_half_a_second_of_silence_ends_a_sentence():
    words = [(0, 1, "we"), (1.49, 2.1, "went"), (2.1, 2.6, "sil"), (2.6, 3, "then"), (3, 4, "home")]
    assert Speech(textgrid({"Ann - words": words})).sentences == ["we went sil", "then home"]


def test_end_marks_cut_sentences_within_and_across_phrases():
    phrases = one_after_another("да // ну /", "вот ? // *С")
    grid = textgrid({"Frase": phrases, "Speaker": [(0, 2, "S01")]})
    assert Speech(grid, importer="ord").sentences == ["да //", "ну / вот ? *С"]


@pytest.mark.parametrize("subdivided", [True, False])
def test_an_inherited_time_is_an_edge_only_at_the_first_and_last_word(subdivided):
    words = [tier("words", ["we went home"], "text", "parts")] if subdivided else []
    speech = Speech(elan(tier("text", [(1, 4, "we went home.")]), *words))
    assert speech.tokens("word", "start", "end", "measured") == [
        ("we", 1, 4, (True, False)),
        ("went", 1, 4, (False, False)),
        ("home", 1, 4, (False, True)),
        (".", 1, 4, (False, True)),
    ]
