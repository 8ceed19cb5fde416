"""`Corpus`: the face that users see."""

import gc
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NoReturn

from ordcorpus.api.generated.corpus_methods import CorpusMethods
from ordcorpus.api.hits import Hits
from ordcorpus.errors import UsageError, missing_attribute
from ordcorpus.index.publishing import current_index, writing
from ordcorpus.messages import advise
from ordcorpus.results.result import Result
from ordcorpus.search.cql.ast import Strategy
from ordcorpus.search.filters import Filter
from ordcorpus.search.searching import search
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.store.location import Location, locate, no_corpus
from ordcorpus.util.arguments import Paths, StrPath, listed, paths_in
from ordcorpus.util.paths import user_path
from ordcorpus.util.resources import ONE_MACHINE, Resources

if TYPE_CHECKING:
    from ordcorpus.ingest.in_memory import Data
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

    Args:
        target: The corpus's folder, such as speech.ordc, or its URL.
        create: Make an empty corpus if there is none.
        index: Another folder for the index than the corpus's own or, for PostgreSQL, the user's
            cache.
        memory: What a query may use, such as "4GB".
        client: A Dask client, on whose cluster imports and counts then run.

    Example:
        >>> corpus = ordcorpus.open("new.ordc", create=True)
        >>> len(corpus.documents())
        0
    """
    location, resources = locate(target, index), Resources.of(memory, client)
    if location.stamp() is None:
        if not create:
            raise no_corpus(location)
        with writing(location, partition_tokens=1):
            pass
    return Corpus(location, resources)


class Corpus(CorpusMethods[Hits]):
    """A corpus, or a subcorpus of one. Every call sees the documents as they are by then.

    It holds no connection, so there is nothing to close. `ordcorpus.open` gives one.

    To try the methods' examples, run `ordcorpus demo` and `ordcorpus samples` in an empty folder,
    and begin there with `corpus = ordcorpus.open("demo.ordc")`.
    """

    def __init__(
        self, location: Location, resources: Resources = ONE_MACHINE, filters: Sequence[Filter] = ()
    ) -> None:
        self._location, self._resources, self._filters = location, resources, tuple(filters)
        self._subcorpus: Subcorpus | None = None

    def _hits_class(self) -> type[Hits]:
        return Hits

    def _subject(self) -> Subcorpus:
        last = self._subcorpus
        index = current_index(self._location, last.index if last else None)
        if last is None or last.index is not index or last.filters != self._filters:
            last = self._subcorpus = Subcorpus(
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
        """Give the subcorpus in which all conditions hold.

        Args:
            *conditions: A field, then =, !=, <, <=, > or >=, then a value: "age>=40".
            **values: The value that a field must have: gender="F". A list means any of its values.

        Example:
            >>> women = corpus.where("age>=40", gender="F")
            >>> len(women.search("ну")) < len(corpus.search("ну"))
            True
            >>> len(corpus.where(language=["en", "ja"]).documents())
            16
        """
        added = [*map(Filter.parse, conditions), *(Filter.equal(*item) for item in values.items())]
        subcorpus = Corpus(self._location, self._resources, [*self._filters, *added])
        subcorpus._subcorpus = self._subject()
        # A mistyped field should be reported on the line that names it.
        subcorpus._subject()
        return subcorpus

    def search(
        self, query: str, *, strategy: Strategy = "standard", default_attribute: str = "word"
    ) -> Hits:
        """Find plain words, such as ну вот, or CQL, such as [lemma="знать"] []? "что".

        Args:
            query: Plain words, or CQL.
            strategy: Which matches are hits: "standard" as in CQP, "all" as in Sketch Engine.
            default_attribute: What a value without an attribute is compared with.

        Example:
            >>> len(corpus.search("from time to time"))
            8
            >>> len(corpus.search('"from" [] "to" "door|ceiling"'))
            4
        """
        return Hits(search(self._subject(), query, strategy, default_attribute))

    def add(
        self,
        *paths: "Paths | Data",
        name: str | None = None,
        importer: StrPath | None = None,
        lang: str | None = None,
        tagger: str | None = None,
        encoding: str | None = None,
        columns: str | Sequence[str] = (),
        text_column: str | None = None,
        speech_tier: str | Sequence[str] = (),
        metadata: Paths = (),
        speakers: Paths = (),
        codes: Paths = (),
        coder: str | None = None,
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
        result is then not `ok`.

        Args:
            *paths: Files, folders, archives and patterns such as texts/*.txt. Or else data: a
                DataFrame, an Arrow table, a list of dictionaries, or spaCy documents.
            name: What to call such data. Data added under it later take their place.
            importer: ord, text, ... or your own TOML file. This is --as on the command line.
            lang: ru, ja, en, ...; without it, it is recognised.
            tagger: builtin, none, or spacy: with a pipeline's name or folder.
            encoding: cp1251, cp932, ...; without it, it is detected.
            columns: A vertical file's columns, such as word,lemma,pos.
            text_column: The column of a table, or the key in JSON Lines, that holds the texts.
            speech_tier: The tiers that hold speech, if they are not found by themselves.
            metadata: Sheets with a row for each document.
            speakers: Sheets with a row for each speaker.
            codes: Saved concordances to which columns of codes were added.
            coder: Whose codes they are, if not yours and if the sheet does not say.
            replace: Let a file take the place of its stored version or namesake, whatever that
                loses.
            drop_duplicates: Leave out the "documents", or the "sentences" too, that the corpus has.
            dry_run: Read the files and report the outcome, but store nothing.
            prune: Remove the files that have left these folders.
            prefer: Whose side to take where a corrected transcript clashes with the stored one.
            new: These files are documents of their own.
            into: The document that this file is a version of.
            forget_options: Drop the options that earlier imports gave these files.
            bring_back: Whether a file that was removed comes back when it is named.
            sizes: How the import divides its work. The default suits any corpus.

        Example:
            >>> texts = ordcorpus.open("texts.ordc", create=True)
            >>> report = texts.add("samples/en", lang="en")
            >>> report.ok, len(texts.documents())
            (True, 6)
        """
        from ordcorpus.ingest.identity.matching import Answers
        from ordcorpus.ingest.in_memory import import_data, language_of, paths_or_data
        from ordcorpus.ingest.options import ImportOptions
        from ordcorpus.ingest.pipeline import ImportRequest, import_files
        from ordcorpus.ingest.readers.reading import Sizes
        from ordcorpus.ingest.taggers import tagger_name

        self._refuse_subcorpus()
        files, data = paths_or_data(paths)
        if name and not data:
            raise UsageError("name is for a table or spaCy documents; a file has its own")
        options = ImportOptions(
            language=lang or language_of(data),
            encoding=encoding or None,
            columns=tuple(columns.split(",") if columns and isinstance(columns, str) else columns),
            speech_tiers=tuple(listed(speech_tier)),
            drop_duplicates=drop_duplicates,
            tagger=tagger_name(tagger, Path()) if tagger else None,
            text_column=text_column or None,
        )
        request = ImportRequest(
            paths_in(files),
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
            codes=paths_in(codes),
            coder=coder,
        )
        if coder and not request.codes:
            raise UsageError(advise("{coder} is for a sheet of {codes}"))
        if prune:
            self._release_index()
        if data:
            return import_data(self._location, request, data, name)
        if not (request.paths or request.sheets):
            raise UsageError("name the files, folders or sheets to import")
        return import_files(self._location, request)

    def remove(self, *names: Paths, force: bool = False) -> Result:
        """Erase documents, files or sheets, with their earlier versions.

        Args:
            *names: Documents, by their names, or files and sheets, by their paths or names.
            force: Also remove what exists only in the corpus.

        Example:
            >>> corpus.remove("soup").ok
            True
            >>> len(corpus.where(language="en").documents())
            5
        """
        from ordcorpus.ingest.removal import remove

        self._refuse_subcorpus()
        if not names:
            raise UsageError("name the documents, files or sheets to remove")
        self._release_index()
        spelled = [os.fspath(name) for group in names for name in listed(group)]
        return remove(self._location, spelled, force=force)

    def restore(self, document: str, version: int) -> Result:
        """Make an earlier version of a transcript the current one. This adds a version.

        Args:
            document: The transcript's name.
            version: Its number in `history`.

        Example:
            >>> drafts = ordcorpus.open("drafts.ordc", create=True)
            >>> _ = drafts.add("samples/draft/ordS03-02.eaf", importer="ord")
            >>> _ = drafts.add("samples/ord/ordS03-02.eaf", into="ordS03-02")
            >>> drafts.restore("ordS03-02", 1).ok
            True
            >>> [row["action"] for row in drafts.history("ordS03-02")]
            ['imported', 'replaced', 'restored']
        """
        from ordcorpus.ingest.restoring import restore

        self._refuse_subcorpus()
        return restore(self._location, document, version)

    def retag(
        self,
        *,
        tagger: str | None = None,
        lang: str | None = None,
        corrections: StrPath | None = None,
        forget_corrections: bool = False,
    ) -> Result:
        """Tag the stored tokens anew, without their files. Tags that a source gave stay.

        Of a subcorpus, the whole documents are retagged.

        Args:
            tagger: builtin, none, or spacy: with a pipeline's name or folder. Without it, each
                document keeps its own.
            lang: The language of the documents that have none.
            corrections: A table of right lemmas and classes, which replaces the stored one.
            forget_corrections: Remove the stored table, and undo its corrections.

        Example:
            >>> texts = ordcorpus.open("untagged.ordc", create=True)
            >>> _ = texts.add("samples/en", tagger="none")
            >>> {row["status"] for row in texts.retag(tagger="builtin")}
            {'retagged'}
            >>> {row["status"] for row in texts.retag()}
            {'unchanged'}
        """
        from ordcorpus.ingest.retagging import RetagRequest, retag
        from ordcorpus.ingest.taggers import tagger_name

        request = RetagRequest(
            tagger_name(tagger, Path()) if tagger else None,
            lang,
            None if corrections is None else user_path(corrections),
            forget_corrections,
            [row["document"] for row in self.documents()] if self._filters else None,
        )
        return retag(self._location, request)

    def _release_index(self) -> None:
        """Windows deletes no file that is mapped, and the old index has to go."""
        self._subcorpus = None
        gc.collect()

    def verify(self) -> Result:
        """Read all of the store and the index. The result is not `ok` if the store is damaged.

        Example:
            >>> {row["checked"]: row["status"] for row in corpus.verify()}
            {'store': 'ok', 'index': 'ok'}
        """
        from ordcorpus.ingest.maintenance import verify

        return verify(self._location)

    def copy(self, target: StrPath, *, index: StrPath | None = None) -> Result:
        """Copy the whole corpus to a new folder, or into an empty PostgreSQL database.

        Args:
            target: The new folder, or the database's URL.
            index: Another folder for the copy's index.

        Example:
            >>> corpus.copy("backup.ordc").ok
            True
            >>> len(ordcorpus.open("backup.ordc").documents())
            24
        """
        from ordcorpus.ingest.maintenance import copy

        if self._filters:
            raise UsageError("only a whole corpus is copied; export a subcorpus instead")
        return copy(self._location, locate(target, index))

    def document(self, name: str) -> "Document":
        """Give a transcript with all its tiers, for `to_pympi` and `to_praatio`.

        Args:
            name: A transcript's name, as `documents` lists it.

        Example:
            >>> [tier.name for tier in corpus.document("ordS03-02").tiers[:3]]
            ['Frase', 'Speaker', 'Words']
        """
        from ordcorpus.export.speech.documents import stored_document

        return stored_document(self._subject(), name)

    def _refuse_subcorpus(self) -> None:
        if self._filters:
            raise UsageError(
                "a subcorpus cannot be changed; add to or remove from the whole corpus"
            )
