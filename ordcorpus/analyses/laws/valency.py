"""How many valency frames verbs have, and how long the verbs are."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.counting.grouped_tokens import GroupedRegions, GroupedTokens, table_of
from ordcorpus.analyses.counting.listed_hits import describe_group
from ordcorpus.analyses.counting.token_hits import are_in_group, first_tokens, tokens_counted
from ordcorpus.analyses.framework.columns import Columns
from ordcorpus.analyses.framework.definition import (
    Help,
    MinFrequency,
    Per,
    TableKind,
    Topic,
    analysis,
)
from ordcorpus.analyses.framework.drilldown import Drilldown, Options, RowKey
from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.analyses.laws.corpus_word_length import CorpusWordMeasurer
from ordcorpus.analyses.laws.distributions import filled_in
from ordcorpus.analyses.laws.points import PointsTable
from ordcorpus.analyses.laws.valency_frames import COMPLEMENTS, Frames
from ordcorpus.analyses.laws.word_length import (
    Lang,
    LanguageOptions,
    LanguageVariant,
    OwnRules,
    Unit,
    WordMeasurer,
)
from ordcorpus.errors import counted
from ordcorpus.language.syllables import UNMEASURED
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.stats.lexical.lengths import ratio
from ordcorpus.util.arrays import Ints, Mask, strings
from ordcorpus.util.tally import group_numbers, tally


class _Verbs(NamedTuple):
    """A row for each verb of each group."""

    groups: Ints
    verbs: list[str]
    frames: Ints
    lengths: Ints


def _row_hits(subject: Subcorpus | Matches, row: RowKey, **options: Any) -> Matches:
    """A frame's tokens; the first token of each of a verb's frames; or that of each verb."""
    texts = GroupedTokens(subject, options["per"])
    frames = Frames(texts, options["relations"], options["pos"])
    if "frame" in row:
        wanted = {(row.text("verb"), row.text("frame")): 0}
        return tokens_counted(texts, row, "frames", lambda p: frames.numbered(p, wanted) == 0)
    in_row = are_in_group(texts, row)
    listed = [
        (v, f) for group, v, f, _ in frames.counted(options["min_frequency"]) if in_row[group]
    ]
    if "verb" in row:
        wanted = {pair: n for n, pair in enumerate(listed) if pair[0] == row.text("verb")}
    else:
        sizes = Counter(verb for verb, _ in listed)
        verbs = {verb: n for n, verb in enumerate(sizes) if sizes[verb] == row.number("frames")}
        wanted = {pair: verbs[pair[0]] for pair in listed if pair[0] in verbs}

    def types(piece: GroupedRegions) -> tuple[Mask, list[Ints]]:
        numbers = frames.numbered(piece, wanted)
        return numbers >= 0, [numbers]

    return first_tokens(texts, row, "frames", types)


def _describe(row: RowKey, options: Options) -> str:
    if "frame" in row:
        what = f"“{row.text('verb')}” with the frame “{row.text('frame')}”"
    elif "verb" in row:
        what = f"each frame of “{row.text('verb')}”"
    else:
        what = f"each verb with {counted(row.number('frames'), 'frame')}"
    return what + describe_group(row, options)


@analysis(
    topic=Topic.LAWS,
    gives=TableKind.NUMBERS,
    drilldown=Drilldown(
        _row_hits,
        _describe,
        ("verb", "frame", "frames"),
        group_is_first=True,
        sides=("frames", "verbs"),
        counts=("frequency", "verbs", "frames"),
    ),
)
def valency(
    subject: Subcorpus | Matches | InputTable,
    *,
    relations: Annotated[
        str, Help("The dependents that make up a frame, separated by commas, or all.")
    ] = COMPLEMENTS,
    pos: Annotated[str, Help("The part of speech whose frames are counted.")] = "VERB",
    per: Per = None,
    min_frequency: MinFrequency = 1,
    unit: Unit = "syllables",
    lang: Lang = None,
    variant: LanguageVariant = None,
    rules: OwnRules = None,
) -> PointsTable:
    """Count the verbs with each number of frames, in a treebank or a lexicon.

    Example:
        >>> lexicon = {"verb": ["дать", "дать", "спать"], "frame": ["A", "A B", "A"]}
        >>> valencies = ordcorpus.table(lexicon).valency(lang="ru")
        >>> {row["frames"]: row["verbs"] for row in valencies}
        {1: 1, 2: 1}
    """
    language, tables = LanguageOptions(lang, variant, rules), {}
    if isinstance(subject, InputTable):
        columns = Columns(subject)
        groups, labels = columns.groups(per)
        valencies = _in_lexicon(columns, groups, unit, language)

        def table(groups: Ints, cells: dict[str, object]) -> pa.Table:
            return table_of({name: column.take(groups) for name, column in labels.items()} | cells)

    else:
        texts = GroupedTokens(subject, per)
        frames = Frames(texts, relations, pos).counted(min_frequency)
        numbers = Counter((group, verb) for group, verb, _, _ in frames)
        verbs = [verb for _, verb in numbers]
        lengths = CorpusWordMeasurer(texts, unit, language, "lemma").lengths(strings(verbs))
        valencies = _Verbs(_ints(g for g, _ in numbers), verbs, _ints(numbers.values()), lengths)
        table = texts.table  # type: ignore[assignment]
        listed = {"verb": [r[1] for r in frames], "frame": [r[2] for r in frames]}
        tables["frames"] = table(
            _ints(r[0] for r in frames), {**listed, "frequency": _ints(r[3] for r in frames)}
        )
    known = valencies.lengths != UNMEASURED
    keys = [valencies.groups[known], valencies.frames[known]]
    classes = tally(keys)
    means = ratio(np.bincount(group_numbers(keys), valencies.lengths[known]), classes.counts)
    tables["lengths"] = table(
        classes.keys[0], {"frames": classes.keys[1], "mean_length": means, "verbs": classes.counts}
    )
    order = np.lexsort((-valencies.frames, valencies.groups))
    each = {
        "verb": strings(valencies.verbs).take(order),
        "frames": valencies.frames[order],
        "length": pa.array(valencies.lengths[order], mask=~known[order]),
    }
    tables["verbs"] = table(valencies.groups[order], each)
    groups, sizes, counts = filled_in(
        valencies.groups, valencies.frames, np.ones_like(valencies.frames)
    )
    note = f"Left out of the lengths: {counted(int((~known).sum()), 'verb')} of unknown length."
    main = table(groups, {"frames": sizes, "verbs": counts})
    return PointsTable(main, tables, notes=() if known.all() else (note,), x="frames", y="verbs")


def _in_lexicon(columns: Columns, groups: Ints, unit: str, language: LanguageOptions) -> _Verbs:
    """It has a row for each frame or, with their number, for each verb."""
    keys = list(zip(groups.tolist(), columns.texts(columns.needed("verb", "lemma")), strict=True))
    name = columns.needed("frame", "frames")
    firsts = {key: row for row, key in reversed(list(enumerate(keys)))}
    rows = sorted(firsts.values())
    if name == columns.find("frames"):
        if repeats := [row for row, key in enumerate(keys) if firsts[key] != row]:
            row = repeats[0]
            raise columns.wrong(row, keys[row][1], "is listed twice with a number of frames")
        frames = columns.counts(name)
    else:
        numbers = Counter(key for key, _ in set(zip(keys, columns.texts(name), strict=True)))
        frames = _ints(numbers[keys[row]] for row in rows)
    verbs = [keys[row][1] for row in rows]
    if given := columns.find("length"):
        lengths = columns.counts(given, empty=UNMEASURED)[rows]
    else:
        lengths = WordMeasurer(unit, language, {}).lengths(strings(verbs))
    return _Verbs(groups[rows], verbs, frames, lengths)


def _ints(values: Iterable[int]) -> Ints:
    return np.fromiter(values, np.int64)
