"""Files that a result must never be saved over."""

from collections.abc import Iterable
from contextlib import suppress
from os.path import samestat
from pathlib import Path

from ordcorpus.errors import UsageError
from ordcorpus.store.location import STORE_FILE, Location
from ordcorpus.util.paths import user_path


def protect_sources(path: Path, location: Location | None, inputs: Iterable[Path] = ()) -> None:
    """Refuse a corpus's own files, those it was imported from, and this command's `inputs`."""
    target = path.resolve()
    is_corpus_file = (
        target.name.lower().startswith(STORE_FILE)
        or (target.parent.name == "index" and (target.parent.parent / STORE_FILE).exists())
        or (location is not None and target.parent == location.index_folder.resolve())
    )
    if is_corpus_file:
        raise UsageError(f"{path} belongs to a corpus's own files; save the result elsewhere")
    if target.is_file() and _is_among(target, inputs):
        raise UsageError(f"{path} is a source of this result; save it under another name")
    if target.is_file() and _is_among(target, _imported(location)):
        raise UsageError(f"{path} is a source of this corpus; save the result under another name")


def _is_among(file: Path, others: Iterable[Path]) -> bool:
    """Whether a file is one of the others, under any link or letter case."""
    identity = file.stat()
    for other in others:
        with suppress(OSError):
            if samestat(identity, user_path(other).stat()):
                return True
    return False


def _imported(location: Location | None) -> list[Path]:
    if location is None or location.stamp() is None:
        return []
    from ordcorpus.store.connect import transaction
    from ordcorpus.store.fields import sheets
    from ordcorpus.store.listings import stored_sources

    with transaction(location) as database:
        files = [path for source in stored_sources(database) for path in source.imported]
        return files + [sheet.path for sheet in sheets(database) if sheet.path]
