"""Which of a vertical file's columns hold lemmas and parts of speech, if nobody says."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.model.arrays import as_mask

_SAMPLED = 5000


def guess_columns(columns: list[pa.Array]) -> list[str]:
    """Name the columns, given their values on distinct lines. The first holds the words."""
    names = ["word", *(f"column{number}" for number in range(2, len(columns) + 1))]
    rows = np.flatnonzero(as_mask(pc.match_substring_regex(columns[0][:_SAMPLED], r"\pL")))
    if not len(rows):
        return names
    sample = [column.take(rows) for column in columns]

    def share(flags: pa.Array) -> float:
        return flags.true_count / len(rows)

    def start(column: pa.Array) -> pa.Array:
        return pc.utf8_slice_codeunits(pc.utf8_lower(column), 0, 1)

    # A lemma starts as its word does. A column that always equals the word is only a copy of it.
    likeness = {
        number: (
            share(pc.equal(start(sample[number]), start(sample[0]))) >= 0.5,
            share(pc.not_equal(pc.utf8_lower(sample[number]), pc.utf8_lower(sample[0]))) > 0,
        )
        for number in range(1, len(columns))
    }
    lemma = max((n for n in likeness if likeness[n][0]), key=likeness.__getitem__, default=None)
    if lemma:
        names[lemma] = "lemma"
    # Parts of speech have letters, are short, and stand next to the lemma as a rule.
    tags = [
        number
        for number in likeness
        if not likeness[number][0]
        and share(pc.match_substring_regex(sample[number], r"\pL")) >= 0.9
        and pc.mean(pc.utf8_length(sample[number])).as_py() <= 20
        and (len(rows) < 500 or 3 * len(sample[number].unique()) < len(rows))
    ]
    if tags:
        names[min(tags, key=lambda number: abs(number - (lemma or 0)))] = "pos"
    return names
