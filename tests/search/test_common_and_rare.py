"""Bitmaps of common values and lexicons of rare ones, against a pass over every token."""

import os
import re
from collections import Counter
from itertools import product
from random import Random

import numpy as np
import pytest

import ordcorpus
from ordcorpus.index import bitmaps, common_values, index, lexicon, manifest
from ordcorpus.index.regions import Regions
from ordcorpus.ingest.readers.reading import Sizes
from ordcorpus.search.match import fixed_length, nfa
from ordcorpus.search.plan.pattern_finder import PatternSearch
from ordcorpus.store.location import locate
from tests.support.helpers import rows

TAGS = ["N", "NS", "V", "D", "A", "X"]
DOCUMENTS = 14
IN_PARTS = Sizes(partition_tokens=1, block_bytes=100)


def random_text(random):
    """Sentences of (word, tag). A few words make up most of them."""
    words = [f"w{rank}" for rank in range(1, 400)]
    return [
        list(
            zip(
                random.choices(words, [rank**-1.3 for rank in range(1, 400)], k=size),
                random.choices(TAGS, [30, 10, 20, 20, 5, 0.3], k=size),
                strict=True,
            )
        )
        for size in random.choices([1, 2, 5, 9, 64, 70], k=random.randint(8, 30))
    ]


def write_text(folder, number, sentences):
    body = "".join(
        "<s>\n" + "".join(f"{word}\t{tag}\n" for word, tag in sentence) + "</s>\n"
        for sentence in sentences
    )
    path = folder / f"{number:02}.vrt"
    path.write_text(f'<text odd="{number % 2}">\n{body}</text>\n', encoding="utf-8")
    return path


@pytest.fixture(scope="module", params=[Sizes(), IN_PARTS], ids=["one part", "many parts"])
def world(request, tmp_path_factory):
    random, folder = Random(8), tmp_path_factory.mktemp("common")
    texts = [random_text(random) for _ in range(DOCUMENTS)]
    corpus = ordcorpus.open(folder / "c.ordc", create=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lexicon, "MOST_SEGMENTS", 5)
        patch.setattr(common_values, "_MOST_BITMAPS", 5)
        paths = [write_text(folder, *numbered) for numbered in enumerate(texts)]
        assert corpus.add(paths, columns="word,pos", sizes=request.param).ok
    sizes = [len(numbers) for _, numbers in corpus._subject().index.lexicons]
    assert sizes == ([5, 5, 3] if request.param is IN_PARTS else [])
    return corpus, texts


def random_step(random):
    """A token's query, its test, and how often it may repeat."""
    word = f"w{random.choice([1, 1, 2, 3, 7, 60, 300])}"
    tags = random.sample(TAGS, random.choice([1, 1, 2, 5]))
    query, test = random.choice(
        [
            ("[]", lambda token: True),
            (f'[word="{word}"]', lambda token: token[0] == word),
            (f'[word="{word}|w2"]', lambda token: token[0] in (word, "w2")),
            (f'[word="{word}.*"]', lambda token: token[0].startswith(word)),
            (f'[pos="{"|".join(tags)}"]', lambda token: token[1] in tags),
            (f'[pos="{"|".join(tags)}"]', lambda token: token[1] in tags),
            (f'[pos!="{tags[0]}"]', lambda token: token[1] != tags[0]),
        ]
    )
    least, most = random.choice([(1, 1)] * 4 + [(0, 1), (1, 3), (0, 2)])
    return query + f"{{{least},{most}}}" * (least < most), test, range(least, most + 1)


def spans_of(sentences, steps, edge, in_sentence):
    tokens = [token for sentence in sentences for token in sentence]
    owners = [number for number, sentence in enumerate(sentences) for _ in sentence]
    spans = set()
    for times in product(*(repeats for *_, repeats in steps)):
        row = [test for (_, test, _), n in zip(steps, times, strict=True) for _ in range(n)]
        for start in range(len(tokens) - len(row) + 1) if row else ():
            end = start + len(row)
            if (
                all(test(tokens[start + n]) for n, test in enumerate(row))
                and not (in_sentence and owners[start] != owners[end - 1])
                and not (edge == "<s>" and start and owners[start - 1] == owners[start])
                and not (edge == "</s>" and owners[end : end + 1] == [owners[end - 1]])
            ):
                spans.add((start, end))
    return spans


