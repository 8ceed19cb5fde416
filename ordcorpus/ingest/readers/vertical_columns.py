"""Which of a vertical file's columns hold lemmas and parts of speech, if nobody says."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.util.arrays import as_mask

_SAMPLED = 5000


def guess_columns(columns: list[pa.Array]) -> list[str]:
    """Name the columns, given their values on distinct lines. The first holds the words."""
    names = ["word", *(f"column{number}" for number in range(2, len(columns) + 1))]
    rows = np.flatnonzero(as_mask(pc.match_substring_regex(columns[0][:_SAMPLED], r"\pL")))
    if not len(rows):
        return names
    words = columns[0].take(rows)
    others = {n: _Column(column.take(rows), words) for n, column in enumerate(columns) if n}
    lemmas = [n for n, column in others.items() if column.follows_word()]
    lemma = max(lemmas, key=lambda n: others[n].merit_as_lemma(), default=0)
    if lemma:
        names[lemma] = "lemma"
    # Parts of speech are in capitals and stand next to the lemma, as a rule.
    tags = [n for n, column in others.items() if n not in lemmas and column.could_be_tags()]
    if tags:
        names[min(tags, key=lambda n: (not others[n].is_in_capitals(), abs(n - lemma)))] = "pos"
    return names


class _Column:
    def __init__(self, values: pa.Array, words: pa.Array) -> None:
        self._values, self._words = values, words

    def follows_word(self) -> bool:
        """Most lemmas start as their words do. A tag may, but hardly for three letters."""
        stems_agree = self._agreeing(3) >= 0.3 or self._is_japanese()
        return self._agreeing(1) >= 0.5 and stems_agree and not self._shouts()

    def merit_as_lemma(self) -> tuple[bool, float]:
        """A column that always equals the word may be only a copy of it."""
        equal = self._agreeing(None)
        return equal < 1, equal

    def could_be_tags(self) -> bool:
        values = self._values
        return (
            _share(pc.match_substring_regex(values, r"\pL")) >= 0.9
            and pc.mean(pc.utf8_length(values)).as_py() <= 20
            and (len(values) < 500 or 3 * len(values.unique()) < len(values))
        )

    def is_in_capitals(self) -> bool:
        return _share(pc.utf8_is_upper(self._values)) >= 0.5

    def _shouts(self) -> bool:
        """Whether the column is in capitals where the word is not, and is not the word itself."""
        louder = pc.and_not(pc.utf8_is_upper(self._values), pc.utf8_is_upper(self._words))
        return _share(louder) >= 0.5 and self._agreeing(None) < 0.2

    def _is_japanese(self) -> bool:
        return _share(pc.match_substring_regex(self._words, r"\p{Han}|\p{Hiragana}")) >= 0.5

    def _agreeing(self, letters: int | None) -> float:
        """The share of values that have their word's first letters, in either case."""
        value, word = (
            pc.utf8_slice_codeunits(pc.utf8_lower(column), 0, letters)
            for column in (self._values, self._words)
        )
        return _share(pc.equal(value, word))


def _share(flags: pa.Array) -> float:
    return flags.true_count / len(flags)
