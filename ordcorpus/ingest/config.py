"""What an importer says of a kind of source. `importer_files` reads it from TOML.

`docs/speech.md` explains the keys for tiers and marks, and `docs/importing.md` the others.
"""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from ordcorpus.errors import UsageError
from ordcorpus.formats.io.decoding import checked_encoding
from ordcorpus.formats.io.toml_files import without_defaults
from ordcorpus.formats.text.json_lines import JsonKeys
from ordcorpus.ingest.readers.registry import Reader, reader_named
from ordcorpus.ingest.speech.transcriber import Transcriber
from ordcorpus.ingest.taggers import BUILT_IN, tagger_name, with_tagger
from ordcorpus.language.scripts import language_code
from ordcorpus.language.transcripts import Evidence, Mark, Sign
from ordcorpus.model.values import composed, field_name
from ordcorpus.util.safe_regex import Expression

TIERED = "tiers"
"""The `format` of every importer of transcripts. Each file's reader is told from the file."""

TABLE = "table"
"""The importer that naming a text column brings in. Otherwise a table is a sheet of metadata."""

DEFINITION_VERSION = 1
"""Raise this, and rewrite stored definitions in a migration, if a key or a default changes."""

RESERVED_ATTRIBUTES = ("lc", "space")
_STRICT = {"extra": "forbid"}
_ANY_TRANSCRIPT = Reader()