def hits_among(spans, strategy):
    if strategy != "all":
        spans = dict(sorted(spans, reverse=True)).items()
    if strategy == "standard":
        spans = [(start, end) for end, start in {e: s for s, e in sorted(spans)[::-1]}.items()]
    return sorted(spans)


@pytest.mark.slow
def test_hits_are_counted_and_listed_as_a_pass_finds_them(world, monkeypatch):
    monkeypatch.setattr(fixed_length, "_FEW_PLACES", 5)
    counted, hit_count = [], fixed_length.hit_count
    monkeypatch.setattr(fixed_length, "hit_count", lambda *a: counted.append(1) or hit_count(*a))
    corpus, texts = world
    for seed in range(150):
        random = Random(seed)
        steps = [random_step(random) for _ in range(random.randint(1, 3))]
        edge, in_sentence = random.choice(["", "", "<s>", "</s>"]), random.random() < 0.4
        strategy, odd = random.choice(["standard", "all", "traditional"]), random.random() < 0.3
        query = " ".join(step[0] for step in steps)
        query = f"<s> {query}" if edge == "<s>" else f"{query} {edge}"
        query += " within s" * in_sentence
        expected = [
            (f"{number:02}", start, end - start)
            for number, sentences in enumerate(texts)
            if number % 2 or not odd
            for start, end in hits_among(spans_of(sentences, steps, edge, in_sentence), strategy)
        ]
        chosen = corpus.where(odd=1) if odd else corpus
        assert len(chosen.search(query, strategy=strategy)) == len(expected), (query, strategy)
        lines = rows(
            chosen.search(query, strategy=strategy).kwic(), "document", "position", "match"
        )
        assert [(*place, len(match.split())) for *place, match in lines] == expected, query
    assert len(counted) > 30


def test_a_rare_word_is_sought_only_where_it_is(world, monkeypatch):
    corpus, texts = world
    holders = Counter(word for text in texts for word in {w for s in text for w, _ in s})
    word = min(word for word, documents in holders.items() if documents == 2)
    searched, begin = set(), PatternSearch.__init__

    def noting(self, finder, scope):
        searched.add(scope.segment)
        begin(self, finder, scope)

    monkeypatch.setattr(PatternSearch, "__init__", noting)
    hits = corpus.search(f'"{word}"')
    assert len({row["document"] for row in hits.kwic()}) == 2
    assert len(hits.sample(1).kwic()) == 1
    # The last part is in no lexicon.
    assert len(searched) <= 3


def test_lexicons_follow_corrections_additions_and_removals(tmp_path):
    random = Random(2)
    texts = {number: random_text(random) for number in range(5)}
    corpus = ordcorpus.open(tmp_path / "c.ordc", create=True)

    def change(*numbers):
        paths = [write_text(tmp_path, number, texts[number]) for number in numbers]
        assert corpus.add(paths, columns="word,pos", sizes=IN_PARTS, replace=True).ok

    def check():
        words = Counter(word for text in texts.values() for s in text for word, _ in s)
        assert dict(rows(corpus.freq(by="word"), "item", "frequency")) == words
        for word in ("w1", "new", "w90"):
            hits = corpus.search(f'"{word}"')
            assert len(hits) == len(hits.kwic()) == words[word]
        assert corpus._subject().index.lexicons
        assert {row["status"] for row in corpus.verify()} == {"ok"}

    change(0, 1, 2, 3, 4)
    check()
    texts[1][0][0] = ("new", "N")
    texts |= {5: random_text(random), 6: random_text(random)}
    change(1, 5, 6)
    check()
    del texts[1]
    assert corpus.remove("01", force=True).ok
    check()


