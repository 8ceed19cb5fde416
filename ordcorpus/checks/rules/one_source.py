"""Every rule that needs no more than one document. This is a worker's job."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, chain
from math import inf
from pathlib import Path
from typing import NamedTuple

from ordcorpus.checks.findings import RULES, Finding, Problem
from ordcorpus.checks.recording_lengths import recording_lengths
from ordcorpus.checks.rules import labels, spelling, structure, times
from ordcorpus.checks.rules.brackets import unpaired_brackets
from ordcorpus.checks.rules.speakers import SpeakerReader
from ordcorpus.checks.rules.vocabularies import ExternalVocabularies, VocabularyRule
from ordcorpus.checks.settings import CheckSettings
from ordcorpus.checks.sources import CheckedSource
from ordcorpus.checks.transcript import CheckedTranscript
from ordcorpus.errors import SourceError
from ordcorpus.formats.speech.recordings import MediaAccess
from ordcorpus.formats.speech.time_origins import clock_leads, shifted
from ordcorpus.ingest.readers.transcripts import TranscriptReader
from ordcorpus.model.document import Annotation, Document, Tier
from ordcorpus.util.safe_regex import naming_slow_pattern

# What is said of most of a long tier is one habit or one cause, and would bury the other findings.
_SYSTEMATIC_RULES = (
    *("white-space", "unaligned", "empty-label", "missing-speaker", "past-end"),
    *("partner-mismatch", "word-spelling", "morpheme-spelling"),
)
_FEWEST_SYSTEMATIC = 20


class Place(NamedTuple):
    file: Path
    tier: str | None = None
    start: float | None = None
    end: float | None = None


@dataclass
class Checked:
    """A document's findings, and what the rules across documents need to know of it."""

    name: str
    paths: list[Path]
    settings: CheckSettings
    findings: list[Finding] = field(default_factory=list)
    tiers: list[Place] = field(default_factory=list)
    speakers: dict[str, tuple[Place, int]] = field(default_factory=dict)
    """Where each is first named, and in how many phrases."""
    notes: list[str] = field(default_factory=list)
    """What could not be checked."""
    leads: dict[Path, float] = field(default_factory=dict)
    """The rules see a pair on one clock. These seconds give a finding its own file's time."""

    def add(self, rule: str, place: Place, message: str, mend: str = "") -> None:
        self.add_for_label(rule, place, message, mend, None, None)

    def add_for_label(
        self,
        rule: str,
        place: Place,
        message: str,
        mend: str,
        label: str | None,
        culprit: tuple[int, int] | None,
    ) -> None:
        if (severity := self.settings.severity[rule]) != "off":
            file, tier, edges = place.file, place.tier, place[2:]
            lead = self.leads.get(file, 0.0)
            start, end = (round(t + lead, 9) if lead and t is not None else t for t in edges)
            details = rule, severity, message, mend or RULES[rule], label, culprit
            self.findings.append(Finding(str(file), tier, start, end, *details))


def check_source(
    source: CheckedSource,
    settings: CheckSettings,
    access: MediaAccess,
    vocabularies: ExternalVocabularies,
) -> Checked:
    with naming_slow_pattern(source.importer.name, source.files[0].path):
        return _checked(source, settings, access, vocabularies)


def _checked(
    source: CheckedSource,
    settings: CheckSettings,
    access: MediaAccess,
    vocabularies: ExternalVocabularies,
) -> Checked:
    checked = Checked(source.name, [file.path for file in source.files], settings)
    whole: dict[Path, Document] = {}
    readers: dict[Path, TranscriptReader] = {}
    for file in source.files:
        try:
            opened = file.transcript(source.importer)
            whole[file.path] = opened.document(as_it_stands=True)
            readers[file.path] = opened.reader
        except SourceError as error:
            checked.add("unreadable", Place(file.path), error.reason)
    if not whole:
        return checked
    checked.leads = dict(zip(whole, clock_leads(list(whole.values())), strict=True))
    whole = {path: shifted(document, -checked.leads[path]) for path, document in whole.items()}
    documents = {path: readers[path].tidied(d) for path, d in whole.items()}
    transcript = CheckedTranscript(documents, source.importer, settings)
    files = {tier: path for path, document in documents.items() for tier in document.tiers}

    def place(tier: Tier, annotation: Annotation | None) -> Place:
        times = (annotation.start, annotation.end) if annotation else ()
        return Place(files.get(tier, next(iter(documents))), tier.name, *times)

    speakers = SpeakerReader(transcript)
    problems = [
        *_problems(transcript, whole, speakers),
        *_against_vocabularies(documents, checked, vocabularies),
        *_against_recording(transcript, readers, checked, access),
        # A partner that cannot be read may well have the tier.
        *(structure.missing_tiers(transcript) if len(whole) == len(source.files) else ()),
    ]
    for rule, tier, message, annotation, mend, culprit in _with_systematic_summed_up(problems):
        label = annotation.value if annotation else None
        checked.add_for_label(rule, place(tier, annotation), message, mend, label, culprit)
    _add_faults(documents, checked)
    checked.tiers = [Place(path, tier.name) for tier, path in files.items()]
    for code, seen in speakers.appearances.items():
        checked.speakers[code] = place(seen.tier, seen.annotation), seen.phrases
    return checked


