"""ordcorpus, through its Python API, counting every token by its exact form as the peers do."""

from functools import partial
from pathlib import Path
from typing import Any

import ordcorpus
from benchmarks.measuring import COMMAND
from benchmarks.peers import jobs
from benchmarks.peers.jobs import Job, Work
from benchmarks.verticals import COLUMNS

_COUNTING: dict[str, Any] = {"by": "word", "min_frequency": jobs.LEAST_FREQUENCY}


def import_command(corpus: Path | str, vertical: Path, *options: str) -> list[str]:
    columns = ",".join(COLUMNS)
    return [*COMMAND, "import", str(corpus), str(vertical), "--columns", columns, *options]


class Ours:
    name = "ordcorpus"

    def __init__(self, folder: Path) -> None:
        self._corpus = ordcorpus.open(folder)

    def prepared(self, job: Job) -> Work:
        corpus = self._corpus.where(genre=job.genre) if job.genre else self._corpus
        return partial(getattr(self, f"_{job.kind}"), corpus, job)

    def _search(self, corpus: ordcorpus.Corpus, job: Job) -> str:
        hits = corpus.search(job.query, strategy="all" if job.every_span else "standard")
        return jobs.hits_answer(len(hits))

    def _page(self, corpus: ordcorpus.Corpus, job: Job) -> str:
        page = corpus.search(job.query).concordance(context=jobs.CONTEXT, limit=jobs.PAGE_LINES)
        return jobs.page_answer(page.to_arrow()["match"].to_pylist())

    def _collocates(self, corpus: ordcorpus.Corpus, job: Job) -> str:
        hits = corpus.search(job.query)
        hits.collocates(
            window=jobs.WINDOW, boundary="turn", all_tokens=True, limit=jobs.PAGE_LINES, **_COUNTING
        )
        return jobs.hits_answer(len(hits))

    def _circumcollocates(self, corpus: ordcorpus.Corpus, job: Job) -> str:
        hits = corpus.search(job.query)
        hits.circumcollocates(length=1, raw=True, limit=jobs.PAGE_LINES, **_COUNTING)
        return jobs.hits_answer(len(hits))

    def _ngrams(self, corpus: ordcorpus.Corpus, job: Job) -> str:
        ngrams = corpus.ngrams(length=job.length, boundary="turn", all_tokens=True, **_COUNTING)
        frequencies = ngrams.to_arrow()["frequency"].to_numpy()
        return jobs.list_answer(len(frequencies), int(frequencies.sum()))

    def _frequencies(self, corpus: ordcorpus.Corpus, job: Job) -> str:
        table = corpus.freq(all_tokens=True, limit=jobs.PAGE_LINES, **_COUNTING).to_arrow()
        return jobs.top_answer(table["frequency"].to_pylist())
