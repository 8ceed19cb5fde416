"""Describing the person whom a field of documents names, such as a recording's subject."""

from collections import defaultdict
from functools import partial

import pyarrow as pa
import regex

from ordcorpus.analyses.counting.bins import grouping_field
from ordcorpus.analyses.counting.groups import Groups
from ordcorpus.errors import UsageError
from ordcorpus.model.values import equality_key, typed
from ordcorpus.search.fields import short_name
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.studies.study import Person
from ordcorpus.util.arrays import as_numpy, strings
from ordcorpus.util.safe_regex import Expression, SlowPatternError, compile_expression


def described(
    subcorpus: Subcorpus, per: str, person: Person, labels: pa.Array
) -> dict[str, pa.Array]:
    """For each of the groups' `labels`, the person's fields.

    A document's own `subject_age` comes before the `age` of the speaker with the subject's code.
    """
    catalogue, field = subcorpus.index.catalogue, grouping_field(subcorpus.index, per)
    if field.column is None or field.level != "document":
        raise UsageError(f'person needs a field of documents, and "{per}" is none')
    groups = Groups(subcorpus, per, [field.column])
    owners = groups.labels.take(groups.numbers(field.column)).to_pylist()
    codes = [code and equality_key(code) for code in field.column.to_pylist()]
    speakers = zip(
        as_numpy(catalogue.speakers["document"]).tolist(),
        _respelled(catalogue.speakers["speaker"].to_pylist(), person),
        strict=True,
    )
    speaker_rows = {
        document: row
        for row, (document, code) in enumerate(speakers)
        if equality_key(code) == codes[document]
    }
    rows = pa.array(map(speaker_rows.get, range(len(codes))), pa.int64())

    columns = {}
    for name in person.fields:
        stated = catalogue.document_fields.get(f"{short_name(field)}_{name}")
        heard = catalogue.speaker_fields.get(name)
        values_by_owner: dict[object, dict[object, str]] = {}
        for values in (None if heard is None else heard.take(rows), stated):
            of_field: dict[object, dict[object, str]] = defaultdict(dict)
            for row, value in enumerate([] if values is None else values.to_pylist()):
                if value and codes[row] is not None and subcorpus.documents[row]:
                    of_field[owners[row]].setdefault(equality_key(value), value)
            values_by_owner |= of_field
        # Where one person's documents disagree, all values are shown.
        joined = {
            owner: " / ".join(sorted(values.values())) for owner, values in values_by_owner.items()
        }
        columns[name] = _in_one_spelling([joined.get(label) for label in labels.to_pylist()])
    return columns


def _respelled(codes: list[str], person: Person) -> list[str]:
    for old, new in person.respell if codes else ():
        try:
            compile_expression(old)
            codes = list(map(partial(Expression(old).sub, new), codes))
        except (regex.error, IndexError, SlowPatternError) as error:
            raise UsageError(f"person.respell: {old} to {new} is wrong: {error}") from None
    return codes


def _in_one_spelling(values: list[str | None]) -> pa.Array:
    """F and f are one gender, as they are for --where."""
    firsts = {equality_key(v): v for v in sorted(filter(None, values), reverse=True)}
    return typed(strings([value and firsts[equality_key(value)] for value in values]))
