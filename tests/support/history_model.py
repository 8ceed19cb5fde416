"""What a corpus must hold after any history, by the rules of docs/history.md and metadata.md.

The model never guesses which document a file is, because it knows. A content is a dict: a
transcript's labels by their place in time, a text's lines, or the objects of a JSON Lines file.
"""

from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

TRANSCRIPTS = (".eaf", ".TextGrid")
SURELY_ALIKE = 0.7
"""Well above the manual's half, which is only estimated."""


class Merged(dict):
    """A content whose bytes a merge wrote, which may differ from an equal file's."""


@dataclass(eq=False)
class Work:
    """A text, a JSON Lines file or a recording's transcripts, wherever its files may lie."""

    speaker: str | None = None
    stored: dict = field(default_factory=dict)
    """The corpus's content, by extension."""
    given: list = field(default_factory=list)
    """Each (extension, content) that the corpus has held or merged in."""
    on_disk: dict = field(default_factory=dict)
    """For each path that was imported, the (extension, content) that it last gave."""
    is_removed: bool = False
    was_restored: bool = False
    removed_lines: set = field(default_factory=set)

    def documents(self):
        """Each document, as (work, line), with its contents by extension."""
        if ".jsonl" not in self.stored:
            return {(self, None): dict(self.stored)} if self.stored else {}
        lines = self.stored[".jsonl"].items()
        return {
            (self, n): {".jsonl": {0: text}} for n, text in lines if n not in self.removed_lines
        }

    def may_have_other_bytes(self):
        """Whether a merge gave a file's very content, which may or may not count as corrected."""
        pairs = self.stored.items()
        return any(isinstance(pair[1], Merged) and pair in self.on_disk.values() for pair in pairs)

    def take(self, extension, incoming, result):
        self.given += [(extension, incoming), (extension, result)]
        self.stored[extension] = result


@dataclass(frozen=True)
class File:
    work: Work
    extension: str
    content: dict
    base: dict | None = None
    """What it held when it was last imported."""
    former: PurePosixPath | None = None
    """Where it lay then."""

    def is_repacked(self, path):
        return self.former is not None and (self.former.suffix == ".gz") != (path.suffix == ".gz")

    @property
    def is_edited(self):
        return self.base is not None and self.content != self.base


@dataclass
class Row:
    name: str
    document: tuple | None
    """None once that is gone."""
    values: dict


def changed_keys(old, new):
    return {key for key in old.keys() | new.keys() if old.get(key) != new.get(key)}


def similarity(first, second):
    return 2 * len(first.items() & second.items()) / (len(first) + len(second))


def merged(base, ours, theirs, prefer=None):
    """None if both changed one annotation, each in their own way, and no side is preferred."""
    result = dict(ours)
    for key in changed_keys(base, theirs):
        is_clash = ours.get(key) not in (base.get(key), theirs.get(key))
        if is_clash and prefer is None:
            return None
        if not is_clash or prefer == "file":
            result[key] = theirs.get(key)
    return {key: label for key, label in result.items() if label}


def place(path):
    """What a file shares with its partner and with its packed self."""
    if path.suffix in (".gz", *TRANSCRIPTS):
        return path.with_suffix("")
    return path


