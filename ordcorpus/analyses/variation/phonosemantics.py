"""How Russian words and texts sound, by a user's ratings of sounds (Zhuravlev 1974)."""

from collections.abc import Sequence
from os import PathLike
from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.groups import Groups
from ordcorpus.analyses.counting.items import Items
from ordcorpus.analyses.counting.listed_hits import tokens_of
from ordcorpus.analyses.counting.ranking import best_first, scores
from ordcorpus.analyses.counting.word_counts import Cutoffs, count_words
from ordcorpus.analyses.framework.columns import Columns
from ordcorpus.analyses.framework.definition import (
    Help,
    InputSource,
    Per,
    TableKind,
    Topic,
    analysis,
)
from ordcorpus.analyses.framework.drilldown import Drilldown, RowKey
from ordcorpus.analyses.framework.table_input import InputTable, table
from ordcorpus.analyses.variation.sound_letters import ACUTE, Ratings, Scored
from ordcorpus.analyses.variation.sound_result import SoundScores
from ordcorpus.errors import UsageError, counted, listing
from ordcorpus.language.counting_forms import counting_forms
from ordcorpus.messages import advise
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.arrays import Floats, Ints, as_numpy, scalar, take

_WORD_NAMES = ("word", "item", "lemma", "слово")


def _row_hits(subcorpus: Subcorpus, row: RowKey, **_: object) -> Matches:
    items = Items(subcorpus, "word")
    spellings = _with_stress(subcorpus.index.measured_values("word"))
    alike = items.vocabulary.values.filter(pc.equal(spellings, scalar(row.text("word"))))
    return tokens_of(items, *alike.to_pylist())


@analysis(
    drilldown=Drilldown(
        _row_hits,
        lambda row, _: f"the word “{row.text('word')}”",
        ("word",),
        sides=("words",),
        has_main_table=False,
    ),
    topic=Topic.VARIATION,
    gives=(TableKind.SCORES, TableKind.WORDS, TableKind.FEATURE_MATRIX),
    takes=(TableKind.FREQUENCIES, TableKind.WORDS, TableKind.SENSES),
    upload="ratings",
)
def phonosemantics(
    subject: Subcorpus | InputTable,
    *,
    ratings: Annotated[
        InputSource, Help("Your table of ratings for Russian sound-letters.")
    ] = None,
    per: Per = None,
    scale: Annotated[Sequence[str], Help("Give only this scale.")] = (),
    top: Annotated[int, Help("Score so many of a corpus's words in the side table.")] = 1000,
) -> SoundScores:
    """Score Russian texts, or a table's words, on scales such as good–bad, by their sounds.

    Example:
        >>> ratings = {"letter": ["м", "а"], "frequency": [0.1, 0.1], "good": [2, 1]}
        >>> ordcorpus.table({**ratings, "stressed_frequency": [None, 0.1]}).save("ratings.csv")
        >>> [word] = ordcorpus.table({"word": ["мам"]}).phonosemantics(ratings="ratings.csv")
        >>> round(word["good"], 2)
        1.71
    """
    if not isinstance(ratings, str | PathLike):
        raise UsageError(
            advise(
                "name a table of ratings with {ratings}. None comes with ordcorpus, since the "
                "published one is in copyright; the manual's page on variation shows the layout."
            )
        )
    sheet = InputTable(table(ratings))
    rated = Ratings.of(sheet)
    chosen = list(map(rated.scale_named, scale)) or list(range(len(rated.scales)))

    def with_scales(columns: dict[str, object], values: Floats) -> pa.Table:
        names = {scale: rated.scales[scale] for scale in chosen}
        headings = {scale: f"{n}_score" if n in columns else n for scale, n in names.items()}
        return pa.table(columns | {n: scores(values[:, scale]) for scale, n in headings.items()})

    def word_table(columns: dict[str, object], scored: Scored, rows: Ints) -> pa.Table:
        stress = np.where(scored.has_stress[rows], "known", "unknown")
        unscored = np.isnan(scored.scores[rows, 0])
        return with_scales(
            columns | {"stress": pa.array(stress, mask=unscored)}, scored.scores[rows]
        )

    if isinstance(subject, InputTable):
        if per:
            raise UsageError("per needs a corpus, and this is a table")
        listed = Columns(subject, may_be_empty=True)
        words = listed.strings(listed.find(*_WORD_NAMES) or subject.table.schema[0].name)
        scored = rated.score(_with_stress(words))
        uses, tables = np.ones(len(words), np.int64), {}
        main = word_table({"word": words}, scored, np.arange(len(words)))
    else:
        items, groups = Items(subject, "word"), Groups(subject, per or "document")
        counts, _, sizes = count_words(items, groups, Cutoffs(1, None, None, False))
        codes, numbers = np.unique(counts.items, return_inverse=True)
        spellings = _with_stress(
            take(subject.index.measured_values("word"), items.vocabulary.order[codes])
        )
        words = spellings.unique().sort()
        numbers = as_numpy(pc.index_in(spellings, words))[numbers]
        uses = np.bincount(numbers, counts.frequencies).astype(np.int64)
        scored = rated.score(words)
        used, means = _means(counts.groups, numbers, counts.frequencies, len(groups), scored.scores)
        totals = {"words": sizes, "scored": used}
        main = with_scales(groups.column(np.arange(len(groups)), list(totals)) | totals, means)
        rows = best_first(uses, top)
        columns = {"word": words.take(rows), "frequency": uses[rows]}
        tables = {"words": word_table(columns, scored, rows)}
    first = main.column_names[-len(set(chosen))]
    notes = (*sheet.notes, *_notes(scored, uses))
    return SoundScores(main, tables, notes=notes, plotted_scale=first)


def _with_stress(words: pa.Array) -> pa.Array:
    """Counting forms, except that a stress accent stays."""
    words = words.fill_null("")
    is_stressed = pc.match_substring(words, ACUTE)
    return pc.if_else(is_stressed, pc.utf8_lower(words), counting_forms(words))


def _means(
    groups: Ints, words: Ints, counts: Ints, size: int, values: Floats
) -> tuple[Ints, Floats]:
    """Each group's number of scored tokens, and the mean of their scores."""
    from scipy.sparse import csr_array

    counts = counts * ~np.isnan(values[words, 0])
    texts = csr_array((counts, (groups, words)), shape=(size, len(values)))
    used = texts.sum(axis=1)
    with np.errstate(invalid="ignore"):
        return used, (texts @ np.nan_to_num(values)) / used[:, None]


def _notes(scored: Scored, uses: Ints) -> list[str]:
    unscored, notes = np.isnan(scored.scores[:, 0]), []
    if lost := int(uses[unscored].sum()):
        lacking = f", or need a rating of {listing(scored.unrated)}" if scored.unrated else ""
        cause = f"they are not single Russian words{lacking}"
        notes.append(f"No score for {counted(lost, 'word')}: {cause}.")
    if unstressed := int(uses[~unscored & ~scored.has_stress].sum()):
        notes.append(
            f"Scored with no vowel stressed: {counted(unstressed, 'word')}. "
            "Mark the stress as in молоко́ or молоко'."
        )
    return notes
