"""The files that lie in a corpus's own folder move with it, so their stored paths must follow."""

import os
from pathlib import Path

import sqlalchemy as sa

from ordcorpus.store import schema
from ordcorpus.store.database import Database
from ordcorpus.store.location import Folder


def _marker(location: Folder) -> Path:
    return location.path / "files-place.txt"


def _place(location: Folder) -> str:
    return f"{location.files_folder.resolve()}{os.sep}"


def remember_place(location: Folder) -> None:
    _marker(location).write_text(_place(location), "utf-8")


def former_place(location: Folder) -> str | None:
    """Where the store takes the files to be, if they have moved. It ends in a separator."""
    remembered = _marker(location).read_text("utf-8") if _marker(location).is_file() else None
    return remembered if remembered != _place(location) else None


def repoint(database: Database, former: str, location: Folder) -> None:
    for table in (schema.files, schema.imported_paths, schema.sheets):
        path = table.c.path
        rest = sa.func.replace(sa.func.substr(path, len(former) + 1), former[-1], os.sep)
        moved = table.update().where(sa.func.starts_with(path, former))
        database.execute(moved.values(path=sa.func.concat(_place(location), rest)))
