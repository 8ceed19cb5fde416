"""Random histories agree with a model: no edit is lost, nothing counts twice, and each value
stays with its text.

ORDCORPUS_HISTORIES=500 plays the first 500 on each database, and 300-500 those between.
A failure prints the steps that led to it.
"""

import csv
import os
from collections import Counter, defaultdict
from itertools import chain
from pathlib import Path
from random import Random

import pytest

import ordcorpus
from ordcorpus.errors import UsageError
from ordcorpus.ingest.identity.matching import Answers
from ordcorpus.ingest.pipeline import ImportRequest, import_files
from ordcorpus.ingest.readers.transcripts import read_annotations
from ordcorpus.store import listings
from ordcorpus.store.connect import transaction
from ordcorpus.store.location import locate
from ordcorpus.store.transcripts import TranscriptHistory
from tests.support.helpers import rows, stored_rows
from tests.support.history_disk import SPEAKERS, Disk, as_bytes, timed
from tests.support.history_model import SURELY_ALIKE, TRANSCRIPTS, File, Model, Row, similarity

pytestmark = pytest.mark.slow

SEEDS = range(*map(int, os.environ.get("ORDCORPUS_HISTORIES", "2").split("-")))
STEPS = 90
DISK_STEPS = {
    **{"edit": 24, "rename": 6, "move": 5, "rename_folder": 4, "renumber": 9, "gzip": 2, "zip": 2},
    **{"create": 6, "add_partner": 2, "delete": 4, "undelete": 1},
}
CORPUS_STEPS = {
    **{"import_folder": 7, "copy_folder": 2, "upload": 7, "upload_new": 1, "upload_again": 1},
    **{"download": 1, "document_sheet": 2, "old_document_sheet": 2, "speaker_sheet": 1},
    **{"remove_sheet": 0.5, "restore": 2, "remove": 1.5},
}
DOCUMENT_FIELDS, SPEAKER_FIELDS = ("genre", "town", "topic"), ("job", "home")