class Model:
    def __init__(self):
        self.works = []
        self.files = {}
        self.removed_places = set()
        self.document_sheets = {}
        """Each imported sheet's rows. The one imported last comes last."""
        self.speaker_sheets = {}
        self.removed_speakers = set()

    def documents(self):
        return {key: content for work in self.works for key, content in work.documents().items()}

    def files_of(self, work):
        return {path: file for path, file in sorted(self.files.items()) if file.work is work}

    def speakers(self):
        return {work.speaker for work in self.works if work.stored and work.speaker}

    def values(self, document):
        rows = (row for sheet in self.document_sheets.values() for row in sheet)
        return {f: v for row in rows if row.document == document for f, v in row.values.items()}

    def speaker_values(self, speaker):
        sheets = self.speaker_sheets.values()
        return {f: v for sheet in sheets for f, v in sheet.get(speaker, {}).items()}

    def is_decidable(self):
        """Whether the manual promises to tell, from the disk alone, what each file is."""
        return (
            any(file.work.stored and file.former for file in self.files.values())
            and all(self._is_recognisable(path, file) for path, file in self.files.items())
            and all(map(self._has_one_order_of_edits, self.works))
        )

    def _is_recognisable(self, path, file):
        work = file.work
        is_changed = file.is_edited or file.is_repacked(path)
        if work.is_removed and is_changed and place(path) != place(file.former):
            return False
        # A packed text counts as an edited one, and so parts from its copies.
        if file.is_repacked(path) and len(work.on_disk) > 1:
            return False
        if file.is_edited and path != file.former and self._could_be_another_copy(file):
            return False
        if stored := work.stored.get(file.extension):
            others = (stored, file.base or stored)
            return all(similarity(other, file.content) >= SURELY_ALIKE for other in others)
        if work.stored and len(self.files_of(work)) < 2:
            return False  # Only its partner tells whose a new half is.
        if work.is_removed and not is_changed:
            return True
        # At a deleted or removed file's path, an unknown file is taken for that one.
        followed = {other.former for other in self.files.values()}
        deleted = {p for w in self.works if w is not work for p in w.on_disk.keys() - followed}
        others = set(map(place, deleted)) | (set() if work.is_removed else self.removed_places)
        folders = {folder for present in self.files for folder in present.parents}
        return not any(
            other == place(path) or (other.name == place(path).name and other.parent not in folders)
            for other in others
        )

    def _could_be_another_copy(self, file):
        staying = {path for path, f in self.files_of(file.work).items() if path == f.former}
        left = (given for path, given in file.work.on_disk.items() if path not in staying)
        return any(kind == file.extension and base != file.base for kind, base in left)

    def _has_one_order_of_edits(self, work):
        """Of two copies that contradict each other, the manual does not say which is the first."""
        edited = {path: file for path, file in self.files_of(work).items() if file.is_edited}
        if len(set(map(place, edited))) < 2:
            return True
        keys = [key for file in edited.values() for key in changed_keys(file.base, file.content)]
        return bool(work.speaker) and len(work.stored) == 1 and len(keys) == len(set(keys))

    def import_folder(self, prefer=None):
        """Gives the files that are `imported`, `skipped` or `held back`."""
        statuses = {}
        for work in self.works:
            files = self.files_of(work)
            if work.is_removed:
                statuses |= dict.fromkeys(files, "skipped")
                self.removed_places.update(map(place, files))
            elif not work.stored:
                statuses |= dict.fromkeys(files, "imported")
                for file in files.values():
                    work.take(file.extension, file.content, file.content)
            else:
                for spot in dict.fromkeys(map(place, files)):
                    pair = {path: file for path, file in files.items() if place(path) == spot}
                    statuses |= self._revise(work, pair, prefer)
            for file in files.values():
                work.on_disk.pop(file.former, None)
            for path, file in files.items():
                base = file.base if statuses.get(path) == "held back" else file.content
                self.files[path] = replace(file, base=base, former=base and path)
                if base and work.stored:
                    work.on_disk[path] = file.extension, base
        self._forget_gone(self.speakers())
        return statuses

    def _revise(self, work, pair, prefer):
        results = {}
        for path, file in pair.items():
            stored = work.stored.get(file.extension)
            if stored is None:
                results[path] = file.content
            elif file.is_edited and work.speaker:
                result = merged(file.base, stored, file.content, prefer)
                if result == stored:
                    result = stored
                elif result and (stored != file.base or isinstance(stored, Merged)):
                    result = Merged(result)
                results[path] = result
            elif file.is_edited:
                results[path] = file.content if stored in (file.base, file.content) else None
        if None in results.values():
            return {p: "held back" for p, r in results.items() if r not in work.stored.values()}
        for path, result in results.items():
            work.take(pair[path].extension, pair[path].content, result)
        return {}

    def missing(self):
        """For each work that has lost files, their extensions."""
        lost = {
            work: {extension for extension, _ in work.on_disk.values()}
            - {file.extension for file in self.files_of(work).values()}
            for work in self.works
        }
        return {work: extensions for work, extensions in lost.items() if extensions}

    def prune(self):
        """Gives how many files go."""
        heard, count = self.speakers(), 0
        for work, extensions in self.missing().items():
            is_from_disk = all((e, work.stored[e]) in work.on_disk.values() for e in extensions)
            if is_from_disk and not work.was_restored:
                count += len(extensions)
                work.stored = {e: c for e, c in work.stored.items() if e not in extensions}
                work.on_disk = {p: v for p, v in work.on_disk.items() if v[0] not in extensions}
                work.given = [pair for pair in work.given if pair[0] not in extensions]
        self._forget_gone(heard)
        return count

    def upload_outcomes(self, work, extension, base, content, prefer):
        """The result from the true base, and from each version that the upload is as near to."""
        reach = len(changed_keys(base, content))
        versions = [version for kind, version in work.given if kind == extension]
        bases = [base, *(v for v in versions if len(changed_keys(v, content)) <= reach)]
        return [merged(other, work.stored[extension], content, prefer) for other in bases]

    def is_only_copy(self, work):
        """Whether the corpus holds something that no file at its known path has, or hides work."""
        files = self.files_of(work).items()
        kept = [(f.extension, f.base) for path, f in files if path == f.former and not f.is_edited]
        return work.was_restored or any(pair not in kept for pair in work.stored.items())

    def remove(self, document):
        (work, line), heard = document, self.speakers()
        if line is None:
            self.removed_places.update(map(place, work.on_disk))
            work.stored, work.on_disk, work.is_removed = {}, {}, True
        else:
            work.removed_lines.add(line)
        self.removed_speakers |= heard - self.speakers()
        self._forget_gone(heard)

    def import_document_sheet(self, name, rows):
        self.document_sheets.pop(name, None)
        self.document_sheets[name] = rows

    def import_speaker_sheet(self, name, rows):
        self.speaker_sheets.pop(name, None)
        left_out = self.removed_speakers - self.speakers()
        self.speaker_sheets[name] = {s: values for s, values in rows.items() if s not in left_out}

    def _forget_gone(self, heard_before):
        documents = self.documents()
        for row in (row for sheet in self.document_sheets.values() for row in sheet):
            if row.document not in documents:
                row.document = None
        for speaker in heard_before - self.speakers():
            for sheet in self.speaker_sheets.values():
                sheet.pop(speaker, None)
