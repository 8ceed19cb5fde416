"""Every change of speaker, with its offset. `docs/transitions.md` defines the kinds."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any, NamedTuple

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.counting.bins import grouping_field
from ordcorpus.analyses.counting.groups import Groups
from ordcorpus.analyses.counting.items import spelled
from ordcorpus.analyses.counting.listed_hits import (
    are_among,
    as_hits,
    describe_group,
    token_ranges,
)
from ordcorpus.analyses.framework.definition import Help, TableKind, Topic, analysis
from ordcorpus.analyses.framework.drilldown import (
    Drilldown,
    Options,
    RowKey,
    group_labels,
    listed_fields,
)
from ordcorpus.analyses.speech.speaker_changes import (
    BACKCHANNEL,
    KINDS,
    NO_GAP,
    OVERLAP,
    UNMEASURED,
    SpeakerChanges,
    speaker_changes,
)
from ordcorpus.analyses.speech.talkspurts import Talk, wordless_sounds
from ordcorpus.analyses.speech.time_statistics import summarised
from ordcorpus.analyses.speech.transition_result import TRANSFER, Transitions, drawn
from ordcorpus.errors import UsageError, counted
from ordcorpus.index.regions import Regions
from ordcorpus.index.timeline import MICROSECONDS
from ordcorpus.search.fields import document_rows
from ordcorpus.search.matches import Matches
from ordcorpus.search.plan.names import token_field
from ordcorpus.search.spans.stretches import Stretches, TokenRanges
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.util.arrays import Floats, Ints, Mask, as_arrow, as_table, flat, strings, take

_OPENING_TOKENS = 8
_SUMMARY_KINDS = (*KINDS[:BACKCHANNEL], TRANSFER, *KINDS[BACKCHANNEL:])
_COLUMNS = ("document", "from_speaker", "to_speaker", "start", "offset", "kind", "duration", "text")
_FIGURES = ("median", "mean", "sd", "min", "max")
_MANY_WITHOUT_GAP = 0.2


class _SideField:
    """A field is the incoming talk's or, after from_, that of the talk that had the floor."""

    def __init__(self, subcorpus: Subcorpus, per: str) -> None:
        side = ""
        if not _is_field(subcorpus, per):
            side = next((s for s in ("from_", "to_") if per.startswith(s)), "")
        # Whoever had the floor need not be selected.
        self._groups = groups = Groups(subcorpus.where([]), per.removeprefix(side))
        self._is_of_held, self.labels = side == "from_", groups.labels
        if groups.heading == "speaker":
            side = side or "to_"
        self._side = side

    def numbers(self, scope: Scope, changes: SpeakerChanges) -> Ints:
        cells = self._groups.cells(Scope(scope.segment, None))
        tokens = changes.held.last_tokens if self._is_of_held else changes.incoming.first_tokens
        return cells.groups[cells.regions.last_started(tokens)]

    def columns(self, numbers: Ints) -> dict[str, pa.Array]:
        taken = [] if self._side else [*_COLUMNS[1:], "count", "share", *_FIGURES]
        return {self._side + n: c for n, c in self._groups.column(numbers, taken).items()}


class _Grouping:
    """Each combination of the fields' values has a number, whether or not it occurs."""

    def __init__(self, subcorpus: Subcorpus, per: str | None) -> None:
        is_one = per is not None and token_field(subcorpus.index, per)
        listed = [] if per is None else [per] if is_one else listed_fields(per)
        self._fields = [_SideField(subcorpus, name) for name in listed]
        self._sizes = [max(len(field.labels), 1) for field in self._fields]

    def numbers(self, scope: Scope, changes: SpeakerChanges) -> Ints:
        numbers = np.zeros(len(changes.kinds), np.int64)
        for field, size in zip(self._fields, self._sizes, strict=True):
            numbers = numbers * size + field.numbers(scope, changes)
        return numbers

    def columns(self, numbers: Ints) -> dict[str, pa.Array]:
        each = np.unravel_index(numbers, self._sizes) if self._fields else ()
        columns: dict[str, pa.Array] = {}
        for field, own in zip(self._fields, each, strict=True):
            columns |= field.columns(own)
        return columns

    def are_called(self, numbers: Ints, label: str | None) -> Mask:
        if not self._fields:
            return np.ones(len(numbers), bool)
        return are_among(group_labels(list(self.columns(numbers).values())), [label])


