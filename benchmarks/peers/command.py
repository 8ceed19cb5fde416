"""The options of the side-by-side benchmark, and the order of its sections."""

import secrets
import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import click

from benchmarks import analysers, english
from benchmarks.generator import write_generated
from benchmarks.growth import growth_rows
from benchmarks.measuring import INPUT_FOLDER, compile_package, print_table
from benchmarks.peers import conc, importing, targets
from benchmarks.peers.cwb import CWB
from benchmarks.peers.drawing import Drawer
from benchmarks.peers.jobs import Peer
from benchmarks.peers.manatee import Manatee
from benchmarks.peers.querying import Querying
from benchmarks.peers.targets import Verdict
from benchmarks.peers.timing import KeptTimings
from benchmarks.peers.workspace import Workspace, say
from benchmarks.verticals import Text, read_vertical, write_vertical
from ordcorpus.version import VERSION

PEERS: tuple[type[Peer], ...] = (CWB, Manatee)

_TAGGERS = {
    "english": english.tagged,
    "russian": analysers.tagged_russian,
    "japanese": analysers.tagged_japanese,
}
_CORPORA = ("generated", *_TAGGERS)
_ON_EACH_CORPUS = ("import", "disk", "searches", "pages", "counts", "memory", "changes")
_SECTIONS = (*_ON_EACH_CORPUS, "postgresql", "conc", "growth", "scale", "parts")
_GROUPS = 11


