"""Random corpora, subcorpora and searches, each with the tokens that the oracle counts."""

from random import Random

import pytest

import ordcorpus
from ordcorpus.ingest.readers.reading import Sizes
from tests.support import oracle
from tests.support.helpers import rows


@pytest.fixture(
    scope="module", params=[(s, p) for s in oracle.WORDS for p in (10**6, 150, 1)], ids=str
)
def world(request, new_target, tmp_path_factory):
    """A script, its random tokens, and a corpus of them in parts of a given size."""
    script, partition_tokens = request.param
    random, folder = Random(f"{script} {partition_tokens}"), tmp_path_factory.mktemp("files")
    documents = {name: oracle.random_document(random, name, script) for name in "abcdefghi"}
    paths = [folder / f"{name}.vrt" for name in documents]
    for path, tokens in zip(paths, documents.values(), strict=True):
        path.write_text(oracle.as_vertical(tokens), encoding="utf-8")
    random.shuffle(paths)
    corpus = ordcorpus.open(new_target(), create=True)
    for some in (paths[:4], paths[4:]):
        sizes = Sizes(partition_tokens=partition_tokens, block_bytes=40)
        assert corpus.add(some, columns=oracle.COLUMNS, sizes=sizes).ok
    [(parts,)] = rows(corpus.sql("SELECT count(*) FROM parts"))
    assert (parts == 1) == (partition_tokens == 10**6)
    return script, [token for tokens in documents.values() for token in tokens], corpus


def cases(world, number):
    """Random subcorpora, each with its tokens and the generator that drew it."""
    script, tokens, corpus = world
    for seed in range(number):
        random = Random(f"{seed} {len(tokens)}")
        where = random.choice(
            [{}, {}, {"genre": "talk"}, {"speaker": "A"}, {"genre": "tale", "speaker": "B"}]
        )
        chosen = [
            t for t in tokens if all(getattr(t, key) == value for key, value in where.items())
        ]
        yield random, script, chosen, corpus.where(**where)


def searches(world, number):
    for random, script, tokens, corpus in cases(world, number):
        query, pattern = oracle.random_pattern(random, script)
        within = random.choice(["turn", "turn", "sentence"])
        if within == "sentence":
            query += " within s"
        yield random, tokens, oracle.hits(tokens, pattern, within), corpus.search(query)
