"""Keeping store and index in step, whoever writes, reads or crashes.

A writer holds a lock, and leaves a marker while the store may be ahead of the manifest. A reader
who sees the marker keeps to the last manifest while the lock is held. If nobody holds it, the
writer died, and the reader brings the index up to date.
"""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from ordcorpus.errors import StoreError, log
from ordcorpus.index.index import Index
from ordcorpus.index.manifest import (
    FILE_NAME,
    Manifest,
    publish,
    read_manifest,
    sweep,
    unnamed_files,
)
from ordcorpus.messages import advise
from ordcorpus.store.location import Folder, Location, cache_folder, no_corpus
from ordcorpus.util.interruption import interruptible, uninterrupted
from ordcorpus.util.progress import showing_progress

if TYPE_CHECKING:
    from ordcorpus.store.writer import Writer

_MARKER, _LOCK = "pending", "lock"
_PATIENCE = 20
_PAUSE = 0.05


class UnwritableIndexError(StoreError):
    pass


def current_index(location: Location, known: Index | None = None) -> Index:
    """The index of the store as it is, rebuilt if need be. `known` is reused if it is current."""
    folder = location.index_folder
    if (
        known
        and known.manifest.is_published(folder)
        and known.is_untouched(folder)
        and not os.path.exists(f"{folder}{os.sep}{_MARKER}")  # noqa: PTH110
        and known.manifest.stamp == location.stamp()
    ):
        return known
    for attempt in count():
        manifest, pending = _whole_manifest(folder), (folder / _MARKER).exists()
        if (stamp := location.stamp()) is None:
            raise no_corpus(location)
        if manifest is None or pending or manifest.stamp != stamp:
            try:
                with _lock(folder) as locked:
                    if locked:
                        manifest = _recover(location)
                    elif not pending:
                        manifest = None
            except UnwritableIndexError:
                if not isinstance(location, Folder) or folder != location.path / "index":
                    raise
                return _read_only_index(location, stamp, known)
        if manifest:
            if known and known.manifest == manifest:
                return known
            try:
                return Index(folder, manifest)
            except FileNotFoundError:
                continue  # A writer has just published a newer one.
        _pause(attempt, location)
    raise AssertionError


def _read_only_index(location: Folder, stamp: str, known: Index | None) -> Index:
    """Copying gives files new times, which a folder that cannot be written cannot take note of."""
    from ordcorpus.store.connect import read_revision, transaction

    if known and known.manifest.stamp == stamp:
        return known
    folder = location.index_folder
    with suppress(OSError):
        manifest = read_manifest(folder)
        if manifest and all(record.verified(folder) for record in manifest.files()):
            with transaction(location) as database:
                if read_revision(database) == manifest.revision:
                    return Index(folder, replace(manifest, stamp=stamp))
    return current_index(replace(location, index_folder=cache_folder(str(location.path))))


@contextmanager
def writing(
    location: Location, partition_tokens: int, author: str | None = None
) -> Iterator["Writer"]:
    """One atomic change of store and index. The corpus is made if it does not exist."""
    made = location.prepare()
    try:
        with (
            undisturbed(location),
            interruptible(),
            showing_progress(),
            _change(location, partition_tokens, author) as writer,
        ):
            yield writer
    except BaseException:
        for folder in made:
            with suppress(OSError):
                folder.rmdir()
        raise


@contextmanager
def undisturbed(location: Location) -> Iterator[None]:
    """Wait for any writer of this index to finish, and keep the next one waiting."""
    for attempt in count():
        with _lock(location.index_folder) as locked:
            if locked:
                yield
                return
        _pause(attempt, location)


@contextmanager
def _change(location: Location, partition_tokens: int, author: str | None) -> Iterator["Writer"]:
    from ordcorpus.index.building import IndexBuilder
    from ordcorpus.store.connect import transaction
    from ordcorpus.store.scrubbing import needs_scrubbing
    from ordcorpus.store.writer import Writer

    folder = location.index_folder
    # Readers will rely on the last manifest meanwhile, so it must be right.
    last = None if location.stamp() is None else _recover(location)
    with ExitStack() as ending:
        undoing = ending.enter_context(ExitStack())
        undoing.callback(_abandon, location, last)
        (folder / _MARKER).touch()
        if last is None:
            (folder / FILE_NAME).unlink(missing_ok=True)
        with (
            closing(IndexBuilder(folder, last)) as builder,
            transaction(location, write=True) as database,
        ):
            writer = Writer(database, partition_tokens, builder.add, author)
            try:
                yield writer
                writer.close()
                manifest = builder.finish(database)
            except OSError as error:
                # A full disk shows wherever a buffer happens to be flushed.
                raise StoreError(f"{location.name} was not changed: " + str(error)) from error
            must_scrub = needs_scrubbing(database)
            # Once the commit has begun, it is too late to stop.
            ending.enter_context(uninterrupted())
            undoing.pop_all()
        if not must_scrub:
            _publish(location, manifest)
    if must_scrub:
        _scrub(location, manifest, is_leftover=not writer.erases)


