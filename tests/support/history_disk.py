"""The files of a random history: what people do to them, and their bytes."""

import gzip
import json
import shutil
import zipfile
from dataclasses import replace
from itertools import count
from pathlib import PurePosixPath
from string import ascii_lowercase

from tests.support.helpers import eaf, textgrid
from tests.support.history_model import TRANSCRIPTS, File, Work, changed_keys, place

SPEAKERS = ("Ann", "Bob", "Eve", "Kim")
SLOTS = 40


def timed(extension, content):
    """A TextGrid's come after its partner's, or else they would be taken for the same speech."""
    first = 1 if extension == ".eaf" else 2 * SLOTS + 1
    return [(first + 2 * n, first + 2 * n + 1, label) for n, label in sorted(content.items())]


def as_bytes(work, extension, content):
    labels = [label for _, label in sorted(content.items())]
    if extension == ".txt":
        return "".join(f"{label}\n" for label in labels).encode()
    if extension == ".jsonl":
        return "".join(json.dumps({"text": label}) + "\n" for label in labels).encode()
    intervals = timed(extension, content)
    if extension == ".eaf":
        return eaf({work.speaker: intervals}, {work.speaker: work.speaker}).encode()
    ends = [0, *(end for _, end, _ in intervals)]
    starts = [*(start for start, _, _ in intervals), 4 * SLOTS + 1]
    gaps = [(end, start, "") for end, start in zip(ends, starts, strict=True)]
    return textgrid({work.speaker: sorted(intervals + gaps)}).encode()


