"""Writing an answer, in a worker. FastAPI is not loaded here, so that workers start quickly."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ordcorpus import studies
from ordcorpus.api.corpus import Corpus
from ordcorpus.messages import Wording
from ordcorpus.results.result import BARS, MOST_BARS, Result
from ordcorpus.results.saving import PICTURES


def shipped_studies(corpus: Corpus) -> Result:
    return studies.shipped()


def write_answer(
    corpus: Corpus,
    make: Callable[[Corpus], Result],
    path: Path,
    format: str | None,
    bars: int | None,
    wording: Wording,
) -> None:
    result = make(corpus)._worded(wording)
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
