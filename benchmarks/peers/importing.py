"""The sections that write: imports, small changes, PostgreSQL and sheer size."""

import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click

import ordcorpus
from benchmarks.generator import write_generated
from benchmarks.measuring import COMMAND, bytes_on_disk, print_table, seconds_and_peak_bytes
from benchmarks.peers import targets
from benchmarks.peers.comparing import Pairing
from benchmarks.peers.drawing import Drawer
from benchmarks.peers.jobs import Job, Kind
from benchmarks.peers.ours import Ours, import_command
from benchmarks.peers.targets import Verdict
from benchmarks.peers.timing import Timing, clocked, repeated
from benchmarks.peers.workspace import Workspace, say
from benchmarks.verticals import COLUMNS, END_MARK, Text, write_vertical
from ordcorpus.ingest.readers.reading import Sizes

_SMALL_FILE_TOKENS = 2000
_SCALE_STEP = 10
_NOISE = 1.1
"""Runs differ by a tenth, so this much more than linear growth still counts as linear."""
_BUDGET_GB = 1
_TOKENS_A_PART, _BYTES_A_TOKEN = 1500, 15
_RARE, _RARE_WORDS = 10, 10
_WHOLE_CORPUS_COUNTS = (["freq"], ["ngrams", "--length", "3"])


def imports(workspace: Workspace) -> Iterator[Verdict]:
    seconds, peak = workspace.import_ours()
    yield Verdict("import", f"{seconds:,.1f} s")
    for peer in workspace.peers:
        theirs = workspace.import_theirs(peer)
        pairing = Pairing(peer.name, theirs, Timing(seconds, theirs.answer))
        work = f"import against {peer.name}'s {theirs.seconds:,.1f} s"
        yield from targets.faster(work, [pairing], 4 if peer.name == "CWB" else None)
    yield targets.import_memory(peak)


def disk(workspace: Workspace) -> Iterator[Verdict]:
    yield targets.disk(bytes_on_disk(workspace.our_corpus()), workspace.tokens)


def memory(workspace: Workspace) -> Iterator[Verdict]:
    return _counting_memory(workspace.our_corpus())


def _counting_memory(corpus: Path, size: str = "") -> Iterator[Verdict]:
    """The budget is for working tables, so what an idle command takes is left out."""
    _, idle = seconds_and_peak_bytes([*COMMAND, "count", str(corpus), END_MARK])
    for name, *options in _WHOLE_CORPUS_COUNTS:
        options += ["--limit", "50", "--memory", f"{_BUDGET_GB}GB"]
        seconds, peak = seconds_and_peak_bytes([*COMMAND, name, str(corpus), *options])
        work = f"memory of `{name} {' '.join(options)}`{size}, in {seconds:,.1f} s"
        yield targets.under(work, max(peak - idle, 0) / 1e9, _BUDGET_GB, "GB")


def changes(workspace: Workspace) -> Iterator[Verdict]:
    """Time changes to a copy, so that the corpus goes on holding what the peers hold."""
    sample = workspace.sample
    entries = sample.token_types.take(sample.stream[:_SMALL_FILE_TOKENS]).to_pylist()
    lines = ["\t".join(entry.values()) + "\n" for entry in entries]
    with tempfile.TemporaryDirectory(dir=workspace.folder) as folder:
        corpus = shutil.copytree(workspace.our_corpus(), Path(folder, "copy.ordc"))
        ordcorpus.open(corpus).info()
        file = Path(folder, "added.vrt")
        for work, content in (
            ("adding", lines),
            ("correcting", ["mended\tX\tmended\n", *lines[1:]]),
        ):
            write_vertical(file, [("added", [content])], first_number=10**8 - 1)
            seconds, _ = seconds_and_peak_bytes(import_command(corpus, file))
            yield targets.under(f"{work} one file", seconds, 5, "s")


