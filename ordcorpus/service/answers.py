"""A result as a response: JSON with its provenance, a file to download, or a plot."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fastapi.responses import FileResponse

from ordcorpus.analyses.definition import Help, Parameter
from ordcorpus.corpus import Corpus
from ordcorpus.results.result import BARS, MOST_BARS, Result
from ordcorpus.results.saving import PICTURES
from ordcorpus.service.access import Visit

MEDIA_TYPES = {
    "json": "application/json",
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "table": "text/plain",
    "parquet": "application/vnd.apache.parquet",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "html": "text/html",
    "png": "image/png",
    "svg": "image/svg+xml",
    "pdf": "application/pdf",
}
FORMAT = Parameter(
    "format",
    str,
    tuple(MEDIA_TYPES),
    None,
    Help("Download the table as a file or, with png, svg and pdf, its plot."),
)


async def answer(
    visit: Visit,
    make: Callable[[Corpus], Result],
    folder: Path,
    name: str,
    format: str | None = None,
    bars: int | None = None,
) -> FileResponse:
    """A worker makes the result and writes it to `folder`, so the server never holds it."""
    path = folder / "answer"
    await visit.run(_write, make, path, format, bars)
    if format is None:
        return FileResponse(path, media_type=MEDIA_TYPES["json"])
    return FileResponse(
        path,
        media_type=MEDIA_TYPES[format],
        filename=f"{visit.name}-{name}.{'txt' if format == 'table' else format}",
        content_disposition_type="inline" if format in PICTURES else "attachment",
    )


def _write(
    corpus: Corpus,
    make: Callable[[Corpus], Result],
    path: Path,
    format: str | None,
    bars: int | None,
) -> None:
    result = make(corpus)
    with path.open("wb") as file:
        if format in PICTURES:
            result.plot(top=min(bars or BARS, MOST_BARS)).savefig(file, format=format, dpi=150)
        elif format:
            result.write(file, format, for_excel=True)
        else:
            about = {
                "total": result.total,
                "columns": result.table.column_names,
                "tables": list(result.tables),
                "notes": result.notes,
                "provenance": dict(result.provenance),
            }
            file.write(_strict_json(about)[:-1] + b', "rows": ')
            result.write(file, "json")
            file.write(b"}\n")


def _strict_json(value: Any) -> bytes:
    """JSON has no NaN or Infinity, which Python would write."""
    plain = json.loads(json.dumps(value, default=str), parse_constant=lambda _: None)
    return json.dumps(plain, ensure_ascii=False).encode()
