"""An import's options. A file keeps its own until others are given; a new one has its folder's."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from ordcorpus.formats.io.toml_files import without_defaults
from ordcorpus.ingest.config import TABLE, Importer
from ordcorpus.ingest.discovery import claimant
from ordcorpus.ingest.importer_files import (
    default_importers,
    load_importer,
    stored_importer,
    with_keys,
)
from ordcorpus.ingest.recognition import is_mistaken
from ordcorpus.ingest.taggers import without_folder
from ordcorpus.messages import COMMAND_LINE, join_messages, option
from ordcorpus.model.sources import StoredSource, home_of


@dataclass(frozen=True)
class ImportOptions:
    """What the user said of how to read a file. It is stored, as JSON."""

    importer: str | None = None
    """Its name. Without one, the file's extension chooses."""
    importer_digest: str | None = None
    """Of what the user's own TOML file says, to tell an edit of it from a release's changes."""
    exclusive: bool = False
    """Whether the folder's files that this importer does not claim are passed over."""
    language: str | None = None
    encoding: str | None = None
    columns: tuple[str, ...] = ()
    speech_tiers: tuple[str, ...] = ()
    drop_duplicates: str | None = None
    tagger: str | None = None
    text_column: str | None = None
    folder_depth: int = 0
    """How far above the file the folder lies for which they were given, if they were for one."""

    @staticmethod
    @lru_cache(256)
    def stored_as(text: str | None) -> "ImportOptions":
        stored = json.loads(text or "{}").items()
        keys: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in stored}
        return ImportOptions(**keys)

    @cached_property
    def stored(self) -> str | None:
        keys = without_defaults(self)
        return json.dumps(keys, ensure_ascii=False) if keys else None

    def over(self, earlier: "ImportOptions") -> "ImportOptions":
        given = {name: getattr(self, name) for name in without_defaults(self)}
        if self.importer:
            given["importer_digest"] = self.importer_digest
        return replace(earlier, **given)

    def naming(self, importer: Importer, keys: dict[str, Any]) -> "ImportOptions":
        """`keys` are those of the importer that the user wrote."""
        text = json.dumps(keys, sort_keys=True, default=str)
        digest = hashlib.sha256(text.encode()).hexdigest()[:16] if keys else None
        return replace(self, importer=importer.name, importer_digest=digest, exclusive=True)

    def applied(self, importer: Importer) -> Importer:
        return importer.with_options(
            self.language,
            self.encoding,
            self.columns,
            self.speech_tiers,
            self.drop_duplicates,
            self.tagger,
            self.text_column,
        )

    def described(self) -> str:
        """For a message."""
        given = [
            ("importer", self.importer),
            ("lang", self.language),
            ("encoding", self.encoding),
            ("columns", ",".join(self.columns)),
            *(("speech_tier", tier) for tier in self.speech_tiers),
            ("drop_duplicates", self.drop_duplicates),
            ("tagger", without_folder(self.tagger or "")),
            ("text_column", self.text_column),
        ]
        return join_messages(" ", (option(n, value, of="import") for n, value in given if value))

    def __str__(self) -> str:
        """As a version's note stores them, whichever interface made the version."""
        return COMMAND_LINE(self.described())


NO_OPTIONS = ImportOptions()


class ReadSettings(NamedTuple):
    """How one file is read. The options are already laid over the importer."""

    importer: Importer
    options: ImportOptions


_Origin = tuple[str, str | None]
"""The id of a stored importer, and the stored options."""


