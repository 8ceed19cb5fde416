"""The texts that vocabulary is measured in, as codes in order, prepared as the user asks."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.counting.forms import check_form, forms
from ordcorpus.analyses.counting.grouped_tokens import GroupedStretches, end_to_end
from ordcorpus.analyses.counting.groups import Groups
from ordcorpus.analyses.counting.items import NOT_COUNTED, Items
from ordcorpus.analyses.counting.listed_hits import by_scope
from ordcorpus.analyses.counting.token_stream import TokenStream
from ordcorpus.analyses.framework.definition import Help
from ordcorpus.analyses.lexical.seeded_errors import ErrorKind, with_errors
from ordcorpus.errors import UsageError, counted
from ordcorpus.language.counting_forms import counting_form
from ordcorpus.language.words import fold_diacritics
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.stats.lexical.spectra import Spectra
from ordcorpus.util.arrays import NO_INTS, Ints, edges_of, encode, flat, ranges, strings
from ordcorpus.util.tally import stable_order

Variant = Literal["raw", "lower_case", "tokenised", "normalised"]
Locate = Callable[[Ints], Matches]
"""Gives the hits at some places in `CodedTexts.codes`."""

_UNSPACED = 5
"""More tokens than this between two spaces, on average, mean a script such as Japanese."""

VariantOption = Annotated[Variant | None, Help("Prepare the text in one of van de Camp's ways.")]
Cut = Annotated[int | None, Help("Keep only each text's first N tokens.", least=1)]
Errors = Annotated[float, Help("First misspell this percentage of the words.", most=100)]
ErrorKindOption = Annotated[ErrorKind, Help("With errors: how to misspell.")]
Seed = Annotated[int, Help("With errors: the same seed makes the same ones.")]


@dataclass(frozen=True)
class CodedTexts:
    """Text `i` is `codes[edges[i]:edges[i + 1]]`, and codes are numbers among `forms`."""

    codes: Ints
    forms: pa.Array
    edges: Ints
    labels: dict[str, pa.Array]
    """The columns that name the texts."""
    notes: tuple[str, ...] = ()
    batches: Ints = field(default_factory=lambda: NO_INTS)
    """Each token's batch, if there are batches."""

    @property
    def lengths(self) -> Ints:
        return np.diff(self.edges)

    def __iter__(self) -> Iterator[Ints]:
        return (self.codes[a:b] for a, b in zip(self.edges, self.edges[1:], strict=False))

    def spectra(self) -> Spectra:
        return Spectra.of_tokens(self.codes, self.lengths)

    def runs(self, texts: Ints, offsets: Ints | int, size: int) -> "CodedTexts":
        """A run of `size` tokens from each of some texts."""
        sizes = np.full(len(texts), size)
        tokens = ranges(self.edges[texts] + offsets, sizes)
        return replace(
            self,
            codes=self.codes[tokens],
            edges=edges_of(sizes),
            labels={name: values.take(texts) for name, values in self.labels.items()},
            batches=self.batches[tokens] if len(self.batches) else NO_INTS,
        )

    def cut(self, size: int) -> "CodedTexts":
        long_enough = self._at_least(size)
        return long_enough.runs(np.flatnonzero(self.lengths >= size), 0, size)

    def chunks(self, size: int) -> "CodedTexts":
        counts = self.lengths // size
        numbers = ranges(np.zeros_like(counts), counts)
        texts = np.repeat(np.arange(len(counts)), counts)
        chunks = self._at_least(size).runs(texts, numbers * size, size)
        name = "chunk_number" if "chunk" in self.labels else "chunk"
        return replace(chunks, labels=chunks.labels | {name: pa.array(numbers + 1)})

    def _at_least(self, size: int) -> "CodedTexts":
        if (longest := int(self.lengths.max(initial=0))) < size:
            raise UsageError(f"no text has {size:,} tokens; the longest has {longest:,}")
        short = int(np.count_nonzero(self.lengths < size))
        note = f"Left out: {counted(short, 'text')} of fewer than {size:,} tokens."
        return replace(self, notes=(*self.notes, note) if short else self.notes)


