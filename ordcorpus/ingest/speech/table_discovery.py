"""The tables with times among the paths that `check`, `convert` or `edit` is given."""

from collections.abc import Sequence
from pathlib import Path

from ordcorpus.errors import SourceError
from ordcorpus.formats.tables.records import read_text_table
from ordcorpus.ingest.config import TABLE, Importer
from ordcorpus.ingest.discovery import discover
from ordcorpus.ingest.importer_files import load_importer
from ordcorpus.ingest.readers.timed_tables import is_timed
from ordcorpus.messages import advise


def table_importer(encoding: str | None, text_column: str | None) -> Importer:
    return load_importer(TABLE).with_options(encoding=encoding, text_column=text_column)


def take_timed_tables(
    refused: dict[Path, str], importer: Importer, skip: Sequence[Path] = ()
) -> list[Path]:
    """Those that were named, and those of a folder or a pattern without other transcripts.

    Beside transcripts, such a table is usually an export of them. `refused` has the paths that
    gave no transcript, and loses those that give a table.
    """
    tables: dict[Path, None] = {}
    for given in list(refused):
        found = discover([given], [importer], forced=False, skip=skip).importers
        causes = {
            path: _why_no_transcript(path, importer) for path in found if importer.claims(path)
        }
        if timed := [path for path, cause in causes.items() if not cause]:
            tables |= dict.fromkeys(timed)
            del refused[given]
        elif given in causes:
            refused[given] = "it seems to be a table, but " + causes[given]
    return list(tables)


def _why_no_transcript(path: Path, importer: Importer) -> str:
    keys = importer.keys
    try:
        if is_timed(read_text_table(path, keys.text, [], importer.encoding), keys):
            return ""
    except SourceError as error:
        lacks_text = error.cause.startswith("no column")
        return error.reason + (advise("; name the speech with {text_column}") if lacks_text else "")
    except OSError as error:
        return f"it cannot be read: {error.strerror}"
    return 'it has no columns of times, headed "start" and "end"'