class History:
    """Does each step to the corpus and to the model, and compares them."""

    def __init__(self, seed, target, folder):
        self.random, self.target, self.folder = Random(seed), target, folder
        self.corpus, self.model = ordcorpus.open(target, create=True), Model()
        self.disk = Disk(self.model, self.random, folder / "files")
        self.language, self.last_upload = None, None
        self.names = {}
        self.versions = defaultdict(list)
        """For each document, its rows of `history`, each with the contents of that version."""

    def play(self):
        for _ in range(6):
            print("create", self.disk.create())
        self.import_folder()
        self.document_sheet()
        weights = DISK_STEPS | CORPUS_STEPS
        for step in self.random.choices(list(weights), list(weights.values()), k=STEPS):
            if step in DISK_STEPS:
                self.change_disk(step)
            else:
                getattr(self, step)()
        self.import_folder()
        self._check_language()
        self.check_earlier_files()
        assert self.corpus.verify().ok

    def change_disk(self, step):
        before = dict(self.model.files)
        if (done := getattr(self.disk, step)()) and self.model.is_decidable():
            print(step, done)
            return True
        self.model.files = before
        return False

    def import_folder(self):
        prefer = self.random.choice([None, None, "file", "corpus"])
        options = {"prefer": prefer, "prune": self.random.random() < 0.3}
        repacked = {f.work for path, f in self.model.files.items() if f.is_repacked(path)}
        expected = self.model.import_folder(prefer)
        if any(work.may_have_other_bytes() for work in self.model.missing()):
            options["prune"] = False
        missing = sum(map(len, self.model.missing().values()))
        pruned = self.model.prune() if options["prune"] else 0
        reaches_all = "held back" not in expected.values() and all(
            not work.stored or self._is_all_on_disk(work) for work in self.model.works
        )
        if reaches_all and (not self.language or self.random.random() < 0.2):
            self.language = options["lang"] = self.random.choice(["de", "fr"])
        print("IMPORT", options)
        self.disk.write()
        statuses = self._statuses(self._tried_and_done(self.disk.root, **options))
        counts = Counter(status for _, status in statuses)
        telling = ("imported", "skipped", "held back", "refused")
        given = {(str(path), status) for path, status in expected.items()}
        assert not given ^ {(path, status) for path, status in statuses if status in telling}, given
        assert (counts["missing"], counts["removed"]) == (missing - pruned, pruned)
        self.check(may_rename=True, repacked=repacked)
        if self.random.random() < 0.2:
            self._check_language()
            before = stored_rows(self.target)
            again = self.corpus.add(self.disk.root)
            assert {*rows(again, "status")} <= {"unchanged", "skipped", "held back", "missing"}, (
                again
            )
            # Sketches are only a cache.
            assert stored_rows(self.target) | {"sketches": []} == before | {"sketches": []}

    def _is_all_on_disk(self, work):
        files = self.model.files_of(work).values()
        return any(file.content == work.stored.get(file.extension) for file in files)

    def _tried_and_done(self, *paths, **options):
        """Import, sometimes after a dry run, which must foretell it and change nothing."""
        foretold = None
        if self.random.random() < 0.2:
            before = stored_rows(self.target)
            foretold = self.corpus.add(*paths, dry_run=True, **options)
            assert stored_rows(self.target) == before
        report = self.corpus.add(*paths, **options)
        self._show(report)
        assert foretold is None or self._statuses(foretold) == self._statuses(report), foretold
        return report

    def _statuses(self, report):
        pairs = rows(report, "file", "status")
        return sorted((Path(os.path.relpath(f, self.disk.root)).as_posix(), s) for f, s in pairs)

    def _show(self, report):
        for row in rows(report):
            if row[1:] != ("unchanged", ""):
                print("   ", " | ".join(row).replace(f"{self.folder}{os.sep}", ""))

    def copy_folder(self):
        if self.change_disk("copy_folder"):
            self.import_folder()

    def download(self):
        """A transcript that was only ever uploaded is saved among the files."""
        for document in self._transcripts():
            work, folder = document[0], self.random.choice(self.disk.folders())
            stem = self.names[document]
            is_taken = any(path.stem == stem for path in self.model.files)
            if not (work.on_disk or self.model.files_of(work) or is_taken) and stem[0] == "n":
                print("download", stem, "to", folder)
                for extension, content in work.stored.items():
                    file = File(work, extension, content, base=content)
                    self.model.files[folder / (stem + extension)] = file
                return self.import_folder()
        return None

    def _transcripts(self):
        return [document for document in self.names if document[0].speaker]

    def _send(self, name, work, extension, content, prefer=None):
        path = self.folder / self.disk.new_name("upload") / (name + extension)
        path.parent.mkdir()
        path.write_bytes(as_bytes(work, extension, content))
        print("UPLOAD", path.name, prefer)
        request = ImportRequest(
            [path], author="anna", is_upload=True, answers=Answers(prefer=prefer)
        )
        report = import_files(locate(self.target), request)
        self._show(report)
        [status] = rows(report, "status")
        return status

    def _stays_recognisable(self, work, stored):
        before, work.stored = work.stored, stored
        is_decidable, work.stored = self.model.is_decidable(), before
        return is_decidable

    def upload(self):
        """Someone corrects the current version, or one that they downloaded long ago."""
        if not self._transcripts():
            return
        work, _ = document = self.random.choice(self._transcripts())
        extension = self.random.choice(sorted(work.stored))
        past = [v[extension] for _, v in self.versions[document] if extension in v]
        base, current = self.random.choice([past[-1], *past[-4:]]), work.stored[extension]
        content = base
        for _ in range(self.random.choice([0, 1, 1, 1, 2])):
            content = self.disk.edited(work, extension, content)
        prefer = self.random.choice([None, None, "file", "corpus"])
        result, *others = self.model.upload_outcomes(work, extension, base, content, prefer)
        if (
            any(other != result for other in others)
            or similarity(content, current) < SURELY_ALIKE
            or not self._stays_recognisable(work, work.stored | {extension: result or current})
        ):
            return
        stem = self.names[document].replace("/", "_")
        names = [stem, stem, f"{stem} (1)", f"{stem}_fixed"]
        if similarity(content, current) > 0.9:
            names.append(self.disk.new_name("x"))
        name = self.random.choice(names)
        print("from version", past.index(base) + 1, "of", len(past), "at", end=" ")
        print({key for key, _ in base.items() ^ content.items()})
        status = self._send(name, work, extension, content, prefer)
        if result is None:
            assert status == "held back"
        else:
            assert status in (["unchanged"] if result == current else ["replaced", "merged"])
            work.take(extension, content, current if result == current else result)
            self.last_upload = document, extension, content
        self.check()

    def upload_again(self):
        """The page is reloaded, however much has happened since."""
        if self.last_upload:
            document, extension, content = self.last_upload
            work = document[0]
            if (extension, content) in work.given and (work.stored or work.is_removed):
                name = self.names.get(document, "x").replace("/", "_")
                status = self._send(name, work, extension, content)
                assert status == ("held back" if work.is_removed else "unchanged")
                self.check()

    def upload_new(self):
        """A new transcript, a document's partner, or another recording under a document's name."""
        extension = self.random.choice(TRANSCRIPTS)
        content = self.disk.new_content(extension)
        stems = Counter(name.rpartition("/")[2] for name in self.names.values())
        named = [d for d in self._transcripts() if stems[self.names[d]] == 1]
        document = self.random.choice([*named, None, None])
        work = document[0] if document else self.disk.new_work(extension)
        is_awaited = any(file.extension == extension for file in self.model.files_of(work).values())
        if extension in work.stored:
            # On so coarse a grid, a whole other recording may have most of the same times.
            content = dict(sorted(content.items())[:3])
            assert self._send(self.names[document], work, extension, content) == "held back"
        elif not is_awaited:
            name = self.names.get(document) or self.disk.new_name("n")
            status = self._send(name, work, extension, content)
            assert status == ("replaced" if document else "imported")
            work.take(extension, content, content)
        self.check()

    def restore(self):
        if not self._transcripts():
            return
        work, _ = document = self.random.choice(self._transcripts())
        number = self.random.randrange(len(self.versions[document])) + 1
        contents = self.versions[document][number - 1][1]
        if contents.keys() == work.stored.keys() and self._stays_recognisable(work, contents):
            print("RESTORE", self.names[document], number)
            report = self.corpus.restore(self.names[document], version=number)
            assert report.ok
            work.was_restored |= rows(report, "status")[0] == "restored"
            work.stored = dict(contents)
            self.check()

    def remove(self):
        work, line = document = self.random.choice(list(self.names))
        files = self.model.files_of(work)
        if line is None:
            others = (f for f in self.model.files.values() if f.work is not work)
            is_fit = any(f.work.stored and f.former for f in others) and all(
                f.former == path or (f.former and not f.is_edited and not f.is_repacked(path))
                for path, f in files.items()
            )
        else:
            text = work.stored[".jsonl"][line]
            is_fit = len(work.documents()) > 4 and all(
                file.content.get(line, text) == text for file in files.values()
            )
        # Which file lies at a known path, only an import finds out.
        if not is_fit or any(
            path in self.model.files and self.model.files[path].former != path
            for path in work.on_disk
        ):
            return
        name, force = self.names[document], self.model.is_only_copy(work)
        print("REMOVE", name, "with force" if force else "")
        self.disk.write()
        if force:
            with pytest.raises(UsageError, match="only copy"):
                self.corpus.remove(name)
        assert self.corpus.remove(name, force=force or work.may_have_other_bytes()).ok
        self.model.remove(document)
        self.check()

    def _some_values(self, fields):
        return {field: self.disk.words(1) for field in fields}

    def _write_sheet(self, name, heading, table):
        with (self.folder / name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, [heading, *next(iter(table.values()))])
            writer.writeheader()
            writer.writerows({heading: key, **values} for key, values in table.items())
        print("SHEET", name, list(table))
        return self.folder / name

    def _import_document_sheet(self, name, sheet):
        path = self._write_sheet(name, "document", {row.name: row.values for row in sheet})
        assert self._tried_and_done(metadata=path).ok
        self.model.import_document_sheet(name, sheet)
        self.check()

    def document_sheet(self):
        """A sheet is brought up to date: today's names, and other rows and columns."""
        name = self.random.choice(["documents.csv", "documents.csv", "more.csv"])
        fields = ["genre", self.random.choice(DOCUMENT_FIELDS[1:])]
        old = {row.document: row.values for row in self.model.document_sheets.get(name, ())}
        sheet = []
        for document, key in self.names.items():
            values = self._some_values(fields)
            if document in old:
                values["genre"] = old[document]["genre"]
            if not sheet or self.random.random() < 0.9:
                sheet.append(Row(key, document, values))
        self._import_document_sheet(name, sheet)

    def old_document_sheet(self):
        """A sheet is imported with the names that it had, perhaps with one value corrected."""
        if not self.model.document_sheets:
            return
        name, sheet = self.random.choice(sorted(self.model.document_sheets.items()))
        described = {row.document for row in sheet}
        others = {key for document, key in self.names.items() if document not in described}
        # A row whose document is gone cannot be told from a new row for its name's heir.
        spellings = {key.rpartition("/")[2].partition("#")[0] for key in others}
        if described == {None} or any(
            row.document is None and (row.name in others or row.name.split("/")[-1] in spellings)
            for row in sheet
        ):
            return
        if self.random.random() < 0.5:
            row = self.random.choice(sheet)
            row.values = row.values | self._some_values(list(row.values)[1:])
        self._import_document_sheet(name, sheet)

    def speaker_sheet(self):
        name = self.random.choice(["speakers.csv", "people.csv"])
        fields = self.random.sample(SPEAKER_FIELDS, self.random.randint(1, 2))
        table = {s: self._some_values(fields) for s in self.random.sample(SPEAKERS, 3)}
        assert self._tried_and_done(speakers=self._write_sheet(name, "speaker", table)).ok
        self.model.import_speaker_sheet(name, table)
        self.check()

    def remove_sheet(self):
        sheets = self.random.choice([self.model.document_sheets, self.model.speaker_sheets])
        if sheets:
            print("REMOVE", name := self.random.choice(sorted(sheets)))
            assert self.corpus.remove(name).ok
            del sheets[name]
            self.check()

    def check(self, *, may_rename=False, repacked=()):
        """Compare all that the corpus holds with the model."""
        documents, names_before = self.model.documents(), self.names
        words, labels = defaultdict(list), defaultdict(list)
        counts = self.corpus.freq(per="document", limit=None)
        for name, word, frequency in rows(counts, "document", "item", "frequency"):
            words[name] += [word] * frequency
        for name, *label in rows(self.corpus.annotations(), "document", "start", "end", "value"):
            labels[name] += [tuple(label)] if label[-1] else []
        holders = {word: name for name in words for word in words[name]}
        self.names = {}
        for document, contents in documents.items():
            expected = [word for content in contents.values() for word in words_of(content)]
            name = holders.get(expected[0])
            assert sorted(words[name]) == sorted(expected), f"{name} has other words"
            if document[0].speaker:
                assert sorted(labels[name]) == sorted(
                    chain(*map(timed, contents, contents.values()))
                )
            self.names[document] = name
        assert sorted(self.names.values()) == sorted(rows(self.corpus.documents(), "document"))
        assert len(self.corpus.search("[]")) == sum(map(len, words.values())) == len(holders)
        self._check_names()
        self._check_values()
        self._check_versions(documents, names_before, may_rename, repacked)

    def _check_names(self):
        for (work, _), name in self.names.items():
            stems = {path.name.partition(".")[0] for path in work.on_disk}
            is_at_hand = any(file.former for file in self.model.files_of(work).values())
            if is_at_hand and work not in self.model.missing():
                assert name.rpartition("/")[2].partition("#")[0].partition(".")[0] in stems

    def _check_values(self):
        table = {row["document"]: row for row in self.corpus.documents()}
        for document, name in self.names.items():
            values = {f: table[name][f] for f in DOCUMENT_FIELDS if table[name].get(f)}
            assert values == self.model.values(document), name
        heard = list(self.corpus.info().side("speakers")) if self.model.speakers() else []
        assert {r["speaker"]: {f: r[f] for f in SPEAKER_FIELDS if r.get(f)} for r in heard} == {
            speaker: self.model.speaker_values(speaker) for speaker in self.model.speakers()
        }

    def _check_language(self):
        languages = dict(rows(self.corpus.sql("SELECT name, language FROM documents")))
        for (work, _), name in self.names.items():
            if work.on_disk:
                assert languages[name] == self.language, name

    def _check_versions(self, documents, names_before, may_rename, repacked):
        """A change adds one version, and nothing alters the earlier ones."""
        listed = defaultdict(list)
        for name, *row in rows(self.corpus.history()):
            listed[name].append(row)
        for document in self.versions.keys() - documents.keys():
            del self.versions[document]
        for document, contents in documents.items():
            name, known = self.names[document], self.versions[document]
            assert [row[0] for row in listed[name]] == list(range(1, len(listed[name]) + 1))
            assert listed[name][: len(known)] == [row for row, _ in known], name
            added = listed[name][len(known) :]
            actions = [action for _, _, _, action, *_ in added]
            if not known:
                assert actions == ["imported"], name
            elif known[-1][1].keys() - contents.keys():
                # Pruning half of a pair comes after what else the import did.
                assert actions[-1] == "replaced" and len(actions) <= 2, name
            elif contents != known[-1][1]:
                assert actions in (["replaced"], ["merged"], ["restored"]), name
            elif document[0] in repacked and document[1] is None:
                assert actions == ["replaced"], name
            elif names_before[document] != name and document[1] is None:
                assert may_rename and actions in (["renamed"], ["reread"]), name
            else:
                assert actions in ([[], ["renamed"], ["reread"]] if may_rename else [[]]), name
            known += [(row, contents) for row in added]

    def check_earlier_files(self):
        """Every version comes back; byte for byte, unless a merge wrote it."""
        with transaction(locate(self.target)) as database:
            stored = listings.stored_sources(database)
            for document in self._transcripts():
                past, work = TranscriptHistory(database, stored, self.names[document]), document[0]
                was_merged = False
                for (number, _, _, action, *_), contents in self.versions[document]:
                    was_merged |= action == "merged"
                    files = {file.path.suffix: file for file in past.files(number)}
                    for extension in contents.keys() & work.stored.keys():
                        if (extension, contents[extension]) not in work.given:
                            continue
                        file, content = files[extension], contents[extension]
                        assert was_merged or file.content == as_bytes(work, extension, content)
                        [tier] = read_annotations(file.content, file.path, None).tiers
                        labels = [(a.start, a.end, a.value) for a in tier.annotations if a.value]
                        assert sorted(labels) == timed(extension, content)


def words_of(content):
    return [word for _, label in sorted(content.items()) for word in label.split()]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_history_agrees_with_the_model(seed, target, tmp_path):
    History(seed, target, tmp_path).play()
