"""Documents get a permanent id and versions, files their options, and values their sheet."""

import json
import re
from typing import Any
from urllib.parse import unquote
from uuid import uuid4

import sqlalchemy as sa
from alembic import op
from sqlalchemy import ARRAY, BigInteger, Date, Double, Integer, LargeBinary, Text

revision = "0002"
down_revision = "0001"

_BY_EXTENSION = (
    *("speech", "text", "mecab", "chasen", "wakati", "vertical", "conllu"),
    *("jsonl", "html", "warc"),
)
# What shipped importers say themselves, and so was no option of the user's.
_SHIPPED_LANGUAGES = {"ord": "ru", "mecab": "ja", "chasen": "ja"}
_SHIPPED_SPEECH_TIERS = {"ord": ["Frase"], "mfa": ["words", "* - words"]}
# An upload was stored under a temporary path, which spelled out its document's folder.
_UPLOAD = re.compile(r"([\\/])ordcorpus-(?:uploaded[\\/]|corrected[\\/]([^\\/]+)[\\/])(.*)", re.S)

_DOCUMENT_FIELDS = """
CREATE VIEW document_fields AS
WITH described AS (
    SELECT d.id AS document_id, s.field, s.value, s.number, s.date
    FROM document_cells AS s JOIN documents AS d ON d.permanent_id = s.permanent_id
    WHERE s.value IS NOT NULL AND NOT EXISTS (
        SELECT 1 FROM document_cells AS later
        WHERE later.permanent_id = s.permanent_id AND later.field = s.field
          AND later.sheet_id > s.sheet_id
    )
)
SELECT document_id, field, value, number, date, true AS from_sheet FROM described
UNION ALL
SELECT document_id, field, value, number, date, false FROM file_fields AS f
WHERE NOT EXISTS (
    SELECT 1 FROM described AS s WHERE s.document_id = f.document_id AND s.field = f.field
)
"""
_SPEAKER_FIELDS = """
CREATE VIEW speaker_fields AS
SELECT speaker, documents, field, value, number, date
FROM (
    SELECT *, row_number() OVER (
        PARTITION BY speaker, documents, field ORDER BY sheet_id DESC, value NULLS LAST
    ) AS precedence
    FROM speaker_cells
) AS cells
WHERE precedence = 1 AND value IS NOT NULL
"""


def _create(table: str, index: str, /, **columns: Any) -> sa.Table:
    """Make a table. On PostgreSQL, the column by which its rows are found gets an index."""
    items: list[Any] = [sa.Column(name, kind) for name, kind in columns.items()]
    if index and op.get_bind().dialect.name == "postgresql":
        items.append(sa.Index(f"{table}_by_{index}", index))
    return op.create_table(table, *items)


def _run(statement: str, **values: Any) -> Any:
    return op.get_bind().execute(sa.text(statement), values)


def upgrade() -> None:
    _add_identities()
    _add_histories()
    _add_options()
    _add_imported_paths()
    _part_sheets()
    _drop_findings()
    _create("sketches", "source_id", source_id=Integer, sha256=Text, hashes=ARRAY(Integer))
    _create("tombstones", "", digest=Text)


def _add_identities() -> None:
    _run("ALTER TABLE documents ADD COLUMN permanent_id INTEGER")
    _run("UPDATE documents SET permanent_id = id")
    _run("DROP TABLE corpus")
    corpus = _create(
        "corpus", "", revision=Text, last_permanent_id=Integer, erasure=Text, scrubbed=Text
    )
    last = _run("SELECT coalesce(max(id), 0) FROM documents").scalar()
    op.execute(corpus.insert().values(revision=uuid4().hex, last_permanent_id=last))


def _add_histories() -> None:
    _create(
        "versions",
        "permanent_id",
        permanent_id=Integer,
        number=Integer,
        time=Text,
        author=Text,
        action=Text,
        words=Integer,
        note=Text,
    )
    _run(
        "INSERT INTO versions (permanent_id, number, action, words) "
        "SELECT id, 1, 'imported', words FROM documents"
    )
    _create("version_files", "source_id", source_id=Integer, version=Integer, sha256=Text)
    _run(
        "INSERT INTO version_files SELECT DISTINCT source_id, 1, sha256 FROM file_pieces "
        "WHERE number = 0"
    )
    _create(
        "earlier_files",
        "source_id",
        source_id=Integer,
        number=Integer,
        extension=Text,
        sha256=Text,
        size=BigInteger,
        base=Text,
    )
    _create(
        "earlier_pieces",
        "source_id",
        source_id=Integer,
        sha256=Text,
        number=Integer,
        bytes=LargeBinary,
    )


