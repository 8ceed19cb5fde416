"""The first stored format."""

from typing import Any
from uuid import uuid4

import sqlalchemy as sa
from alembic import op
from sqlalchemy import ARRAY, BigInteger, Boolean, Date, Double, Integer, LargeBinary, Text

revision = "0001"
down_revision = None

_OWNERS = {
    "document_id": "documents.id",
    "importer_id": "importers.id",
    "part_id": "parts.id",
    "source_id": "sources.id",
}
# A foreign key is checked row by row, which would triple the time that these take to load.
_BULK_TABLES = ("sentences", "entries", "entry_attributes")

_TOKEN_VIEW = """
CREATE VIEW token AS
SELECT d.name AS document, t.position, t.sentence, t.turn, t.speaker,
       e.word, e.lc, e.lemma, e.pos, e.features, e.kind, e.space,
       t.start_time, t.end_time, t.start_measured, t.end_measured,
       t.head, t.first_token + NULLIF(t.head, 0) - 1 AS head_position,
       t.document_id, d.part_id, t.entry_id
FROM (
    SELECT document_id, number AS sentence, turn, speaker, first_token,
           first_token + generate_subscripts(entry_ids, 1) - 1 AS position,
           unnest(entry_ids) AS entry_id, unnest(heads) AS head,
           unnest(start_times) AS start_time, unnest(end_times) AS end_time,
           unnest(starts_measured) AS start_measured, unnest(ends_measured) AS end_measured
    FROM sentences
) AS t
JOIN documents AS d ON d.id = t.document_id
JOIN entries AS e ON e.part_id = d.part_id AND e.id = t.entry_id
"""


def _create(table: str, key: str, /, **columns: Any) -> sa.Table:
    """Make a table. On PostgreSQL it gets its primary key, or else an index on its owner."""
    items: list[Any] = [
        sa.Column(name, kind, autoincrement=False) for name, kind in columns.items()
    ]
    if op.get_bind().dialect.name == "postgresql":
        owners = [name for name in columns if name in _OWNERS]
        if table not in _BULK_TABLES:
            items += [sa.ForeignKeyConstraint([name], [_OWNERS[name]]) for name in owners]
        items += [sa.PrimaryKeyConstraint(*key.split())] if key else []
        items += [
            sa.Index(f"{table}_by_{name}", name) for name in owners if not key.startswith(name)
        ]
    return op.create_table(table, *items)


def upgrade() -> None:
    corpus = _create("corpus", "", revision=Text)
    op.execute(corpus.insert().values(revision=uuid4().hex))
    _create("importers", "id", id=Text, definition=Text)
    _create("sources", "id", id=Integer, name=Text, importer_id=Text, whole=Boolean)
    _create("files", "source_id path", source_id=Integer, path=Text, sha256=Text, size=BigInteger)
    _create(
        "file_pieces",
        "source_id sha256 number",
        source_id=Integer,
        sha256=Text,
        number=Integer,
        bytes=LargeBinary,
    )
    _create("sheets", "path", path=Text)
    _create("parts", "id", id=Integer, version=Text)
    _create(
        "documents",
        "id",
        id=Integer,
        name=Text,
        source_id=Integer,
        part_id=Integer,
        language=Text,
        leading_space=Text,
        **dict.fromkeys(("tiers", "annotations", "sentences", "tokens", "words"), Integer),
    )
    _create(
        "entries",
        "part_id id",
        part_id=Integer,
        id=Integer,
        **dict.fromkeys(("word", "lc", "lemma", "pos", "features", "kind", "space"), Text),
    )
    _create("entry_attributes", "", part_id=Integer, entry_id=Integer, name=Text, value=Text)
    _create(
        "sentences",
        "document_id number",
        **dict.fromkeys(("document_id", "number", "first_token", "turn"), Integer),
        speaker=Text,
        entry_ids=ARRAY(Integer),
        start_times=ARRAY(Double),
        end_times=ARRAY(Double),
        starts_measured=ARRAY(Boolean),
        ends_measured=ARRAY(Boolean),
        heads=ARRAY(Integer),
    )
    _create(
        "structures",
        "document_id number",
        document_id=Integer,
        number=Integer,
        name=Text,
        first_token=Integer,
        tokens=Integer,
    )
    _create(
        "structure_attributes", "", document_id=Integer, structure=Integer, name=Text, value=Text
    )
    typed_value = {"field": Text, "value": Text, "number": Double, "date": Date}
    _create(
        "document_fields",
        "document_id field",
        document_id=Integer,
        **typed_value,
        from_sheet=Boolean,
    )
    _create("speakers", "document_id speaker", document_id=Integer, speaker=Text)
    _create(
        "speaker_fields", "speaker documents field", speaker=Text, documents=Text, **typed_value
    )
    _create(
        "tiers",
        "document_id number",
        document_id=Integer,
        number=Integer,
        name=Text,
        kind=Text,
        parent=Integer,
        **dict.fromkeys(("participant", "annotator", "type", "language", "vocabulary"), Text),
        **dict.fromkeys(("file", "role", "speaker", "reason"), Text),
    )
    _create(
        "annotations",
        "document_id number",
        **dict.fromkeys(("document_id", "number", "tier", "parent"), Integer),
        speaker=Text,
        value=Text,
        start_time=Double,
        end_time=Double,
        timing=Text,
        start_measured=Boolean,
        end_measured=Boolean,
        first_token=Integer,
        tokens=Integer,
        id_in_file=Text,
        vocabulary_entry=Text,
    )
    _create(
        "media",
        "",
        document_id=Integer,
        **dict.fromkeys(("url", "relative_url", "mime_type"), Text),
        time_origin=Double,
    )
    _create(
        "vocabulary_entries",
        "",
        document_id=Integer,
        **dict.fromkeys(("vocabulary", "entry", "language", "value"), Text),
        **dict.fromkeys(("description", "external_url"), Text),
    )
    op.execute(_TOKEN_VIEW)
