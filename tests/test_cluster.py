"""A real Dask scheduler and worker processes, on loopback, answer as one process does."""

import json
import os
from random import Random

import pytest
from distributed import Client, LocalCluster

import ordcorpus
from ordcorpus.ingest.reading import Sizes
from tests import oracle
from tests.helpers import rows


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    folder = str(tmp_path_factory.mktemp("dask"))
    with (
        LocalCluster(n_workers=2, local_directory=folder, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def place(new_target, tmp_path_factory):
    """Twenty documents, each in a part of its own."""
    random, folder, place = Random(5), tmp_path_factory.mktemp("files"), new_target()
    for number in random.sample(range(20), 20):
        tokens = oracle.random_document(random, str(number), "cyrillic")
        (folder / f"{number}.vrt").write_text(oracle.as_vertical(tokens), encoding="utf-8")
    corpus = ordcorpus.open(place, create=True)
    assert corpus.add(folder, columns=oracle.COLUMNS, sizes=Sizes(part_tokens=1)).ok
    return place


def answers(corpus):
    hits = corpus.search('[lc="ну"] []? [pos="N"]')
    results = [
        hits.count(by="lemma", per="genre"),
        hits.collocates(),
        hits.sample(9).concordance(),
        corpus.where(speaker="A").search('a:[] "вот" b:[] :: a.pos = b.pos').count(),
        corpus.search('<s/> containing "вот"').not_near("дома").count(per="speaker"),
        corpus.ngrams(),
        corpus.freq(),
    ]
    assert all(map(len, results))
    return [rows(result) for result in results]


def test_answers_equal_those_of_one_process(place, client):
    assert answers(ordcorpus.open(place, client=client)) == answers(ordcorpus.open(place))


def test_the_command_line_takes_an_address(place, client, run):
    alone, shared = (
        json.loads(run("collocates", place, "ну", "--format=json", *options).stdout)
        for options in ([], ["--cluster", client.scheduler.address])
    )
    assert alone == shared != []


def test_a_worker_may_die_halfway(place, client, tmp_path):
    selection, marker = ordcorpus.open(place, client=client)._subject(), tmp_path / "died"
    fatal = selection.scopes[len(selection.scopes) // 2]

    def tokens(scope):
        if scope is fatal and not marker.exists():
            marker.touch()
            os._exit(1)
        return len(scope.segment)

    assert selection.fold(tokens, sum) == selection.size[0]
    assert marker.exists()
