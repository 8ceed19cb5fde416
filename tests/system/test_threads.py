"""A program may create corpora, import into them and query them from several threads."""

import threading
from concurrent.futures import ThreadPoolExecutor

import ordcorpus
from tests.support.paths import SAMPLE_DATA
from tests.support.waiting import PATIENCE

THREADS = 4


def at_once(work, jobs):
    start = threading.Barrier(len(jobs))

    def run(job):
        start.wait(PATIENCE)
        return work(job)

    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(run, jobs))


def test_each_thread_creates_a_corpus_and_imports_into_it(new_target, write):
    def build(job):
        target, number = job
        corpus = ordcorpus.open(target, create=True)
        assert corpus.add(write(f"{number}.txt", "tick tock. " * number)).ok
        return len(corpus.search("tick"))

    assert at_once(build, [(new_target(), n) for n in range(1, THREADS + 1)]) == [1, 2, 3, 4]


def test_threads_create_one_corpus_and_each_import_is_kept(new_target, write):
    target = new_target()

    def add(number):
        corpus = ordcorpus.open(target, create=True)
        assert corpus.add(write(f"{number}.txt", f"tick word{number}. " * number)).ok
        return len(corpus.search(f"word{number}"))

    assert at_once(add, range(1, THREADS + 1)) == [1, 2, 3, 4]
    assert len(ordcorpus.open(target).search("tick")) == 1 + 2 + 3 + 4


def test_threads_share_the_analysers_and_get_what_one_thread_gets(tmp_path):
    def lemmas(job):
        name, folder, options = job
        corpus = ordcorpus.open(tmp_path / name, create=True)
        assert corpus.add(SAMPLE_DATA / folder, **options).ok
        return corpus.freq(by="lemma").table

    kinds = [("ja", {"lang": "ja"}), ("ord", {"importer": "ord"})]
    together = at_once(lemmas, [(f"{n}.ordc", *kinds[n % 2]) for n in range(THREADS)])
    alone = [lemmas((f"{folder}.ordc", folder, options)) for folder, options in kinds]
    assert together == alone * 2