@dataclass(frozen=True)
class Hints:
    """Patterns for the words in a tier's name that tell what it holds."""

    __pydantic_config__ = _STRICT

    speech: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    speaker: tuple[str, ...] = ()
    lemma: tuple[str, ...] = ()
    pos: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()
    filler: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    namesakes: tuple[str, ...] = ()
    last_resorts: tuple[str, ...] = ()
    responses: tuple[str, ...] = ()
    conventions: tuple[str, ...] = ()
    other: dict[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class TierRules:
    """Which tiers have which role, by name. A role with no names is left to the hints."""

    __pydantic_config__ = _STRICT

    speech: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    speaker: tuple[str, ...] = ()
    lemma: tuple[str, ...] = ()
    pos: tuple[str, ...] = ()
    top_level: bool = False
    speaker_from_folder: bool = False
    sentence_gap: float = 0.5
    hints: Hints = field(default_factory=Hints)

    @property
    def fix_speech(self) -> bool:
        """Whether they say which tiers are speech, so that nothing is guessed."""
        return bool(self.speech) or self.top_level


@dataclass(frozen=True)
class StructureRules:
    """What a vertical file's tags and their attributes mean."""

    __pydantic_config__ = _STRICT

    documents: tuple[str, ...] = ()
    document_names: tuple[str, ...] = ()
    sentences: tuple[str, ...] = ()
    paragraphs: tuple[str, ...] = ()
    turns: tuple[str, ...] = ()
    speaker_names: tuple[str, ...] = ()
    glue: tuple[str, ...] = ()


@dataclass(frozen=True)
class DuplicateRules:
    """What to drop if the corpus has it already. With sentences, documents are dropped too."""

    __pydantic_config__ = _STRICT

    drop: Literal["documents", "sentences"] | None = None
    fewest_words: int = 1
    """A sentence with fewer is always kept."""


@dataclass(frozen=True)
class FileName:
    """What a file's name tells of its document. In `fields`, {x} is the pattern's group x."""

    __pydantic_config__ = _STRICT

    pattern: str = ""
    fields: dict[str, str] = field(default_factory=dict)

    def values(self, path: Path) -> dict[str, str]:
        match = Expression(self.pattern).search(composed(path.stem))
        filled = {field_name(n): match.expandf(t) for n, t in self.fields.items()} if match else {}
        return {name: value for name, value in filled.items() if value}

    def outdated(self, old: Path, new: Path) -> dict[str, str]:
        """What an old name told, where the new one tells something else."""
        now = self.values(new)
        return {
            name: value for name, value in self.values(old).items() if now.get(name, value) != value
        }


@dataclass(frozen=True)
class Importer:
    """Everything that decides how a file is read, the user's options included."""

    __pydantic_config__ = _STRICT

    name: str
    format: str
    """The name of a reader of texts, or `TIERED`."""
    extensions: tuple[str, ...] = ()
    recognise: bool = True
    language: str | None = None
    encoding: str | None = None
    line_breaks: Literal["auto", "end", "join"] = "auto"
    columns: tuple[str, ...] = ()
    structures: StructureRules = field(default_factory=StructureRules)
    keys: JsonKeys = field(default_factory=JsonKeys)
    duplicates: DuplicateRules = field(default_factory=DuplicateRules)
    tiers: TierRules = field(default_factory=TierRules)
    respell: tuple[tuple[str, str], ...] = ()
    marks: tuple[Mark, ...] = ()
    signs: tuple[Sign, ...] = ()
    word: str = ""
    non_speech: tuple[str, ...] = ()
    notations: tuple[str, ...] = ()
    """The shipped importers whose way of cutting labels is taken if their `evidence` is there."""
    evidence: Evidence = field(default_factory=Evidence)
    title: str = ""
    """What a report calls this notation."""
    units: tuple[str, ...] = ()
    flags: dict[str, tuple[str, ...]] = field(default_factory=dict)
    file_name: FileName = field(default_factory=FileName)
    annotators: tuple[str, ...] = ("lemmas",)
    tagger: str | None = None
    """Who takes the place of "lemmas" among them."""
    checks: dict[str, Any] = field(default_factory=dict)
    """The rules and severities of `check`, which reads and validates them itself."""

    @cached_property
    def definition(self) -> str:
        """As it is stored. Without defaults, it stays the same when a release adds a key."""
        keys = {"version": DEFINITION_VERSION, **without_defaults(self)}
        return json.dumps(keys, ensure_ascii=False, sort_keys=True)

    @cached_property
    def id(self) -> str:
        """Equal for importers that read files alike."""
        return hashlib.sha256(self.definition.encode()).hexdigest()[:16]

    @property
    def stages(self) -> tuple[str, ...]:
        """The annotators that run, with the chosen tagger."""
        return with_tagger(self.annotators, self.tagger) if self.tagger else self.annotators

    @property
    def is_tiered(self) -> bool:
        return self.format == TIERED

    @property
    def reader(self) -> Reader:
        """That of its format. Transcripts have only the defaults in common."""
        return _ANY_TRANSCRIPT if self.is_tiered else reader_named(self.format)

    @property
    def has_many_documents(self) -> bool:
        """Whether a file may hold several, with ids of their own."""
        return self.reader.has_many_documents

    def transcriber(self) -> Transcriber:
        return Transcriber(
            self.marks, self.respell, self.units, self.flags, self.signs, self.word, self.non_speech
        )

    def following(self, notation: "Importer") -> "Importer":
        return replace(
            self, marks=notation.marks, signs=notation.signs, word=notation.word, notations=()
        )

    def claims(self, path: Path) -> bool:
        return path.suffix.lower() in (extension.lower() for extension in self.extensions)

    def with_options(
        self,
        language: str | None = None,
        encoding: str | None = None,
        columns: Sequence[str] = (),
        speech_tiers: Sequence[str] = (),
        drop_duplicates: Any = None,
        tagger: str | None = None,
        text_column: str | None = None,
    ) -> "Importer":
        """Lay a user's options over the definition, as far as they concern its format."""
        language, encoding = language or self.language, encoding or self.encoding
        columns = _checked_columns(columns or self.columns)
        tiers = replace(self.tiers, speech=tuple(speech_tiers) or self.tiers.speech)
        keys = replace(self.keys, text=(text_column,)) if text_column else self.keys
        if drop_duplicates not in (None, "documents", "sentences"):
            raise UsageError(
                f'duplicates to drop are "documents" or "sentences", not {drop_duplicates!r}'
            )
        duplicates = replace(self.duplicates, drop=drop_duplicates or self.duplicates.drop)
        tagger = tagger or (self.tagger and tagger_name(self.tagger))
        is_as_listed = (
            tagger == BUILT_IN and with_tagger(self.annotators, tagger) == self.annotators
        )
        return replace(
            self,
            tagger=None if is_as_listed else tagger,
            duplicates=DuplicateRules() if self.is_tiered else duplicates,
            language=language and language_code(language),
            encoding=encoding and checked_encoding(encoding),
            columns=columns if self.reader.takes_columns else (),
            keys=keys if self.reader.takes_text_column else self.keys,
            tiers=tiers if self.is_tiered else self.tiers,
        )


def _checked_columns(names: Sequence[str]) -> tuple[str, ...]:
    columns = tuple(name.strip().lower() for name in names)
    for name in columns:
        if not re.fullmatch(r"[^\W\d]\w*", name) or name in RESERVED_ATTRIBUTES:
            raise UsageError(f'a column cannot be named "{name}"; choose another name of letters')
        if columns.count(name) > 1:
            raise UsageError(f'two columns are named "{name}"')
    if columns and "word" not in columns:
        raise UsageError('one of the columns must be named "word"')
    return columns
