"""Single documents for scripts: out of a corpus, through pympi-ling or praatio, and into a file.

The libraries load on first use. What a conversion cannot keep is logged as a warning.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ordcorpus.errors import UsageError, log, suggestion
from ordcorpus.formats.speech.tier_writing import ConversionLosses
from ordcorpus.model.document import Document
from ordcorpus.results.atomic_files import replacing
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.arguments import StrPath
from ordcorpus.util.paths import output_path

if TYPE_CHECKING:
    from praatio.textgrid import Textgrid
    from pympi import Eaf


def stored_document(subcorpus: Subcorpus, name: str) -> Document:
    """A document with all its tiers. Of a pair, the ELAN file's come first."""
    from ordcorpus.export.speech.stored import archive_of

    if not subcorpus.takes_whole_documents:
        raise UsageError("a document holds everyone's speech; ask the whole corpus for it")
    names = subcorpus.index.catalogue.documents["name"].filter(subcorpus.documents).to_pylist()
    if name not in names:
        raise UsageError(f'there is no document "{name}". {suggestion(name, names)}')
    with archive_of(subcorpus, whole_files=True) as archive:
        if name not in archive.source_of:
            raise UsageError(f'"{name}" has just been renamed or removed')
        if not archive.has_tiers(name):
            raise UsageError(f'"{name}" is a text, and has no tiers')
        return archive.transcript(name).read()


def to_pympi(document: Document) -> "Eaf":
    """A pympi.Eaf with the document's hierarchy, types, participants, vocabularies and media.

    Args:
        document: A transcript, such as `Corpus.document` gives.

    Example:
        >>> eaf = ordcorpus.to_pympi(corpus.document("ordS03-02"))
        >>> eaf.get_annotation_data_for_tier("Frase")[0]
        (300, 1058, 'ну вот //')
    """
    from ordcorpus.formats.speech.pympi_objects import EafBuilder

    with _warning_of_changes() as changes:
        for tier in document.tiers:
            if linked := sum(bool(item.vocabulary_entry) for item in tier.annotations):
                changes.add("links to vocabulary entries not kept", tier.name, linked)
        return EafBuilder(document, changes).eaf


def from_pympi(eaf: "Eaf") -> Document:
    """The document in a pympi.Eaf, as importing its file would give it.

    Args:
        eaf: One that you opened, built or edited with pympi-ling.

    Example:
        >>> eaf = ordcorpus.to_pympi(corpus.document("ordS03-02"))
        >>> eaf.add_tier("Notes")
        >>> eaf.add_annotation("Notes", 300, 1060, "quietly")
        >>> ordcorpus.from_pympi(eaf).tiers[-1].name
        'Notes'
    """
    from ordcorpus.formats.speech import pympi_objects

    return pympi_objects.from_pympi(eaf)


def to_praatio(document: Document) -> "Textgrid":
    """A praatio Textgrid with every label of the document.

    Args:
        document: A transcript, such as `Corpus.document` gives.

    Example:
        >>> grid = ordcorpus.to_praatio(corpus.document("ordS03-02"))
        >>> grid.getTier("Frase").entries[0].label
        'ну вот //'
    """
    from ordcorpus.formats.speech import praatio_objects
    from ordcorpus.ingest.speech.tiers.converted import named_for_praat

    with _warning_of_changes() as changes:
        return praatio_objects.to_praatio(named_for_praat(document, changes), changes)


def from_praatio(textgrid: "Textgrid") -> Document:
    """The document in a praatio Textgrid. An unlabelled interval is no annotation.

    Args:
        textgrid: One that you opened, built or edited with praatio.

    Example:
        >>> grid = ordcorpus.to_praatio(corpus.document("ordS03-02"))
        >>> ordcorpus.from_praatio(grid).tiers[0].name
        'Frase'
    """
    from ordcorpus.formats.speech import praatio_objects

    return praatio_objects.from_praatio(textgrid)


def save_document(document: Document, path: StrPath, *, replace: bool = False) -> Path:
    """Write an .eaf or a .TextGrid file, and give its path, ready for `Corpus.add`.

    Args:
        document: A transcript, such as `Corpus.document` gives.
        path: Its extension says the format.
        replace: Overwrite a different file at that path.

    Example:
        >>> ordcorpus.save_document(corpus.document("ordS03-02"), "tea.TextGrid").name
        'tea.TextGrid'
    """
    from ordcorpus.ingest.readers.transcripts import writer_of

    path = output_path(path)
    writer = writer_of(path.suffix)
    with _warning_of_changes() as changes:
        data = writer.write(document, changes)
        if not replace and path.exists() and path.read_bytes() != data:
            raise UsageError(f"a different file is at {path}; replace=True overwrites it")
        with replacing(path) as file:
            file.write(data)
    return path


@contextmanager
def _warning_of_changes() -> Iterator[ConversionLosses]:
    yield (changes := ConversionLosses())
    for message in changes.messages():
        log.warning("%s", message)
