"""`Corpus`: the face that users see."""

import gc
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NoReturn

from ordcorpus.api.generated.corpus_methods import CorpusMethods
from ordcorpus.api.hits import Hits
from ordcorpus.errors import UsageError, missing_attribute
from ordcorpus.index.publishing import current_index, writing
from ordcorpus.results.result import Result
from ordcorpus.search.cql.ast import Strategy
from ordcorpus.search.filters import Filter
from ordcorpus.search.searching import search
from ordcorpus.search.subcorpus import Selection
from ordcorpus.store.location import Location, locate, no_corpus
from ordcorpus.util.arguments import Paths, StrPath, listed, paths_in
from ordcorpus.util.resources import ONE_MACHINE, Resources

if TYPE_CHECKING:
    from ordcorpus.ingest.readers.reading import Sizes
    from ordcorpus.model.document import Document


def open(
    target: StrPath,
    *,
    create: bool = False,
    index: StrPath | None = None,
    memory: int | str | None = None,
    client: Any = None,
) -> "Corpus":
    """Open the corpus in a folder or at a postgresql:// URL.

    With `create`, an empty corpus is made if there is none. `index` names another folder for
    the index than the corpus's own or, for PostgreSQL, the user's cache. `memory` is what a query
    may use, such as "4GB". With a Dask `client`, imports and counts run on its cluster.
    """
    location, resources = locate(target, index), Resources.of(memory, client)
    if location.stamp() is None:
        if not create:
            raise no_corpus(location)
        with writing(location, part_tokens=1):
            pass
    return Corpus(location, resources)


class Corpus(CorpusMethods):
    """A corpus, or a subcorpus of one. Every call sees the documents as they are by then.

    It holds no connection, so there is nothing to close.
    """

    def __init__(
        self, location: Location, resources: Resources = ONE_MACHINE, filters: Sequence[Filter] = ()
    ) -> None:
        self._location, self._resources, self._filters = location, resources, tuple(filters)
        self._selection: Selection | None = None

    def _subject(self) -> Selection:
        last = self._selection
        index = current_index(self._location, last.index if last else None)
        if last is None or last.index is not index or last.filters != self._filters:
            last = self._selection = Selection(
                self._location, index, self._filters, self._resources
            )
        return last

    # Hidden from type checkers, which would take it to mean that any attribute exists.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> NoReturn:
            advice = f"; it is for hits: corpus.search(QUERY).{name}()"
            raise missing_attribute(self, name, advice if hasattr(Hits, name) else "")

    def __repr__(self) -> str:
        conditions = f" where {' and '.join(map(str, self._filters))}" if self._filters else ""
        return f"<Corpus {self._location.name}{conditions}>"

    def where(self, /, *conditions: str, **values: object) -> "Corpus":
        """The subcorpus in which all conditions hold: where("age>=40", gender="F").

        A list of values means any of them.
        """
        added = [*map(Filter.parse, conditions), *(Filter.equal(*item) for item in values.items())]
        subcorpus = Corpus(self._location, self._resources, [*self._filters, *added])
        subcorpus._selection = self._subject()
        # A mistyped field should be reported on the line that names it.
        subcorpus._subject()
        return subcorpus

    def search(
        self, query: str, *, strategy: Strategy = "standard", default_attribute: str = "word"
    ) -> Hits:
        """Find plain words, such as ну вот, or CQL, such as [lemma="знать"] []? "что".

        `strategy` says which matches are hits: "standard" as in CQP, "all" as in Sketch Engine.
        `default_attribute` is what a value without one is compared with.
        """
        return Hits(search(self._subject(), query, strategy, default_attribute))

    def add(
        self,
        *paths: Paths,
        importer: StrPath | None = None,
        lang: str | None = None,
        encoding: str | None = None,
        columns: str | Sequence[str] = (),
        speech_tier: str | Sequence[str] = (),
        metadata: Paths = (),
        speakers: Paths = (),
        replace: bool = False,
        drop_duplicates: str | None = None,
        dry_run: bool = False,
        prune: bool = False,
        prefer: Literal["file", "corpus"] | None = None,
        new: bool = False,
        into: str | None = None,
        forget_options: bool = False,
        bring_back: bool = True,
        sizes: "Sizes | None" = None,
    ) -> Result:
        """Import files, folders and patterns in one transaction, and report on each file.

        A file that is bad, or that would lose stored work, stays out while the others go in; the
        result is then not `ok`. The options are those of `ordcorpus import`, and `importer` is its
        --as. Without `bring_back`, a file that was removed stays out even if it is named.
        """
        from ordcorpus.ingest.identity.matching import Answers
        from ordcorpus.ingest.options import Options
        from ordcorpus.ingest.pipeline import Request, import_files
        from ordcorpus.ingest.readers.reading import Sizes

        self._refuse_subcorpus()
        options = Options(
            language=lang or None,
            encoding=encoding or None,
            columns=tuple(columns.split(",") if columns and isinstance(columns, str) else columns),
            speech_tiers=tuple(listed(speech_tier)),
            drop_duplicates=drop_duplicates,
        )
        request = Request(
            paths_in(*paths),
            importer and os.fspath(importer),  # type: ignore[arg-type]
            options,
            forget_options,
            paths_in(metadata),
            paths_in(speakers),
            Answers(replace, new, into, prefer, bring_back),
            prune,
            dry_run,
            sizes or Sizes(),
            client=self._resources.client,
        )
        if prune:
            self._release_index()
        if not (request.paths or request.metadata or request.speakers):
            raise UsageError("name the files, folders or sheets to import")
        return import_files(self._location, request)

    def remove(self, *names: Paths, force: bool = False) -> Result:
        """Erase documents, by their names, or files and sheets, by their paths or names.

        Their earlier versions go too. What exists only in the corpus is removed only with `force`.
        """
        from ordcorpus.ingest.removal import remove

        self._refuse_subcorpus()
        if not names:
            raise UsageError("name the documents, files or sheets to remove")
        self._release_index()
        spelled = [os.fspath(name) for group in names for name in listed(group)]
        return remove(self._location, spelled, force=force)

    def restore(self, document: str, version: int) -> Result:
        """Make an earlier version of a transcript the current one. This adds a version."""
        from ordcorpus.ingest.restoring import restore

        self._refuse_subcorpus()
        return restore(self._location, document, version)

    def _release_index(self) -> None:
        """Windows deletes no file that is mapped, and the old index has to go."""
        self._selection = None
        gc.collect()

    def verify(self) -> Result:
        """Read all of the store and the index. The result is not `ok` if the store is damaged."""
        from ordcorpus.ingest.maintenance import verify

        return verify(self._location)

    def copy(self, target: StrPath, *, index: StrPath | None = None) -> Result:
        """Copy the whole corpus to a new folder, or into an empty PostgreSQL database."""
        from ordcorpus.ingest.maintenance import copy

        if self._filters:
            raise UsageError("only a whole corpus is copied; export a subcorpus instead")
        return copy(self._location, locate(target, index))

    def document(self, name: str) -> "Document":
        """A document with all its tiers, for `to_pympi` and `to_praatio`."""
        from ordcorpus.export.speech.documents import stored_document

        return stored_document(self._subject(), name)

    def _refuse_subcorpus(self) -> None:
        if self._filters:
            raise UsageError(
                "a subcorpus cannot be changed; add to or remove from the whole corpus"
            )
