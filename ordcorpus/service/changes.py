"""The requests that change a corpus, and the log of who changed what."""

import inspect
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ordcorpus.analyses.framework.parameters import Help, Parameter
from ordcorpus.errors import OrdcorpusError, log
from ordcorpus.ingest.identity.matching import Answers
from ordcorpus.service.auth.access import RequestContext
from ordcorpus.service.coding import coded
from ordcorpus.service.corrections import ChangeReport, imported, removed, restored, retagged

ANSWERS = [
    Parameter("prefer", str, ("file", "corpus"), None, Help("Take this side in a clash.")),
    Parameter("replace", bool, (), False, Help("Merge nothing: make it the current version.")),
    Parameter("new", bool, (), False, Help("Import it as another document.")),
    Parameter("into", str, (), None, Help("The document that it is a version of.")),
]
TO_RESTORE = [
    Parameter("document", str, (), inspect.Parameter.empty, Help("A transcript's document.")),
    Parameter(
        "version", int, (), inspect.Parameter.empty, Help("The version to make the current one.", 1)
    ),
]
# No request names a tagger, since that could make the server load any pipeline or path.
TO_RETAG = [Parameter("lang", str, (), None, Help("The language of the documents that have none."))]

change_log = log.getChild("changes")


async def import_upload(
    request_context: RequestContext,
    paths: Sequence[Path],
    answers: Answers,
    seen_version: int | None = None,
) -> ChangeReport:
    user = request_context.user.name
    with logged(request_context, "upload", files=[path.name for path in paths]) as entry:
        change = await request_context.change(
            imported, request_context.served, paths, user, answers, seen_version
        )
        given = {answer.name: getattr(change.answers, answer.name) for answer in ANSWERS}
        entry |= {"document": change.document, "version": change.version}
        entry |= {name: value for name, value in given.items() if value}
        entry["outcome"] = ", ".join(sorted(change.statuses))
    return change


async def restore_version(
    request_context: RequestContext, document: str, version: int, seen: int | None = None
) -> ChangeReport:
    with logged(request_context, "restore", document=document, version=version) as entry:
        change = await request_context.change(
            restored, request_context.served, document, version, request_context.user.name, seen
        )
        entry["outcome"] = ", ".join(sorted(change.statuses))
    return change


async def remove_document(request_context: RequestContext, document: str) -> None:
    with logged(request_context, "remove", document=document) as entry:
        await request_context.change_at_length(removed, document)
        entry["outcome"] = "removed"


async def give_codes(
    request_context: RequestContext, column: str, codes: Mapping[str, str]
) -> ChangeReport:
    with logged(request_context, "code", column=column, lines=len(codes)) as entry:
        change = await request_context.change(
            coded, request_context.served, column, codes, request_context.user.name
        )
        entry["outcome"] = ", ".join(sorted(change.statuses))
    return change


async def retag_corpus(
    request_context: RequestContext, where: Sequence[str] = (), lang: str | None = None
) -> ChangeReport:
    with logged(request_context, "retag", where=where, lang=lang) as entry:
        change = await request_context.change(
            retagged, request_context.served, where, lang, request_context.user.name
        )
        entry["outcome"] = ", ".join(sorted(change.statuses))
    return change


@contextmanager
def logged(request_context: RequestContext, action: str, **facts: Any) -> Iterator[dict[str, Any]]:
    """Write one line of JSON afterwards, with whatever the block has added to the facts."""
    try:
        yield facts
    except OrdcorpusError:
        facts["outcome"] = "failed"
        raise
    finally:
        time = datetime.now(UTC).isoformat(timespec="seconds")
        who = {
            "time": time,
            "user": request_context.user.name,
            "corpus": request_context.name,
            "action": action,
        }
        # JSON may leave in what some viewers take for the end of a line, such as U+2028.
        text = json.dumps(who | facts, ensure_ascii=False)
        line = "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in text)
        # Python shows no lower level unless a program asks for it.
        change_log.warning("%s", line)