def _is_field(subcorpus: Subcorpus, per: str) -> bool:
    try:
        grouping_field(subcorpus.index, per)
    except UsageError:
        return False
    return True


class _Share(NamedTuple):
    """The changes between known speakers in one segment, and counts for the notes."""

    documents: Ints
    from_speakers: pa.Array
    to_speakers: pa.Array
    starts: Floats
    offsets: Floats
    kinds: Ints
    durations: Floats
    texts: pa.Array
    groups: Ints
    hits: Regions
    without_speaker: int
    wordless_sounds: int


def _share(subcorpus: Subcorpus, scope: Scope, grouping: _Grouping, min_pause: int) -> _Share:
    index, segment = subcorpus.index, scope.segment
    every = speaker_changes(index, scope, min_pause)
    changes = every[every.have_speakers]
    incoming = changes.incoming

    def opening(talk: Talk) -> Stretches:
        return TokenRanges(segment, starts=talk.first_tokens, ends=talk.first_tokens + 1)

    # A hit, like any other, lies in one turn.
    starts = incoming.first_tokens
    ends = np.clip(incoming.last_tokens + 1, starts + 1, scope.turns.ends_at(starts))
    seconds = (incoming.highs - incoming.lows) / MICROSECONDS
    return _Share(
        document_rows(index, segment)[incoming.documents],
        opening(changes.held).speaker_codes(),
        opening(incoming).speaker_codes(),
        opening(incoming).start_times,
        changes.offsets,
        changes.kinds,
        np.where(incoming.ends_measured, seconds, np.nan),
        spelled(subcorpus, segment, Regions(starts, np.minimum(ends, starts + _OPENING_TOKENS))),
        grouping.numbers(scope, changes),
        Regions(starts, ends),
        int((~every.have_speakers).sum()),
        wordless_sounds(index, scope),
    )


def _row_hits(subcorpus: Subcorpus, row: RowKey, *, per: str | None, min_pause: int) -> Matches:
    grouping = _Grouping(subcorpus, per)
    names = flat(subcorpus.index.catalogue.documents["name"])

    def are_counted(share: _Share) -> Mask:
        if "start" in row:
            fits = are_among(as_arrow(share.starts), [row.label("start")])
            fits &= share.kinds != UNMEASURED
            fits &= are_among(share.to_speakers, [row.label("to_speaker")])
            return fits & are_among(names, [row.label("document")])[share.documents]
        kinds = KINDS[:BACKCHANNEL] if row.text("kind") == TRANSFER else [row.text("kind")]
        fits = np.isin(KINDS, kinds)[share.kinds]
        return fits & grouping.are_called(share.groups, row.label("group"))

    def find(scope: Scope) -> Stretches:
        share = _share(subcorpus, scope, grouping, min_pause)
        hits = share.hits[are_counted(share)]
        return token_ranges(scope, hits.starts, hits.ends)

    return as_hits(subcorpus, "changes of speaker", find)


def _describe(row: RowKey, options: Options) -> str:
    if "start" in row:
        return f"the {row.text('kind')} at {row.text('start')} s of {row.text('document')}"
    return f"the kind {row.text('kind')}{describe_group(row, options)}"


