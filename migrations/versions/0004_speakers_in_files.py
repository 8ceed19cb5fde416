"""A transcript's own header may describe its speakers."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "file_speaker_fields",
        sa.Column("document_id", sa.Integer),
        *(sa.Column(name, sa.Text) for name in ("speaker", "field", "value")),
    )
    if op.get_bind().dialect.name == "postgresql":
        op.create_index(
            "file_speaker_fields_by_document_id", "file_speaker_fields", ["document_id"]
        )