def test_an_open_corpus_of_many_files_comes_to_notice_a_lost_one(tmp_path, monkeypatch):
    monkeypatch.setattr(index, "_FILES_AT_A_TIME", 4)
    corpus, random = ordcorpus.open(tmp_path / "c.ordc", create=True), Random(3)
    paths = [write_text(tmp_path, number, random_text(random)) for number in range(5)]
    corpus.add(paths, columns="word,pos", sizes=IN_PARTS)
    first, folder = corpus._subject().index, locate(tmp_path / "c.ordc").index_folder
    *_, last = files = list(first.manifest.files())
    os.utime(folder / last.name, ns=(1, 1))
    seen = [corpus._subject().index for _ in range(len(files) // 4 + 1)]
    assert seen[0] is first
    assert seen[-1] is not first


@pytest.mark.parametrize("seed", range(20))
def test_bitmaps_equal_sets(seed):
    random = np.random.default_rng(seed)
    size = int(random.choice([1, 63, 64, 65, 128, 1000]))
    blocks, mask = bitmaps.blocks_for(size), random.random(size) < random.choice([0.01, 0.9])
    places, offset = np.flatnonzero(mask), int(random.integers(-63, 64))
    bits = bitmaps.of_positions(random.permutation(places), blocks)
    assert (bits == bitmaps.of_mask(mask, blocks)).all()
    assert bitmaps.count(bits) == len(places)
    assert bitmaps.positions(bits, 2).tolist() == [place + 128 for place in places]
    moved = [place - offset for place in places if 0 <= place - offset < 64 * blocks]
    assert bitmaps.positions(bitmaps.shifted(bits, offset)).tolist() == moved
    edges = np.sort(random.integers(0, size + 1, 2 * random.integers(1, 40)))
    regions = Regions(edges[::2], edges[1::2])
    inside = [place for start, end in edges.reshape(-1, 2) for place in range(start, end)]
    assert bitmaps.positions(regions.as_bits(range(blocks))[1]).tolist() == inside


def test_an_open_repeat_beside_common_tokens_finds_every_run(world, monkeypatch):
    monkeypatch.setattr(fixed_length, "_FEW_PLACES", 5)
    monkeypatch.setattr(nfa, "_WORTH_A_ROW", 0)
    corpus, texts = world
    lines = ["".join(tag[-1] for _, tag in sentence) for text in texts for sentence in text]
    for pattern in ("VN+D", "N+VD", "DVN+A", "AD+VN+", "V.N{2,}D"):
        query = re.sub("[A-Z]", r'[pos="\g<0>"]', pattern).replace(".", "[]") + " within s"
        expected = sum(len(re.findall(f"(?={pattern})", line)) for line in lines)
        assert len(corpus.search(query, strategy="traditional")) == expected > 0, pattern


def test_sentences_of_a_kind_hold_a_word_though_some_parts_have_none_of_that_kind(world):
    corpus, texts = world
    for field, numbers in (('odd="1"', range(1, DOCUMENTS, 2)), ('document="none"', ())):
        sentences = [sentence for number in numbers for sentence in texts[number]]
        expected = sum(any(word == "w2" for word, _ in sentence) for sentence in sentences)
        assert len(corpus.search(f'<s {field}/> containing "w2"')) == expected


def test_an_open_corpus_takes_up_a_repaired_index_whose_old_files_remain(tmp_path, monkeypatch):
    corpus = ordcorpus.open(tmp_path / "c.ordc", create=True)
    corpus.add(write_text(tmp_path, 0, [[("quince", "N")]]), columns="word,pos")
    assert len(corpus.search('"quince"')) == 1
    words = corpus._subject().index.manifest.vocabularies["word"]
    path = locate(tmp_path / "c.ordc").index_folder / words.name
    place = path.read_bytes().index(b"quince")
    with path.open("r+b") as file:
        file.seek(place)
        file.write(b"m")
    # A failing disk changes no file's time, and Windows deletes no file that is mapped.
    os.utime(path, ns=(words.modified, words.modified))
    monkeypatch.setattr(manifest, "unnamed_files", lambda *_: [])
    assert len(corpus.search('"quince"')) == 0
    ordcorpus.open(tmp_path / "c.ordc").verify()
    assert len(corpus.search('"quince"')) == 1