@dataclass(frozen=True)
class Preparation:
    by: str = "lc"
    per: str | None = None
    all_tokens: bool = False
    variant: Variant | None = None
    cut: int | None = None
    errors: float = 0
    error_kind: ErrorKind = "typos"
    seed: int = 0
    batch: str | None = None

    @property
    def changes_text(self) -> bool:
        return bool(self.variant or self.cut or self.errors or self.batch)

    def texts(self, subject: Subcorpus | Matches) -> CodedTexts:
        return self.located_texts(subject)[0]

    def located_texts(self, subject: Subcorpus | Matches) -> tuple[CodedTexts, Locate]:
        """The texts, and the way from their tokens back to the corpus, unless there are batches."""
        if self.variant and (self.by != "lc" or self.all_tokens or isinstance(subject, Matches)):
            raise UsageError(
                "a variant says what is counted, so it takes no by, all_tokens or query"
            )
        texts, locate = (
            self._hits(subject) if isinstance(subject, Matches) else self._words(subject)
        )
        if self.batch:
            numbers = np.repeat(np.arange(len(texts.lengths)), texts.lengths)
            order = stable_order(numbers * (texts.batches.max(initial=0) + 1) + texts.batches)
            texts = replace(texts, codes=texts.codes[order], batches=texts.batches[order])
        if size := self.cut:
            starts, uncut = texts.edges[:-1][texts.lengths >= size], locate
            texts, locate = texts.cut(size), lambda at: uncut(starts[at // size] + at % size)
        if not self.errors:
            return texts, locate
        codes, spelled = with_errors(
            texts.codes, texts.forms, self.errors, self.error_kind, self.seed
        )
        return replace(texts, codes=codes, forms=spelled), locate

    def _words(self, subcorpus: Subcorpus) -> tuple[CodedTexts, Locate]:
        stream = TokenStream(subcorpus, self.per)
        by = "word" if self.variant in ("raw", "lower_case", "tokenised") else self.by
        items = Items(subcorpus, by, all_tokens=self.all_tokens or by != self.by)
        if self.variant in ("raw", "lower_case"):
            kept, codes, spelled = _between_spaces(stream)
        else:
            codes, spelled = stream.codes(items), items.values(np.arange(items.size))
            kept = np.flatnonzero(codes != NOT_COUNTED)
            codes = codes[kept]
        if self.variant in ("lower_case", "normalised"):
            change = counting_form if self.variant == "lower_case" else _normalised
            spelled, numbers = encode(
                strings([change(value or "") for value in spelled.to_pylist()])
            )
            codes = numbers[codes]
        batches = stream.groups_by(Groups(subcorpus, self.batch))[kept] if self.batch else NO_INTS
        edges = kept.searchsorted(stream.edges)
        notes = items.notes()
        if (
            self.variant in ("raw", "lower_case")
            and (np.diff(stream.edges) > _UNSPACED * np.diff(edges)).any()
        ):
            notes += (f"Some text has hardly any spaces, so {self.variant} counts whole phrases.",)
        texts = CodedTexts(codes, spelled, edges, labels_of(stream.groups), notes, batches)
        return texts, lambda at: stream.as_hits(kept[at])

    def _hits(self, hits: Matches) -> tuple[CodedTexts, Locate]:
        subcorpus = hits.subcorpus
        check_form(subcorpus.index, self.by)
        scopes = subcorpus.scopes
        per_scope = [hits.stretches(scope) for scope in scopes]
        hit_forms = [
            forms(subcorpus, stretches, self.by) for stretches in per_scope if len(stretches)
        ]
        spelled, codes = encode(flat(pa.chunked_array(hit_forms, "string")).fill_null(""))
        documents = end_to_end(list(map(hits.documents, scopes)))
        firsts = edges_of(list(map(len, per_scope)))

        def divided(per: str | None) -> tuple[Groups, Ints, Ints]:
            grouped = GroupedStretches(hits, per)
            pairs = list(map(grouped.memberships, per_scope))
            rows = [hit_rows + first for (hit_rows, _), first in zip(pairs, firsts, strict=False)]
            return grouped.groups, end_to_end(rows), end_to_end([groups for _, groups in pairs])

        groups, rows, numbers = divided(self.per)
        rows = rows[np.lexsort((documents[rows], numbers))]
        batches = NO_INTS
        if self.batch:
            _, batched, batch_of = divided(self.batch)
            batches = batch_of[batched.searchsorted(rows)]
        edges = edges_of(np.bincount(numbers, minlength=len(groups)))
        texts = CodedTexts(codes[rows], spelled, edges, labels_of(groups), (), batches)

        def locate(places: Ints) -> Matches:
            return hits.only(by_scope(scopes, firsts, np.sort(rows[places])).__getitem__)

        return texts, locate


def labels_of(groups: Groups) -> dict[str, pa.Array]:
    return groups.column(np.arange(len(groups)), ["m", "Vm", "tokens", "types", "hapaxes"])


def _between_spaces(stream: TokenStream) -> tuple[Ints, Ints, pa.Array]:
    """The first token of each run without white space, the runs' codes, and their forms."""
    passage = stream.passage(slice(None))
    starts = np.append(True, passage.is_spaced)[:-1] | (
        stream.positions(np.arange(len(passage))) == 0
    )
    starts[stream.edges[stream.edges < len(starts)]] = True
    firsts = np.flatnonzero(starts)
    spelled, codes = encode(passage.cut(np.diff(firsts, append=len(passage))))
    return firsts, codes, spelled


def _normalised(word: str) -> str:
    return re.sub(r"\d+", "0", fold_diacritics(word).replace("’", "'"))
