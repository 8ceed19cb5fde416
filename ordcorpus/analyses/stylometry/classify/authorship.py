"""Whether texts are by one author, when nobody else is a candidate."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, get_args

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.framework.definition import Help, Topic, analysis
from ordcorpus.analyses.stylometry import options
from ordcorpus.analyses.stylometry.features.extraction import Extraction, FeatureOptions
from ordcorpus.analyses.stylometry.features.feature_table import Classes, TextMetadata
from ordcorpus.analyses.stylometry.features.ngrams import character_ngrams
from ordcorpus.analyses.stylometry.labels import labelled
from ordcorpus.errors import UsageError, counted, listing, log, suggestion
from ordcorpus.messages import advise
from ordcorpus.results.result import BARS, Result
from ordcorpus.search.subcorpus import Subcorpus, threaded
from ordcorpus.stats.multivariate.verification import (
    FEWEST_CONTROLS,
    PIECE,
    Verdict,
    entropic_distances,
    lies_below,
    ngram_distances,
    verdict,
    vote,
)
from ordcorpus.util.arrays import Floats, Ints, Mask, strings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FEWEST_KNOWN, _ENOUGH_KNOWN = 3, 8
_LEAST_SAMPLE, _LARGEST_SAMPLE = 5000, 30_000
_MANY_PIECES, _MOST_PIECES = 50_000, 3_000_000


class Verification(Result):
    def plot(self, *, top: int = BARS) -> "Figure":
        """Each text by its mean distances from the known works; `top` texts are named."""
        from ordcorpus.analyses.stylometry.classify.plots import verification_plot

        return verification_plot(self.table, self.provenance, top)


@analysis(topic=Topic.STYLE)
def authorship(
    subcorpus: Subcorpus,
    author: Annotated[str, Help("The author in question, as the label spells the name.")],
    *,
    label: Annotated[str, Help("The field that names the authors.", metavar="FIELD")] = "author",
    unknown: options.Unknown = (),
    characters: Annotated[int, Help("Compare runs of so many characters.", least=1, most=10)] = 2,
    sample: Annotated[
        int | None,
        Help("Compare so many characters from each text's start.", least=2 * PIECE),
    ] = None,
    whole: Annotated[bool, Help("Compare whole texts, though length sways the distances.")] = False,
    latin: Annotated[bool, Help("Read v as u.")] = False,
    per: options.RowField = "document",
    replace: options.Replace = None,
    drop_dialogue: options.DropDialogue = False,
) -> Verification:
    """Accept or reject each text as AUTHOR's, by how near it lies to that author's works.

    The known works and other authors' texts are judged too, which shows how often the test errs.

    Example:
        >>> verdicts = corpus.authorship("en", label="language", characters=1)
        >>> {row["label"] for row in verdicts if row["verdict"] == "accepted"}
        {'en'}
    """
    if whole and sample:
        raise UsageError("give either sample or whole")
    source = Extraction(
        subcorpus, FeatureOptions(per, replace=replace, drop_dialogue=drop_dialogue)
    )
    classes, notes = labelled(source, label, unknown)
    candidate = _number_of(author, classes, label)
    source.check_spelled()
    spelled = [text.replace("v", "u") if latin else text for text in source.words.texts()]
    lengths = np.array(list(map(len, spelled)))
    if not (whole or sample):
        sample = _usual_sample(lengths, classes.codes == candidate, classes.codes < 0)
    long_enough = lengths >= (sample or 2 * PIECE)
    rows = np.flatnonzero(long_enough)
    known = np.flatnonzero(classes.codes[rows] == candidate)
    if len(known) < _FEWEST_KNOWN:
        raise UsageError(
            f"the vote needs {_FEWEST_KNOWN} known works of {sample or 2 * PIECE:,} characters or "
            f"more, and {classes.names[candidate]} has {len(known)}"
        )
    samples = [spelled[row][:sample] for row in rows]
    distances = _distances(samples, known, characters, subcorpus.threads)
    votes = _Votes(source.texts, classes, candidate, rows, known, distances)
    if sample:
        notes.append(f"Compared the first {sample:,} characters of each text.")
    if not long_enough.all():
        notes.append(f"Too short to judge: {listing(source.texts[~long_enough].names)}.")
    tables = {"summary": votes.summary(), "distances": votes.pairs()}
    notes += (*votes.notes(), advise("Side tables, for {table}: ") + f"{listing(tables)}.")
    provenance = {
        "author": classes.names[candidate],
        "sample": sample,
        "zlib": zlib.ZLIB_RUNTIME_VERSION,
    }
    return Verification(votes.main(), tables, provenance, (*source.notes, *notes))


def _number_of(author: str, classes: Classes, label: str) -> int:
    folded = [name.casefold() for name in classes.names]
    if author in classes.names:
        return classes.names.index(author)
    if author.casefold() in folded:
        return folded.index(author.casefold())
    raise UsageError(f'no text has the {label} "{author}". {suggestion(author, classes.names)}')


def _usual_sample(lengths: Ints, known: Mask, unlabelled: Mask) -> int:
    """As long as the shortest text that matters, which a scrap does not."""
    mattering = lengths[(known | unlabelled) & (lengths >= _LEAST_SAMPLE)]
    if np.count_nonzero(lengths[known] >= _LEAST_SAMPLE) < _FEWEST_KNOWN:
        mattering = lengths[(known | unlabelled) & (lengths >= 2 * PIECE)]
    return int(mattering.min(initial=_LARGEST_SAMPLE)) if len(mattering) else 2 * PIECE


def _distances(texts: list[str], known: Ints, characters: int, threads: int) -> dict[str, Floats]:
    encoded = [text.encode() for text in texts]
    pieces = np.array([len(text) // (2 * PIECE) for text in encoded])
    work = pieces.sum() * len(known) + pieces[known].sum() * (len(texts) - len(known))
    if work > _MOST_PIECES:
        raise UsageError(
            f"comparing {len(texts):,} texts with {len(known):,} known works takes over "
            f"{_MOST_PIECES:,} compressions; "
            + advise("give a smaller {sample}, or fewer texts with {where}")
        )
    if work > _MANY_PIECES:
        log.warning("Compressing %s; a smaller sample is quicker.", counted(int(work), "piece"))
    cells = character_ngrams(texts, characters).counts
    counts = cells.rows, cells.items, cells.counts
    return {
        "ngram": np.column_stack([ngram_distances(*counts, len(texts), to) for to in known]),
        "entropic": entropic_distances(
            encoded, known, lambda work, rows: threaded(work, list(rows), threads)
        ),
    }


@dataclass
class _Votes:
    texts: TextMetadata
    classes: Classes
    author: int
    rows: Ints
    """Those that are long enough, and so have a row of distances."""
    known: Ints
    """The author's, by their places in `rows`."""
    distances: dict[str, Floats]

    def __post_init__(self) -> None:
        self._voters = np.arange(len(self.rows))[:, None] != self.known
        self._voters[self._voters.sum(axis=1) < _FEWEST_KNOWN] = False
        self._measured = {name: self._voted(matrix) for name, matrix in self.distances.items()}
        self._verdicts = {
            name: [None if np.isnan(index) else verdict(index) for index in measures[0]]
            for name, measures in self._measured.items()
        }
        pairs = zip(*self._verdicts.values(), strict=True)
        self._verdicts["vote"] = [one if one == other else "doubtful" for one, other in pairs]
        codes = self.classes.codes
        self._groups = np.where(
            codes == self.author, "known", np.where(codes < 0, "disputed", "other")
        )
        self._verdicts["verdict"] = self._checked(self._verdicts["vote"])

    def _checked(self, votes: list[Verdict | None]) -> list[Verdict | None]:
        """The vote looks at one author alone, so it accepts much by any who writes alike."""
        means = np.column_stack([mean for _, _, mean in self._measured.values()])
        judged, checked = ~np.isnan(means).any(axis=1), list(votes)
        for said, group, sign in ("accepted", "other", 1), ("rejected", "known", -1):
            controls = np.flatnonzero(judged & (self._groups == group))
            for row in (row for row, cast in enumerate(votes) if cast == said):
                if not lies_below(sign * means[row], sign * means[controls[controls != row]]):
                    checked[row] = "doubtful"
        return checked

    def _voted(self, distances: Floats) -> Floats:
        """Each text's index, limit and mean distance. A known work has no vote on itself."""
        measures = np.full((3, len(self.texts)), np.nan)
        for row, to_known, voters in zip(self.rows, distances, self._voters, strict=True):
            if voters.any():
                among = distances[np.ix_(self.known[voters], voters)]
                measures[:, row] = *vote(to_known[voters], among), to_known[voters].mean()
        return measures

    def main(self) -> pa.Table:
        codes = self.classes.codes
        columns: dict[str, Any] = {
            "label": strings(self.classes.names).take(pa.array(codes, mask=codes < 0)),
            "group": self._groups,
            "verdict": strings(self._verdicts["verdict"]),
            "vote": strings(self._verdicts["vote"]),
        }
        for name, (index, _, _) in self._measured.items():
            columns[f"{name}_index"] = pa.array(index, from_pandas=True)
            columns[f"{name}_verdict"] = strings(self._verdicts[name])
        for name, (_, limit, mean) in self._measured.items():
            columns[f"{name}_mean"] = pa.array(mean, from_pandas=True)
            columns[f"{name}_limit"] = pa.array(limit, from_pandas=True)
        order = np.lexsort((codes != self.author, codes >= 0))
        return self.texts.keyed(columns).take(order)

    def pairs(self) -> pa.Table:
        judged, voters = np.nonzero(self._voters)
        rows = self.rows[judged]
        columns = {"known_work": strings(self.texts.names).take(self.rows[self.known[voters]])}
        for name, distances in self.distances.items():
            apart = columns[f"{name}_distance"] = distances[judged, voters]
            columns[f"{name}_within"] = apart <= self._measured[name][1][rows]
        return self.texts.keyed(columns, rows)

    def _counts(self, group: str, test: str) -> dict[str, int]:
        verdicts = [self._verdicts[test][row] for row in np.flatnonzero(self._groups == group)]
        return {name: verdicts.count(name) for name in get_args(Verdict)}

    def summary(self) -> pa.Table:
        return pa.Table.from_pylist(
            [
                {"group": group, "test": test, **self._counts(group, test)}
                for group in ("disputed", "known", "other")
                for test in self._verdicts
            ]
        )

    def notes(self) -> Iterator[str]:
        for group, who in (("known", "known work"), ("other", "other authors' text")):
            counts = self._counts(group, "verdict")
            if total := sum(counts.values()):
                said = ", ".join(f"{number:,} {name}" for name, number in counts.items())
                yield f"Of {counted(total, who)}: {said}."
        others = self._counts("other", "vote")
        if (total := sum(others.values())) < FEWEST_CONTROLS:
            yield (
                f"To accept a text takes {FEWEST_CONTROLS} texts by other authors to compare it "
                "with; add some of the same genre. The column vote is unchecked."
            )
        elif 5 * others["accepted"] > total:
            yield (
                f"The vote alone accepts {others['accepted']:,} of the {total:,} texts by others, "
                "so these distances hardly tell the authors apart; try classify."
            )
        if len(self.known) < _ENOUGH_KNOWN:
            yield f"With only {len(self.known)} known works, one vote can change a verdict."
