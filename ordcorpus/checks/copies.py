"""`check --annotate`: a folder of copies with a findings tier, which never costs anyone's work."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from ordcorpus.checks.findings import Finding
from ordcorpus.checks.findings_tier import with_findings
from ordcorpus.checks.sources import CheckedSource, short_names
from ordcorpus.errors import UsageError, counted, listing
from ordcorpus.formats.speech.findings_tier import FINDINGS_TIER
from ordcorpus.formats.speech.recordings import MediaAccess
from ordcorpus.ingest.discovery import COPIES_RECORD
from ordcorpus.messages import advise
from ordcorpus.results.atomic_files import replacing
from ordcorpus.util.paths import output_path, refuse_unfit_path


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def write(
    sources: Sequence[CheckedSource], findings: Sequence[Finding], folder: Path, access: MediaAccess
) -> str:
    """Write all the copies or, if one would replace anything but an untouched copy, none."""
    folder = output_path(folder)
    by_file: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        by_file[finding.file].append(finding)
    originals = [file.path for source in sources for file in source.files]
    names = short_names(originals)
    # An archive may hold names that Windows cannot.
    for name in names.values():
        refuse_unfit_path(name)
    targets = {path: folder / name for path, name in names.items()}
    _refuse_to_overwrite(folder, targets)

    written = 0
    without_tier: Counter[str] = Counter()
    for source in sources:
        for file in source.files:
            of_file = by_file[str(file.path)]
            if any(finding.rule == "unreadable" for finding in of_file):
                continue
            transcript = file.transcript(source.importer)
            copy = with_findings(of_file, transcript, access)
            if copy is None:
                without_tier[transcript.reader.title] += 1
                continue
            targets[file.path].parent.mkdir(parents=True, exist_ok=True)
            with (folder / COPIES_RECORD).open("a", encoding="ascii") as record:
                record.write(_checksum(copy) + "\n")
            with replacing(targets[file.path]) as target:
                target.write(copy)
            written += 1
    unread = len(originals) - written - without_tier.total()
    rest = f" {counted(unread, 'unreadable file')} could not be copied." if unread else ""
    for title, number in without_tier.items():
        rest += f" Left out {counted(number, title)}, as that format cannot be given the tier."
    return f'Copied {counted(written, "file")} to {folder}, with the tier "{FINDINGS_TIER}".{rest}'


def _refuse_to_overwrite(folder: Path, targets: dict[Path, Path]) -> None:
    if folder.exists() and not folder.is_dir():
        raise UsageError(
            f"{folder} is a file; " + advise("{annotate} needs a folder for the copies")
        )
    originals = {path.resolve() for path in targets}
    if any(target.resolve() in originals for target in targets.values()):
        raise UsageError(f"the copies would replace the originals in {folder}; name another folder")
    record = folder / COPIES_RECORD
    untouched = set(record.read_text("latin-1").split()) if record.is_file() else set()
    in_the_way = [
        target.name
        for target in targets.values()
        if target.is_symlink()
        or target.is_dir()
        or (target.exists() and _checksum(target.read_bytes()) not in untouched)
    ]
    if in_the_way:
        raise UsageError(
            f"{folder} has files that are no copies, or were edited since: {listing(in_the_way)}. "
            "Nothing was written; move them away, or name another folder"
        )
