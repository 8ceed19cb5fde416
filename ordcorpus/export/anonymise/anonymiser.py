"""`--anonymise`: a dataset's texts without names, contact details or speaker codes."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import filterfalse
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.errors import counted, listing
from ordcorpus.export.anonymise.decisions import Decisions, read_decisions
from ordcorpus.export.anonymise.document_names import DocumentNames
from ordcorpus.export.anonymise.finding.plain_spelling import without_inner_signs
from ordcorpus.export.anonymise.harmless_fields import (
    CHAT_ROLES,
    GRAMMATICAL_FIELDS,
    are_categories,
    harmless_misc,
    holds_personal_names,
    is_harmless,
    is_of_people,
    kept_fields,
)
from ordcorpus.export.anonymise.known_names import NAME_ATTRIBUTE, marked_names
from ordcorpus.export.anonymise.name_search import NameSearch
from ordcorpus.export.anonymise.naming import NamePolicy
from ordcorpus.export.anonymise.replaced_tokens import replaced_tokens
from ordcorpus.export.anonymise.replacements import NAME, Replacements, is_telling
from ordcorpus.export.datasets.tokens import DatasetTokens
from ordcorpus.index.index import Index
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.ingest.config import Importer
from ordcorpus.language.words import SPELLINGS
from ordcorpus.messages import advise
from ordcorpus.model.values import composed
from ordcorpus.search.fields import Field
from ordcorpus.search.spans.joins import meeting
from ordcorpus.search.spans.stretches import Annotations, Stretches, TokenRanges
from ordcorpus.util.arrays import Ints, Mask, as_mask, as_numpy, encode, flat, strings

REMOVED, WITHHELD = "[removed]", "[withheld]"

_CODE = re.compile(r"[^\s#@+/,;&]+(?: +[^\s#@+/,;&]+)*")
_GRAMMAR = ("pos", "xpos", "subpos", "kind", "deprel", "deps", NAME_ATTRIBUTE)
_CHOICES = ("to", "unit", "split", "split_by", "by", "keep_field")
_UNTELLING_FACTS = ("analysis", "revision", "strategy", "hits", "tokens", "words", "ordcorpus")


class Anonymiser(NamePolicy):
    """Names are gathered from the whole corpus, so that no filter lets one through."""

    def __init__(
        self,
        index: Index,
        importers: Iterable[Importer],
        keep: Iterable[str],
        decisions_file: Path | None,
    ) -> None:
        super().__init__(index)
        self._plain = NamePolicy(index)
        self._kept = kept_fields(self._plain, keep)
        decisions = read_decisions(decisions_file) if decisions_file else Decisions()
        known = set(self._speaker_codes())
        self._pseudonyms = self._numbered(known | self._unheard_codes(known), "speaker")
        self._document_pseudonyms = self._numbered(self._plain.documents.to_pylist(), "document")
        persons, names = marked_names(self._plain, importers)
        for column in self._values_of(holds_personal_names):
            persons.update(
                filterfalse(CHAT_ROLES.fullmatch, column.drop_null().unique().to_pylist())
            )
        for spellings in (persons, names):
            spellings.update(list(map(without_inner_signs, spellings)))
        documents = DocumentNames(self._plain, self._document_pseudonyms, NAME)
        self._known = Replacements(self._pseudonyms, documents, persons, names, decisions.replace)
        self._search = NameSearch(self._known, documents, decisions)
        self._tokens = replaced_tokens(self._plain, self._search)

    @cached_property
    def documents(self) -> pa.Array:
        return strings(
            [self._document_pseudonyms[name] for name in self._plain.documents.to_pylist()]
        )

    @cached_property
    def order(self) -> Ints:
        return as_numpy(pc.sort_indices(self.documents)).astype(np.int64)

    @cached_property
    def fields(self) -> dict[str, Field]:
        return {
            name: field if field.column is None else replace(field, column=self._column(field))
            for name, field in self._kept.items()
        }

    def provenance(self, facts: dict[str, Any]) -> dict[str, Any]:
        """A query or a condition can spell a name in more ways than any search would find."""
        return {
            key: WITHHELD
            if value and key not in _UNTELLING_FACTS and _is_free(key, value)
            else value
            for key, value in facts.items()
        }

    def notes(self) -> list[str]:
        dropped = [name for name in self._plain.fields if name not in self.fields]
        left_out = (
            f"Fields left out, as they might identify someone: {', '.join(dropped)}. "
            + advise("To keep one, name it with {keep_field}.")
        )
        names = sum(len(tokens.positions) for tokens in self._tokens.values())
        doubtful = (
            f"Left in, though they might be names: {counted(len(self._doubtful), 'word')}, "
            + advise("which {table} lists. ", table="doubtful")
            + advise("Write replace or keep beside each, and give the sheet to {decisions}.")
        )
        foreign = (
            f"Not in Russian, English or Japanese: {counted(self._search.foreign_words, 'word')}. "
            "There, names are told mostly by their capitals."
        )
        return [
            f"Replaced in the whole corpus: {counted(names, 'token')}, "
            + advise("which {table} lists.", table="key"),
            *([doubtful] if len(self._doubtful) else []),
            *([foreign] if self._search.foreign_words else []),
            *([left_out] if dropped else []),
            "A few names may have been missed. Places and dates are still there, and so are "
            f"{f'the fields {listing(self.fields)}' if self.fields else 'other details'}: "
            "read the files before you share them.",
        ]

    @cached_property
    def _doubtful(self) -> pa.Table:
        """It grows as labels and fields are exported, so it is for the report alone."""
        return self._search.doubtful()

    def side_tables(self) -> dict[str, pa.Table]:
        words = self._search.replaced_words
        pairs = {
            "document": (self._plain.documents, self.documents),
            "speaker": (strings(list(self._pseudonyms)), strings(list(self._pseudonyms.values()))),
            "word": (strings(list(words)), strings(list(words.values()))),
        }
        tables = [
            pa.table({"of": pa.repeat(kind, len(old)), "original": old, "replacement": new})
            for kind, (old, new) in pairs.items()
        ]
        key = pa.concat_tables(table.sort_by("original") for table in tables)
        return {"key": key, "doubtful": self._doubtful}

    def speakers(self, codes: pa.Array) -> pa.Array:
        """A label of several speakers keeps its signs: speaker2#speaker1."""
        distinct, numbers = encode(codes)
        replaced = [
            self._pseudonyms.get(label)
            or _CODE.sub(lambda code: self._pseudonyms.get(code[0], REMOVED), label)
            for label in (composed(label).strip() for label in distinct.to_pylist())
        ]
        return strings(replaced).take(pa.array(numbers, mask=numbers < 0))

    def tiers(self, names: pa.Array) -> pa.Array:
        return self._known.in_titles(names, self._search.in_titles)

    def types_in(self, segment: Segment, regions: Regions) -> Ints:
        return self._tokens[segment].types_in(regions)

    def type_count(self, segment: Segment) -> int:
        return len(self._tokens[segment].stored_types)

    def are_spaced(self, segment: Segment, token_types: Ints) -> Mask:
        return super().are_spaced(segment, self._tokens[segment].stored_types[token_types])

    def attribute(self, segment: Segment, name: str, token_types: Ints) -> pa.Array:
        tokens = self._tokens[segment]
        values = super().attribute(segment, name, tokens.stored_types[token_types])
        if name in _GRAMMAR:
            return values
        words = tokens.words.take(token_types)
        if name in ("word", "lc"):
            return pc.coalesce(words, values)
        if name == "misc":
            values = harmless_misc(values)
        search = self._search.in_values if name == "features" else self._search.in_glosses
        values = search(pc.if_else(words.is_valid(), None, values))
        # A reading or a transliteration would spell the name again.
        return pc.coalesce(words, values) if name in SPELLINGS else values

    def labels(self, stretches: Stretches) -> pa.Array:
        """A gloss, a phone or a translation at a name may give it away, so none is kept."""
        if not isinstance(stretches, Annotations):
            return stretches.labels()
        segment, names = stretches.segment, self._tokens[stretches.segment].positions
        regions = Regions(stretches.starts, stretches.ends)
        holds_name, is_speech = _hold_any(regions, names), stretches.have_own_tokens()
        spoken = TokenRanges(segment, starts=names, ends=names + 1)
        at_name = holds_name & ~(stretches.starts_measured & stretches.ends_measured)
        spans = ((side.lows, np.maximum(side.lows, side.highs - 1)) for side in (stretches, spoken))
        for rows, _ in meeting(*(edge for span in spans for edge in span)):
            at_name[rows] = True
        tells_who = _on_speaker_tiers(segment)[stretches.annotations]
        labels = stretches.labels()
        for chosen, rewrite in (
            (is_speech & ~tells_who, partial(self._speech, segment, regions)),
            (~is_speech & at_name, lambda texts, _: pa.repeat(REMOVED, len(texts))),
            (~is_speech & ~at_name & ~tells_who, lambda texts, _: self._search.in_text(texts)),
            (tells_who, lambda texts, _: self.speakers(texts)),
        ):
            rewritten = rewrite(stretches.labels().filter(chosen), chosen)
            labels = pc.replace_with_mask(labels, pa.array(chosen), rewritten)
        return labels

    def _speech(
        self, segment: Segment, regions: Regions, labels: pa.Array, chosen: Mask
    ) -> pa.Array:
        """A label is kept as typed only if it has no name, and no letters beyond its tokens'."""
        spelled = DatasetTokens(self, segment, regions[chosen]).raw_text()
        letters = (pc.replace_substring_regex(t, r"[^\pL\pN]", "") for t in (labels, spelled))
        holds_name = _hold_any(regions[chosen], self._tokens[segment].positions)
        return pc.if_else(as_mask(pc.equal(*letters)) & ~holds_name, labels, spelled)

    def structure_values(self, segment: Segment, field: str, structures: Ints) -> pa.Array:
        values = super().structure_values(segment, field, structures)
        if field in GRAMMATICAL_FIELDS or values.null_count == len(values):
            return values
        if is_of_people(self._plain.fields[field]):
            return self.speakers(values)
        # What is said of a sentence or a part of it, such as a translation, may repeat its names.
        regions = segment.structure_regions(np.maximum(structures, 0))
        is_small = regions.ends <= segment.sentences.ends_at(regions.starts)
        telling = is_small & _hold_any(regions, self._tokens[segment].positions)
        return self._in_field(self._plain.fields[field], pc.if_else(telling, None, values))

    def _column(self, field: Field) -> pa.Array:
        assert field.column is not None
        if is_of_people(field):
            return self.speakers(field.column)
        values = field.column
        if field.level == "document":
            names = zip(self._plain.documents.to_pylist(), self.documents.to_pylist(), strict=True)
            values = strings(
                [
                    value.replace(old, new) if value and is_telling(old) else value
                    for value, (old, new) in zip(values.to_pylist(), names, strict=True)
                ]
            )
        return self._in_field(field, values)

    def _in_field(self, field: Field, values: pa.Array) -> pa.Array:
        if not is_harmless(field):
            return self._search.in_text(values)
        is_category = are_categories(values)
        searched = self._search.in_text(pc.if_else(is_category, None, values))
        return pc.if_else(is_category, self._known.in_text(values), searched)

    def _values_of(self, is_wanted: Callable[[Field], bool]) -> Iterator[pa.Array]:
        for field in filter(is_wanted, self._plain.fields.values()):
            if field.column is not None:
                yield field.column
            else:
                yield from (s.structure_attributes[field.name].values for s in self.index.segments)

    def _speaker_codes(self) -> Iterator[str]:
        yield from flat(self.index.catalogue.speakers["speaker"]).unique().to_pylist()
        for segment in self.index.segments:
            for column in segment.table("tiers").select(["speaker", "participant", "annotator"]):
                named = column.drop_null().unique().to_pylist()
                yield from filter(None, (composed(name).strip() for name in named))

    def _unheard_codes(self, known: set[str]) -> set[str]:
        """The speaker codes that only a label or a field has, as of someone who says no word."""
        columns = list(self._values_of(is_of_people))
        for segment in self.index.segments:
            table = segment.table("annotations")
            columns += [table["speaker"], table["value"].filter(_on_speaker_tiers(segment))]
        values = (column.drop_null().unique().to_pylist() for column in columns)
        labels = {composed(label).strip() for column in values for label in column} - known
        return {code for label in labels for code in _CODE.findall(label) if re.search(r"\w", code)}

    def _numbered(self, names: Iterable[str], stem: str) -> dict[str, str]:
        """Numbered pseudonyms, in an order that cannot be worked out without the corpus."""
        order = sorted(
            names, key=lambda name: hashlib.sha256(self._secret + name.encode()).digest()
        )
        width = len(str(len(order)))
        return {name: f"{stem}{number:0{width}}" for number, name in enumerate(order, 1)}

    @cached_property
    def _secret(self) -> bytes:
        listed = self.index.catalogue.documents.select(["name", "tokens", "annotations"])
        return hashlib.sha256(repr(listed.to_pydict()).encode()).digest()


def _is_free(key: str, value: Any) -> bool:
    """Whether a fact is the user's own text, and not one of a few choices."""
    return isinstance(value, str | list | dict) and key not in _CHOICES


def _on_speaker_tiers(segment: Segment) -> Mask:
    roles = as_mask(pc.equal(segment.table("tiers")["role"], "speaker"))
    return roles[as_numpy(segment.table("annotations")["tier"])]


def _hold_any(regions: Regions, positions: Ints) -> Mask:
    return np.searchsorted(positions, regions.ends) > np.searchsorted(positions, regions.starts)