def _add_faults(documents: dict[Path, Document], checked: Checked) -> None:
    for path, document in documents.items():
        for fault in document.faults:
            annotation = fault.annotation or Annotation("", None, None)
            where = Place(path, fault.tier, annotation.start, annotation.end)
            message = f"line {fault.line}: " + fault.cause
            if fault.refuses_import:
                message += "; the file cannot be imported"
            checked.add_for_label(fault.kind, where, message, "", annotation.value or None, None)


def _problems(
    transcript: CheckedTranscript, whole: dict[Path, Document], speakers: SpeakerReader
) -> list[Problem]:
    documents = transcript.documents
    faulty = {fault.annotation for d in documents.values() for fault in d.faults}
    problems: list[Problem] = []
    for path, document in documents.items():
        # A tier whose parent is lost has no times, and is reported for that.
        orphans = {f.tier for f in document.faults if f.refuses_import and not f.annotation}
        has_times = times.has_times(document)
        for tier, with_gaps in zip(document.tiers, whole[path].tiers, strict=True):
            problems += times.within_tier(tier, with_gaps.annotations)
            if has_times and tier.name not in orphans:
                problems += (p for p in times.unaligned(tier) if p.annotation not in faulty)
    broken = {p.annotation for p in problems if p.rule in ("reversed-interval", "empty-interval")}
    broken |= {
        annotation for annotation in faulty if annotation and annotation.timing == "unaligned"
    }
    relations = chain(
        times.between_tiers(transcript),
        spelling.words_of_phrases(transcript),
        spelling.morphemes_of_words(transcript),
        structure.partner_mismatches(transcript),
        speakers.problems(),
    )
    return [
        *problems,
        *_away_from(broken, relations, transcript),
        *labels.in_labels(transcript),
        *unpaired_brackets(transcript),
        *structure.doubled_names(transcript),
    ]


def _away_from(
    broken: set[Annotation | None], problems: Iterable[Problem], transcript: CheckedTranscript
) -> Iterator[Problem]:
    """Where an annotation has no usable times, comparing other tiers with it only echoes that."""
    stretches = []
    for choice in transcript.choices if broken else ():
        annotations = choice.tier.annotations
        for number, annotation in enumerate(annotations):
            if annotation in broken and annotation.start is not None:
                before = annotations[number - 1].end if number else None
                after = annotations[number + 1].start if number + 1 < len(annotations) else None
                stretches.append((before or -inf, inf if after is None else after))
    stretches.sort()
    starts = [start for start, _ in stretches]
    reach = [-inf, *accumulate((end for _, end in stretches), max)]
    for problem in problems:
        annotation = problem.annotation or Annotation("", None, None)
        start, end = sorted((annotation.start or 0, annotation.end or 0))
        if annotation not in broken and reach[bisect_left(starts, end)] <= start:
            yield problem


def _against_vocabularies(
    documents: dict[Path, Document], checked: Checked, external: ExternalVocabularies
) -> Iterator[Problem]:
    for path, document in documents.items():
        rule = VocabularyRule(document, path, external)
        yield from rule.problems()
        checked.notes += rule.notes
        for message in rule.missing:
            checked.add("missing-vocabulary", Place(path), message)


def _against_recording(
    transcript: CheckedTranscript,
    readers: dict[Path, TranscriptReader],
    checked: Checked,
    access: MediaAccess,
) -> Iterator[Problem]:
    """Check times against the recording's length or, if several are linked, the longest's."""
    lengths, unfound = recording_lengths(transcript.documents, access)
    for path, name in unfound:
        message = f'the recording "{name}" is neither where it is linked nor beside the file'
        checked.add("missing-media", Place(path), message)
    for path, document in transcript.documents.items():
        (first, last), lead = document.span or (0.0, inf), checked.leads[path]
        limits = [(last, f"the {readers[path].title}" if document.span else "the recording")]
        # A TextGrid that was cut out with its times preserved starts later than its sound file.
        if lengths and first + lead <= 0:
            limits.append(max(lengths))
        last, name = min(limits)
        for tier in document.tiers:
            yield from times.past_end(tier, (first, last), name, transcript.tolerance, lead)


def _with_systematic_summed_up(problems: list[Problem]) -> Iterator[Problem]:
    groups: dict[tuple[str, Tier], list[Problem]] = defaultdict(list)
    for problem in problems:
        groups[problem.rule, problem.tier].append(problem)
    for (rule, tier), group in groups.items():
        affected = len(group)
        if rule == "unaligned":
            affected = sum(annotation.timing == rule for annotation in tier.annotations)
        is_most = len(group) >= _FEWEST_SYSTEMATIC and 2 * affected >= len(tier.annotations)
        # The formats that give tiers a role let a transcriber time as few edges as they like.
        is_optional = rule == "unaligned" and tier.role is not None and len(group) > 1
        if is_optional or (rule in _SYSTEMATIC_RULES and is_most):
            message = f"{group[0].message}; likewise in {len(group) - 1:,} more"
            message += ", most of this tier" if is_most else ""
            yield group[0]._replace(message=message)
        else:
            yield from group