class OptionMemory:
    """Lays one call's options over those that the corpus remembers."""

    def __init__(
        self,
        given: ImportOptions,
        importer: Importer | None,
        definitions: Mapping[str, str],
        *,
        forget: bool = False,
        user_keys: dict[str, Any] | None = None,
    ) -> None:
        self._user_keys = user_keys or {}
        self.outdated: set[str] = set()
        """The importers that stored files keep, though a release has changed them."""
        self.given, self._importer, self._forget = given, importer, forget
        self._definitions = definitions
        self.forced = importer is not None
        self._by_extension = [importer] if importer else list(default_importers())
        if given.text_column and not importer:
            self._by_extension.append(load_importer(TABLE))
        self._by_content: list[Importer] = []
        self.recognised: dict[Path, Importer] = {}
        """The files whose content, and not their extension, chose their importer."""
        # A wrong option is refused here, before any work.
        given.applied(self._by_extension[0])
        self._claimed_by: dict[tuple[str, ...], int | None] = {}
        self._folders: dict[Path, Counter[_Origin]] = {}
        self._transcripts: dict[Path, Counter[_Origin]] = {}
        self._settings = cache(self._laid_over)
        self._stored_settings = cache(self._as_before_upgrades)
        self._folder_of = cache(self._nearest_folder)

    @property
    def importers(self) -> list[Importer]:
        """Those that may claim a file, the first choice first."""
        if self.forced or self._forget:
            return self._by_extension
        return [*self._by_extension, *map(stored_importer, self._definitions.values())]

    def importer_of(self, source: StoredSource) -> Importer:
        return stored_importer(self._definitions[source.importer_id])

    def is_transcript(self, source: StoredSource) -> bool:
        return self.importer_of(source).is_tiered

    def as_stored(self, source: StoredSource) -> ReadSettings:
        return ReadSettings(self.importer_of(source), ImportOptions.stored_as(source.options))

    def inherited(self, settings: ReadSettings) -> str:
        """The options that a new file has from its folder, for a message."""
        given = without_defaults(self.given)
        cleared = {name: getattr(NO_OPTIONS, name) for name in given}
        return replace(settings.options, **cleared).described()

    def locate(self, sources: Iterable[tuple[StoredSource, Path]]) -> None:
        """Take note of where the stored sources lie, which tells each folder's options."""
        self._folders, self._transcripts = defaultdict(Counter), defaultdict(Counter)
        self._folder_of.cache_clear()
        for source, path in sources:
            if source.options and (folder := home_of(path)) and not self._forget:
                options, origin = ImportOptions.stored_as(source.options), _origin(source)
                if 0 < options.folder_depth < len(path.parts):
                    self._folders[path.parents[options.folder_depth - 1]][origin] += 1
                if options.importer and self.is_transcript(source):
                    self._transcripts[folder][origin] += 1

    def for_stored(self, source: StoredSource, path: Path, depth: int) -> ReadSettings:
        earlier = NO_OPTIONS if self._forget else ImportOptions.stored_as(source.options)
        # A file that came alone, before its folder was known, gets the folder's options now.
        if depth and not (source.options or self._forget) and self._folder_of(path.parent)[0]:
            settings = self.for_new(path, depth, is_named=True)
            if settings and settings.importer.format == self.importer_of(source).format:
                return settings
        by_extension = None if earlier.importer else self._claimant(path)
        if self.given == NO_OPTIONS and not self._forget:
            depth = earlier.folder_depth
        return self._stored_settings(earlier, by_extension, source.importer_id, depth)

    def for_new(self, path: Path, depth: int, *, is_named: bool) -> ReadSettings | None:
        """None if the file is of no kind that its folder's importer, or any other, reads."""
        by_extension = self._claimant(path)
        if by_extension is not None and not (self._folders or self._transcripts):
            return self._settings(NO_OPTIONS, by_extension, None, depth)
        folder, origins = self._folder_of(path.parent)
        inherited = [(id_, ImportOptions.stored_as(text)) for id_, text in origins]
        if folder and self.given == NO_OPTIONS:
            depth = len(path.parts) - len(folder.parts)
        for importer_id, options in inherited:
            is_table = options.text_column and by_extension is None
            if (options.importer or is_table) and self._claims(importer_id, path):
                return self._settings(options, None, importer_id, depth)
        is_excluded = any(options.exclusive for _, options in inherited)
        if by_extension is None or (is_excluded and not is_named and not self.forced):
            return None
        # Transcripts that were named one by one still tell their neighbours' conventions.
        if neighbours := self._transcripts.get(path.parent):
            [((importer_id, text), _)] = neighbours.most_common(1)
            if not inherited and self._claims(importer_id, path):
                name = ImportOptions.stored_as(text).importer
                return self._settings(ImportOptions(name), None, importer_id, depth)
        shared = next((options for _, options in inherited if not options.importer), NO_OPTIONS)
        return self._settings(shared, by_extension, None, depth)

    def for_upload(self, sources: Iterable[StoredSource], path: Path) -> ReadSettings:
        """A new transcript that has no folder is read like most of the others of its kind."""
        by_extension = self._claimant(path)
        assert by_extension is not None

        def is_of_its_kind(source: StoredSource) -> bool:
            other = self._claimant(source.files[0].path)
            return other is None or other == by_extension or not self._candidates[other].is_tiered

        origins = (_origin(s) for s in sources if self.is_transcript(s) and is_of_its_kind(s))
        if commonest := Counter(origins).most_common(1):
            [((importer_id, text), _)] = commonest
            options = ImportOptions.stored_as(text)
            return self._settings(
                options, None if options.importer else by_extension, importer_id, 0
            )
        return self._settings(NO_OPTIONS, by_extension, None, 0)

    def _claimant(self, path: Path) -> int | None:
        """The place among `_candidates` of the importer that takes this file."""
        if recognised := self.recognised.get(path):
            if recognised not in self._by_content:
                self._by_content.append(recognised)
            return len(self._by_extension) + self._by_content.index(recognised)
        key = tuple(path.name.lower().split(".")[1:][-2:])
        if key not in self._claimed_by:
            importer = self._importer or claimant(path, self._by_extension)
            places = (n for n, other in enumerate(self._by_extension) if other is importer)
            self._claimed_by[key] = next(places, None)
        return self._claimed_by[key]

    @property
    def _candidates(self) -> list[Importer]:
        return [*self._by_extension, *self._by_content]

    def _claims(self, importer_id: str, path: Path) -> bool:
        importer = claimant(path, [stored_importer(self._definitions[importer_id])])
        return importer is not None and not is_mistaken(importer, path)

    def _nearest_folder(self, folder: Path) -> tuple[Path | None, list[_Origin]]:
        for above in (folder, *folder.parents) if self._folders else ():
            if above in self._folders:
                return above, [origin for origin, _ in self._folders[above].most_common()]
        return None, []

    def _as_before_upgrades(
        self, earlier: ImportOptions, by_extension: int | None, importer_id: str, depth: int
    ) -> ReadSettings:
        """A file keeps its stored importer until the user asks for something else."""
        settings = self._settings(earlier, by_extension, importer_id, depth)
        importer, options = settings
        stored = stored_importer(self._definitions[importer_id])
        if self._forget or importer.id == stored.id or importer.name != stored.name:
            return settings
        if earlier.importer_digest not in (None, options.importer_digest):
            return settings
        if options.applied(with_keys(stored, self._user_keys)).id != stored.id:
            return settings
        self.outdated.add(stored.name)
        return ReadSettings(stored, options)

    def _laid_over(
        self, earlier: ImportOptions, by_extension: int | None, importer_id: str | None, depth: int
    ) -> ReadSettings:
        if self._importer:
            importer = self._importer
        elif by_extension is not None:
            importer = self._candidates[by_extension]
        else:
            importer = stored_importer(self._definitions[importer_id or ""])
        options = replace(self.given.over(earlier), folder_depth=0)
        if options != NO_OPTIONS or self._forget or earlier.folder_depth:
            options = replace(options, folder_depth=depth)
        return ReadSettings(options.applied(importer), options)


def _origin(source: StoredSource) -> _Origin:
    return source.importer_id, source.options