def _scrub(location: Location, manifest: Manifest, *, is_leftover: bool) -> Manifest:
    """The marker stays meanwhile, so that whoever comes next finishes it if this process dies.

    What an earlier removal left over must not stand in the way of other work.
    """
    from ordcorpus.store.scrubbing import scrub

    (location.index_folder / _MARKER).touch()
    publish(location.index_folder, manifest)
    try:
        scrub(location)
    except StoreError as error:
        if not is_leftover:
            _publish(location, manifest)
            raise
        log.warning("%s", error)
    with uninterrupted():
        return _publish(location, manifest)


def finish_removal(location: Location) -> None:
    """Scrub the store, if a full disk or another program kept the last removal from it."""
    from ordcorpus.store.connect import transaction
    from ordcorpus.store.scrubbing import needs_scrubbing

    with transaction(location) as database:
        is_needed = needs_scrubbing(database)
    if is_needed:
        with undisturbed(location):
            _scrub(location, _recover(location), is_leftover=False)


def sweep_leftovers(location: Location) -> None:
    """Delete the files that Windows kept because they were mapped, unless a writer is at work."""
    folder = location.index_folder
    if unnamed_files(folder, read_manifest(folder)) and not (folder / _MARKER).exists():
        with suppress(UnwritableIndexError), _lock(folder) as locked:
            if locked and (manifest := read_manifest(folder)):
                sweep(folder, manifest)


def _abandon(location: Location, last: Manifest | None) -> None:
    """Clear up after a change that was rolled back."""
    from ordcorpus.store.connect import discard_if_blank

    folder = location.index_folder
    sweep(folder, last)
    (folder / _MARKER).unlink(missing_ok=True)
    if last is None:
        discard_if_blank(location)
        with suppress(OSError):
            (folder / _LOCK).unlink()


def _whole_manifest(folder: Path) -> Manifest | None:
    manifest = read_manifest(folder)
    return manifest if manifest and manifest.untouched(folder) else None


def _recover(location: Location) -> Manifest:
    """With the lock held, make the index show the store."""
    folder = location.index_folder
    last, marker = read_manifest(folder), folder / _MARKER
    if writer_died := marker.exists():
        # With our lock held, a dead writer's marker would vouch for a manifest that may be stale.
        if last:
            publish(folder, replace(last, stamp=None))
        marker.unlink()
    elif last and last.untouched(folder) and last.stamp == location.stamp():
        return last

    from ordcorpus.index.building import IndexBuilder
    from ordcorpus.store.connect import transaction
    from ordcorpus.store.scrubbing import needs_scrubbing

    try:
        with (
            interruptible(),
            showing_progress(),
            transaction(location) as database,
            closing(IndexBuilder(folder, last)) as builder,
        ):
            manifest = builder.finish(database)
            must_scrub = writer_died and needs_scrubbing(database)
    except BaseException:
        sweep(folder, last)
        raise
    if must_scrub:
        return _scrub(location, manifest, is_leftover=True)
    with uninterrupted():
        return _publish(location, manifest)


def _publish(location: Location, manifest: Manifest) -> Manifest:
    manifest = replace(manifest, stamp=location.stamp(manifest.revision))
    publish(location.index_folder, manifest)
    (location.index_folder / _MARKER).unlink(missing_ok=True)
    return manifest


@contextmanager
def _lock(folder: Path) -> Iterator[bool]:
    """Try for the lock. The system releases it if its holder dies."""
    from filelock import FileLock, Timeout

    try:
        # A PostgreSQL corpus's index lies outside the database, and so outside its passwords.
        folder.mkdir(parents=True, exist_ok=True, mode=0o777 if folder.name == "index" else 0o700)
        lock = FileLock(folder / _LOCK, blocking=False)
        lock.acquire()
    except Timeout:
        yield False
        return
    except OSError as error:
        raise UnwritableIndexError(
            f"cannot write the index in {folder}: {error.strerror}. A corpus that is read-only "
            "only answers queries; "
            + advise("for its index alone, {index:open} names another folder.")
        ) from None
    try:
        yield True
    finally:
        lock.release()


def _pause(attempt: int, location: Location) -> None:
    if attempt == _PATIENCE:
        log.warning("Waiting for another import into %s to finish", location.name)
    time.sleep(_PAUSE)