def _add_options() -> None:
    """A definition had the user's options laid over it, so they can be read back from it."""
    _run("ALTER TABLE sources ADD COLUMN options TEXT")
    for importer_id, text in _run("SELECT id, definition FROM importers").all():
        definition = json.loads(text)
        name, language, tiers = definition["name"], definition["language"], definition["tiers"]
        is_shipped_speech = tiers["speech"] == _SHIPPED_SPEECH_TIERS.get(name)
        options = {
            "importer": name,
            "exclusive": name not in _BY_EXTENSION,
            "language": None if language == _SHIPPED_LANGUAGES.get(name) else language,
            "encoding": definition["encoding"],
            "columns": definition["columns"],
            "speech_tiers": [] if is_shipped_speech else tiers["speech"],
            "drop_duplicates": definition["duplicates"]["drop"],
            "folder_depth": 2 if tiers["speaker_from_folder"] else 1,
        }
        _run(
            "UPDATE sources SET options = :options WHERE importer_id = :id",
            options=json.dumps({key: value for key, value in options.items() if value}),
            id=importer_id,
        )
        _run(
            "UPDATE importers SET definition = :definition WHERE id = :id",
            definition=json.dumps({"version": 1, **definition}, ensure_ascii=False),
            id=importer_id,
        )


def _add_imported_paths() -> None:
    table = _create(
        "imported_paths", "source_id", source_id=Integer, path=Text, sha256=Text, base=Text
    )
    _run("INSERT INTO imported_paths SELECT source_id, path, sha256, sha256 FROM files")
    for source_id, path in _run(
        "SELECT source_id, path FROM files WHERE strpos(path, 'ordcorpus-') > 0"
    ).all():
        if not (upload := _UPLOAD.search(path)):
            continue
        _, anchor, rest = upload.groups()
        row = {"source_id": source_id, "old": path, "new": unquote(anchor or "") + rest}
        _run("UPDATE files SET path = :new WHERE source_id = :source_id AND path = :old", **row)
        _run("DELETE FROM imported_paths WHERE source_id = :source_id AND path = :old", **row)
        if anchor:
            # The bytes that the upload replaced were not kept, so that file has no known base.
            op.execute(table.insert().values(source_id=source_id, path=row["new"]))


def _part_sheets() -> None:
    """Which sheet gave a value was not recorded, so each kind of value gets a nameless sheet."""
    value = {"field": Text, "value": Text, "number": Double, "date": Date}
    _create("file_fields", "document_id", document_id=Integer, **value)
    _create(
        "document_cells", "permanent_id", sheet_id=Integer, permanent_id=Integer, key=Text, **value
    )
    _create("speaker_cells", "", sheet_id=Integer, speaker=Text, documents=Text, key=Text, **value)
    columns = "field, value, number, date"
    _run(
        f"INSERT INTO file_fields SELECT document_id, {columns} FROM document_fields "
        "WHERE NOT from_sheet"
    )
    _run(
        f"INSERT INTO document_cells SELECT 1, document_id, d.name, {columns} "
        "FROM document_fields JOIN documents AS d ON d.id = document_id WHERE from_sheet"
    )
    _run(
        f"INSERT INTO speaker_cells SELECT 2, speaker, documents, documents, {columns} "
        "FROM speaker_fields"
    )
    paths = _run("SELECT path FROM sheets").scalars().all()
    for table in ("document_fields", "speaker_fields", "sheets"):
        _run(f"DROP TABLE {table}")
    sheets = _create("sheets", "", id=Integer, path=Text, kind=Text)
    for sheet_id, kind in ((1, "document"), (2, "speaker")):
        if _run(f"SELECT count(*) FROM {kind}_cells").scalar():
            op.execute(sheets.insert().values(id=sheet_id, kind=kind))
    for sheet_id, path in enumerate(paths, 3):
        op.execute(sheets.insert().values(id=sheet_id, path=path))
    op.execute(_DOCUMENT_FIELDS)
    op.execute(_SPEAKER_FIELDS)


def _drop_findings() -> None:
    """The tier that `check` adds to a copy was imported like any other."""
    for document, tier, role in _run(
        "SELECT document_id, number, role FROM tiers WHERE name = 'ordcorpus findings' "
        "ORDER BY number DESC"
    ).all():
        if role == "speech":
            # Its words are among the tokens, which only reading the file again can put right.
            _run(
                "UPDATE sources SET whole = false "
                "WHERE id IN (SELECT source_id FROM documents WHERE id = :document)",
                document=document,
            )
            continue
        place = {"document": document, "tier": tier}
        on_tier = "FROM annotations WHERE document_id = :document AND tier = :tier"
        last, count, labelled = _run(
            f"SELECT max(number), count(*), count(NULLIF(trim(value), '')) {on_tier}", **place
        ).one()
        _run(f"DELETE {on_tier}", **place)
        _run("DELETE FROM tiers WHERE document_id = :document AND number = :tier", **place)
        for table, column, after, gap in (
            ("tiers", "number", tier, 1),
            ("tiers", "parent", tier, 1),
            ("annotations", "tier", tier, 1),
            ("annotations", "number", last or 0, count),
            ("annotations", "parent", last or 0, count),
        ):
            # By way of negative numbers, since PostgreSQL checks a key after each row.
            rows = f"WHERE document_id = {document} AND {column}"
            _run(f"UPDATE {table} SET {column} = {gap} - {column} - 1 {rows} > {after}")
            _run(f"UPDATE {table} SET {column} = -{column} - 1 {rows} < 0")
        _run(
            "UPDATE documents SET tiers = tiers - 1, annotations = annotations - :labelled "
            "WHERE id = :document",
            labelled=labelled,
            document=document,
        )
