"""One published state of the index, mapped into memory."""

from collections.abc import Iterator
from functools import cached_property
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.errors import UsageError, suggestion
from ordcorpus.index.catalogue import Catalogue
from ordcorpus.index.files import FileRecord, MappedFile
from ordcorpus.index.lexicon import Lexicon
from ordcorpus.index.manifest import Manifest
from ordcorpus.index.segment import Segment
from ordcorpus.index.table_cache import TableCache
from ordcorpus.index.token_types import TokenTypes
from ordcorpus.index.vocabulary import MISSING, Vocabulary
from ordcorpus.language.counting_forms import without_signs
from ordcorpus.messages import advise
from ordcorpus.model.kinds import are_words
from ordcorpus.util.arrays import Ints, Mask, as_arrow, as_numpy, gather, reuse_freed_memory, take

_FILES_AT_A_TIME = 64
_FIRST = ("word", "lc", "lemma", "pos", "kind")
ALWAYS = ("word", "lc", "kind", "space")
"""The attributes that even an empty corpus has."""


class Index:
    """Every file is mapped at once, so it keeps answering after a newer index replaces it."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        reuse_freed_memory()
        self.manifest = manifest
        self.catalogue = Catalogue(MappedFile(folder / manifest.catalogue.name))
        self.segments = [Segment(MappedFile(folder / r.name)) for r in manifest.segments.values()]
        numbers = {version: number for number, version in enumerate(manifest.segments)}
        self.lexicons = [
            (
                Lexicon(MappedFile(folder / record.name)),
                range(numbers[run[0]], numbers[run[-1]] + 1),
            )
            for run, record in ((key.split(), r) for key, r in manifest.lexicons.items())
        ]
        """Each with the numbers of its segments."""
        self.vocabularies = {
            name: Vocabulary(MappedFile(folder / record.name))
            for name, record in manifest.vocabularies.items()
        }
        present = {*ALWAYS, *(name for types in self.all_types for name in types.attributes)}
        present.remove("space")
        self.attributes = [name for name in _FIRST if name in present] + sorted(present - {*_FIRST})

    def __reduce__(self) -> tuple[Any, ...]:
        kept = ("manifest", "catalogue", "segments", "lexicons", "vocabularies", "attributes")
        return object.__new__, (Index,), {name: vars(self)[name] for name in kept}

    @cached_property
    def tables(self) -> TableCache:
        return TableCache()

    @cached_property
    def all_types(self) -> list[TokenTypes]:
        """All the corpus's tokens by type: the lexicons, and the segments that are in none."""
        merged = {number for _, numbers in self.lexicons for number in numbers}
        alone = (segment for number, segment in enumerate(self.segments) if number not in merged)
        return [*(lexicon for lexicon, _ in self.lexicons), *alone]

    def is_untouched(self, folder: Path) -> bool:
        """Whether its files are as they were mapped. Of very many, each call looks at the next."""
        records, turns = self._records
        some = records[(first := next(turns)) : first + _FILES_AT_A_TIME]
        return all(record.untouched(folder) for record in some)

    @cached_property
    def _records(self) -> tuple[list[FileRecord], Iterator[int]]:
        records = list(self.manifest.files())
        return records, cycle(range(0, len(records), _FILES_AT_A_TIME))

    def first_row(self, segment: Segment) -> int:
        """The least row of a segment's documents in the catalogue."""
        if segment not in self._first_rows:
            self._first_rows[segment] = int(
                self.catalogue.document_rows(segment.document_ids).min()
            )
        return self._first_rows[segment]

    @cached_property
    def _first_rows(self) -> dict[Segment, int]:
        return {}

    @cached_property
    def tier_names(self) -> list[str]:
        names = (segment.table("tiers")["name"].unique().to_pylist() for segment in self.segments)
        return sorted(set().union(*names))

    @cached_property
    def _word_kinds(self) -> Mask:
        return are_words(self.vocabularies["kind"].values)

    def word_types(self, segment: TokenTypes, token_types: Ints | None = None) -> Mask:
        """Which of a segment's types, or of some of them, count as words."""
        kinds = segment.ids("kind")
        return gather(
            self._word_kinds, kinds if token_types is None else gather(kinds, token_types)
        )

    def vocabulary(self, attribute: str) -> Vocabulary:
        """The vocabulary of an attribute that a user named."""
        if attribute not in self.attributes:
            raise UsageError(
                f'unknown attribute "{attribute}". ' + self.attribute_advice(attribute)
            )
        return self.vocabularies[attribute]

    @cached_property
    def code_tiers(self) -> set[str]:
        """The names of those that are users' codes."""
        names = (s.table("tiers")["name"].filter(as_arrow(s.code_tiers)) for s in self.segments)
        return set().union(*(column.to_pylist() for column in names))

    @property
    def has_recordings(self) -> bool:
        return any(segment.has_recordings for segment in self.segments)

    @property
    def has_parse(self) -> bool:
        return any(segment.parse is not None for segment in self.segments)

    def measured_values(self, attribute: str) -> pa.Array:
        """A vocabulary's values for those who count letters: `ye::s` has three."""
        return self._plain_words if attribute == "word" else self.vocabulary(attribute).values

    @cached_property
    def _plain_words(self) -> pa.Array:
        words, forms = self.vocabularies["word"].values, self.vocabularies["lc"].values
        lengths, form_lengths = (as_numpy(pc.utf8_length(values)) for values in (words, forms))
        form_ids = np.zeros(len(words), np.int32)
        for segment in self.segments:
            word_ids, ids = segment.ids("word"), segment.ids("lc")
            # One spelling may be in two notations, and have signs in only one of them.
            is_shorter = form_lengths[ids] < lengths[word_ids]
            kept = is_shorter | (form_ids[word_ids] == MISSING)
            form_ids[word_ids[kept]] = ids[kept]
        return without_signs(words, take(forms, form_ids))

    def attribute_advice(self, unknown: str) -> str:
        advice = suggestion(unknown, self.attributes, "This corpus has")
        if unknown == "lemma":
            advice += advise(" For lemmas, import again with {lang:import}.")
        return advice
