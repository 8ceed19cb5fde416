"""Saved studies: tables that a TOML or SQL file describes, run by name."""

import os
from typing import Any

from ordcorpus.analyses.framework.subjects import Holder
from ordcorpus.analyses.framework.table_input import GivenTable
from ordcorpus.results.result import Result
from ordcorpus.results.wording import by_text
from ordcorpus.search.subcorpus import Selection


def run(
    corpus: Holder[Selection] | Result, /, name: str | os.PathLike[str], **options: Any
) -> Result:
    """Run a shipped study by its name, or your own .toml or .sql file by its path.

    The options, such as `by` and `per`, go to the analysis that the study is built on.
    """
    from ordcorpus.studies.running import run_study
    from ordcorpus.studies.study import load_study

    subject = GivenTable(corpus) if isinstance(corpus, Result) else corpus._subject()
    return run_study(load_study(os.fspath(name)), subject, options)


def shipped() -> Result:
    """List the studies that come with ordcorpus."""
    import pyarrow as pa

    from ordcorpus.studies.study import load_study, shipped_studies

    names = shipped_studies()
    descriptions = [load_study(name).description for name in names]
    table = pa.table({"study": names, "description": descriptions})
    return Result(table, messages=by_text(descriptions))
