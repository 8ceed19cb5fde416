"""From a subcorpus and a recipe to the table of features."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from ordcorpus.analyses.framework.definition import InputSource
from ordcorpus.analyses.stylometry.features.counts import USUAL_CULLING, ChosenFeatures
from ordcorpus.analyses.stylometry.features.feature_names import CHARACTERS, SPACE, Feature
from ordcorpus.analyses.stylometry.features.feature_table import FeatureTable, TextMetadata
from ordcorpus.analyses.stylometry.features.lists import read_feature_set, read_replacements
from ordcorpus.analyses.stylometry.features.named import NamedFeatures
from ordcorpus.analyses.stylometry.features.narration import Narration
from ordcorpus.analyses.stylometry.features.ngrams import Ngrams, character_ngrams, word_ngrams
from ordcorpus.analyses.stylometry.features.rows import FeatureRows
from ordcorpus.analyses.stylometry.features.words import CodedWords
from ordcorpus.analyses.stylometry.options import USUAL_TOP
from ordcorpus.errors import UsageError, counted
from ordcorpus.language.words import SPELLINGS
from ordcorpus.messages import advise
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.arrays import NO_INTS, Floats, Ints, Mask

MOST_LETTERS = 200_000_000


@dataclass(frozen=True)
class FeatureOptions:
    """The options of `features` that say what the rows and the columns are."""

    per: str = "document"
    fragment: int | None = None
    by: str = "lc"
    length: int = 1
    characters: int | None = None
    top: int | None = None
    culling: float | None = None
    feature: Sequence[str] = ()
    feature_set: InputSource = None
    replace: InputSource = None
    drop_dialogue: bool = False
    all_tokens: bool = False
    lang: str | None = None

    @property
    def commonest(self) -> int:
        """How many of the commonest words or n-grams are wanted."""
        if self.top is not None:
            return self.top
        is_implied = self.characters or self.length > 1 or self.culling is not None
        return USUAL_TOP if is_implied or not (self.feature or self.feature_set) else 0


class Extraction:
    def __init__(self, subcorpus: Subcorpus, recipe: FeatureOptions) -> None:
        if recipe.characters and recipe.length > 1:
            raise UsageError("length is for runs of words and characters for runs of characters")
        subcorpus.index.vocabulary(recipe.by)
        self.recipe, self.notes = recipe, list[str]()
        replacements = read_replacements(recipe.replace, self.notes) if recipe.replace else {}
        self._listed = (
            read_feature_set(recipe.feature_set, self.notes) if recipe.feature_set else []
        )
        if recipe.drop_dialogue:
            whole, subcorpus = subcorpus.size[1], Narration(subcorpus)
            dropped = counted(whole - subcorpus.size[1], "word")
            self.notes.append(f"Left out as dialogue: {dropped} of {whole:,}.")
        rows = self.rows = FeatureRows(subcorpus, recipe.per, recipe.fragment)

        @cache
        def words(by: str) -> CodedWords:
            applied = replacements if by == recipe.by else None
            return CodedWords(rows, by, all_tokens=recipe.all_tokens, replacements=applied)

        self._words_by, self.words = words, words(recipe.by)
        self.notes += (*rows.notes, *self.words.notes())

    @cached_property
    def texts(self) -> TextMetadata:
        return self.rows.texts()

    def check_spelled(self, most: int = MOST_LETTERS) -> None:
        if self.recipe.by not in SPELLINGS:
            raise UsageError(f"characters are those of lc, word or lemma, not of {self.recipe.by}")
        if (letters := int(self.rows.letters.sum())) > most:
            raise UsageError(
                f"these texts have {letters:,} letters, and this method takes {most:,}; "
                + advise("choose fewer with {where}")
            )

    @cached_property
    def _spelled(self) -> list[str]:
        self.check_spelled()
        return [text.replace(" ", SPACE) for text in self.words.texts()]

    @cached_property
    def _candidates(self) -> Ngrams:
        if self.recipe.characters:
            return character_ngrams(self._spelled, self.recipe.characters)
        return word_ngrams(self.words, self.recipe.length)

    @cached_property
    def _named(self) -> dict[Feature, Floats]:
        def characters(length: int) -> Ngrams:
            return character_ngrams(self._spelled, length)

        named = NamedFeatures(
            self.recipe.by, self.recipe.lang, self._words_by, characters, self.notes
        )
        return named.counted(self.recipe.feature, self._listed)

    def table(self, *, counts: bool = False) -> FeatureTable:
        choice = self._choice(None)
        features, values = self._columns(choice.items)
        if not features:
            raise UsageError(self._why_none())
        if not counts:
            values = self._in_percent(features, values)
        notes = (*self.notes, *self._about(choice, len(self.rows)))
        provenance = {"top": self.recipe.commonest, "features": len(features)}
        return FeatureTable(self.texts, list(map(str, features)), values, notes, provenance)

    def chosen_among(self, groups: Sequence[Mask]) -> tuple[FeatureTable, list[Ints]]:
        """One table of all the rows, and the columns that each group of rows alone would choose."""
        made = list(map(self._choice, groups))
        choices = [choice.items for choice in made]
        every = np.unique(np.concatenate(choices))
        features, values = self._columns(every)
        named = np.arange(len(every), len(features))
        asked = [
            number
            for number, feature in enumerate(features[: len(every)])
            if feature in self._named
        ]
        columns: list[Ints] = []
        for items in choices:
            commonest = np.searchsorted(every, items)
            columns.append(
                np.concatenate([commonest, np.setdiff1d(asked, commonest), named]).astype(np.int64)
            )
        if not all(map(len, columns)):
            raise UsageError(self._why_none())
        self.notes += self._about(made[-1], int(groups[-1].sum()))
        names, values = list(map(str, features)), self._in_percent(features, values)
        provenance = {"top": self.recipe.commonest}
        return FeatureTable(self.texts, names, values, tuple(self.notes), provenance), columns

    def _choice(self, among: Mask | None) -> ChosenFeatures:
        if not self.recipe.commonest:
            return ChosenFeatures(NO_INTS, 0)
        return self._candidates.counts.commonest(self.recipe.commonest, self.recipe.culling, among)

    def _columns(self, items: Ints) -> tuple[list[Feature], Floats]:
        features: list[Feature] = []
        values: Floats = np.zeros((len(self.rows), 0))
        if len(items):
            kind = CHARACTERS if self.recipe.characters else self.recipe.by
            features = [Feature(kind, value) for value in self._candidates.spelled(items)]
            values = self._candidates.counts.dense(items)
        known = set(features)
        if more := {name: column for name, column in self._named.items() if name not in known}:
            return [*features, *more], np.column_stack([values, *more.values()])
        return features, values

    def _in_percent(self, features: list[Feature], values: Floats) -> Floats:
        for unit in filter(None, {feature.unit for feature in features}):
            in_unit = np.array([feature.unit == unit for feature in features])
            sizes = getattr(self.rows, unit)[:, None]
            np.multiply(values, 100, out=values, where=in_unit)
            np.divide(values, sizes, out=values, where=in_unit)
        return values

    def _why_none(self) -> str:
        if self.recipe.culling:
            return f"nothing is in {self.recipe.culling:g}% of the rows; lower the culling"
        return "there are no features to count in these texts"

    def _about(self, choice: ChosenFeatures, rows: int) -> Iterator[str]:
        available, wanted = len(choice.items), self.recipe.commonest
        if not wanted:
            return
        culled = f" that are in at least {choice.least_rows:,} of the {rows:,} rows"
        culled *= choice.least_rows > 1
        if available < wanted:
            yield f"There are only {counted(available, 'feature')}{culled}."
        elif self.recipe.culling is None and 100 * choice.least_rows < USUAL_CULLING * rows:
            yield (
                "Too few features are in half the rows, "
                f"so these are the commonest {available:,}{culled or ' of all'}."
            )
