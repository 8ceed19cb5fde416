"""`agreement`: two annotators' versions of the same recordings, compared tier by tier."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import pyarrow as pa

from ordcorpus.analyses.framework.parameters import Help
from ordcorpus.checks.coder_agreement import coder_agreement
from ordcorpus.checks.differences import Difference, differences, label_of, paired
from ordcorpus.checks.named_tiers import tiers_by_key
from ordcorpus.checks.options import Encoding, ImporterName, Tolerance
from ordcorpus.checks.pairing.likeness import Keys
from ordcorpus.checks.pairing.notes import is_wanted, pairing_notes, refuse_unpaired
from ordcorpus.checks.pairing.tiers import Pairing, TierPair
from ordcorpus.checks.settings import checked_tolerance, settings_of
from ordcorpus.checks.sources import CheckedSource, find, tier_importers, with_partners
from ordcorpus.checks.transcript import NOISE
from ordcorpus.errors import UsageError, counted, listing
from ordcorpus.formats.speech.time_origins import on_one_clock
from ordcorpus.ingest.config import Importer
from ordcorpus.ingest.speech.notations import as_recognised, notation_of
from ordcorpus.ingest.speech.segmenters import by_script
from ordcorpus.ingest.speech.tiers.roles import choose_roles
from ordcorpus.ingest.speech.tools import tools_of
from ordcorpus.ingest.speech.transcriber import Transcriber
from ordcorpus.messages import advise
from ordcorpus.model.document import Document, Tier
from ordcorpus.model.kinds import COUNTED_KINDS
from ordcorpus.model.values import composed
from ordcorpus.results.result import Result
from ordcorpus.stats.agreement import cohens_kappa, matched_boundaries, word_errors
from ordcorpus.store.location import locate, names_a_corpus
from ordcorpus.util.arguments import StrPath, listed
from ordcorpus.util.paths import user_path
from ordcorpus.util.safe_regex import naming_slow_pattern
from ordcorpus.version import VERSION

_SCORES = ("precision", "recall", "f1", "kappa", "kappa_all", "wer")
_COUNTS = ("boundaries_a", "boundaries_b", "matched", "pairs", "same_label", "only_a", "only_b")
_TIERS = pa.schema(
    [
        ("tier", pa.string()),
        *((name, pa.float64()) for name in _SCORES),
        *((name, pa.int64()) for name in (*_COUNTS, "words_a", "word_errors")),
        *((name, pa.string()) for name in ("tier_b", "paired_by")),
    ]
)
_DIFFERENCES = pa.schema(
    [
        *((name, pa.string()) for name in ("document", "tier")),
        *((name, pa.float64()) for name in ("start", "end")),
        *((name, pa.string()) for name in ("difference", "label_a", "label_b")),
        *((name, pa.float64()) for name in ("start_a", "end_a", "start_b", "end_b")),
        ("tier_b", pa.string()),
    ]
)


@dataclass
class _Tally:
    """Counts that add up over documents, so that scores are pooled and not averaged."""

    counts: Counter[str] = field(default_factory=Counter)
    labels: Counter[tuple[str, str]] = field(default_factory=Counter)

    def row(self) -> dict[str, Any]:
        counts = self.counts
        both = {pair: count for pair, count in self.labels.items() if all(pair)}

        def share(part: int, whole: int) -> float | None:
            return part / whole if whole else None

        return {
            "precision": share(counts["matched"], counts["boundaries_b"]),
            "recall": share(counts["matched"], counts["boundaries_a"]),
            "f1": share(2 * counts["matched"], counts["boundaries_a"] + counts["boundaries_b"]),
            "kappa": cohens_kappa(both),
            "kappa_all": cohens_kappa(self.labels),
            "wer": share(counts["word_errors"], counts["words_a"]),
            "pairs": sum(both.values()),
            "same_label": sum(count for (a, b), count in both.items() if a == b),
            "only_a": sum(count for (_, b), count in self.labels.items() if not b),
            "only_b": sum(count for (a, _), count in self.labels.items() if not a),
            **counts,
        }


class _Comparison(NamedTuple):
    document: str
    keys: Keys
    tally: _Tally
    differences: list[dict[str, Any]]


def agreement(
    a: StrPath,
    b: StrPath | None = None,
    *,
    tier: Annotated[str | Sequence[str], Help("Compare only this tier.", metavar="PATTERN")] = (),
    pair: Annotated[
        str | Sequence[str],
        Help("Compare A's tier with B's of another name, as in *_anna=*_boris.", metavar="A=B"),
    ] = (),
    tolerance: Tolerance = None,
    importer: ImporterName = None,
    encoding: Encoding = None,
) -> Result:
    """Compare two files, or two folders whose files pair up by name. `a` is the reference.

    Tiers are paired by `pair`, by name, and then by content where that is clear.
    Each gets boundary precision and recall within `tolerance` seconds, Cohen's kappa on
    its labels, and a word error rate. The side tables are `differences` and `documents`.

    Args:
        a: The reference: a file, or a folder. Or a corpus, to compare those who coded its hits.
        b: The other annotator's file or folder. Without it, both annotators' tiers are in `a`.

    Example:
        >>> final, draft = "samples/ord/ordS03-02.eaf", "samples/draft/ordS03-02.eaf"
        >>> tiers = ordcorpus.agreement(final, draft)
        >>> [(row["tier"], row["same_label"], row["pairs"]) for row in tiers.head(2)]
        [('Frase', 5, 7), ('Speaker', 7, 7)]
    """
    if names_a_corpus(a):
        if b or pair or importer or encoding or tolerance is not None:
            raise UsageError(advise("a corpus's coders are compared with no option but {tier}"))
        return coder_agreement(locate(a), listed(tier))
    importers = tier_importers(os.fspath(importer) if importer else None, encoding)
    tolerance = (
        settings_of(importers[0]).tolerance if tolerance is None else checked_tolerance(tolerance)
    )
    wanted, given = listed(tier), listed(pair)
    notes: list[str] = []
    documents = _paired_documents(Path(a), Path(a if b is None else b), importers, notes)
    is_twice = all(one.files == other.files for one, other in documents.values())
    within_one = b is None or (is_twice and bool(given))
    if is_twice and not within_one:
        notes.append("A and B are the same files. Name them once to compare the tiers within each.")
    pairing = Pairing(given, tools_of(importers[0].definition)[1], within_one=within_one)
    transcribers: dict[str, Transcriber] = {}
    comparisons: list[_Comparison] = []

    def compare(pairs: Iterable[TierPair]) -> None:
        for document, keys, one, other in pairs:
            if is_wanted(pairing.called(keys), wanted):
                with naming_slow_pattern(documents[document][0].importer.name, document):
                    outcome = _compared(one, other, tolerance + NOISE, transcribers[document])
                comparisons.append(_Comparison(document, keys, *outcome))

    for document, sources in documents.items():
        rules = sources[0].importer
        files = [
            on_one_clock([f.transcript(source.importer).document() for f in source.files])
            for source in sources[: 1 if within_one else 2]
        ]
        with naming_slow_pattern(rules.name, document):
            transcribers[document] = _transcriber(files, rules)
        tiers = list(map(tiers_by_key, files))
        compare(pairing.evident(document, tiers[0], tiers[-1]))
    compare(pairing.rest())
    refuse_unpaired(pairing, wanted)
    notes += pairing_notes(pairing, wanted)

    def called(keys: Keys) -> dict[str, str]:
        ours, theirs = pairing.called(keys)
        return {"tier": ours, "tier_b": theirs, "paired_by": pairing.reasons[keys]}

    # In the order of A's files and tiers, whichever pairs were made first.
    places = [{name: n for n, name in enumerate(names)} for names in (documents, pairing.names[0])]
    comparisons.sort(key=lambda each: (places[0][each.document], places[1][each.keys[0]]))
    pooled: dict[Keys, _Tally] = {}
    by_document, disagreements = [], []
    for document, keys, tally, differing in comparisons:
        where = {"document": document, **called(keys)}
        by_document.append(where | tally.row())
        disagreements += [where | row for row in differing]
        total = pooled.setdefault(keys, _Tally())
        total.counts.update(tally.counts)
        total.labels.update(tally.labels)
    if disagreements:
        notes.append(
            f"{counted(len(disagreements), 'difference')}; "
            + advise("{table} lists them.", table="differences")
        )
    with_document = _TIERS.insert(0, pa.field("document", pa.string()))
    return Result(
        pa.Table.from_pylist([called(keys) | t.row() for keys, t in pooled.items()], _TIERS),
        {
            "differences": pa.Table.from_pylist(disagreements, _DIFFERENCES),
            "documents": pa.Table.from_pylist(by_document, with_document),
        },
        {
            "analysis": "agreement",
            "a": os.fspath(a),
            "b": None if b is None else os.fspath(b),
            "tier": wanted,
            "pair": given,
            "tolerance": tolerance,
            "importer": rules.name,
            "ordcorpus": VERSION,
        },
        tuple(notes),
        inputs=tuple(
            file.path for sides in documents.values() for side in sides for file in side.files
        ),
    )


def _documents(given: Path, importers: Sequence[Importer]) -> dict[str, CheckedSource]:
    discovered = find([given], importers, verb="compare")
    if discovered.refused:
        path, reason = next(iter(discovered.refused.items()))
        raise UsageError(f"{path}: " + reason)
    top = user_path(given).resolve()

    def name(source: CheckedSource) -> str:
        path = source.files[0].path.with_suffix("")
        return composed(path.relative_to(top).as_posix() if top in path.parents else path.name)

    return {name(source): source for source in with_partners(list(discovered.importers), importers)}


def _paired_documents(
    a: Path, b: Path, importers: Sequence[Importer], notes: list[str]
) -> dict[str, tuple[CheckedSource, CheckedSource]]:
    first, second = _documents(a, importers), _documents(b, importers)
    if user_path(a).is_file() and user_path(b).is_file():
        [(name, one)], [other] = first.items(), second.values()
        return {name: (one, other)}
    if not first.keys() & second.keys():
        raise UsageError(f"no file in {a} has the name of one in {b}; name two files instead")
    for side, ours, theirs in (("A", first, second), ("B", second, first)):
        if alone := [name for name in ours if name not in theirs]:
            notes.append(f"Left out the files that only {side} has: {listing(alone)}.")
    return {name: (source, second[name]) for name, source in first.items() if name in second}


def _transcriber(versions: list[list[Document]], importer: Importer) -> Transcriber:
    """Both versions are cut alike, by the notation that either shows."""
    _, names = tools_of(importer.definition)
    notations = (notation_of(choose_roles(v, importer.tiers, names), importer) for v in versions)
    return tools_of(as_recognised(importer, next(filter(None, notations), None)).definition)[0]


def _boundaries(tier: Tier) -> set[float]:
    """Where one annotation ends as the next starts, the annotator has set one boundary."""
    return {
        round(time, 6)
        for a in tier.labelled()
        for time, is_measured in ((a.start, a.start_measured), (a.end, a.end_measured))
        if is_measured and time is not None
    }


def _compared(
    a: Tier, b: Tier, tolerance: float, transcriber: Transcriber
) -> tuple[_Tally, list[dict[str, Any]]]:
    def words(tier: Tier) -> list[str]:
        tokens = (
            t for x in tier.annotations for t in transcriber.tokens(x.value, segment=by_script)
        )
        return [token.lc for token in tokens if token.kind in COUNTED_KINDS]

    ours, theirs, reference = _boundaries(a), _boundaries(b), words(a)
    pairs = paired(a, b, tolerance)
    counts = Counter(
        boundaries_a=len(ours),
        boundaries_b=len(theirs),
        matched=matched_boundaries(ours, theirs, tolerance),
        words_a=len(reference),
        word_errors=word_errors(reference, words(b)),
    )
    labels = Counter((label_of(one), label_of(other)) for one, other in pairs)
    return _Tally(counts, labels), list(map(_row, differences(pairs, tolerance)))


def _row(difference: Difference) -> dict[str, Any]:
    row: dict[str, Any] = {"difference": difference.kind}
    for side, annotation in (("b", difference.b), ("a", difference.a)):
        if annotation:
            row |= {"start": annotation.start, "end": annotation.end}
            row |= {f"start_{side}": annotation.start, f"end_{side}": annotation.end}
            row[f"label_{side}"] = annotation.value
    return row
