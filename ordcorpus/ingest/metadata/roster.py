"""The corpus's documents, with their files and who speaks in them, as a change goes on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ordcorpus.model.sources import StoredSource
from ordcorpus.store import listings
from ordcorpus.store.database import Database


@dataclass
class DocumentRoster:
    """Each mapping goes by the documents' names."""

    files: dict[str, Sequence[Path]] = field(default_factory=dict)
    permanent_ids: dict[str, int] = field(default_factory=dict)
    speakers: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, database: Database, stored: Iterable[StoredSource]) -> "DocumentRoster":
        roster, names = cls(), {}
        for source in stored:
            roster.files |= dict.fromkeys(source.documents, tuple(f.path for f in source.files))
            for name, document in source.documents.items():
                roster.permanent_ids[name], names[document.id] = document.permanent_id, name
        for row in listings.speakers(database).to_pylist():
            roster.speakers.setdefault(names[row["document_id"]], []).append(row["speaker"])
        return roster

    @property
    def appearances(self) -> list[tuple[str, str]]:
        """Each (document, speaker)."""
        return [(name, speaker) for name, codes in self.speakers.items() for speaker in codes]

    def take_out(self, names: Iterable[str]) -> "DocumentRoster":
        taken = DocumentRoster()
        for name in names:
            taken.files[name] = self.files.pop(name)
            taken.permanent_ids[name] = self.permanent_ids.pop(name)
            taken.speakers[name] = self.speakers.pop(name, [])
        return taken

    def put_in(self, other: "DocumentRoster", new_names: Mapping[str, str]) -> None:
        for name, paths in other.files.items():
            new = new_names.get(name, name)
            self.files[new], self.permanent_ids[new] = paths, other.permanent_ids[name]
            self.speakers[new] = other.speakers[name]