@click.command(context_settings={"show_default": True})
@click.argument("folder", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--nltk", "english", type=INPUT_FOLDER, help="The corpora folder of NLTK's data.")
@click.option("--russian", type=INPUT_FOLDER, help="A folder of Russian .txt files.")
@click.option("--japanese", type=INPUT_FOLDER, help="A folder of Japanese .txt files.")
@click.option("--corpus", "corpora", type=click.Choice(_CORPORA), multiple=True, help="Only these.")
@click.option("--only", type=click.Choice(_SECTIONS), multiple=True, help="Only these sections.")
@click.option("--tokens", default=100_000_000, help="The size of the generated corpus.")
@click.option("--largest", default=1_000_000_000, help="The most tokens in the scale section.")
@click.option("--parts", default=5000, help="About how many parts the parts section has.")
@click.option("--searches", default=6 * _GROUPS, help="How many searches to draw.")
@click.option("--seed", type=int, help="Draw these queries again, and not fresh ones.")
@click.option("--rows", is_flag=True, help="Show every query's row.")
@click.option("--limit", default=60.0, help="Stop a peer after this many seconds on one query.")
@click.option("--postgresql", metavar="URL", help="An empty database, which is left empty.")
@click.option(
    "--reuse-corpora",
    is_flag=True,
    help="Build only what is missing, and leave out the sections that time imports.",
)
@click.option(
    "--reuse-timings",
    is_flag=True,
    help="Take the peers' times from earlier runs. For tuning, never for figures to report.",
)
def main(**options: Any) -> None:
    """Time ordcorpus against the peers that are installed, and print Markdown tables.

    Inputs, corpora and the peers' times are kept in FOLDER. Text is generated in the manner of
    the English, so the first run needs --nltk. The exit status is 1 if engines disagree or fail.
    """
    sources = {name: options.pop(name) for name in _TAGGERS}
    if options["seed"] is None:
        options["seed"] = secrets.randbelow(1_000_000)
    run = Run(sources=sources, **options)
    run.report()
    if run.faults:
        print("\nFaults:\n", *(f"- {fault}" for fault in run.faults), sep="\n")
        sys.exit(1)


@dataclass
class Run:
    folder: Path
    sources: dict[str, Path | None]
    corpora: tuple[str, ...]
    only: tuple[str, ...]
    tokens: int
    largest: int
    parts: int
    searches: int
    seed: int
    rows: bool
    limit: float
    postgresql: str | None
    reuse_corpora: bool
    reuse_timings: bool
    faults: list[str] = field(default_factory=list)

    def report(self) -> None:
        if "postgresql" in self.only and not self.postgresql:
            raise click.UsageError("the postgresql section needs --postgresql URL")
        compile_package()
        self.folder.mkdir(parents=True, exist_ok=True)
        print(f"ordcorpus {VERSION}, with queries from --seed {self.seed}.")
        if self.reuse_timings:
            print("**For tuning only: the peers' times may be from earlier runs.**")
        peers, has_conc = self._installed()
        if any(map(self._wants, (*_ON_EACH_CORPUS, "postgresql"))):
            for name in self.corpora or filter(self._is_at_hand, _CORPORA):
                workspace = Workspace(self._vertical(name), peers, self.reuse_timings)
                _chapter(workspace.vertical.stem, self._on_corpus(workspace))
        if self._wants("conc") and has_conc:
            _chapter("English text files", _timed("conc", self._against_conc()))
        if self._wants("growth"):
            rows = growth_rows(self._model, self.tokens)
            print_table("distinct | tokens | generated | real English | ratio", rows)
        if self._wants("parts"):
            parts = importing.parts(self.folder, self._model, self.parts)
            _chapter("parts", _timed("parts", parts))
        if self._wants("scale"):
            scale = importing.scale(self.folder, self._model, self.largest, self.seed)
            _chapter("scale", _timed("scale", scale))

    def _wants(self, section: str) -> bool:
        if self.only:
            return section in self.only
        return not self.reuse_corpora or section not in ("import", "postgresql", "growth", "scale")

    def _installed(self) -> tuple[list[type[Peer]], bool]:
        versions = {peer.name: peer.version() for peer in PEERS}
        versions["conc"] = conc.version()
        needs = {peer.name: peer.needs for peer in PEERS} | {"conc": conc.NEEDS}
        for name, version in versions.items():
            print(f"- {name}", version or f"was not found: it needs {needs[name]}.")
        return [peer for peer in PEERS if versions[peer.name]], bool(versions["conc"])

    def _is_at_hand(self, name: str) -> bool:
        known = name == "generated" or self.sources[name]
        return bool(known) or (self.folder / f"{name}.vrt").exists()

    def _source(self, name: str) -> Path:
        if not (source := self.sources[name]):
            option = "nltk" if name == "english" else name
            raise click.UsageError(f"{self.folder} has no {name} text yet; give --{option}")
        return source

    def _vertical(self, name: str) -> Path:
        path = self.folder / (f"{name}-{self.tokens}.vrt" if name == "generated" else f"{name}.vrt")
        if not path.exists():
            if name == "generated":
                write_generated(path, self._model, self.tokens)
            else:
                write_vertical(path, _TAGGERS[name](self._source(name)))
            say(f"Wrote {path}")
        return path

    @cached_property
    def _model(self) -> Text:
        return read_vertical(self._vertical("english"))

    def _on_corpus(self, workspace: Workspace) -> Iterator[Verdict]:
        drawer, querying = (
            Drawer(workspace.sample, self.seed),
            Querying(workspace, self.limit, self.rows),
        )
        sections = {
            "import": importing.imports(workspace),
            "disk": importing.disk(workspace),
            "searches": querying.section(
                "searches", drawer.searches(self.searches), targets.searches
            ),
            "pages": querying.section("first pages", drawer.pages(2 * _GROUPS), targets.pages),
            "counts": querying.section("counts", drawer.counts(), targets.counts),
            "memory": importing.memory(workspace),
            "changes": importing.changes(workspace),
        }
        if self.postgresql:
            sections["postgresql"] = importing.postgresql(workspace, self.postgresql)
        for name in filter(self._wants, sections):
            yield from _timed(name, sections[name])
        yield Verdict("size", f"{workspace.tokens:,} tokens")
        self.faults += querying.faults

    def _against_conc(self) -> Iterator[Verdict]:
        texts, folder = self.folder / "english-texts", self.folder / "against-conc"
        if not texts.exists():
            english.write_texts(self._source("english"), texts)
        folder.mkdir(exist_ok=True)
        kept = KeptTimings(folder / "peer-timings.json", reuse=self.reuse_timings)
        words = Drawer(self._model, self.seed).words()
        against = conc.AgainstConc(texts, folder, kept)
        yield from against.section(words, rebuild=not self.reuse_corpora)


def _chapter(title: str, verdicts: Iterable[Verdict]) -> None:
    print(f"\n## {title}", flush=True)
    print_table("work | measured | target | verdict", list(verdicts))


def _timed(section: str, verdicts: Iterable[Verdict]) -> Iterator[Verdict]:
    start = time.perf_counter()
    yield from verdicts
    say(f"({section}: {time.perf_counter() - start:.0f} s)")
