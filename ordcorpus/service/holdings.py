"""Checking and handing out the ELAN and Praat files that a corpus holds, in a worker."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from ordcorpus.checks.checking import check_corpus
from ordcorpus.checks.report import Report
from ordcorpus.checks.sources import short_names
from ordcorpus.corpus import Corpus
from ordcorpus.errors import UsageError
from ordcorpus.model.sources import home_of
from ordcorpus.service import media
from ordcorpus.service.origins import stored_origins
from ordcorpus.service.settings import Served


def checked_corpus(corpus: Corpus, served: Served, where: Sequence[str]) -> Report:
    """Files are called after their documents, since their paths are the server's."""
    known = stored_origins(served)
    homes = [home_of(origin.paths[0]) for origin in known.values()]
    with media.within_reach_of_all(served, homes):
        report = check_corpus(corpus.where(*where)._subject())
    names = {path: name + path.suffix for name, own in known.items() for path in own.paths}
    shown = {
        short: names.get(path, path.name) for path, short in short_names(report.inputs).items()
    }
    findings = [
        own._replace(file=shown.get(own.file, Path(own.file).name)) for own in report.findings
    ]
    files = pa.array([own.file for own in findings], pa.string())
    table = report.table.set_column(report.table.column_names.index("file"), "file", files)
    return replace(report, table=table, findings=findings, inputs=())


def zipped_files(
    corpus: Corpus, where: Sequence[str], documents: Sequence[str], scratch: Path
) -> Path:
    """The files as they were imported, with their provenance."""
    subcorpus = corpus.where(*where, **({"document": list(documents)} if documents else {}))
    report = subcorpus.export(folder := scratch / "files", whole_documents=True)
    if all(row["status"] == "refused" for row in report):
        raise UsageError("no ELAN or Praat file was imported for these documents")
    left_out = [row["document"] for row in report if row["status"] == "refused"]
    about = {**report.provenance, "not exported": list(filter(None, left_out))}
    text = json.dumps(about, ensure_ascii=False, indent=2, default=str)
    (folder / "provenance.json").write_text(text, "utf-8")
    return Path(shutil.make_archive(str(folder), "zip", folder))
