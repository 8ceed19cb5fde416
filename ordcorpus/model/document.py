"""An annotated recording as a reader yields it: tiers of annotations."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

TierKind = Literal[
    "interval",
    "point",
    "time_subdivision",
    "included_in",
    "symbolic_subdivision",
    "symbolic_association",
]
Timing = Literal["aligned", "inherited", "unaligned"]
TierRole = Literal["speech", "words", "speaker", "lemma", "pos", "other"]


@dataclass(slots=True, eq=False)
class Annotation:
    """A label on the half-open interval from `start` to `end`, in seconds.

    An edge that nobody measured holds the nearest known time outside the annotation, so the
    annotation always lies within its interval. With no such time, the edge is None.
    """

    value: str
    start: float | None
    end: float | None
    timing: Timing = "aligned"
    start_measured: bool = True
    end_measured: bool = True
    id: str | None = None
    parent: "Annotation | None" = None
    vocabulary_entry: str | None = None


@dataclass(eq=False)
class Tier:
    """Annotations in order of time, and subdivisions in their own order."""

    name: str
    kind: TierKind = "interval"
    annotations: list[Annotation] = field(default_factory=list)
    parent: "Tier | None" = None
    participant: str | None = None
    annotator: str | None = None
    type: str | None = None
    language: str | None = None
    vocabulary: str | None = None
    span: tuple[float, float] | None = None
    """The start and end that a TextGrid declares for the tier."""
    role: TierRole | None = None
    """What the format itself says that the tier holds. Otherwise its name and labels tell."""

    def labelled(self) -> list[Annotation]:
        """The annotations whose label is more than white space."""
        return [annotation for annotation in self.annotations if annotation.value.strip()]

    def ancestors(self) -> list["Tier"]:
        return [self.parent, *self.parent.ancestors()] if self.parent else []


class Media(NamedTuple):
    """A link to a recording. The annotations' time 0 lies `time_origin` seconds into it."""

    url: str | None
    relative_url: str | None
    mime_type: str | None
    time_origin: float


class VocabularyEntry(NamedTuple):
    """One value of a controlled vocabulary, or the link to a vocabulary kept elsewhere."""

    vocabulary: str
    entry: str | None = None
    language: str | None = None
    value: str | None = None
    description: str | None = None
    external_url: str | None = None


FaultKind = Literal["dangling-reference", "undeclared-type", "malformed"]


class Fault(NamedTuple):
    """Something wrong in a file's own structure, which a reader was able to step over."""

    kind: FaultKind
    cause: str
    line: int | None
    tier: str | None = None
    annotation: Annotation | None = None
    refuses_import: bool = False


@dataclass
class Document:
    tiers: list[Tier]
    media: list[Media] = field(default_factory=list)
    vocabularies: list[VocabularyEntry] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    span: tuple[float, float] | None = None
    """The start and end that a TextGrid declares for the recording."""
    fields: dict[str, str] = field(default_factory=dict)
    """What the file's header says of the recording."""
    speaker_fields: dict[str, dict[str, str]] = field(default_factory=dict)
    """What it says of each speaker, by the tiers' `participant`."""
