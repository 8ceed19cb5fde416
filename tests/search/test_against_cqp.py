"""Hit for hit against CQP: its recorded answers and, where CWB is installed, new ones."""

import json
import shutil

import pytest

import ordcorpus
from tests.support import cqp
from tests.support.helpers import rows

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cqp")
    (folder / "text.vrt").write_text(cqp.vertical(), encoding="utf-8")
    corpus = ordcorpus.open(folder / "text.ordc", create=True)
    assert corpus.add(folder / "text.vrt", columns="word,lemma,pos,feats").ok
    return corpus


def own_hits(corpus, query):
    hits = corpus.search(query)
    [scope] = hits._matches.subcorpus.scopes
    found = hits._matches.stretches(scope)
    assert found.starts[:3].tolist() == rows(hits.concordance(limit=3), "position")
    targets = found.marks["target"].tolist() if "@" in query else [-1] * len(found)
    listed = list(zip(found.starts.tolist(), (found.ends - 1).tolist(), targets, strict=True))
    return (
        listed
        if query.startswith("(?traditional)") and "[:" not in query
        else cqp.comparable(query, listed)
    )


def test_the_hits_that_cqp_gave(corpus):
    recorded = json.loads(cqp.RECORDED.read_text())["hits_and_crc32"]
    assert sum(count > 0 for count, _ in recorded) > 900
    for query, answer in zip(cqp.queries(), recorded, strict=True):
        assert cqp.digest(own_hits(corpus, query)) == answer, query


@pytest.mark.skipif(not shutil.which("cqp"), reason="CWB is not installed")
def test_the_hits_that_cqp_gives(corpus):
    queries = cqp.queries(first=cqp.QUERIES)
    for query, hits in zip(queries, cqp.cqp_hits(queries), strict=True):
        assert own_hits(corpus, query) == cqp.comparable(query, hits), query
