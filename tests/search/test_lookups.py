"""The short cuts that a large vocabulary gets, against a pass over every token."""

import re
from random import Random

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import ordcorpus
from ordcorpus.index import bitmaps
from ordcorpus.index.ranks import Ranks
from ordcorpus.index.vocabulary import RARE_CASES
from ordcorpus.ingest.readers.reading import Sizes
from ordcorpus.search.plan import regex_prefilter
from tests.support.helpers import rows

LETTERS = "abksKSſдоДОᲁя猫-"
TAGS = [f"T{number:02}" for number in range(20)]


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    random, folder = Random(3), tmp_path_factory.mktemp("lookups")
    words = ["".join(random.choices(LETTERS, k=random.randint(1, 6))) for _ in range(3000)]
    words = random.choices(words, [1 / rank for rank in range(1, 3001)], k=12_000)
    tags = random.choices(TAGS, [2**-number for number in range(20)], k=len(words))
    tokens = list(zip(words, tags, strict=True))
    for number in range(3):
        lines = (f"{word}\t{tag}\n" for word, tag in tokens[4000 * number :][:4000])
        (folder / f"{number}.vrt").write_text("".join(lines), encoding="utf-8")
    corpus = ordcorpus.open(folder / "c.ordc", create=True)
    assert corpus.add(folder / "*.vrt", columns="word,pos", sizes=Sizes(partition_tokens=4000)).ok
    assert len(set(words)) > 3 * regex_prefilter.FEW
    return corpus, tokens


def random_expression(random):
    def atom():
        return random.choice(
            [*LETTERS[:-1] * 3, r"\-", ".", "[aд]", r"\w", "[^k]"]
        ) + random.choice([""] * 8 + ["?", "*", "+", "{2}", "{0,2}"])

    def way():
        middle = "".join(atom() for _ in range(random.randint(1, 3)))
        return random.choice(["", ".*"]) + middle + random.choice(["", ".*"])

    return "|".join(way() for _ in range(random.choice([1, 1, 1, 2])))


@pytest.mark.slow
def test_expressions_and_tags_find_what_a_scan_finds(text, monkeypatch):
    monkeypatch.setattr(regex_prefilter, "_BYTES_AT_A_TIME", 100)
    corpus, tokens = text
    total = 0
    for seed in range(300):
        random = Random(seed)
        pattern, any_case = random_expression(random), random.random() < 0.5
        tags = "|".join(random.sample(TAGS, random.choice([1, 3, 10, 19])))
        compiled = re.compile(pattern, re.IGNORECASE if any_case else 0)
        word, offset = f'word="{pattern}"{"%c" * any_case}', random.choice([0, 1])
        query = f'[{word}] [pos="{tags}"]' if offset else f'[{word} & pos="{tags}"]'
        expected = [
            (str(place // 4000), place % 4000)
            for place, (own, _) in enumerate(tokens)
            if place % 4000 + offset < 4000
            and compiled.fullmatch(own)
            and tokens[place + offset][1] in tags
        ]
        assert len(corpus.search(query)) == len(expected), query
        found = corpus.search(query).concordance(context=0)
        assert rows(found, "document", "position") == expected, query
        total += len(expected)
    assert total > 10_000


def test_every_case_of_a_letter_is_usual_or_listed_as_rare():
    cased = [c for c in map(chr, range(0x2000)) if c.lower() != c or c.upper() != c]
    everything = pa.array([chr(code) for code in range(0x100, 0xAC00)] + cased)
    everything = everything.filter(pc.match_substring_regex(everything, r"\p{Lu}|\p{Ll}|\p{Lt}"))
    for char in cased:
        if not RARE_CASES.match(char):
            same = everything.filter(pc.match_substring_regex(everything, char, ignore_case=True))
            usual = {own for own in same.to_pylist() if not RARE_CASES.match(own)}
            forms = regex_prefilter._cases(char, True)
            assert usual <= set(forms), char
            assert len({len(form.encode()) for form in forms}) == 1, char


def test_ranks_equal_a_binary_search():
    random = np.random.default_rng(1)
    for size in (1, 70, 5000):
        points = np.unique(random.integers(0, 3 * size, size))
        asked = random.integers(-100, 3 * size + 200, 1000)
        ranks = Ranks.of(bitmaps.of_positions(points, bitmaps.blocks_for(points[-1])))
        assert (ranks.up_to(asked) == np.searchsorted(points, asked, "right")).all()


@pytest.mark.parametrize("tags", [["T0"], ["T0", "T1"], ["T1", None, "T0"], [None, "T0"]])
def test_a_small_subcorpus_has_the_hits_of_its_own_tokens(tmp_path, write, tags):
    random = Random(5)
    texts = [random.choices(["T0", "T1", "T2"], k=200) for _ in range(40)]
    chosen = (0, 17, 18, 39)
    lines = [
        f'<text id="d{number:02}" kept="{number in chosen}">\n'
        + "".join(f"w\t{tag}\n" for tag in own)
        + "</text>\n"
        for number, own in enumerate(texts)
    ]
    corpus = ordcorpus.open(tmp_path / "c.ordc", create=True)
    corpus.add(write("a.vrt", "".join(lines)), columns="word,pos")
    query = " ".join(f'[pos="{tag}"]' if tag else "[]" for tag in tags)
    assert rows(corpus.where(kept="True").search(query).kwic(), "document", "position") == [
        (f"d{number:02}", start)
        for number in chosen
        for start in range(201 - len(tags))
        if all(tag in (None, own) for tag, own in zip(tags, texts[number][start:], strict=False))
    ]
