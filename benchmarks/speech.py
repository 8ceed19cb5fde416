"""python -m benchmarks.speech: time import, check and cross-tier queries on made-up episodes."""

import shutil
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click
import httpx
import pympi

import ordcorpus
from benchmarks.episodes import write_episodes
from benchmarks.measuring import (
    COMMAND,
    compile_package,
    median_seconds,
    print_table,
    seconds_and_peak_bytes,
)
from benchmarks.serving import served
from ordcorpus.service.auth.users import Role

_CORRECTIONS = 5
_QUERIES = (
    r'"вот" within <Voice value="\*Л"/>',
    '"ну" after <pause duration>300ms/>',
    '<s type="interrogative"/> overlapping other <turn/>',
    r'<Frase/> containing "\*С" not overlapping <Voice/>',
    "<Words/> containing{3} <Morphems/>",
    '<Morphems/> aligned with <Morphems-gram value="suffix"/>'
    " within (<Words/> containing{3} <Morphems/>)",
)


@click.command()
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--episodes", default=1000, help="How many episodes, of 2,000 words each.")
def main(work: Path, episodes: int) -> None:
    """Measure, keeping inputs and the corpus in the folder WORK."""
    compile_package()
    folder, corpus = work / f"episodes{episodes}", work / f"episodes{episodes}.ordc"
    if not folder.exists():
        write_episodes(folder, episodes)
    shutil.rmtree(corpus, ignore_errors=True)
    print_table("work | seconds | peak MB | against pympi-ling", _commands(folder, corpus))
    print_table("through the service | seconds, each time", [_corrections(folder, corpus)])
    opened = ordcorpus.open(corpus)
    words = opened.info().provenance["words"]
    print_table(f"query on {words:,} words | hits | ms", _queries(opened))


def _commands(folder: Path, corpus: Path) -> Iterator[str]:
    files = sorted(folder.rglob("*.eaf"))
    start = time.perf_counter()
    for path in files:
        pympi.Eaf(str(path), suppress_version_warning=True)
    parsing = time.perf_counter() - start
    yield f"pympi-ling parses {len(files):,} files | {parsing:.1f} | | 1×"

    def timed(name: str, *arguments: object) -> str:
        seconds, peak = seconds_and_peak_bytes([*COMMAND, *map(str, arguments), "--as", "ord"])
        return f"{name} | {seconds:.1f} | {peak / 1e6:,.0f} | {seconds / parsing:.2f}×"

    yield timed("`import`", "import", corpus, folder)
    yield timed("`check`", "check", folder)
    corrected = files[len(files) // 2]
    original = corrected.read_bytes()
    try:
        corrected.write_bytes(original.replace(" вот ".encode(), " вон ".encode()))
        yield timed("`import` of one corrected file", "import", corpus, corrected)
    finally:
        corrected.write_bytes(original)


def _corrections(folder: Path, corpus: Path) -> str:
    """From sending a corrected transcript until a search finds its new word."""
    files, times = sorted(folder.rglob("*.eaf")), []
    with (
        served({"speech": corpus}, 1, Role.ANNOTATE) as (address, [token]),
        httpx.Client(
            base_url=f"{address.rstrip('/')}/api/speech/",
            headers={"Authorization": f"Bearer {token}"},
            timeout=None,
            trust_env=False,
        ) as client,
    ):
        client.get("count", params={"query": "вот"}).raise_for_status()
        for number, path in enumerate(files[:: max(len(files) // _CORRECTIONS, 1)]):
            word = "вон" + "ь" * (number + 1)
            content = path.read_bytes().replace(" вот ".encode(), f" {word} ".encode(), 1)
            start = time.perf_counter()
            client.post("import", files={"file": (path.name, content)}).raise_for_status()
            found = client.get("count", params={"query": word}).raise_for_status().json()
            times.append(time.perf_counter() - start)
            if not found["rows"][0]["hits"]:
                raise click.ClickException(f"the correction of {path.name} was not found")
    return f"a corrected file, until it is found | {', '.join(f'{t:.2f}' for t in times)}"


def _queries(corpus: ordcorpus.Corpus) -> Iterator[str]:
    def hits(query: str) -> int:
        # Hits are only looked for once they are used.
        return len(corpus.search(query))

    for query in _QUERIES:
        ms = 1000 * median_seconds(partial(hits, query), runs=9)
        yield f"`{query}` | {hits(query):,} | {ms:.0f}"
    ms = 1000 * median_seconds(corpus.transitions, runs=3)
    yield f"`transitions` | {len(corpus.transitions()):,} | {ms:.0f}"


main()