@analysis(
    topic=Topic.SPEECH,
    gives=TableKind.NUMBERS,
    runs_unasked=True,
    last_needed_column="kind",
    drilldown=Drilldown(
        _row_hits,
        _describe,
        ("document", "to_speaker", "start", "kind"),
        group_column=lambda _: 0,
        sides=("summary",),
        counts=("count", "offset"),
    ),
)
def transitions(
    subcorpus: Subcorpus,
    *,
    per: Annotated[
        str | None,
        Help("Group by fields of the next speaker, or of the last: from_gender,to_gender."),
    ] = None,
    min_pause: Annotated[
        int, Help("The milliseconds of silence that break one speaker's talk.", 1, 3_600_000)
    ] = 180,
) -> Transitions:
    """List every change of speaker as a gap, an overlap or a backchannel, with its offset.

    The offset is in seconds, and negative in overlap. The side table `summary` has each kind's
    count, share and median.

    Example:
        >>> changes = corpus.where(document="ordS03-02").transitions()
        >>> [(row["from_speaker"], row["to_speaker"], row["kind"]) for row in changes.head(1)]
        [('S03', 'F6', 'gap')]
    """
    grouping = _Grouping(subcorpus, per)
    shares = list(subcorpus.map(lambda scope: _share(subcorpus, scope, grouping, min_pause)))

    def numbers(name: str, kind: type) -> Any:
        return np.concatenate([np.empty(0, kind), *(getattr(share, name) for share in shares)])

    documents = numbers("documents", int)
    order = np.argsort(documents, kind="stable")

    def texts(name: str) -> pa.Array:
        return take(flat(pa.chunked_array([getattr(s, name) for s in shares], "string")), order)

    kinds, groups = (numbers(name, int)[order] for name in ("kinds", "groups"))
    starts, offsets, durations = (
        numbers(name, float)[order] for name in ("starts", "offsets", "durations")
    )
    cells = (
        take(subcorpus.index.catalogue.documents["name"], documents[order]),
        texts("from_speakers"),
        texts("to_speakers"),
        starts,
        offsets,
        take(strings(KINDS), kinds),
        as_arrow(durations, mask=np.isnan(durations)),
        texts("texts"),
    )
    table = as_table(dict(zip(_COLUMNS, cells, strict=True)) | grouping.columns(groups))
    table = table.filter(as_arrow(kinds != UNMEASURED))
    summary, where = _summary(grouping, groups, kinds, offsets), list(map(str, subcorpus.filters))
    return Transitions(
        table,
        tables={"summary": summary},
        side_drawings={"summary": partial(drawn, table, summary, where)},
        notes=tuple(_notes(shares, kinds)),
    )


def _summary(grouping: _Grouping, groups: Ints, kinds: Ints, offsets: Floats) -> pa.Table:
    """Shares and figures are those of transfers. A backchannel transfers nothing."""
    present, groups = np.unique(groups, return_inverse=True)
    width, total = len(_SUMMARY_KINDS), _SUMMARY_KINDS.index(TRANSFER)
    size, transfers = width * len(present), kinds < total
    own_cells = width * groups + kinds + ~transfers
    cells = np.append(own_cells[transfers], width * groups[transfers] + total)
    figures = summarised(cells, np.tile(offsets[transfers], 2), size)
    counts = np.bincount(np.append(cells, own_cells[~transfers]), minlength=size)

    def of_group(kind: str) -> Ints:
        return counts[_SUMMARY_KINDS.index(kind) :: width].repeat(width)

    # Where overlaps are marked but not timed, a share would say that nobody overlaps.
    are_hidden = (of_group(KINDS[UNMEASURED]) > 0) & (of_group(KINDS[OVERLAP]) == 0)
    rows, totals = np.arange(size) % width, of_group(TRANSFER)
    has_no_share = (rows > total) | (totals == 0) | are_hidden
    columns = {
        "kind": take(strings(_SUMMARY_KINDS), rows),
        "count": counts,
        "share": as_arrow(counts / np.maximum(totals, 1), mask=has_no_share),
    }
    named = grouping.columns(present.repeat(width))
    return as_table(named | columns | {name: figures[name] for name in _FIGURES})


def _notes(shares: list[_Share], kinds: Ints) -> Iterator[str]:
    counts = np.bincount(kinds, minlength=len(KINDS)).tolist()
    listed = len(kinds) - counts[UNMEASURED]
    if counts[UNMEASURED]:
        yield (
            f"Left out: {counted(counts[UNMEASURED], 'change')} of speaker without measured times, "
            "as in a phrase that speakers share, or beside a pause that is only marked."
        )
    if unknown := sum(share.without_speaker for share in shares):
        yield f"Left out: {counted(unknown, 'possible change')} from or to an unknown speaker."
    if counts[NO_GAP] > _MANY_WITHOUT_GAP * listed:
        yield (
            f"In {counts[NO_GAP]:,} of {counted(listed, 'change')}, one annotation ends just where "
            "the next starts. If they were cut that way, their edges are not those of the talk."
        )
    if listed and (sounds := sum(share.wordless_sounds for share in shares)):
        yield f"Taken for silence: {counted(sounds, 'annotation')} with only noises or comments."
    if not (len(kinds) or unknown):
        yield "No change of speaker was found. It takes a timed transcript with two speakers in it."
