"""The speed of LNRE fits, against zipfR if Rscript has it, and of the whole quality report.

python -m benchmarks.quality_speed [CORPUS]... [--rscript PATH]
"""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click
import pyarrow as pa

import ordcorpus
from benchmarks.measuring import COMMAND, median_seconds, print_table, seconds_and_peak_bytes
from ordcorpus.stats.lexical import lnre

_CASES = Path(__file__).parent.parent / "tests" / "data" / "quality.json"
_RUNS = 5
_IN_R = f"""
library(zipfR); given <- commandArgs(TRUE); spectrum <- read.spc(given[1]); set.seed(1)
model <- lnre(given[2], spectrum)
times <- replicate({_RUNS}, system.time(lnre(given[2], spectrum))[["elapsed"]])
cat(median(times), model$gof$X2)
"""


def _has_zipfr(rscript: str) -> bool:
    command = [rscript, "-e", "library(zipfR)"]
    return (
        bool(shutil.which(rscript)) and not subprocess.run(command, capture_output=True).returncode
    )


def fit_rows(rscript: str | None, folder: Path) -> Iterator[str]:
    """Both sides fit a loaded spectrum with their defaults; starting them is not timed."""
    for case in json.loads(_CASES.read_text("utf-8")):
        family, _, name = case["method"].partition("/")
        if family != "lnre":
            continue
        spectrum = case["input"]["spectrum"]
        fit = partial(lnre.fit, name, spectrum["m"], spectrum["Vm"])
        ours = median_seconds(fit, _RUNS)
        cells = [case["id"], f"{1000 * ours:.1f}", f"{fit().X2:.2f}", "", "", ""]
        if rscript:
            ordcorpus.table(pa.table(spectrum)).save(path := folder / "case.spc")
            (script := folder / "fit.R").write_text(_IN_R)
            theirs, statistic = map(
                float, subprocess.check_output([rscript, script, path, name]).split()
            )
            cells[3:] = f"{1000 * theirs:.0f}", f"{statistic:.2f}", f"{theirs / ours:.0f}"
        yield " | ".join(cells)


def report_rows(corpora: tuple[str, ...], folder: Path) -> Iterator[str]:
    for corpus in corpora:
        documents = ordcorpus.open(corpus).documents()
        tokens = sum(row["tokens"] for row in documents)
        seconds, peak = seconds_and_peak_bytes(
            [*COMMAND, "quality", corpus, "-o", str(folder / "report.html")]
        )
        sizes = f"{len(documents):,} | {tokens:,}"
        yield f"{Path(corpus).name} | {sizes} | {seconds:.1f} | {peak >> 20}"


@click.command(help=__doc__)
@click.argument("corpora", metavar="[CORPUS]...", nargs=-1)
@click.option("--rscript", default="Rscript")
def main(corpora: tuple[str, ...], rscript: str) -> None:
    if not (has_peer := _has_zipfr(rscript)):
        print(f"{rscript} is missing or has no zipfR, so the fits are not compared.")
    with tempfile.TemporaryDirectory() as folder:
        fits = fit_rows(rscript if has_peer else None, Path(folder))
        print_table("fit | ms | X² | zipfR, ms | zipfR's X² | times faster", fits)
        if corpora:
            print_table("report | documents | tokens | s | MB", report_rows(corpora, Path(folder)))


if __name__ == "__main__":
    main()
