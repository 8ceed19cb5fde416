"""From a selection and a recipe to the table of features."""

from dataclasses import dataclass

import numpy as np

from ordcorpus.analyses.items import NOT_COUNTED, Items
from ordcorpus.model.arrays import gather
from ordcorpus.search.selection import Selection
from ordcorpus.stats.tally import Packing, Tally, merged, tally
from ordcorpus.stylometry.counts import Counts
from ordcorpus.stylometry.feature_table import FeatureTable
from ordcorpus.stylometry.rows import Rows, Share


@dataclass(frozen=True)
class Recipe:
    top: int = 300


class Extraction:
    def __init__(self, selection: Selection, recipe: Recipe) -> None:
        self.rows, self._recipe, self._items = Rows(selection), recipe, Items(selection, "lc")

    def table(self) -> FeatureTable:
        rows, items = self.rows, self._items
        packing = Packing(max(len(rows), items.size), 2)

        def partial(share: Share) -> Tally:
            codes = gather(items.codes(share.scope.segment), share.entries())
            owners = np.repeat(share.rows, share.regions.lengths)
            return tally(packing.pack([owners[codes != NOT_COUNTED], codes[codes != NOT_COUNTED]]))

        found = merged(packing, rows.map(partial))
        owners, codes = packing.unpack(found.keys)
        shape = len(rows), items.size
        counts = Counts(owners, codes, found.counts, shape, lambda c: items.values(c).to_pylist())
        chosen = counts.commonest(self._recipe.top, None).items
        values = 100 * counts.dense(chosen) / rows.words[:, None]
        names = [f"lc:{word}" for word in counts.spell(chosen)]
        return FeatureTable(rows.texts(), names, values, rows.notes)
