"""Manatee, through its Python module, with its text as plain integers and its regex index."""

import os
import shutil
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.peers import jobs
from benchmarks.peers.jobs import Job, Work
from benchmarks.verticals import COLUMNS

_LOG_DICE = "d"


class Manatee:
    name = "Manatee"
    needs = "encodevert on the PATH and the Python module manatee"

    @staticmethod
    def version() -> str | None:
        installed = shutil.which("encodevert") and find_spec("manatee")
        return import_module("manatee").version() if installed else None

    @staticmethod
    def build_commands(vertical: Path, folder: Path) -> list[list[str]]:
        settings = [
            f'PATH "{folder / "data"}/"',
            'ENCODING "UTF-8"',
            'DEFAULTLOCALE "C.UTF-8"',
            *(f'ATTRIBUTE {name} {{\n TYPE "MD_MI"\n}}' for name in COLUMNS),
            "STRUCTURE s",
            "STRUCTURE text {\n ATTRIBUTE id\n ATTRIBUTE genre\n}",
        ]
        (folder / "data").mkdir()
        (folder / "registry").write_text("\n".join(settings) + "\n", encoding="utf-8")
        return [["encodevert", "-c", str(folder / "registry"), str(vertical)]]

    def __init__(self, folder: Path) -> None:
        # It reports progress in percent, with no way to turn that off.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        self._folder, self._api = folder, import_module("manatee")
        self._api.setEncoding("UTF-8")
        self._corpus = self._open()
        self._parents: list[Any] = []

    def _open(self) -> Any:
        return self._api.Corpus(str(self._folder / "registry"))

    def prepared(self, job: Job) -> Work:
        corpus = self._corpus
        if job.genre:
            path = str(self._folder / f"{job.genre}.subc")
            self._api.create_subcorpus(path, corpus, "text", f'genre="{job.genre}"')
            # A subcorpus alters its parent's settings, and does not keep it alive.
            self._parents.append(self._open())
            corpus = self._api.SubCorpus(self._parents[-1], path)
        return partial(getattr(self, f"_{job.kind}"), corpus, job)

    def _search(self, corpus: Any, job: Job) -> str:
        return jobs.hits_answer(corpus.eval_query(job.query).count_rest())

    def _page(self, corpus: Any, job: Job) -> str:
        hits, sides = corpus.eval_query(job.query), (f"-{jobs.CONTEXT}", f"{jobs.CONTEXT}")
        lines = self._api.KWICLines(corpus, hits, *sides, "word", "word", "", "=text.id")
        page: list[tuple[Any, ...]] = []
        while len(page) < jobs.PAGE_LINES and lines.nextline():
            page.append((lines.get_kwic(), lines.get_left(), lines.get_right(), lines.get_refs()))
        # Pieces of text alternate with the names of their styles.
        return jobs.page_answer(["".join(line[0][::2]) for line in page])

    def _concordance(self, corpus: Any, job: Job) -> Any:
        hits = self._api.Concordance(corpus, job.query, 0, -1)
        hits.sync()
        return hits

    def _collocates(self, corpus: Any, job: Job) -> str:
        hits, least = self._concordance(corpus, job), jobs.LEAST_FREQUENCY
        items = self._api.CollocItems(
            hits, "word", _LOG_DICE, least, least, -jobs.WINDOW, jobs.WINDOW, jobs.PAGE_LINES
        )
        rows = []
        while not items.eos():
            rows.append((items.get_item(), items.get_cnt(), items.get_bgr(_LOG_DICE)))
            items.next()
        return jobs.hits_answer(hits.size())

    def _circumcollocates(self, corpus: Any, job: Job) -> str:
        """The pairs and both margins, which is all that their scores need."""
        hits = self._concordance(corpus, job)
        for places in ("word -1<0 word 1>0", "word -1<0", "word 1>0"):
            columns = self._api.StrVector(), self._api.NumVector(), self._api.NumVector()
            corpus.freq_dist(hits.RS(), places, jobs.LEAST_FREQUENCY, *columns)
        return jobs.hits_answer(hits.size())

    def _frequencies(self, corpus: Any, job: Job) -> str:
        corpus.compile_frq("word")
        counts = np.fromfile(self._folder / f"{job.genre}.word.frq", np.uint32)
        frequent = np.sort(counts[counts >= jobs.LEAST_FREQUENCY])
        return jobs.top_answer(frequent[-jobs.PAGE_LINES :].tolist())
