"""The section on conc, which takes text files and cuts them into tokens in its own way."""

import json
import math
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import click

import ordcorpus
from benchmarks.measuring import COMMAND, median_seconds, print_table, seconds_and_peak_bytes
from benchmarks.peers import targets
from benchmarks.peers.comparing import Pairing
from benchmarks.peers.targets import Verdict
from benchmarks.peers.timing import KeptTimings, Timing
from benchmarks.peers.workspace import say, warm

NEEDS = "conc and spaCy's en_core_web_sm in the Python that CONC_PYTHON names"

_PAGE = 20
_HITS_TOLERANCE = 0.1
"""spaCy splits "well-known" and "it's", so its counts are near ours but not the same."""


def version(python: str) -> str | None:
    asking = [python, "-c", "from importlib.metadata import version; print(version('conc'))"]
    return subprocess.run(asking, capture_output=True, text=True).stdout.strip() or None


@dataclass(frozen=True)
class AgainstConc:
    python: str
    texts: Path
    folder: Path
    kept: KeptTimings

    def section(self, words: Sequence[str], *, rebuild: bool) -> Iterator[Verdict]:
        ours, pairings = self.folder / "corpus.ordc", {}
        if rebuild or not ours.exists():
            say(f"Building {ours}")
            shutil.rmtree(ours, ignore_errors=True)
            warm(self.texts)
            seconds, _ = seconds_and_peak_bytes([*COMMAND, "import", str(ours), str(self.texts)])
            theirs = self.kept.get("build", self._build)
            pairings["build"] = [Pairing("conc", theirs, Timing(seconds, ""))]
        corpus, found = ordcorpus.open(ours), cache(partial(self._queried, words))

        def timed(kind: str, word: str) -> Pairing:
            def theirs() -> Timing:
                return Timing(found()[word][kind], str(found()[word]["hits"]))

            seconds = median_seconds(partial(_analyse, corpus, kind, word), runs=5)
            own = Timing(seconds, str(len(corpus.search(word))))
            return Pairing("conc", self.kept.get(f"{kind} {word}", theirs), own)

        for kind in ("concordance", "collocates"):
            pairings[kind] = [timed(kind, word) for word in words]
        print_table("against conc | hits | conc's | ms | conc's | ratio", _rows(words, pairings))
        yield from _verdicts(pairings)

    def _build(self) -> Timing:
        say(f"Building {self.folder / 'conc'}")
        shutil.rmtree(self.folder / "conc", ignore_errors=True)
        return Timing(self._run("build"), "")

    def _queried(self, words: Sequence[str]) -> dict[str, Any]:
        return dict(zip(words, self._run("query", *words), strict=True))

    def _run(self, action: str, *words: str) -> Any:
        script = Path(__file__).with_name("conc_process.py")
        # With -I, this file's folder is not searched, where `conc` would mean this file.
        command = [self.python, "-I", script, action, self.texts, self.folder / "conc", *words]
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        if done.returncode:
            raise click.ClickException(f"conc failed: {done.stderr[-2000:]}")
        return json.loads(done.stdout.splitlines()[-1])


def _analyse(corpus: ordcorpus.Corpus, kind: str, word: str) -> None:
    """What conc does by default, which includes sorting the concordance."""
    hits = corpus.search(word)
    if kind == "concordance":
        hits.concordance(context=5, sort="right", limit=_PAGE)
    else:
        hits.collocates(window=5, boundary="turn", min_frequency=5, limit=_PAGE)


def _rows(words: Sequence[str], pairings: dict[str, list[Pairing]]) -> Iterator[str]:
    for kind, own in pairings.items():
        for word, pairing in zip([""] if kind == "build" else words, own, strict=True):
            sides = pairing.ours, pairing.theirs
            cells = [*(side.answer for side in sides), *(f"{1000 * s.seconds:,.1f}" for s in sides)]
            yield f"{kind} {word} | {' | '.join(map(str, cells))} | {pairing.ratio:,.1f}×"


def _verdicts(pairings: dict[str, list[Pairing]]) -> Iterator[Verdict]:
    shares = [
        (int(p.theirs.answer or 0) + 1) / (int(p.ours.answer or 0) + 1)
        for p in pairings["concordance"]
    ]
    share = geometric_mean(shares)
    near = math.isclose(share, 1, abs_tol=_HITS_TOLERANCE)
    yield Verdict("conc's hits", f"{share:.2f} times ours", "within a tenth", near)
    for kind, own in pairings.items():
        yield from targets.faster(f"{kind} against conc", own, 3)
    if "build" in pairings:
        mean = geometric_mean(geometric_mean(p.ratio for p in own) for own in pairings.values())
        yield Verdict("all three against conc", f"{mean:.2f}×", "10× faster", mean >= 10)
