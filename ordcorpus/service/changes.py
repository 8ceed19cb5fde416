"""The requests that change a corpus, and the log of who changed what."""

import inspect
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ordcorpus.analyses.framework.parameters import Help, Parameter
from ordcorpus.errors import OrdcorpusError, log
from ordcorpus.ingest.identity.matching import Answers
from ordcorpus.service.auth.access import Visit
from ordcorpus.service.corrections import Change, imported, restored

ANSWERS = [
    Parameter("prefer", str, ("file", "corpus"), None, Help("Take this side in a clash.")),
    Parameter("replace", bool, (), False, Help("Merge nothing: make it the current version.")),
    Parameter("new", bool, (), False, Help("Import it as another document.")),
    Parameter("into", str, (), None, Help("The document that it is a version of.")),
]
TO_RESTORE = [
    Parameter("document", str, (), inspect.Parameter.empty, Help("An ELAN or Praat document.")),
    Parameter(
        "version", int, (), inspect.Parameter.empty, Help("The version to make the current one.", 1)
    ),
]

change_log = log.getChild("changes")


async def import_upload(
    visit: Visit, paths: Sequence[Path], answers: Answers, seen_version: int | None = None
) -> Change:
    user = visit.user.name
    with logged(visit, "upload", files=[path.name for path in paths]) as entry:
        change = await visit.change(imported, visit.served, paths, user, answers, seen_version)
        given = {answer.name: getattr(change.answers, answer.name) for answer in ANSWERS}
        entry |= {"document": change.document, "version": change.version}
        entry |= {name: value for name, value in given.items() if value}
        entry["outcome"] = ", ".join(sorted(change.statuses))
    return change


async def restore_version(visit: Visit, document: str, version: int) -> Change:
    with logged(visit, "restore", document=document, version=version) as entry:
        change = await visit.change(restored, visit.served, document, version, visit.user.name)
        entry["outcome"] = ", ".join(sorted(change.statuses))
    return change


@contextmanager
def logged(visit: Visit, action: str, **facts: Any) -> Iterator[dict[str, Any]]:
    """Write one line of JSON afterwards, with whatever the block has added to the facts."""
    try:
        yield facts
    except OrdcorpusError:
        facts["outcome"] = "failed"
        raise
    finally:
        time = datetime.now(UTC).isoformat(timespec="seconds")
        who = {"time": time, "user": visit.user.name, "corpus": visit.name, "action": action}
        # JSON may leave in what some viewers take for the end of a line, such as U+2028.
        text = json.dumps(who | facts, ensure_ascii=False)
        line = "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in text)
        # Python shows no lower level unless a program asks for it.
        change_log.warning("%s", line)
