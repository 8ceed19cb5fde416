"""The tables as they are now. `migrations/` builds them, and `docs/schema.md` explains them.

Keys are declared on PostgreSQL alone: under a foreign key DuckDB cannot delete parent and child
in one transaction, and its key indexes would double the time and size of an import. For
speed, too, sentences, entries and the tables of a document's history have no foreign keys.
"""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import ARRAY, BigInteger, Boolean, Date, Double, Integer, LargeBinary, Text

metadata, views = sa.MetaData(), sa.MetaData()


def _table(name: str, among: sa.MetaData = metadata, /, **columns: Any) -> sa.Table:
    return sa.Table(name, among, *(sa.Column(key, kind) for key, kind in columns.items()))


_VALUE = {"field": Text, "value": Text, "number": Double, "date": Date}

corpus = _table("corpus", revision=Text, last_permanent_id=Integer, erasure=Text, scrubbed=Text)
importers = _table("importers", id=Text, definition=Text)
sources = _table("sources", id=Integer, name=Text, importer_id=Text, whole=Boolean, options=Text)
files = _table("files", source_id=Integer, path=Text, sha256=Text, size=BigInteger)
file_pieces = _table(
    "file_pieces", source_id=Integer, sha256=Text, number=Integer, bytes=LargeBinary
)
imported_paths = _table("imported_paths", source_id=Integer, path=Text, sha256=Text, base=Text)
earlier_files = _table(
    "earlier_files",
    source_id=Integer,
    number=Integer,
    extension=Text,
    sha256=Text,
    size=BigInteger,
    base=Text,
)
earlier_pieces = _table(
    "earlier_pieces", source_id=Integer, sha256=Text, number=Integer, bytes=LargeBinary
)
versions = _table(
    "versions",
    permanent_id=Integer,
    number=Integer,
    time=Text,
    author=Text,
    action=Text,
    words=Integer,
    note=Text,
)
version_files = _table("version_files", source_id=Integer, version=Integer, sha256=Text)
sketches = _table("sketches", source_id=Integer, sha256=Text, hashes=ARRAY(Integer))
tombstones = _table("tombstones", digest=Text)
sheets = _table("sheets", id=Integer, path=Text, kind=Text)
parts = _table("parts", id=Integer, version=Text)
documents = _table(
    "documents",
    id=Integer,
    name=Text,
    source_id=Integer,
    part_id=Integer,
    language=Text,
    leading_space=Text,
    tiers=Integer,
    annotations=Integer,
    sentences=Integer,
    tokens=Integer,
    words=Integer,
    permanent_id=Integer,
    tagging=Text,
)
entries = _table(
    "entries",
    part_id=Integer,
    id=Integer,
    word=Text,
    lc=Text,
    lemma=Text,
    pos=Text,
    features=Text,
    kind=Text,
    space=Text,
)
entry_attributes = _table(
    "entry_attributes", part_id=Integer, entry_id=Integer, name=Text, value=Text
)
sentences = _table(
    "sentences",
    document_id=Integer,
    number=Integer,
    first_token=Integer,
    turn=Integer,
    speaker=Text,
    entry_ids=ARRAY(Integer),
    start_times=ARRAY(Double),
    end_times=ARRAY(Double),
    starts_measured=ARRAY(Boolean),
    ends_measured=ARRAY(Boolean),
    heads=ARRAY(Integer),
)
structures = _table(
    "structures",
    document_id=Integer,
    number=Integer,
    name=Text,
    first_token=Integer,
    tokens=Integer,
)
structure_attributes = _table(
    "structure_attributes", document_id=Integer, structure=Integer, name=Text, value=Text
)
source_values = _table(
    "source_values", document_id=Integer, position=Integer, attribute=Text, value=Text
)
corrections = _table(
    "corrections", line=Integer, form=Text, lemma=Text, pos=Text, right_lemma=Text, right_pos=Text
)
codes = _table(
    "codes",
    number=Integer,
    sheet_id=Integer,
    hit_document=Integer,
    hit_version=Integer,
    hit_place=Text,
    name=Text,
    coder=Text,
    value=Text,
    time=Text,
    author=Text,
)
alignments = _table(
    "alignments",
    permanent_id=Integer,
    version=Integer,
    unit=Text,
    before=Text,
    after=Text,
    old_starts=ARRAY(Integer),
    new_starts=ARRAY(Integer),
    lengths=ARRAY(Integer),
)
file_fields = _table("file_fields", document_id=Integer, **_VALUE)
document_cells = _table(
    "document_cells", sheet_id=Integer, permanent_id=Integer, key=Text, **_VALUE
)
speakers = _table("speakers", document_id=Integer, speaker=Text)
file_speaker_fields = _table(
    "file_speaker_fields", document_id=Integer, speaker=Text, field=Text, value=Text
)
speaker_cells = _table(
    "speaker_cells", sheet_id=Integer, speaker=Text, documents=Text, key=Text, **_VALUE
)
tiers = _table(
    "tiers",
    document_id=Integer,
    number=Integer,
    name=Text,
    kind=Text,
    parent=Integer,
    participant=Text,
    annotator=Text,
    type=Text,
    language=Text,
    vocabulary=Text,
    file=Text,
    role=Text,
    speaker=Text,
    reason=Text,
)
annotations = _table(
    "annotations",
    document_id=Integer,
    number=Integer,
    tier=Integer,
    parent=Integer,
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
media = _table(
    "media", document_id=Integer, url=Text, relative_url=Text, mime_type=Text, time_origin=Double
)
vocabulary_entries = _table(
    "vocabulary_entries",
    document_id=Integer,
    vocabulary=Text,
    entry=Text,
    language=Text,
    value=Text,
    description=Text,
    external_url=Text,
)

# The values in force: a later sheet's overrule an earlier one's, and any sheet's a file's own.
document_fields = _table(
    "document_fields", views, document_id=Integer, **_VALUE, from_sheet=Boolean
)
speaker_fields = _table("speaker_fields", views, speaker=Text, documents=Text, **_VALUE)


def detail_table(detail: str) -> sa.Table:
    """Where one of a batch's details is stored."""
    return file_fields if detail == "document_fields" else metadata.tables[detail]
