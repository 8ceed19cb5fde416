"""Files in a folder that would count the same words twice, or words that nobody said."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path

from ordcorpus.ingest.config import Importer

_RICHEST_FIRST = (
    *(".eaf", ".textgrid", ".exb", ".cha", ".trs", ".flextext", ".xml", ".json", ".vtt", ".srt"),
    *(".txt", ".fb2", ".epub", ".docx", ".pdf"),
)
# An ELAN file and its TextGrid are one document. A text beside them may be anything, unless a
# recogniser's other files show where it comes from.
_PAIR, _RECOGNISED = {".eaf", ".textgrid"}, {".json", ".vtt", ".srt"}
_PAPERS = (".docx", ".pdf")


def other_formats(
    importers: Mapping[Path, Importer], is_kept: Callable[[Path], bool]
) -> list[Path]:
    """Those that have a namesake in a richer format, or one that is kept whatever its format.

    A recogniser writes talk.json, talk.srt and talk.txt, and a writer essay.docx and essay.pdf.
    """
    namesakes: dict[str, list[Path]] = defaultdict(list)
    for path in importers:
        if (extension := path.suffix.lower()) in _RICHEST_FIRST:
            namesakes[str(path)[: -len(extension)]].append(path)
    repeated = []
    for paths in (paths for paths in namesakes.values() if len(paths) > 1):
        best = min(paths, key=lambda p: (not is_kept(p), _RICHEST_FIRST.index(p.suffix.lower())))
        extensions = {path.suffix.lower() for path in paths}
        coexisting = _PAIR if extensions & _RECOGNISED else _PAIR | {".txt"}
        repeated += [
            path
            for path in paths
            if path.suffix.lower() != best.suffix.lower()
            and not is_kept(path)
            and not {path.suffix.lower(), best.suffix.lower()} <= coexisting
        ]
    return repeated


def papers_among_transcripts(
    importers: Mapping[Path, Importer], is_kept: Callable[[Path], bool]
) -> list[Path]:
    """Consent forms, guidelines and articles lie in many projects' folders."""
    if not any(importer.is_tiered for importer in importers.values()):
        return []
    return [path for path in importers if path.suffix.lower() in _PAPERS and not is_kept(path)]
