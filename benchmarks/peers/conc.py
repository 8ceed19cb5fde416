"""The section on conc, which takes text files and cuts them into tokens in its own way."""

import math
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import click

import ordcorpus
from benchmarks.measuring import COMMAND, median_seconds, print_table, seconds_and_peak_bytes
from benchmarks.peers import targets
from benchmarks.peers.comparing import Pairing
from benchmarks.peers.jobs import Job, Kind, Work
from benchmarks.peers.targets import Verdict
from benchmarks.peers.timing import KeptTimings, Timing, Worker
from benchmarks.peers.workspace import say, warm
from benchmarks.verticals import finished

NEEDS = "conc and spaCy's en_core_web_sm, in this Python or the one that CONC_PYTHON names"

_ANALYSES: dict[Kind, str] = {"page": "concordance", "collocates": "collocates"}
_PAGE = 20
_MOST_SECONDS = 15.0
_HITS_TOLERANCE = 0.1
"""spaCy splits "well-known" and "it's", so its counts are near ours but not the same."""


def _python(*arguments: object) -> list[str]:
    # With -I, this folder is not searched, where `conc` would mean this file.
    return [os.environ.get("CONC_PYTHON", sys.executable), "-I", *map(str, arguments)]


_process = partial(_python, Path(__file__).with_name("conc_process.py"))


def version() -> str | None:
    asking = _python("-c", "from importlib.metadata import version; print(version('conc'))")
    return subprocess.run(asking, capture_output=True, text=True).stdout.strip() or None


class Conc:
    name = "conc"

    def __init__(self, folder: Path) -> None:
        self._conc = subprocess.Popen(
            _process(folder),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        # Its first calls load the corpus into memory.
        for analysis in _ANALYSES.values():
            self._ask(analysis, "harpoon")

    def _ask(self, analysis: str, word: str) -> str:
        assert self._conc.stdout
        print(analysis, word, file=self._conc.stdin, flush=True)
        return str(int(self._conc.stdout.readline()))

    def prepared(self, job: Job) -> Work:
        return partial(self._ask, _ANALYSES[job.kind], job.query)


@dataclass(frozen=True)
class AgainstConc:
    texts: Path
    folder: Path
    kept: KeptTimings

    def section(self, words: Sequence[str], *, rebuild: bool) -> Iterator[Verdict]:
        ours, theirs = self.folder / "corpus.ordc", self.folder / "conc"
        pairings: dict[str, dict[str, Pairing]] = {}
        if rebuild or not (ours.exists() and theirs.exists()):
            say(f"Building {ours}")
            shutil.rmtree(ours, ignore_errors=True)
            warm(self.texts)
            seconds, _ = seconds_and_peak_bytes([*COMMAND, "import", str(ours), str(self.texts)])
            built = self.kept.get("build", partial(self._build, theirs))
            pairings["build"] = {"": Pairing("conc", built, Timing(seconds, ""))}
        corpus, worker = ordcorpus.open(ours), Worker(Conc, theirs)

        def timed(job: Job) -> Pairing:
            seconds = median_seconds(partial(_analyse, corpus, job), runs=5)
            timing = self.kept.get(str(job), partial(worker.timed, job, _MOST_SECONDS))
            return Pairing("conc", timing, Timing(seconds, str(len(corpus.search(job.query)))))

        try:
            for kind, analysis in _ANALYSES.items():
                pairings[analysis] = {word: timed(Job(kind, word)) for word in words}
        finally:
            worker.stop()
        print_table("against conc | ms | conc's | ratio", _rows(pairings))
        yield from _verdicts({name: list(by_word.values()) for name, by_word in pairings.items()})

    def _build(self, folder: Path) -> Timing:
        say(f"Building {folder}")
        shutil.rmtree(folder, ignore_errors=True)
        with finished(folder) as target:
            shutil.rmtree(target, ignore_errors=True)
            done = subprocess.run(_process(target, self.texts), capture_output=True, text=True)
            if done.returncode:
                raise click.ClickException(f"conc failed: {done.stderr[-2000:]}")
        return Timing(float(done.stdout), "")


def _analyse(corpus: ordcorpus.Corpus, job: Job) -> None:
    """What conc does by default, which includes sorting the concordance."""
    hits = corpus.search(job.query)
    if job.kind == "page":
        hits.concordance(context=5, sort="right", limit=_PAGE)
    else:
        hits.collocates(window=5, boundary="turn", min_frequency=5, limit=_PAGE)


def _rows(pairings: dict[str, dict[str, Pairing]]) -> Iterator[str]:
    for name, by_word in pairings.items():
        for word, pairing in by_word.items():
            ratio = targets.times_faster([pairing])
            yield f"{name} {word} | {pairing.ours} | {pairing.theirs} | {ratio}"


def _verdicts(pairings: dict[str, list[Pairing]]) -> Iterator[Verdict]:
    counted = [
        (int(pairing.theirs.answer), int(pairing.ours.answer))
        for pairing in pairings["concordance"]
        if pairing.theirs.answer and pairing.ours.answer
    ]
    theirs, ours = (sum(both[side] for both in counted) for side in (0, 1))
    near = math.isclose(theirs, ours, rel_tol=_HITS_TOLERANCE) if counted else None
    yield Verdict("conc's hits", f"{theirs:,}, to our {ours:,}", "within a tenth", near)
    for name, of_analysis in pairings.items():
        yield from targets.faster(f"{name} against conc", of_analysis, 3)
    if "build" in pairings:
        mean = geometric_mean(
            geometric_mean(p.ratio for p in of_analysis) for of_analysis in pairings.values()
        )
        yield Verdict("all three against conc", f"{mean:.2f}×", "10× faster", mean >= 10)