def postgresql(workspace: Workspace, url: str) -> Iterator[Verdict]:
    with tempfile.TemporaryDirectory(dir=workspace.folder) as folder:
        corpus = ordcorpus.open(url, create=True, index=folder)
        if corpus.documents().total:
            raise click.UsageError(
                "the database for --postgresql holds documents; give an empty one"
            )
        say("Importing into PostgreSQL")
        seconds, peak = seconds_and_peak_bytes(
            import_command(url, workspace.vertical, "--index", folder)
        )
        corpus.remove(workspace.vertical)
    ratio = seconds / workspace.import_ours()[0]
    yield targets.under(f"PostgreSQL import, {seconds:,.1f} s", ratio, 3, "times DuckDB's")
    yield targets.import_memory(peak, " into PostgreSQL")


def scale(folder: Path, model: Text, largest: int, seed: int) -> Iterator[Verdict]:
    """ordcorpus alone, on packed files. Each corpus is deleted once it has been measured."""
    drawer = Drawer(model, seed)
    counts = [task.ours for task in drawer.counts()]
    work = {
        "searches": [task.ours for task in drawer.searches(33)],
        "first pages": [task.ours for task in drawer.pages(11)],
        **{
            kind: [job for job in counts if job.kind == kind][::2]
            for kind in ("collocates", "circumcollocates", "frequencies")
        },
        "bigrams": [Job("ngrams", length=2)],
    }
    sizes = (largest // _SCALE_STEP, largest)
    seconds: dict[str, list[float]] = {name: [] for name in ("import", *work)}
    for tokens in sizes:
        vertical, size = folder / f"generated-{tokens}.vrt.gz", f" at {tokens:,} tokens"
        if not vertical.exists():
            say(f"Writing {vertical}")
            write_generated(vertical, model, tokens)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            say(f"Importing and querying{size}")
            corpus = Path(scratch, "corpus.ordc")
            taken, peak = seconds_and_peak_bytes(import_command(corpus, vertical))
            seconds["import"].append(taken)
            yield targets.import_memory(peak, size)
            yield targets.disk(bytes_on_disk(corpus), tokens, size)
            yield from _counting_memory(corpus, size)
            for name, jobs in work.items():
                seconds[name].append(_seconds_in_all(Ours(corpus), jobs))
    print_table(
        f"seconds in all | {sizes[0]:,} tokens | {sizes[1]:,} tokens",
        (f"{name} | {small:,.3f} | {large:,.3f}" for name, (small, large) in seconds.items()),
    )
    for name, (small, large) in seconds.items():
        growth = large / small
        grown = f"{name}, on {_SCALE_STEP} times the tokens"
        yield Verdict(
            grown, f"{growth:.1f} times as long", "linear", growth <= _SCALE_STEP * _NOISE
        )


def parts(folder: Path, model: Text, number: int) -> Iterator[Verdict]:
    """Small parts stand in for a corpus that would not fit here, and cost a query as much each."""
    vertical, target = folder / f"parts-{number}.vrt", folder / f"parts-{number}.ordc"
    if not target.exists():
        say(f"Importing about {number:,} parts")
        write_generated(vertical, model, number * _TOKENS_A_PART)
        sizes = Sizes(1, 4 * _TOKENS_A_PART // 3, _BYTES_A_TOKEN * _TOKENS_A_PART)
        ordcorpus.open(target, create=True).add(vertical, columns=COLUMNS, sizes=sizes)
    corpus, ours = ordcorpus.open(target), Ours(target)
    [row] = corpus.sql("SELECT count(*) AS parts FROM parts")
    words = corpus.freq(by="word", min_frequency=_RARE).to_arrow()["item"].to_pylist()
    rare = [word for word in words[::-1] if word.isalpha()][:_RARE_WORDS]
    kinds: tuple[Kind, ...] = ("search", "page", "collocates")
    for kind in kinds:
        seconds = _seconds_in_all(ours, [Job(kind, f'[word="{word}"]') for word in rare])
        work = f"{kind} of a word with {_RARE} hits, among {row['parts']:,} parts"
        yield targets.under(work, 1000 * seconds / len(rare), 10, "ms")
    seconds, _ = seconds_and_peak_bytes([*COMMAND, "kwic", str(target), rare[0]])
    yield Verdict("its concordance as a command", f"{seconds:.2f} s")


def _seconds_in_all(engine: Ours, jobs: list[Job]) -> float:
    return sum(repeated(partial(clocked, engine.prepared(job))).seconds for job in jobs)