class Disk:
    """Each step changes the model's files and says how, or gives None if it finds nothing to do."""

    def __init__(self, model, random, root):
        self.model, self.random, self.root = model, random, root
        self._numbers = count(1)
        self._bin = {}

    def write(self):
        shutil.rmtree(self.root, ignore_errors=True)
        self.root.mkdir()
        for path, file in sorted(self.model.files.items()):
            data, target = as_bytes(file.work, file.extension, file.content), self.root / path
            if path.parent.suffix == ".zip":
                target.parent.parent.mkdir(parents=True, exist_ok=True)
                with zipfile.ZipFile(target.parent, "a") as archive:
                    archive.writestr(zipfile.ZipInfo(path.name), data)
            else:
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)

    def words(self, number):
        """Each is too long to come twice, and so tells its document."""
        return " ".join("".join(self.random.choices(ascii_lowercase, k=9)) for _ in range(number))

    def new_name(self, prefix="u"):
        return f"{prefix}{next(self._numbers)}"

    def new_content(self, extension):
        if extension == ".jsonl":
            return {self.random.random(): self.words(30) for _ in range(6)}
        size = 2 if extension in TRANSCRIPTS else 10
        return {slot: self.words(size) for slot in self.random.sample(range(SLOTS), 12)}

    def new_work(self, extension):
        speaker = self.random.choice(SPEAKERS) if extension in TRANSCRIPTS else None
        self.model.works.append(work := Work(speaker))
        return work

    def edited(self, work, extension, content):
        """With one label or line changed, added or deleted. Some are corrected time and again."""
        content, keys = dict(content), sorted(content.keys() - work.removed_lines)
        key = self.random.choice(self.random.choice([keys, keys[:2]]))
        kind = self.random.choice(["change", "change", "add", "delete"])
        if kind == "delete" and len(keys) > 4:
            del content[key]
        elif kind == "add" and extension == ".jsonl":
            content[self.random.random()] = self.words(30)
        elif kind == "add":
            content[min(set(range(SLOTS)) - content.keys())] = self.words(2)
        else:
            words = content[key].split()
            words[self.random.randrange(len(words))] = self.words(1)
            content[key] = " ".join(words)
        return content

    def folders(self):
        parents = {folder for path in self.model.files for folder in path.parents[:-1]}
        return sorted(folder for folder in parents if folder.suffix != ".zip")

    def _any_folder(self):
        if self.folders() and self.random.random() < 0.8:
            return self.random.choice(self.folders())
        return self.random.choice([*self.folders(), PurePosixPath()]) / self.new_name("f")

    def _any_file(self):
        return self.random.choice(sorted(self.model.files))

    def _with_partner(self, path):
        return [other for other in self.model.files if place(other) == place(path)]

    def _relocate(self, moves):
        staying = {path: file for path, file in self.model.files.items() if path not in moves}
        if not moves or not set(map(place, staying)).isdisjoint(map(place, moves.values())):
            return None
        self.model.files = staying | {new: self.model.files[old] for old, new in moves.items()}
        return ", ".join(f"{old} to {new}" for old, new in moves.items())

    def create(self):
        """A new file or pair, sometimes the namesake of an unrelated one in another folder."""
        kinds = [[".txt"], [".txt"], [".jsonl"], [".eaf"], [".eaf"], [".TextGrid"], TRANSCRIPTS]
        extensions, stem = self.random.choice(kinds), self.new_name()
        if self.model.files and self.random.random() < 0.25:
            stem = self._any_file().name.partition(".")[0]
        paths = [self._any_folder() / (stem + extension) for extension in extensions]
        paths = [paths[0].with_name(path.name) for path in paths]
        if self._with_partner(paths[0]):
            return None
        work = self.new_work(extensions[0])
        for path in paths:
            self.model.files[path] = File(work, path.suffix, self.new_content(path.suffix))
        return ", ".join(map(str, paths))

    def add_partner(self):
        work = self.model.files[path := self._any_file()].work
        if len(self.model.files_of(work)) != 1 or not work.speaker or len(work.stored) != 1:
            return None
        [extension] = set(TRANSCRIPTS) - {path.suffix}
        if extension in work.stored:
            return None
        self.model.files[path.with_suffix(extension)] = File(
            work, extension, self.new_content(extension)
        )
        return f"of {path}"

    def edit(self):
        file = self.model.files[path := self._any_file()]
        content = self.edited(file.work, file.extension, file.content)
        keys = changed_keys(file.content, content)
        # A short line that is edited again and again is no longer like itself.
        if file.extension == ".jsonl" and keys & changed_keys(file.base or {}, file.content):
            return None
        self.model.files[path] = replace(file, content=content)
        return f"{path} at {keys}"

    def rename(self):
        paths, stem = self._with_partner(self._any_file()), self.new_name()
        return self._relocate({p: p.with_name(stem + "".join(p.suffixes)) for p in paths})

    def move(self):
        paths, folder = self._with_partner(self._any_file()), self._any_folder()
        return self._relocate({path: folder / path.name for path in paths})

    def rename_folder(self):
        old = self.random.choice(self.folders())
        new = old.with_name(self.new_name("f"))
        inside = [path for path in self.model.files if old in path.parents]
        return self._relocate({path: new / path.relative_to(old) for path in inside})

    def renumber(self):
        """The files of a folder take one another's names, or those of deleted files."""
        folder = self._any_file().parent
        paths = [path for path in self.model.files if path.parent == folder]
        known = [
            path for work in self.model.works for path in work.on_disk if path.parent == folder
        ]
        stems = sorted({path.name.partition(".")[0] for path in [*paths, *known]})
        if self.random.random() < 0.5:
            stems.append(self.new_name())
        shift = self.random.choice([1, -1])
        following = dict(zip(stems, stems[shift:] + stems[:shift], strict=True))
        names = {p: following[p.name.partition(".")[0]] + "".join(p.suffixes) for p in paths}
        return self._relocate({path: folder / name for path, name in names.items()})

    def gzip(self):
        path = self._any_file()
        if path.suffix in TRANSCRIPTS or path.parent.suffix == ".zip":
            return None
        other = path.with_suffix("") if path.suffix == ".gz" else path.with_name(f"{path.name}.gz")
        return self._relocate({path: other})

    def zip(self):
        folder = self._any_file().parent
        other = folder.parent if folder.suffix == ".zip" else folder / f"{self.new_name('z')}.zip"
        texts = [p for p in self.model.files if p.parent == folder and p.suffix not in TRANSCRIPTS]
        return self._relocate({path: other / place(path).name for path in texts})

    def delete(self):
        path = self._any_file()
        is_half = len(self.model.files_of(self.model.files[path].work)) == 2
        paths = [path] if is_half and self.random.random() < 0.3 else self._with_partner(path)
        self._bin = {path: self.model.files.pop(path) for path in paths}
        return ", ".join(map(str, paths))

    def undelete(self):
        """The last deleted files come back, whether or not they were pruned meanwhile."""
        files, self._bin = self._bin, {}
        if not files or any(
            self.model.files_of(file.work)
            or self._with_partner(path)
            or file.work.is_removed
            or (file.work.stored and file.former not in file.work.on_disk)
            for path, file in files.items()
        ):
            return None
        for path, file in files.items():
            self.model.files[path] = (
                file if file.work.stored else replace(file, base=None, former=None)
            )
        return ", ".join(map(str, files))

    def copy_folder(self):
        """An imported folder is copied, and one of several files may be edited in the copy."""
        old, new = self.random.choice(self.folders()), PurePosixPath(self.new_name("f"))
        inside = {p: file for p, file in self.model.files.items() if old in p.parents}
        related = [pair for f in inside.values() for pair in self.model.files_of(f.work).items()]
        if len(self.model.files) > 12 or any(f.is_edited or f.former != p for p, f in related):
            return None
        copies = {
            new / path.relative_to(old): replace(f, former=None) for path, f in inside.items()
        }
        path, file = self.random.choice(sorted(copies.items()))
        beside = [p for p, f in copies.items() if p.parent == path.parent and f.work.stored]
        if len(beside) > 2 and file.content == file.work.stored.get(file.extension):
            used = {key for _, content in file.work.given for key in content}
            addition = {min(set(range(SLOTS)) - used): self.words(2)}
            copies[path] = replace(file, content=file.content | addition)
        self.model.files |= copies
        return f"{old} to {new}" + (f", and edit {path}" if copies[path].is_edited else "")
