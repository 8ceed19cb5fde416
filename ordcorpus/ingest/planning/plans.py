"""What an import is going to do to one source."""

from dataclasses import dataclass, field
from pathlib import Path

from ordcorpus.ingest.identity.arrivals import Arrival
from ordcorpus.ingest.options import ReadSettings
from ordcorpus.ingest.readers.reading import Source
from ordcorpus.model.sources import LastImport, SourceFile, StoredDocument, StoredSource


@dataclass(eq=False)
class ImportPlan:
    arrivals: list[Arrival]
    settings: ReadSettings
    files: list[SourceFile]
    """As they are to be. A stored transcript's have their bytes, if it is to be read."""
    old: StoredSource | None = None
    absorbed: StoredSource | None = None
    """A source of its own so far, whose file is now this one's partner."""
    imported: dict[Path, LastImport] = field(default_factory=dict)
    superseded: list[SourceFile] = field(default_factory=list)
    name: str = ""
    must_read: bool = False
    is_read_otherwise: bool = False
    predecessors: dict[str, tuple[StoredDocument, bool]] | None = None
    """By local name, the stored document that each continues, and whether it has changed."""
    withheld: set[str] = field(default_factory=set)
    """The local names of the file's documents that were removed, and stay out."""
    given_away: set[StoredDocument] = field(default_factory=set)
    """The stored documents that go on in other files."""
    action: str = "imported"
    note: str | None = None
    """What its history says of the new version."""
    stored_settings: ReadSettings | None = None

    @classmethod
    def leaving_as_it_is(cls, source: StoredSource, settings: ReadSettings) -> "ImportPlan":
        files = sorted(source.files, key=lambda file: file.extension)
        plan = cls([], settings, files, source, imported=dict(source.imported), name=source.name)
        plan.stored_settings = settings
        return plan

    def is_for(self, arrival: Arrival) -> bool:
        """Whether a file was matched with this plan's stored source."""
        return arrival.stored is not None and arrival.stored in (self.old, self.absorbed)

    @property
    def source(self) -> Source:
        return Source(self.files, self.settings.importer, self.name)

    @property
    def has_new_content(self) -> bool:
        before = {file.sha256 for file in self.old.files} if self.old else None
        return {file.sha256 for file in self.files} != before

    @property
    def deleted_documents(self) -> set[StoredDocument]:
        """The stored documents that go on neither in this file nor, so far, in another."""
        if self.old is None or self.predecessors is None:
            return set()
        continued = (document for document, _ in self.predecessors.values())
        return set(self.old.documents.values()).difference(continued, self.given_away)

    def stored_as(self, source_id: int, files: list[SourceFile]) -> StoredSource:
        old, (importer, options) = self.old, self.settings
        whole = not self.withheld if self.must_read or old is None else old.whole
        earlier = [file for source in (old, self.absorbed) if source for file in source.earlier]
        documents = (
            {n: d for n, d in old.documents.items() if d not in self.given_away} if old else {}
        )
        return StoredSource(
            source_id,
            self.name,
            old.importer_id if old and not self.must_read else importer.id,
            whole,
            options.stored,
            files,
            documents,
            self.imported,
            earlier,
        )
